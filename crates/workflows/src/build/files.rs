//! The plan and the progress, as files of the project.

use std::path::{Path, PathBuf};

use forge_seam::{
    Digest, Fault, PLAN_FILE, PRODUCT_VERSION, PROGRESS_FILE, Product, Progress, RepoPath, Stage, Tree, parse_versioned,
};

pub struct BuildFiles {
    root: PathBuf,
    pub product: Option<Product>,
    pub progress: Progress,
}

impl BuildFiles {
    pub fn read(root: &Path) -> Result<Self, Fault> {
        let text =
            |file: &str| std::fs::read(root.join(file)).ok().map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        let product = text(PLAN_FILE).map(|yaml| parse_versioned(PLAN_FILE, &yaml)).transpose()?;
        let progress = text(PROGRESS_FILE).map(|yaml| parse_versioned(PROGRESS_FILE, &yaml)).transpose()?;
        Ok(Self {
            root: root.into(),
            product,
            progress: progress.unwrap_or(Progress { version: PRODUCT_VERSION, ..Progress::default() }),
        })
    }

    pub fn stage(&self, id: &str) -> Option<Stage> {
        self.progress.slices.get(id).copied()
    }

    pub fn begun(&self) -> Vec<String> {
        self.progress.slices.iter().filter(|(_, stage)| **stage >= Stage::Building).map(|(id, _)| id.clone()).collect()
    }

    /// What has not been begun needs approval again.
    pub fn propose(&mut self, product: Product) -> Result<(), Fault> {
        self.progress.slices.retain(|_, stage| *stage >= Stage::Building);
        self.save_progress()?;
        self.save(
            PLAN_FILE,
            "What `forge build` builds, and what the gate's acceptance check holds the application to.",
            &product,
        )?;
        self.product = Some(product);
        Ok(())
    }

    pub fn save_progress(&self) -> Result<(), Fault> {
        self.save(PROGRESS_FILE, "Kept by `forge build`.", &self.progress)
    }

    fn save(&self, file: &str, comment: &str, value: &impl serde::Serialize) -> Result<(), Fault> {
        let unwritable =
            |why: String| Fault::new(format!("cannot write {file}: {why}"), "Make room for it, and run `forge build`.");
        let yaml =
            format!("# {comment}\n{}", serde_saphyr::to_string(value).map_err(|error| unwritable(error.to_string()))?);
        let workspace = forge_host::Workspace::open(&self.root, &forge_seam::Layout::PLAIN, None)
            .map_err(|error| unwritable(error.to_string()))?;
        let (path, before) = (RepoPath::new(file).expect("a plain path"), std::fs::read(self.root.join(file)).ok());
        workspace.swap(&path, before.as_deref(), Some(yaml.as_bytes())).map_err(|error| unwritable(error.to_string()))
    }
}

/// Of all but forge's own files.
pub fn digest_of_the_code(tree: &Tree) -> String {
    let code = tree.paths().filter(|path| !path.is_forges_own());
    Digest::of(code.map(|path| format!("{path}\0{}", tree.entries()[path].digest)).collect::<String>().as_bytes())
        .to_string()
}
