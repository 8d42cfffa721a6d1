//! Running Node's tools in a repo: a project's commands, forge's helper scripts, and forge's own npm packages.

mod context;
mod helpers;
mod install;
mod node;
mod observer;
mod rpc;

pub use context::{Announce, Context, cores};
pub use helpers::Helper;
pub use install::installed_tools;
pub use node::{require_node, with_node};
pub use observer::{Observer, Use};
pub use rpc::{Rpc, RpcError, WARM_NODE, from_node};
