//! The `rename` and `move` tools, and changing several files as one.

use std::collections::BTreeMap;

use forge_changes::FileChange;
use forge_config::ActionKind;
use forge_host::clip;
use forge_seam::{Fault, Refactoring, RepoPath, count};

use super::Toolbox;
use crate::calls::Call;
use crate::policy::Subject;
use crate::read_tools::ToolOutput;

/// For each file, what it holds and what it is to hold. `None` is no file.
pub type Changeset = BTreeMap<RepoPath, [Option<Vec<u8>>; 2]>;

/// Work that was done elsewhere.
#[derive(Debug, Default)]
pub struct Patch {
    pub changes: Changeset,
    /// The changed files that may be run.
    pub executables: Vec<RepoPath>,
}

impl Toolbox {
    /// What `call` would change, with a remark for the model, if it is a refactoring.
    pub(super) async fn refactoring(
        &mut self,
        call: &Call,
    ) -> Result<Option<Result<(Changeset, String), String>>, Fault> {
        let refactoring = match call {
            Call::Rename { symbol, path, to } => self
                .read_tools()
                .symbol(Some(symbol), path.as_deref())
                .map(|symbol| Refactoring::Rename { symbol, to: to.clone() }),
            Call::Move { from, to, symbol } => self.resolve(from).and_then(|from| {
                Ok(Refactoring::Move {
                    from,
                    to: self.resolve(to)?,
                    symbol: symbol.clone().filter(|name| !name.trim().is_empty()),
                })
            }),
            _ => return Ok(None),
        };
        self.refresh().await?;
        Ok(Some(async { self.plan_refactoring(refactoring?).await }.await))
    }

    async fn plan_refactoring(&self, refactoring: Refactoring) -> Result<(Changeset, String), String> {
        let rewrite = self.gate.navigator().refactor(&self.read_tools().visible_files(), &refactoring).await?;
        let changes: Changeset = rewrite
            .files
            .into_iter()
            .map(|(path, after)| (path.clone(), [self.tracker.tree().raw(&path), after]))
            .collect();
        let breaks = |(path, sides): &(&RepoPath, &[Option<Vec<u8>>; 2])| {
            sides.each_ref().map(|side| side.as_ref().is_none_or(|bytes| self.gate.inspect(path, bytes).is_empty()))
                == [true, false]
        };
        if let Some((path, _)) = changes.iter().find(breaks) {
            return Err(format!(
                "nothing was changed, since {path} would no longer parse. Make the change with the edit tools"
            ));
        }
        Ok((changes, rewrite.remark))
    }

    pub(super) async fn refactor(&mut self, changes: &Changeset, remark: &str) -> ToolOutput {
        self.apply(changes).await.map_err(|why| format!("nothing was changed: {why}"))?;
        let names: Vec<&str> = changes.keys().map(RepoPath::as_str).collect();
        let answer = format!("Changed {}: {}\n{}", count(names.len(), "file"), clip(&names.join(", "), 500), remark);
        Ok(answer.trim_end().into())
    }

    pub async fn apply_patch(&mut self, Patch { changes, executables }: &Patch) -> Result<(), String> {
        self.apply(changes).await?;
        executables.iter().try_for_each(|path| {
            let made = self.tracker.make_executable(path);
            made.map_err(|error| format!("cannot make {path} executable: {error}"))
        })
    }

    /// Makes all of the changes, or none.
    async fn apply(&mut self, changes: &Changeset) -> Result<(), String> {
        let workspace = self.setup.project.workspace.clone();
        for path in changes.keys() {
            let is_itself = self.changeable(path.as_str())? == *path;
            is_itself.then_some(()).ok_or_else(|| format!("{path} is a link, or lies behind one"))?;
        }
        for (path, [before, after]) in changes {
            let change = || Some(FileChange::between(&workspace, path, before.as_deref(), after.as_deref()));
            self.authorize(
                if after.is_some() { ActionKind::Write } else { ActionKind::Delete },
                Subject::Path(path),
                change,
            )
            .await?;
        }
        self.tracker.write_all(changes).map_err(|(path, error)| format!("cannot write {path}: {error}"))
    }
}
