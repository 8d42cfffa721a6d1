//! Several models in order of preference. An outage of one moves the run on to the next, for good.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use async_trait::async_trait;

use crate::{Delta, Listener, Model, ModelError, Reply, Request};

pub struct Fallback {
    models: Vec<Arc<dyn Model>>,
    current: AtomicUsize,
}

impl Fallback {
    pub fn new(first: Arc<dyn Model>, others: impl IntoIterator<Item = Arc<dyn Model>>) -> Self {
        Self { models: std::iter::once(first).chain(others).collect(), current: AtomicUsize::new(0) }
    }

    fn current(&self) -> &dyn Model {
        &*self.models[self.current.load(Ordering::Relaxed)]
    }
}

#[async_trait]
impl Model for Fallback {
    fn name(&self) -> String {
        self.current().name()
    }

    fn label(&self) -> String {
        self.current().label()
    }

    fn window(&self) -> Option<u64> {
        self.current().window()
    }

    async fn reply(&self, request: Request<'_>, listener: Listener<'_>) -> Result<Reply, ModelError> {
        loop {
            let next = self.current.load(Ordering::Relaxed) + 1;
            match self.current().reply(request, listener).await {
                Err(error) if error.may_pass() && next < self.models.len() => {
                    self.current.store(next, Ordering::Relaxed);
                    let cause = format!("{error}; going on with {}", self.label());
                    listener(Delta::Retry { wait: Duration::ZERO, cause: &cause });
                }
                replied => return replied,
            }
        }
    }
}
