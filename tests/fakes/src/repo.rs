//! A folder of files in the made-up language, with a home of its own for forge.

use std::fs;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use forge_config::Home;
use forge_gate::{Context, Project, ProjectOptions, Repo};
use forge_seam::{Check, Job};

use crate::adapter::FakeStack;
use crate::checks::Observer;

#[derive(Clone)]
pub struct FakeRepo {
    folder: Arc<tempfile::TempDir>,
    observer: Observer,
}

impl FakeRepo {
    /// It is green, with one source file and one test.
    pub fn green() -> Self {
        let repo = Self {
            folder: Arc::new(tempfile::tempdir().unwrap()),
            observer: Arc::new(Mutex::new(Box::new(|_, _| {}))),
        };
        fs::create_dir(repo.root()).unwrap();
        repo.write("cart.src", "total 42\n").write("cart.test", "cart.src has 42\n");
        repo
    }

    pub fn root(&self) -> PathBuf {
        self.folder.path().join("repo")
    }

    pub fn write(&self, name: &str, text: &str) -> &Self {
        fs::write(self.root().join(name), text).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> Option<String> {
        fs::read_to_string(self.root().join(name)).ok()
    }

    pub fn before_each_check(&self, observer: impl FnMut(Check, &Job) + Send + 'static) {
        *self.observer.lock().unwrap() = Box::new(observer);
    }

    /// As a forge that has just started would find it.
    pub fn open(&self) -> (Repo, Project) {
        let (home, observer) = (Home::in_folder(&self.folder.path().join("home")), self.observer.clone());
        let context = Context { home, adapters: Arc::new(move |_, _| vec![Arc::new(FakeStack(observer.clone()))]) };
        let repo = context.repo_at(&self.root(), &[]).unwrap();
        let project = repo.project_with(ProjectOptions { keeps_contents: true, ..ProjectOptions::default() }).unwrap();
        (repo, project)
    }
}
