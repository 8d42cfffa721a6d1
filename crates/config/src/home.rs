//! Where forge keeps the user's config, cache and state.

use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;
use forge_seam::Fault;

#[derive(Clone)]
pub struct Home {
    pub config: PathBuf,
    pub cache: PathBuf,
    pub state: PathBuf,
}

impl Home {
    pub fn keys(&self) -> PathBuf {
        self.config.with_file_name("keys.json")
    }

    /// What no model may see.
    pub fn private(&self) -> Vec<PathBuf> {
        vec![self.config.clone(), self.keys(), self.state.clone()]
    }

    pub fn in_folder(home: &Path) -> Self {
        Self { config: home.join("config.toml"), cache: home.join("cache"), state: home.join("state") }
    }

    pub fn find() -> Result<Self, Fault> {
        if let Some(home) = crate::variable("FORGE_HOME").and_then(|home| std::path::absolute(home).ok()) {
            return Ok(Self::in_folder(&home));
        }
        let base = etcetera::choose_base_strategy()
            .map_err(|error| Fault::usage(error.to_string(), "Set FORGE_HOME to a folder."))?;
        let state = base.state_dir().unwrap_or_else(|| base.data_dir());
        Ok(Self {
            config: base.config_dir().join("forge/config.toml"),
            cache: base.cache_dir().join("forge"),
            state: state.join("forge"),
        })
    }
}

/// Creates `path` and its parents so that only the user can enter them.
pub fn private_folder(path: &Path) -> io::Result<()> {
    fs::DirBuilder::new().recursive(true).mode(0o700).create(path)
}

/// Writes one of forge's own files whole, readable by the user alone.
pub fn write_private(path: &Path, content: &[u8]) -> io::Result<()> {
    draft_of(path, content)?.persist(path)?;
    Ok(())
}

/// The same for a file that has to survive a power cut.
pub fn write_durably(path: &Path, content: &[u8]) -> io::Result<()> {
    let draft = draft_of(path, content)?;
    draft.as_file().sync_data()?;
    draft.persist(path)?;
    std::fs::File::open(path.parent().unwrap_or(path))?.sync_all()
}

fn draft_of(path: &Path, content: &[u8]) -> io::Result<tempfile::NamedTempFile> {
    let folder = path.parent().unwrap_or(path);
    private_folder(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(content).map(|()| draft)
}
