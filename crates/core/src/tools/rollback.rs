//! Taking the model's edits back to an earlier tree, without losing them.

use std::io;

use forge_seam::shell::Word;
use forge_seam::{Fault, Tree};

use super::Toolbox;
use crate::checkpoint::patch;
use crate::session::cannot_keep_state;

impl Toolbox {
    pub fn is_untouched(&self) -> bool {
        self.originals.iter().all(|(path, original)| self.tree.raw(path) == *original)
    }

    /// Whether someone else has changed a file that matters, since this was last asked.
    pub fn take_news_of_others(&mut self) -> bool {
        std::mem::take(&mut self.others_have_written)
    }

    /// Gives the patch file that would redo the edits, or nothing if someone else has written meanwhile.
    pub async fn roll_back(&mut self, target: &Tree) -> Result<Option<String>, Fault> {
        self.settle().await?;
        if self.others_have_written {
            return Ok(None);
        }
        let now = self.tree.clone();
        let kept = self.save_patch("undone", target, &now).map_err(cannot_keep_state)?;
        for change in now.visible_changes_since(target) {
            if self.originals.contains_key(&change.path) {
                let failed =
                    |error| Fault::new(format!("cannot restore {}: {error}", change.path), "Check its permissions.");
                self.history.expect_write(&change.path, target.raw(&change.path).as_deref())?;
                self.setup.stack.workspace.restore(&change.path, target).map_err(failed)?;
                self.history.close_write(true, &mut self.ledger)?;
                self.record(&change.path, now.raw(&change.path).as_deref(), target.raw(&change.path).as_deref());
            }
        }
        self.settle().await?;
        Ok(Some(kept))
    }

    /// Gives the file's name, quoted for a shell.
    pub fn save_patch(&self, purpose: &str, from: &Tree, to: &Tree) -> io::Result<String> {
        let file = self.setup.state.0.join(format!("{purpose}-{:.12}.patch", to.id().to_string()));
        forge_host::write_private(&file, patch(&self.setup.stack.workspace, from, to).as_bytes())?;
        Ok(Word::literal(file.display().to_string()).raw)
    }
}
