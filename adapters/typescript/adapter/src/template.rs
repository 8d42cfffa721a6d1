//! Templates that are npm packages, and the one for a library.

use std::path::Path;
use std::time::Duration;

use async_trait::async_trait;
use forge_host::Program;
use forge_seam::{Builder, Fault, RepoPath, Template};
use heck::ToTitleCase;
use include_dir::{Dir, DirEntry, include_dir};

use crate::TypeScript;
use crate::toolchain::npm_install;

static LIBRARY: Dir = include_dir!("$CARGO_MANIFEST_DIR/template");

/// The files of `folder`, with the project's name and title filled in.
pub fn files_of(folder: &Dir, project: &str) -> Vec<(RepoPath, Vec<u8>)> {
    let files = |entry: &DirEntry| match entry {
        DirEntry::Dir(inner) => files_of(inner, project),
        DirEntry::File(file) => {
            // Under its own name, it would apply to the template's folder.
            let path = RepoPath::new(if file.path() == "gitignore" { ".gitignore".as_ref() } else { file.path() });
            let text = String::from_utf8_lossy(file.contents()).replace("forge-app-name", project);
            path.map(|path| (path, text.replace("Forge App Title", &project.to_title_case()).into()))
                .into_iter()
                .collect()
        }
    };
    folder.entries().iter().flat_map(files).collect()
}

#[async_trait]
impl Template for TypeScript {
    fn name(&self) -> &'static str {
        "library"
    }

    fn about(&self) -> &'static str {
        "A publishable strict package, with Vitest"
    }

    fn files(&self, project: &str) -> Vec<(RepoPath, Vec<u8>)> {
        files_of(&LIBRARY, project)
    }

    async fn install(&self, root: &Path) -> Result<(), Fault> {
        npm_install(&self.launcher, root).await?;
        // A name of another length may wrap lines differently.
        let format = Program::new(["npm", "run", "format"], root);
        self.launcher.run(&format, Duration::from_secs(120), 1000).await.ok();
        Ok(())
    }

    fn builder(&self) -> Option<&dyn Builder> {
        None
    }
}
