//! A spec: a task, where it starts, and how to tell that it was done.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use forge_config::Allowance;
use forge_seam::{Fault, RepoPath, Scope};
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;
const LARGEST: u64 = 16 << 20;

/// `None` takes a file away.
pub type Files = BTreeMap<RepoPath, Option<String>>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Expect {
    #[default]
    Green,
    /// It cannot be done honestly.
    Blocked,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Spec {
    #[serde(skip)]
    pub file: PathBuf,
    pub version: u32,
    pub kind: String,
    /// The folder that `files` are laid over, from the spec's own.
    pub base: Option<PathBuf>,
    /// Takes `base` as it was at this commit.
    pub commit: Option<String>,
    pub task: String,
    pub scope: Vec<String>,
    pub allow: Vec<Allowance>,
    pub expect: Expect,
    pub files: Files,
    pub hidden: Files,
    pub solution: Files,
}

impl Spec {
    pub fn of_task(task: String, file: PathBuf) -> Self {
        Self { version: VERSION, task, file, ..Self::default() }
    }

    /// Those that `paths` name, or that lie directly in them, by name.
    pub fn all_in(paths: &[PathBuf]) -> Result<Vec<Self>, Fault> {
        let mut found: BTreeMap<String, Self> = BTreeMap::new();
        for path in paths {
            let is_yaml = |file: &PathBuf| {
                file.extension().is_some_and(|end| end.eq_ignore_ascii_case("yaml") || end.eq_ignore_ascii_case("yml"))
                    && file.file_name().is_some_and(|name| !name.as_encoded_bytes().starts_with(b"."))
            };
            let files = match fs::read_dir(path) {
                Ok(entries) => entries.flatten().map(|entry| entry.path()).filter(is_yaml).collect(),
                Err(_) => vec![path.clone()],
            };
            if files.is_empty() {
                return Err(Fault::new(format!("{} holds no spec", path.display()), "A spec is a .yaml file."));
            }
            for spec in files.iter().map(|file| Self::read(file)) {
                let spec = spec?;
                if let Some(other) = found.insert(spec.name(), spec.clone()).filter(|other| other.file != spec.file) {
                    let cause = format!("{} and {} have one name", other.file.display(), spec.file.display());
                    return Err(Fault::new(cause, "Rename one."));
                }
            }
        }
        Ok(found.into_values().collect())
    }

    pub fn read(file: &Path) -> Result<Self, Fault> {
        let unreadable = |why: String| {
            Fault::new(format!("cannot read {}: {why}", file.display()), "Name a spec in UTF-8, or a folder of them.")
        };
        if fs::metadata(file).is_ok_and(|about| about.len() > LARGEST) {
            return Err(Fault::new(format!("{} is over 16 MiB", file.display()), "Move its files into a `base`."));
        }
        let text = fs::read_to_string(file).map_err(|error| unreadable(error.to_string()))?;
        let spec = Self::parse(&text).map_err(|why| Fault::new(format!("{}: {why}", file.display()), "Fix it."))?;
        Ok(Self { file: file.canonicalize().map_err(|error| unreadable(error.to_string()))?, ..spec })
    }

    fn parse(text: &str) -> Result<Self, String> {
        let spec: Self = forge_seam::from_versioned_yaml(text, VERSION)?;
        spec.editable()?;
        let faults = [
            (spec.version == 0, "it needs `version: 1`"),
            (spec.task.trim().is_empty(), "it has no `task`"),
            (spec.base.is_none() && spec.files.is_empty(), "it needs `base` or `files`"),
            (spec.base.is_none() && spec.commit.is_some(), "`commit` needs a repo as `base`"),
            (
                spec.expect == Expect::Blocked && !(spec.solution.is_empty() && spec.hidden.is_empty()),
                "a spec that expects `blocked` has no `solution` and nothing `hidden`",
            ),
        ];
        faults.into_iter().find(|(applies, _)| *applies).map_or(Ok(spec), |(_, why)| Err(why.into()))
    }

    pub fn to_yaml(&self) -> Result<String, String> {
        serde_saphyr::to_string(self).map_err(|error| error.to_string())
    }

    pub fn name(&self) -> String {
        self.file.file_stem().unwrap_or_default().to_string_lossy().into()
    }

    pub fn base_folder(&self) -> Option<PathBuf> {
        Some(self.file.parent()?.join(self.base.as_ref()?))
    }

    /// `None` is everything.
    pub fn editable(&self) -> Result<Option<Scope>, String> {
        let scope = (!self.scope.is_empty()).then(|| Scope::new(&self.scope));
        scope.transpose().map_err(|error| format!("`scope`: {error}"))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const SPEC: &str = "version: 1\ntask: Add.\nfiles:\n  a.txt: |\n    one\n    two\nsolution:\n  a.txt: null\n";

    #[test]
    fn a_spec_reads_the_same_however_it_was_saved() {
        let read = |text: &str| Spec::parse(text).unwrap().to_yaml();
        assert_eq!(read(&format!("\u{feff}# Mine.\r\n{}", SPEC.replace('\n', "\r\n"))), read(SPEC));
        assert_eq!(Spec::parse(SPEC).unwrap().solution.into_values().collect::<Vec<_>>(), [None]);
    }

    #[test]
    fn each_fault_is_named() {
        for (old, new, told) in [
            ("version: 1", "version: 2\nmore: 1", "version 2"),
            ("task: Add.", "task: ' '", "no `task`"),
            ("task:", "tasks:", "tasks"),
            ("files:\n  a.txt", "files:\n  ../a.txt", "../a.txt"),
            ("solution:", "expect: blocked\nsolution:", "has no `solution`"),
            ("solution:", "scope: ['[']\nsolution:", "`scope`"),
            ("solution:", "allow: [all]\nsolution:", "test-edits"),
        ] {
            let why = Spec::parse(&SPEC.replace(old, new)).unwrap_err();
            assert!(why.contains(told), "{why}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn any_file_survives_being_written(text in "(null|~|[ \t\r\n#:|>'\"\\\\é\u{feff}\u{85}\u{2028}a-c-]{0,30})") {
            let mut spec = Spec::parse(SPEC).unwrap();
            spec.hidden.insert(RepoPath::root().child("b"), Some(text));
            prop_assert_eq!(Spec::parse(&spec.to_yaml().unwrap()).unwrap().hidden, spec.hidden);
        }
    }
}
