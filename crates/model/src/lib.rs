//! The chat client: streaming from any OpenAI-compatible server, retries, finding a model, record and replay.

mod assemble;
mod choice;
mod client;
mod conversation;
mod discover;
mod error;
mod fallback;
mod keys;
mod leaked;
mod profile;
mod providers;
mod recording;
#[cfg(test)]
mod tests;
mod transport;
mod window;
mod wire;

use async_trait::async_trait;

pub use choice::{Choice, Connection, ModelChooser, Models};
pub use client::Client;
pub use conversation::{Delta, Finish, Message, Reply, Request, ToolCall, ToolSpec, Usage, tokens_in};
pub use discover::{Found, LOCAL_SERVERS, find_local};
pub use error::ModelError;
pub use fallback::Fallback;
pub use keys::{KeyPlace, Keys};
pub use providers::{PROVIDERS, Provider, origin_of, provider_at};
pub use recording::{Recorder, Replay};
pub use transport::Endpoint;

/// Hears a reply while it arrives.
pub type Listener<'a> = &'a mut (dyn FnMut(Delta<'_>) + Send);

#[async_trait]
pub trait Model: Send + Sync {
    fn name(&self) -> String;

    /// Its name, with where it is.
    fn label(&self) -> String {
        self.name()
    }

    /// The size of its context in tokens, once that is known.
    fn window(&self) -> Option<u64> {
        None
    }

    /// One finished reply. Dropping the future hangs up.
    async fn reply(&self, request: Request<'_>, listener: Listener<'_>) -> Result<Reply, ModelError>;
}
