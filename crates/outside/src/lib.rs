//! Tools that reach outside the repo: those of MCP servers, and those for the web.

mod addresses;
mod mcp;
mod web;

pub use mcp::connect_mcp;
pub use web::web_tools;

/// An error with its causes, since the outermost seldom says what happened.
fn explained(error: &(dyn std::error::Error + 'static)) -> String {
    let mut causes: Vec<String> =
        std::iter::successors(Some(error), |error| error.source()).map(ToString::to_string).collect();
    causes.dedup_by(|inner, outer| outer.contains(inner.as_str()));
    causes.join(": ")
}
