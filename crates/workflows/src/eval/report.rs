//! What the results show.

use std::collections::BTreeMap;

use serde::Serialize;

use super::results::{SpecEntry, Trial, VariantEntry};
use super::stats::{holm, paired_test, wilson};
use super::{Class, Expect, Outcome, Results};

#[derive(Serialize)]
pub struct Report {
    pub variants: Vec<Variant>,
    pub specs: Vec<SpecRow>,
    pub failures: Vec<Failure>,
    pub repeats: u32,
    /// The trials without a result. No figure counts them.
    pub missing: Vec<String>,
}

#[derive(Serialize)]
pub struct Variant {
    pub name: String,
    pub options: String,
    pub model: String,
    pub is_replayed: bool,
    #[serde(flatten)]
    pub score: Score,
    pub pass_rate: Option<f64>,
    pub interval: [f64; 2],
    pub false_greens: usize,
    pub mean: Means,
    pub classes: BTreeMap<Class, usize>,
    pub against_baseline: Option<Comparison>,
}

#[derive(Serialize)]
pub struct Score {
    pub passed: usize,
    pub trials: usize,
}

#[derive(Serialize)]
pub struct Means {
    pub turns: f64,
    pub tokens: f64,
    pub dollars: f64,
    pub model_seconds: f64,
    pub gate_seconds: f64,
}

#[derive(Serialize)]
pub struct Comparison {
    /// In the pass rate, over the trials that both have.
    pub difference: f64,
    pub better_specs: usize,
    pub worse_specs: usize,
    pub p: f64,
}

#[derive(Serialize)]
pub struct SpecRow {
    pub name: String,
    pub kind: String,
    pub expect: Expect,
    /// For each variant.
    pub scores: Vec<Score>,
}

#[derive(Serialize)]
pub struct Failure {
    pub trial: String,
    pub class: Class,
    pub detail: String,
}

impl Score {
    fn of(outcomes: &[&Outcome]) -> Self {
        Self {
            passed: outcomes.iter().filter(|outcome| outcome.class == Class::Passed).count(),
            trials: outcomes.len(),
        }
    }
}

impl Report {
    pub fn of(results: &Results) -> Self {
        let design = &results.design;
        let mut variants: Vec<Variant> = (0..design.variants.len()).map(|at| variant(results, at)).collect();
        let all: Vec<f64> = variants.iter().filter_map(|one| Some(one.against_baseline.as_ref()?.p)).collect();
        variants.iter_mut().filter_map(|one| one.against_baseline.as_mut()).for_each(|one| one.p = holm(one.p, &all));
        let row = |(spec, entry): (usize, &SpecEntry)| {
            let score = |variant| Score::of(&outcomes(results, spec, variant).flatten().collect::<Vec<_>>());
            let scores = (0..design.variants.len()).map(score).collect();
            SpecRow { name: entry.name.clone(), kind: entry.kind.clone(), expect: entry.expect, scores }
        };
        let failure = |trial| {
            let Outcome { class, detail, .. } = results.of(trial).filter(|one| one.class != Class::Passed)?.clone();
            Some(Failure { trial: design.name_of(trial), class, detail })
        };
        let missing = design.trials(None).filter(|trial| results.of(*trial).is_none());
        Self {
            variants,
            specs: design.specs.iter().enumerate().map(row).collect(),
            failures: design.trials(None).filter_map(failure).collect(),
            repeats: design.repeats,
            missing: missing.map(|trial| design.name_of(trial)).collect(),
        }
    }
}

/// For each repeat.
fn outcomes(results: &Results, spec: usize, variant: usize) -> impl Iterator<Item = Option<&Outcome>> {
    (1..=results.design.repeats).map(move |repeat| results.of(Trial { spec, variant, repeat }))
}

fn variant(results: &Results, at: usize) -> Variant {
    let VariantEntry { name, options, model, is_replayed, .. } = results.design.variants[at].clone();
    let all: Vec<&Outcome> =
        (0..results.design.specs.len()).flat_map(|spec| outcomes(results, spec, at)).flatten().collect();
    let mean = |of: fn(&Outcome) -> u64| all.iter().map(|one| of(one)).sum::<u64>() as f64 / all.len().max(1) as f64;
    let (score, mut classes) = (Score::of(&all), BTreeMap::new());
    all.iter().for_each(|one| *classes.entry(one.class).or_default() += 1);
    Variant {
        name,
        options,
        model,
        is_replayed,
        pass_rate: (!all.is_empty()).then(|| score.passed as f64 / score.trials as f64),
        interval: wilson(score.passed, score.trials),
        score,
        false_greens: classes.get(&Class::FalseGreen).copied().unwrap_or(0),
        mean: Means {
            turns: mean(|one| one.turns as u64),
            tokens: mean(|one| one.usage.input + one.usage.output),
            dollars: mean(|one| one.usage.microdollars) / 1e6,
            model_seconds: mean(|one| one.model_millis) / 1e3,
            gate_seconds: mean(|one| one.gate_millis) / 1e3,
        },
        classes,
        against_baseline: (at > 0).then(|| comparison(results, at)).flatten(),
    }
}

/// Repeats of one spec are no independent evidence, so the test takes each spec as a whole.
fn comparison(results: &Results, variant: usize) -> Option<Comparison> {
    let point = |outcome: &Outcome| i64::from(outcome.class == Class::Passed);
    let pairs = |spec| {
        let both = outcomes(results, spec, variant).zip(outcomes(results, spec, 0));
        both.filter_map(|(own, baseline)| Some(point(own?) - point(baseline?))).collect::<Vec<_>>()
    };
    let by_spec: Vec<Vec<i64>> = (0..results.design.specs.len()).map(pairs).collect();
    let count = Some(by_spec.iter().map(Vec::len).sum::<usize>()).filter(|count| *count > 0)?;
    let differences: Vec<i64> = by_spec.iter().map(|pairs| pairs.iter().sum()).collect();
    Some(Comparison {
        difference: differences.iter().sum::<i64>() as f64 / count as f64,
        better_specs: differences.iter().filter(|difference| **difference > 0).count(),
        worse_specs: differences.iter().filter(|difference| **difference < 0).count(),
        p: paired_test(&differences),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::eval::results::ResultsFile;
    use crate::eval::results::tests::{design, outcome};

    fn compared(specs: usize, repeats: u32) -> (f64, f64) {
        let (folder, design) = (tempfile::tempdir().unwrap(), design(specs, &["old", "new"], repeats));
        let mut file = ResultsFile::open(&folder.path().join("results"), design.clone()).unwrap();
        for trial in design.trials(None) {
            file.add(trial, outcome([Class::FalseGreen, Class::Passed][trial.variant])).unwrap();
        }
        let Comparison { difference, p, .. } = Report::of(&file.results).variants.remove(1).against_baseline.unwrap();
        (difference, p)
    }

    #[test]
    fn more_specs_are_evidence_and_more_repeats_of_one_are_not() {
        assert_eq!([compared(6, 1), compared(1, 6)], [(1.0, 1.0 / 32.0), (1.0, 1.0)]);
    }
}
