//! Where a spec starts: its files, with installed dependencies, ready to be copied.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use forge_config::{Permit, SessionOptions};
use forge_gate::{Context, Gate, GateRequest, Isolation, Project, Repo, feedback};
use forge_host::{Git, TreeCopy, in_place};
use forge_seam::{CheckName, Digest, EntryKind, Fault, RepoPath, Tree, Verdict};

use super::results::SpecEntry;
use super::spec::{Files, Spec};
use crate::app::{App, model_chooser};
use crate::context::sandboxed_project;

pub struct Start {
    context: Context,
    source: Project,
    pub start: Tree,
    /// Of what the user wrote, and so the same on every machine.
    id: Digest,
}

impl Start {
    pub async fn of(app: &App, spec: &Spec) -> Result<Self, Fault> {
        let faulty = |why: String| Fault::usage(format!("{}: {why}", spec.file.display()), "Fix its `base`.");
        let base = spec.base_folder().map(|folder| folder.canonicalize()).transpose();
        let base = base.map_err(|error| faulty(format!("cannot open the base: {error}")))?;
        let (source, tree, id) = match base.as_ref().zip(spec.commit.as_ref()) {
            Some((root, name)) => {
                let git = Git::at(root).ok_or_else(|| faulty("the base is no git repo".into()))?;
                let commit = git.commit(name).ok_or_else(|| faulty(format!("the base has no commit {name}")))?;
                let source = plain_project(app, root)?;
                source.workspace.track_git_index().await;
                let now = source.workspace.scan().await?;
                let tree = in_place(|| git.tree_at(&commit, &now)).map_err(faulty)?;
                (source, tree, Digest::of(commit.as_bytes()))
            }
            None => {
                let (folder, id) = installed(app, base.as_deref(), &spec.files).await?;
                let source = plain_project(app, &folder)?;
                let tree = source.workspace.scan().await?.with([]);
                (source, tree, id)
            }
        };
        // What was built from a later commit would give the solution away.
        let start = tree.without_ignored(|path| source.workspace.is_dependency_folder(path)).with(overlay(&spec.files));
        Ok(Self { context: app.context.clone(), source, start, id })
    }

    pub fn entry(&self, spec: &Spec) -> SpecEntry {
        let inputs = serde_json::json!([spec.name(), spec, self.id]).to_string();
        let id = format!("{:.16}", Digest::of(inputs.as_bytes()).to_string());
        SpecEntry { name: spec.name(), kind: spec.kind.clone(), expect: spec.expect, id }
    }

    /// A copy to work in, from which the answers cannot be seen. `options` get the spec's own.
    pub fn lay_out(
        &self,
        spec: &Spec,
        settings: &[String],
        options: &mut SessionOptions,
    ) -> Result<(TreeCopy, Repo), Fault> {
        let (workspace, root) = (&self.source.workspace, self.source.workspace.root());
        let copy = in_place(|| workspace.copy_of(&self.start))
            .map_err(|error| Fault::no_room("copy the spec's files", error))?;
        options.files = if spec.scope.is_empty() { std::mem::take(&mut options.files) } else { spec.scope.clone() };
        options.checks.allow.extend(spec.allow.clone());
        options.sandbox_allow.extend(self.start.opaque().iter().map(|path| Permit::Read(path.on_disk(root))));

        let mut repo = self.context.repo_at(copy.root(), settings)?;
        let mut secrets = vec![spec.file.clone(), repo.home().state.clone()];
        let history =
            |folder: &Path| Git::at(folder)?.text(&["rev-parse", "--path-format=absolute", "--git-common-dir"]).ok();
        secrets.extend(spec.file.parent().and_then(history).map(PathBuf::from));
        if spec.commit.is_some() {
            secrets.extend(history(root).map(PathBuf::from).into_iter().chain([root.to_owned()]));
        }
        let isolation = Isolation::hiding(secrets)?;
        (repo.context.home.state, repo.isolation) = (isolation.state.path().to_owned(), Some(isolation.clone()));
        Ok((copy, repo))
    }
}

fn plain_project(app: &App, root: &Path) -> Result<Project, Fault> {
    app.context.repo_at(root, &[])?.project()
}

fn overlay(files: &Files) -> impl Iterator<Item = (RepoPath, Option<(EntryKind, Vec<u8>)>)> {
    files.iter().map(|(path, text)| (path.clone(), text.clone().map(|text| (EntryKind::File, text.into_bytes()))))
}

/// The folder in the cache with the base's files and their dependencies. Specs that need the same share it.
async fn installed(app: &App, base: Option<&Path>, files: &Files) -> Result<(PathBuf, Digest), Fault> {
    static INSTALLING: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());
    let mut wanted = BTreeMap::new();
    if let Some(base) = base {
        let tree = plain_project(app, base)?.workspace.scan().await?;
        // Under its own name, it would apply to the repo that the base lies in.
        let real =
            |path: &RepoPath| if path.name() == "gitignore" { path.parent().child(".gitignore") } else { path.clone() };
        wanted.extend(tree.paths().map(|path| (real(path), tree.file(path))));
    }
    let manifests: Vec<&str> =
        app.context.adapters().iter().map(|adapter| adapter.toolchain().layout().manifest).collect();
    wanted.extend(overlay(files).filter(|(path, _)| manifests.contains(&path.name()) || path.is_lockfile()));
    let tree = Tree::empty().with(wanted);
    let (cache, _turn) = (app.context.home.cache.join("eval"), INSTALLING.lock().await);
    let folder = cache.join(&tree.id().to_string()[..16]).join("project");
    if !folder.exists() {
        let unable = |error| Fault::new(format!("cannot write in {}: {error}", cache.display()), "Make room there.");
        let draft = forge_host::private_folder(&cache).and_then(|()| tempfile::tempdir_in(&cache)).map_err(unable)?;
        let project = plain_project(app, draft.path())?;
        tree.paths().try_for_each(|path| project.workspace.restore(path, &tree)).map_err(unable)?;
        if manifests.iter().any(|name| tree.contains(&RepoPath::root().child(name))) {
            let _spinner = app.ui.announce("installing a spec's dependencies into forge's cache, once");
            let project = confined(&app.context.repo_at(draft.path(), &[])?, &SessionOptions::default())?;
            project.adapter.toolchain().install(draft.path()).await?;
        }
        let moved =
            folder.parent().map_or(Ok(()), std::fs::create_dir_all).and_then(|()| std::fs::rename(&draft, &folder));
        // Another forge may have got there first.
        moved.or_else(|error| if folder.exists() { Ok(()) } else { Err(unable(error)) })?;
    }
    Ok((folder, tree.id()))
}

/// A spec's code is no more to be trusted than a model's.
pub fn confined(repo: &Repo, options: &SessionOptions) -> Result<Project, Fault> {
    sandboxed_project(repo, &repo.settings, options, &model_chooser(repo, &Default::default())?)
}

pub async fn write_files(project: &Project, files: &Files) -> Result<(), Fault> {
    let (now, unable) = (project.workspace.scan().await?, |error| Fault::no_room("write the spec's files", error));
    let wanted = now.with(overlay(files));
    let mut differing = files.keys().filter(|path| now.contains(path) || wanted.contains(path));
    differing.try_for_each(|path| project.workspace.restore(path, &wanted)).map_err(unable)
}

/// Lays the hidden files over what is there, and returns what the types and tests then say against it.
pub async fn hidden_fault(repo: &Repo, project: &Project, spec: &Spec) -> Result<Option<String>, Fault> {
    write_files(project, &spec.hidden).await?;
    let request = GateRequest { only: vec![CheckName::Types, CheckName::Tests], ..GateRequest::default() };
    let (_, report) = Gate::open(repo, project.clone(), request).await?.check().await?;
    match report.verdict() {
        Verdict::Green => Ok(None),
        Verdict::Red => Ok(Some(feedback::list(&report.errors()))),
        Verdict::NoVerdict => Err(report.fault()),
    }
}
