//! `forge eval --from-commit`: the parent is the start, the message the task, and the tests are hidden.

use std::fs;
use std::path::Path;

use forge_gate::needed_allowances;
use forge_host::{Git, in_place};
use forge_seam::Fault;
use heck::ToKebabCase;

use super::output::unwritable;
use super::spec::Spec;
use super::start::Start;
use super::verify;
use crate::app::App;
use crate::exit::Exit;

pub async fn write_spec(app: &App, name: &str, folder: &Path) -> Result<Exit, Fault> {
    let repo = app.context.find_repo(".".as_ref())?;
    let unfit = |why: String| Fault::usage(format!("{name} {why}"), "Name another commit.");
    let git = Git::at(&repo.root).ok_or_else(|| Fault::usage("--from-commit needs a git repo", "Run it in one."))?;
    let commit = git.commit(name).ok_or_else(|| unfit("is no commit".into()))?;
    let parent = git.commit(&format!("{commit}^")).ok_or_else(|| unfit("has no parent in this clone".into()))?;
    let show = |format: &str| git.text(&["show", "--no-patch", "--no-show-signature", format, &commit]).map_err(unfit);
    let (message, trailers) = (show("--format=%B")?, show("--format=%(trailers)")?);
    let task = message.strip_suffix(&trailers).unwrap_or(&message).trim().to_owned();

    let subject = task.lines().next().unwrap_or_default().to_kebab_case();
    let stem = subject.split('-').take(5).chain([&commit[..7]]).collect::<Vec<_>>().join("-");
    let folder =
        fs::create_dir_all(folder).and_then(|()| folder.canonicalize()).map_err(|why| unwritable(folder, why))?;
    let mut spec = Spec::of_task(task + "\n", folder.join(format!("{stem}.yaml")));
    if spec.file.exists() {
        return Err(Fault::usage(format!("{} is there already", spec.file.display()), "Remove it to get a new one."));
    }
    (spec.kind, spec.commit) = ("commit".into(), Some(parent.clone()));
    spec.base = pathdiff::diff_paths(&repo.root, &folder).map(|path| Path::new(".").join(path));

    let project = repo.project()?;
    project.workspace.track_git_index().await;
    let now = project.workspace.scan().await?;
    let [before, after] = [&parent, &commit].map(|commit| in_place(|| git.tree_at(commit, &now)).map_err(unfit));
    let (before, after) = (before?, after?);
    for path in after.visible_changes_since(&before).into_iter().map(|change| change.path) {
        let text = after.raw(&path).map(String::from_utf8).transpose();
        let text = text.map_err(|_| unfit(format!("changes {path}, which is not text")))?;
        spec.hidden.extend(project.adapter.toolchain().is_test_support(&path).then(|| (path.clone(), text.clone())));
        spec.solution.insert(path, text);
    }

    let spinner = app.ui.announce("trying the commit");
    let (report, _) = verify::gate(&Start::of(app, &spec).await?, &spec, true).await?;
    spec.allow = needed_allowances(report.findings()).iter().filter_map(|needed| needed.parse().ok()).collect();
    if let Some(fault) = verify::fault_of(app, &spec).await? {
        app.ui.print(&format!("{name} makes no sound spec. {fault}"));
        return Ok(Exit::Red);
    }
    drop(spinner);
    fs::write(&spec.file, spec.to_yaml().map_err(unfit)?).map_err(|error| unwritable(&spec.file, error))?;
    app.ui.print(&format!("Wrote {}.", spec.file.display()));
    app.ui.note("Its task is the commit's message. Add any name or wording that the hidden tests rely on.");
    Ok(Exit::Green)
}
