//! Where a spec starts: its files, with installed dependencies, ready to be copied.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use forge_config::{Permit, SessionOptions};
use forge_core::{GateSettings, Judge, Stack, feedback};
use forge_eval::{Files, Spec, SpecEntry};
use forge_host::{Git, TreeCopy};
use forge_seam::{CheckName, Digest, EntryKind, Fault, RepoPath, Tree, Verdict};

use crate::launch::Ground;
use crate::repo::{Original, Repo};
use crate::report::Spinner;

pub struct Stage {
    source: Stack,
    pub start: Tree,
    /// Of what the user wrote, and so the same on every machine.
    id: Digest,
}

impl Stage {
    pub async fn of(spec: &Spec) -> Result<Self, Fault> {
        let faulty = |why: String| Fault::usage(format!("{}: {why}", spec.file.display()), "Mend its `base`.");
        let base = spec.base_folder().map(|folder| folder.canonicalize()).transpose();
        let base = base.map_err(|error| faulty(format!("cannot open the base: {error}")))?;
        let (source, tree, id) = match base.as_ref().zip(spec.commit.as_ref()) {
            Some((root, name)) => {
                let git = Git::at(root).ok_or_else(|| faulty("the base is no git repo".into()))?;
                let commit = git.commit(name).ok_or_else(|| faulty(format!("the base has no commit {name}")))?;
                let source = plain_stack(root)?;
                source.workspace.track(git.tracked());
                let tree = git.tree_at(&commit, &*source.scan().await?).map_err(faulty)?;
                (source, tree, Digest::of(commit.as_bytes()))
            }
            None => {
                let (folder, id) = installed(base.as_deref(), &spec.files).await?;
                let source = plain_stack(&folder)?;
                let tree = source.scan().await?.with([]);
                (source, tree, id)
            }
        };
        // What was built from a later commit would give the solution away.
        let start = tree.without_ignored(|path| source.workspace.is_dependency_folder(path)).with(overlay(&spec.files));
        Ok(Self { source, start, id })
    }

    pub fn entry(&self, spec: &Spec) -> SpecEntry {
        let makings = serde_json::json!([spec.name(), spec, self.id]).to_string();
        let id = format!("{:.16}", Digest::of(makings.as_bytes()).to_string());
        SpecEntry { name: spec.name(), kind: spec.kind.clone(), expect: spec.expect, id }
    }

    /// A copy to work in, from which the answers cannot be seen. `terms` get the spec's own.
    pub fn lay_out(
        &self,
        spec: &Spec,
        settings: &[String],
        terms: &mut SessionOptions,
    ) -> Result<(TreeCopy, Repo), Fault> {
        let (workspace, root) = (&self.source.workspace, self.source.workspace.root());
        let copy = workspace.copy_of(&self.start).map_err(|error| Fault::no_room("copy the spec's files", error))?;
        terms.files = if spec.scope.is_empty() { std::mem::take(&mut terms.files) } else { spec.scope.clone() };
        terms.checks.allow.extend(spec.allow.clone());
        terms.sandbox_allow.extend(self.start.opaque().iter().map(|path| Permit::Read(path.on_disk(root))));

        let mut repo = Repo::for_a_trial(copy.root(), settings)?;
        let mut secrets = vec![spec.file.clone(), repo.home.state.clone()];
        let history =
            |folder: &Path| Git::at(folder)?.text(&["rev-parse", "--path-format=absolute", "--git-common-dir"]).ok();
        secrets.extend(spec.file.parent().and_then(history).map(PathBuf::from));
        if spec.commit.is_some() {
            secrets.extend(history(root).map(PathBuf::from).into_iter().chain([root.to_owned()]));
        }
        let state = forge_host::scratch_folder().map_err(|error| Fault::no_room("make a folder", error))?;
        repo.home.state = state.path().to_owned();
        repo.original = Some(Original { state: Arc::new(state), secrets });
        Ok((copy, repo))
    }
}

fn plain_stack(root: &Path) -> Result<Stack, Fault> {
    Repo::for_a_trial(root, &[])?.stack(Vec::new(), None)
}

fn overlay(files: &Files) -> impl Iterator<Item = (RepoPath, Option<(EntryKind, Vec<u8>)>)> {
    files.iter().map(|(path, text)| (path.clone(), text.clone().map(|text| (EntryKind::File, text.into_bytes()))))
}

/// The folder in the cache with the base's files and their dependencies. Specs that need the same share it.
async fn installed(base: Option<&Path>, files: &Files) -> Result<(PathBuf, Digest), Fault> {
    static INSTALLING: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());
    let mut wanted = BTreeMap::new();
    if let Some(base) = base {
        let tree = plain_stack(base)?.scan().await?;
        // Under its own name, it would apply to the repo that the base lies in.
        let real =
            |path: &RepoPath| if path.name() == "gitignore" { path.parent().child(".gitignore") } else { path.clone() };
        wanted.extend(tree.paths().map(|path| (real(path), tree.file(path))));
    }
    wanted.extend(overlay(files).filter(|(path, _)| path.name() == "package.json" || path.is_lockfile()));
    let tree = Tree::empty().with(wanted);
    let (cache, _turn) = (forge_config::Home::find()?.cache.join("eval"), INSTALLING.lock().await);
    let folder = cache.join(&tree.id().to_string()[..16]).join("project");
    if !folder.exists() {
        let unable = |error| Fault::new(format!("cannot write in {}: {error}", cache.display()), "Make room there.");
        let draft = forge_host::private_folder(&cache).and_then(|()| tempfile::tempdir_in(&cache)).map_err(unable)?;
        let stack = plain_stack(draft.path())?;
        tree.paths().try_for_each(|path| stack.workspace.restore(path, &tree)).map_err(unable)?;
        if tree.contains(&RepoPath::root().child("package.json")) {
            let _spinner = Spinner::announce("installing a spec's dependencies into forge's cache, once");
            let stack = confined(&Repo::for_a_trial(draft.path(), &[])?, &SessionOptions::default())?;
            stack.adapter.toolchain().install(draft.path()).await?;
        }
        let moved =
            folder.parent().map_or(Ok(()), std::fs::create_dir_all).and_then(|()| std::fs::rename(&draft, &folder));
        // Another forge may have got there first.
        moved.or_else(|error| if folder.exists() { Ok(()) } else { Err(unable(error)) })?;
    }
    Ok((folder, tree.id()))
}

/// A spec's code is no more to be trusted than a model's.
pub fn confined(repo: &Repo, terms: &SessionOptions) -> Result<Stack, Fault> {
    Ok(Ground::new(repo, &repo.settings, terms, &repo.models(&Default::default())?)?.stack)
}

pub async fn lay(stack: &Stack, files: &Files) -> Result<(), Fault> {
    let (now, unable) = (stack.scan().await?, |error| Fault::no_room("write the spec's files", error));
    let wanted = now.with(overlay(files));
    let mut differing = files.keys().filter(|path| now.contains(path) || wanted.contains(path));
    differing.try_for_each(|path| stack.workspace.restore(path, &wanted)).map_err(unable)
}

/// Lays the hidden files over what is there, and returns what the types and tests then say against it.
pub async fn hidden_fault(repo: &Repo, stack: &Stack, spec: &Spec) -> Result<Option<String>, Fault> {
    lay(stack, &spec.hidden).await?;
    let only = vec![CheckName::Types, CheckName::Tests];
    let settings = GateSettings { only, ..crate::settings::gate_settings(&repo.settings, &Default::default()) };
    let (_, report) = Judge::new(stack.clone(), settings, None).check().await?;
    match report.verdict() {
        Verdict::Green => Ok(None),
        Verdict::Red => Ok(Some(feedback::list(&report.errors()))),
        Verdict::NoVerdict => Err(report.fault()),
    }
}
