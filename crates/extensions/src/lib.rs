//! What users add to a run: MCP servers, the web, skills, hooks and memory, and trust in a repo's programs.

mod addresses;
mod errors;
mod hooks;
mod load;
mod mcp;
pub mod memory;
mod skills;
pub mod trust;
mod web;

pub use load::{Loaded, load};
