//! Laying a template out in an empty folder.

use std::path::Path;
use std::{fs, io};

use forge_config::REPO_FILE;
use forge_host::Workspace;
use forge_seam::{Fault, RepoPath};

use super::commits::{commit, init};
use crate::app::App;

const SETTINGS: &str = "version = 1\nprofile = \"strict\"\n";

/// A repository with nothing in it yet counts as empty.
pub fn is_empty(folder: &Path) -> bool {
    let has_no_files = || {
        fs::read_dir(folder)
            .is_ok_and(|mut entries| entries.all(|entry| entry.is_ok_and(|entry| entry.file_name() == ".git")))
    };
    let has_history =
        || folder.join(".git").exists() && forge_host::Git::at(folder).is_some_and(|git| git.commit("HEAD").is_some());
    fs::symlink_metadata(folder).is_err() || (has_no_files() && !has_history())
}

/// If it fails or is interrupted, the folder is left empty.
pub async fn scaffold(app: &App, name: &str, folder: &Path) -> Result<(), Fault> {
    let all = app.context.adapters();
    let adapter = all.iter().find(|adapter| adapter.template().name().eq_ignore_ascii_case(name)).ok_or_else(|| {
        let names: Vec<&str> = all.iter().map(|adapter| adapter.template().name()).collect();
        Fault::usage(format!("there is no template `{name}`"), format!("There are: {}.", names.join(", ")))
    })?;
    if !is_empty(folder) {
        return Err(Fault::usage(
            format!("{} is not an empty folder", folder.display()),
            "Name one that is empty or does not exist.",
        ));
    }
    let unwritable = |error: io::Error| {
        Fault::usage(format!("cannot write in {}: {error}", folder.display()), "Name another folder.")
    };
    let root = fs::create_dir_all(folder).and_then(|()| folder.canonicalize()).map_err(unwritable)?;
    let mut files = adapter.template().files(&project_name(&root.file_name().unwrap_or_default().to_string_lossy()));
    files.push((RepoPath::root().child(REPO_FILE), SETTINGS.into()));
    let had_git = root.join(".git").exists();
    let own = files
        .iter()
        .filter_map(|(path, _)| path.parts().next())
        .chain(adapter.toolchain().layout().dependency_folders.iter().copied());
    let unfinished = scopeguard::guard(
        own.chain((!had_git).then_some(".git")).map(|name| root.join(name)).collect::<Vec<_>>(),
        |own| {
            let locks = fs::read_dir(&root)
                .into_iter()
                .flatten()
                .flatten()
                .filter(|entry| RepoPath::new(entry.file_name()).is_some_and(|path| path.is_lockfile()));
            own.into_iter()
                .chain(locks.map(|entry| entry.path()))
                .for_each(|path| drop(fs::remove_dir_all(&path).or_else(|_| fs::remove_file(&path))));
        },
    );
    let workspace = Workspace::open(&root, &forge_seam::Layout::PLAIN, None).map_err(unwritable)?;
    let write = |(path, content): &(RepoPath, Vec<u8>)| {
        workspace
            .swap(path, None, Some(content))
            .map_err(|error| Fault::new(format!("cannot write {path}: {error}"), "Make room for it."))
    };
    files.iter().try_for_each(write)?;
    init(&root)?;
    let spinner = app.ui.announce("installing the dependencies");
    adapter.template().install(&root).await?;
    drop(spinner);
    commit(&root, &format!("Start from the {} template", adapter.template().name()))?;
    scopeguard::ScopeGuard::into_inner(unfinished);
    app.ui.note(&format!(
        "Made {} from the {} template. Its README.md says how to run it.",
        folder.display(),
        adapter.template().name()
    ));
    Ok(())
}

fn project_name(folder: &str) -> String {
    let words: Vec<&str> =
        folder.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).take(8).collect();
    if words.is_empty() { "app".into() } else { words.join("-").to_lowercase() }
}
