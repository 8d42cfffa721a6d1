//! Which file imports which.

mod resolve;

pub use resolve::Resolver;
