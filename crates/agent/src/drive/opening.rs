//! What goes to the model along with a new task: the hooks' output, memories and the repo map.

use std::time::Duration;

use forge_host::Git;
use forge_seam::Fault;

use super::Run;
use crate::Ending;
use crate::event::Topic;
use crate::extensions::{HookEvent, HookResult};
use crate::setup::Setup;

/// In a repo of so many files, the map is ready at once and is worth waiting for. A smaller one needs none.
const QUICKLY_MAPPED: std::ops::Range<u32> = crate::work::FEWEST_FILES_TO_MAP as u32..500;
const PATIENCE: Duration = Duration::from_millis(150);

impl Run {
    /// Fails if a hook turns the words down.
    pub(super) async fn context_for(&self, words: &str) -> Result<Vec<String>, Ending> {
        let Setup { extensions, project, .. } = &*self.setup;
        let result = match &extensions.hooks {
            Some(hooks) => hooks.run(HookEvent::Prompt(words), project, &self.events.session).await,
            None => HookResult::default(),
        };
        result.notices.into_iter().for_each(|text| self.events.notice(Topic::Hook, text));
        if let Some(why) = result.objection.or(result.halt) {
            return Err(Ending::Blocked { reason: format!("A UserPromptSubmit hook turned that down: {why}") });
        }
        let recalled = extensions.recall.and_then(|recall| recall(&project.workspace, words));
        Ok(result.context.into_iter().chain(recalled).collect())
    }

    pub(super) async fn wait_for_a_quick_map(&mut self) -> Result<(), Fault> {
        let files = Git::files_in_index(self.setup.project.workspace.root());
        if self.setup.has_map && files.is_some_and(|files| QUICKLY_MAPPED.contains(&files)) {
            let waiting = async { Ok::<_, Fault>(self.await_work().await?.take_map().await) };
            let map = tokio::time::timeout(PATIENCE, waiting).await.unwrap_or(Ok(None))?;
            map.iter().for_each(|map| self.memory.conversation.tell(map));
        }
        Ok(())
    }
}
