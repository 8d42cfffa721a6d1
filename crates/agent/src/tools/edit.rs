//! The tools that change a file: `edit`, `replace`, `write` and `delete`.

use std::ops::Range;

use forge_changes::FileChange;
use forge_config::ActionKind;
use forge_hashline::{
    Document, EditError, Op, Tag, apply, changed_lines, parse_ops, relocate, replace_once, rewrite,
    uses_earlier_numbers, with_context,
};
use forge_host::WriteError;
use forge_seam::{RepoPath, count};

use super::Toolbox;
use super::validate::validate;
use crate::policy::Subject;
use crate::read_tools::{ToolOutput, VIEW_BUDGET};

const CONTEXT_LINES: usize = 3;
const ECHO_BUDGET: usize = 3000;

/// New content for a file, not yet written.
pub(super) struct Draft {
    path: RepoPath,
    before: Option<Vec<u8>>,
    after: Vec<u8>,
    /// About how many bytes of the changed lines the answer shows.
    echo: usize,
}

impl Toolbox {
    pub(super) fn edit(&mut self, asked: &str, hash: &str, ops: &str) -> Result<Draft, String> {
        let path = self.changeable(asked)?;
        let before = self.read_tools().existing(&path)?;
        let mut ops = parse_ops(ops).map_err(|error| error.to_string())?;
        let (document, tag) = (Document::new(&before), Tag::parse(hash));
        let mut targets: Vec<Range<usize>> = ops.iter().map(Op::lines).collect();
        targets.sort_by_key(|lines| lines.start);
        match self.seen.named(&path, &tag) {
            Some(version) if version.bytes != before => {
                let moved = relocate(&Document::new(&version.bytes), &document, &ops);
                ops = moved.map_err(|error| self.refuse(&path, &before, &error))?;
            }
            Some(version) => {
                let earlier = version.counted_from.as_deref().map(Document::new);
                let miscounts = |op: &Op| {
                    earlier.iter().any(|then| uses_earlier_numbers(then, &document, op, version.has_shown(&op.lines())))
                };
                if ops.iter().any(miscounts) {
                    let why = "your last edit moved these lines, and the numbers may be the old ones. Check them, and send the edit again";
                    return Err(self.with_lines(why, &path, &before, targets, 12));
                }
            }
            None if tag == Tag::of(&before) => {}
            None => {
                return Err(self.with_lines(
                    &format!("`{tag}` is not a hash that was shown for {path}"),
                    &path,
                    &before,
                    targets,
                    8,
                ));
            }
        }
        let after = apply(&document, &ops).map_err(|error| self.refuse(&path, &before, &error))?;
        Ok(Draft { path, before: Some(before), after, echo: ECHO_BUDGET })
    }

    pub(super) fn replace(&mut self, asked: &str, old: &str, new: &str) -> Result<Draft, String> {
        let path = self.changeable(asked)?;
        let before = self.read_tools().existing(&path)?;
        let after =
            replace_once(&Document::new(&before), old, new).map_err(|error| self.refuse(&path, &before, &error))?;
        Ok(Draft { path, before: Some(before), after, echo: ECHO_BUDGET })
    }

    pub(super) fn write(&mut self, asked: &str, content: &str) -> Result<Draft, String> {
        let path = self.changeable(asked)?;
        let Some(before) = self.read_tools().content(&path)? else {
            return Ok(Draft { path, before: None, after: content.into(), echo: 0 });
        };
        if !before.is_empty() && !self.seen.knows(&path, &before) {
            let (view, _) = self.seen.show(&path, &before, std::slice::from_ref(&(0..usize::MAX)), VIEW_BUDGET, None);
            return Err(format!(
                "{path} exists, with content that you have not seen. Edit it, or write again to replace all of it.\n{view}"
            ));
        }
        let after = rewrite(&Document::new(&before), content).map_err(|error| error.to_string())?;
        Ok(Draft { path, before: Some(before), after, echo: 0 })
    }

    pub(super) async fn delete(&mut self, asked: &str) -> ToolOutput {
        let workspace = self.setup.project.workspace.clone();
        // A link is removed itself, not the file that it leads to.
        let (folder, name) = asked.trim().rsplit_once('/').unwrap_or((".", asked.trim()));
        let link = self
            .resolve(folder)
            .map(|folder| folder.child(name))
            .ok()
            .filter(|path| path.on_disk(workspace.root()).is_symlink());
        let resolved = self.resolve(asked)?;
        let path = self.in_scope(link.clone().unwrap_or(resolved))?;
        let on_disk = path.on_disk(workspace.root());
        if on_disk.is_dir() && link.is_none() {
            return Err(format!("{path} is a folder. Delete its files one by one"));
        }
        let before = if link.is_some() { self.tracker.tree().raw(&path) } else { std::fs::read(&on_disk).ok() };
        let before = before.ok_or_else(|| self.read_tools().not_found(&path))?;
        self.authorize(ActionKind::Delete, Subject::Path(&path), || None).await?;
        let removed = match link {
            Some(_) => self.tracker.remove_link(&path, &before),
            None => self.tracker.write(&path, Some(&before), None),
        };
        removed.map_err(|error| format!("{path} was not deleted: {error}"))?;

        Ok(format!("Deleted {path}."))
    }

    pub(super) fn changeable(&self, asked: &str) -> Result<RepoPath, String> {
        self.in_scope(self.resolve(asked)?)
    }

    fn in_scope(&self, path: RepoPath) -> Result<RepoPath, String> {
        match &self.setup.scope {
            Some(scope) if !scope.contains(&path) => {
                Err(format!("{path} may not be changed. The user allows only {scope}"))
            }
            _ => Ok(path),
        }
    }

    /// Writes the draft if it passes inspection and the policy.
    pub(super) async fn commit(&mut self, draft: Result<Draft, String>) -> ToolOutput {
        let draft = draft?;
        let (path, before, after, budget) = (&draft.path, draft.before.as_deref(), &draft.after[..], draft.echo);
        if before == Some(after) {
            return Err(format!("that changes nothing: {path} already reads so"));
        }
        validate(&self.gate, path, before, after)?;
        let change = || Some(FileChange::between(&self.setup.project.workspace, path, before, Some(after)));
        self.authorize(ActionKind::Write, Subject::Path(path), change).await?;
        let changed = changed_lines(&Document::new(before.unwrap_or_default()), &Document::new(after));
        if let Err(error) = self.tracker.write(path, before, Some(after)) {
            let why = format!("{path} was not written: {error}");
            let now = self.read_tools().content(path)?.filter(|_| matches!(error, WriteError::ChangedMeanwhile));
            return Err(now.map_or(why.clone(), |now| self.with_lines(&why, path, &now, changed, 8)));
        }

        let (view, _) =
            self.seen.show(path, after, &with_context(changed, CONTEXT_LINES), budget, before.filter(|_| budget > 0));
        Ok(if budget == 0 { format!("{view}\nWrote {}.", count(Document::new(after).len(), "line")) } else { view })
    }

    fn refuse(&mut self, path: &RepoPath, content: &[u8], error: &EditError) -> String {
        let why = format!("{path} was not changed: {error}");
        error.lines_to_show().map_or(why.clone(), |lines| self.with_lines(&why, path, content, vec![lines], 5))
    }

    fn with_lines(
        &mut self,
        why: &str,
        path: &RepoPath,
        content: &[u8],
        lines: Vec<Range<usize>>,
        context: usize,
    ) -> String {
        format!(
            "{why}. The file now reads:\n{}",
            self.seen.show(path, content, &with_context(lines, context), ECHO_BUDGET * 2, None).0
        )
    }
}
