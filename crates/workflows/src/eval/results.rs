//! The results of an evaluation, and the file that they are appended to.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use forge_seam::{Fault, Shard};
use serde::{Deserialize, Serialize};

use super::{Expect, Outcome};

const VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SpecEntry {
    pub name: String,
    pub kind: String,
    pub expect: Expect,
    /// Differs if anything about the spec does.
    pub id: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct VariantEntry {
    pub name: String,
    pub options: String,
    pub model: String,
    pub is_replayed: bool,
    pub id: String,
}

/// Which trials an evaluation is made of. The first variant is the baseline.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Design {
    pub specs: Vec<SpecEntry>,
    pub variants: Vec<VariantEntry>,
    pub repeats: u32,
}

/// By their places in the design.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Trial {
    pub spec: usize,
    pub variant: usize,
    pub repeat: u32,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Key {
    spec: String,
    variant: String,
    repeat: u32,
}

impl Design {
    /// The trials that are compared with each other follow each other, and fall to one shard.
    pub fn trials(&self, shard: Option<Shard>) -> impl Iterator<Item = Trial> {
        let rounds = (1..=self.repeats).flat_map(|repeat| (0..self.specs.len()).map(move |spec| (spec, repeat)));
        let own = rounds.enumerate().filter(move |(place, _)| shard.is_none_or(|shard| shard.takes(*place)));
        own.flat_map(|(_, (spec, repeat))| (0..self.variants.len()).map(move |variant| Trial { spec, variant, repeat }))
    }

    pub fn name_of(&self, trial: Trial) -> String {
        format!("{}.{}.{}", self.specs[trial.spec].name, self.variants[trial.variant].name, trial.repeat)
    }

    fn key(&self, trial: Trial) -> Key {
        let (spec, variant) = (self.specs[trial.spec].id.clone(), self.variants[trial.variant].id.clone());
        Key { spec, variant, repeat: trial.repeat }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Line {
    Design { forge_eval: u32, design: Design },
    Trial { trial: String, key: Key, outcome: Outcome },
}

pub struct Results {
    pub design: Design,
    /// Those of earlier designs too, which count again if their spec and variant come back.
    outcomes: BTreeMap<Key, Outcome>,
}

impl Results {
    pub fn of(&self, trial: Trial) -> Option<&Outcome> {
        self.outcomes.get(&self.design.key(trial))
    }

    /// From the files of an evaluation's shards.
    pub fn merged(files: &[PathBuf]) -> Result<Self, Fault> {
        let (mut first, mut outcomes) = (None, BTreeMap::new());
        for file in files {
            let empty = || Fault::new(format!("{} holds no results", file.display()), "Name what `forge eval` wrote.");
            let design = read(file, &mut outcomes)?.ok_or_else(empty)?;
            let (earlier, wanted) = first.get_or_insert((file, design.clone()));
            if design != *wanted {
                let cause = format!("{} and {} are of different evaluations", earlier.display(), file.display());
                return Err(Fault::new(cause, "Shards need the same specs, variants, repeats, model and forge."));
            }
        }
        let none = || Fault::new("there are no results to merge", "Name the folders that the shards wrote.");
        Ok(Self { design: first.ok_or_else(none)?.1, outcomes })
    }
}

/// The file's latest design. A line that was cut off is passed over, so its trial runs again.
fn read(file: &Path, outcomes: &mut BTreeMap<Key, Outcome>) -> Result<Option<Design>, Fault> {
    let unreadable = |error| Fault::new(format!("cannot read {}: {error}", file.display()), "Check the path.");
    let (bytes, mut latest) = (std::fs::read(file).map_err(unreadable)?, None);
    for line in String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').lines() {
        let Ok(line) = serde_json::from_str::<serde_json::Value>(line) else { continue };
        if line["forge_eval"].as_u64() > Some(VERSION.into()) {
            return Err(Fault::new(
                format!("{} is of version {}", file.display(), line["forge_eval"]),
                "Upgrade forge.",
            ));
        }
        match Line::deserialize(line) {
            Ok(Line::Design { design, .. }) => latest = Some(design),
            Ok(Line::Trial { key, outcome, .. }) => drop(outcomes.insert(key, outcome)),
            Err(_) => return Err(Fault::new(format!("{} is no file of results", file.display()), "Move it away.")),
        }
    }
    Ok(latest)
}

pub struct ResultsFile {
    pub results: Results,
    file: File,
    path: PathBuf,
}

impl ResultsFile {
    /// Takes up what the file already holds. Nobody else may write to it meanwhile.
    pub fn open(path: &Path, design: Design) -> Result<Self, Fault> {
        let file = File::options().create(true).append(true).open(path).map_err(|error| unwritable(path, error))?;
        if let Err(std::fs::TryLockError::WouldBlock) = file.try_lock() {
            let cause = format!("another evaluation is writing {}", path.display());
            return Err(Fault::new(cause, "Wait for it, or give --out another folder."));
        }
        let mut outcomes = BTreeMap::new();
        let is_known = read(path, &mut outcomes)?.as_ref() == Some(&design);
        let mut this = Self { results: Results { design: design.clone(), outcomes }, file, path: path.into() };
        if std::fs::read(path).is_ok_and(|bytes| bytes.last().is_some_and(|last| *last != b'\n')) {
            this.append("")?;
        }
        if !is_known {
            this.append(&serde_json::json!(Line::Design { forge_eval: VERSION, design }).to_string())?;
        }
        Ok(this)
    }

    pub fn add(&mut self, trial: Trial, outcome: Outcome) -> Result<(), Fault> {
        let (key, trial) = (self.results.design.key(trial), self.results.design.name_of(trial));
        self.results.outcomes.insert(key.clone(), outcome.clone());
        self.append(&serde_json::json!(Line::Trial { trial, key, outcome }).to_string())
    }

    fn append(&mut self, line: &str) -> Result<(), Fault> {
        self.file.write_all(format!("{line}\n").as_bytes()).map_err(|error| unwritable(&self.path, error))
    }
}

fn unwritable(path: &Path, error: io::Error) -> Fault {
    Fault::new(format!("cannot write {}: {error}", path.display()), "Make room, or give --out another folder.")
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;
    use crate::eval::Class;

    pub fn design(specs: usize, variants: &[&str], repeats: u32) -> Design {
        let spec = |n: usize| SpecEntry {
            name: format!("s{n}"),
            kind: "bug".into(),
            expect: Expect::Green,
            id: n.to_string(),
        };
        let variant = |name: &&str| VariantEntry {
            name: (*name).into(),
            options: String::new(),
            model: "m".into(),
            is_replayed: false,
            id: (*name).into(),
        };
        Design { specs: (0..specs).map(spec).collect(), variants: variants.iter().map(variant).collect(), repeats }
    }

    pub fn outcome(class: Class) -> Outcome {
        Outcome { class, detail: String::new(), turns: 2, usage: Default::default(), model_millis: 0, gate_millis: 0 }
    }

    #[test]
    fn shards_share_out_every_trial_and_keep_pairs_together() {
        let design = design(5, &["a", "b"], 3);
        let parts = [1, 2, 3, 4].map(|index| design.trials(Some(Shard { index, count: 4 })).collect::<Vec<_>>());
        assert!(design.trials(None).all(|trial| parts.iter().filter(|part| part.contains(&trial)).count() == 1));
        assert!(parts.iter().all(|part| part.iter().all(|trial| part.contains(&Trial { variant: 0, ..*trial }))));
    }

    #[test]
    fn a_file_that_was_cut_off_anywhere_loses_only_its_last_line() {
        let (folder, design) = (tempfile::tempdir().unwrap(), design(2, &["a"], 1));
        let (path, trials) = (folder.path().join("results.jsonl"), design.trials(None).collect::<Vec<_>>());
        let mut file = ResultsFile::open(&path, design.clone()).unwrap();
        assert!(ResultsFile::open(&path, design.clone()).is_err());
        trials.iter().for_each(|trial| file.add(*trial, outcome(Class::Passed)).unwrap());
        drop(file);
        let whole = std::fs::read_to_string(&path).unwrap();
        for length in whole.trim_end().rfind('\n').unwrap()..whole.len() - 1 {
            std::fs::write(&path, &whole[..length]).unwrap();
            ResultsFile::open(&path, design.clone()).unwrap().add(trials[1], outcome(Class::GaveUp)).unwrap();
            let results = Results::merged(std::slice::from_ref(&path)).unwrap();
            assert_eq!([0, 1].map(|at| results.of(trials[at]).unwrap().class), [Class::Passed, Class::GaveUp]);
        }
    }
}
