//! Which tests are likeliest to notice an edit.
//!
//! Uses are followed outward from the edited declarations. Where a library's entry point ties everything to
//! everything, the names met on the way still tell the tests apart, since tests spell out what they call.

use std::collections::{BTreeSet, HashMap, HashSet};

use forge_seam::{RepoPath, Tree};
use forge_ts_syntax::files::{is_test, stem};
use forge_ts_syntax::words;

use crate::View;
use crate::impact::{MOST_FOLLOWED, Named};
use crate::module::{Module, word_key};

/// What is left of an edit's weight after one step outward.
const DECAY: f64 = 0.8;

struct Tally<'a> {
    tests: Vec<(&'a RepoPath, &'a Module)>,
    scores: HashMap<RepoPath, f64>,
    counted_words: HashSet<u64>,
}

impl<'a> Tally<'a> {
    /// Each test gets its own strength of evidence, but evidence that many tests share counts for little.
    fn credit(&mut self, weight: f64, among: Vec<(&RepoPath, f64)>) {
        let (all, some) = (self.tests.len() as f64 + 1.0, among.len() as f64);
        let rarity = ((all / some).ln() / all.ln()).powi(2) / some.sqrt();
        among
            .into_iter()
            .for_each(|(test, strength)| *self.scores.entry(test.clone()).or_default() += weight * strength * rarity);
    }

    fn credit_those(&mut self, weight: f64, is_tied: impl Fn(&RepoPath) -> bool) {
        self.credit(
            weight,
            self.tests.iter().filter(|(test, _)| is_tied(test)).map(|(test, _)| (*test, 1.0)).collect(),
        );
    }

    /// Says whether any test has the word.
    fn credit_word(&mut self, weight: f64, word: u64) -> bool {
        let saying = |(test, module): &(&'a RepoPath, &Module)| {
            Some((*test, 0.5 + f64::from(module.occurrences(word)?).ln() / 4.0))
        };
        let among: Vec<_> = self.tests.iter().filter_map(saying).collect();
        let is_said = !among.is_empty();
        if self.counted_words.insert(word) {
            self.credit(weight, among);
        }
        is_said
    }

    /// Tests know `$CheckMultipleOf` as `multipleOf`, so the longest ending of the name that a test has is taken.
    fn credit_name(&mut self, weight: f64, name: &str) {
        let starts = name.char_indices().filter(|(at, letter)| *at == 0 || letter.is_uppercase()).map(|(at, _)| at);
        starts.filter(|at| name.len() - at > 2).any(|at| self.credit_word(weight, word_key(&name[at..])));
    }
}

impl View {
    /// The tests that import `files`, however indirectly. An alias that only the runner knows may hide the way, and then it is all.
    fn tests_within_reach(&self, files: &[RepoPath]) -> Vec<(&RepoPath, &Module)> {
        let within_reach = self.importing(files);
        let all = || self.nodes.iter().filter(|(path, _)| is_test(path)).map(|(path, node)| (path, &*node.module));
        let is_known = all().any(|(test, _)| within_reach.contains(test));
        all().filter(|(test, _)| !is_known || within_reach.contains(test)).collect()
    }

    /// The likeliest to notice the edit first.
    pub fn related_tests(&self, since: &Tree, edited: &[RepoPath]) -> Vec<RepoPath> {
        let (scores, mut tests) = (self.test_scores(since, edited), self.tests_within_reach(edited));
        tests.sort_by(|(one, _), (other, _)| {
            scores.get(*other).unwrap_or(&0.0).total_cmp(scores.get(*one).unwrap_or(&0.0))
        });
        tests.into_iter().map(|(path, _)| path.clone()).collect()
    }

    /// A test that has no score has no known tie to the edit.
    pub fn test_scores(&self, since: &Tree, edited: &[RepoPath]) -> HashMap<RepoPath, f64> {
        let tests = self.tests_within_reach(edited);
        let mut tally = Tally { tests, scores: HashMap::new(), counted_words: HashSet::new() };
        let mut frontier: Vec<(f64, Named)> = Vec::new();
        for (age, path) in edited.iter().enumerate().take(MOST_FOLLOWED) {
            let weight = 1.0 / (1.0 + age as f64 / 4.0);
            let own_name = stem(path).rsplit('/').find(|name| *name != "index").unwrap_or_default();
            tally.credit_those(weight * 4.0, |test| test == path);
            tally.credit_those(weight / 4.0, |test| test.name().split('.').next() == Some(own_name));
            let lost = self.lost_words(since, path);
            lost.iter().for_each(|&word| _ = tally.credit_word(weight / 2.0 / lost.len() as f64, word));
            frontier.extend(
                self.edits_in(since, path, |statement| statement.text).0.into_iter().map(|named| (weight, named)),
            );
        }
        let mut seen = HashSet::new();
        for _ in 0..MOST_FOLLOWED / 4 {
            let Some(heaviest) = (0..frontier.len()).max_by(|&a, &b| frontier[a].0.total_cmp(&frontier[b].0)) else {
                break;
            };
            let (weight, named) = frontier.swap_remove(heaviest);
            if let Named::Local(_, path) = &named {
                tally.credit_name(weight, &path[0]);
            }
            let users = self.users_of(named).into_iter().filter(|(_, found)| !found.is_import());
            let (in_tests, in_source): (Vec<_>, Vec<_>) = users.partition(|(file, _)| is_test(file));
            let files: BTreeSet<&RepoPath> = in_tests.iter().map(|(file, _)| *file).collect();
            tally.credit_those(weight, |test| files.contains(test));
            let onward = weight * DECAY / (in_source.len().max(1) as f64).sqrt();
            in_source.iter().filter_map(|(_, found)| found.member).for_each(|word| _ = tally.credit_word(onward, word));
            for (file, found) in
                in_source.into_iter().chain(in_tests).filter(|(file, found)| seen.insert((*file, found.statement)))
            {
                // What a single method uses says less about the users of its whole class.
                let onward = if found.member.is_some() { onward / 2.0 } else { onward };
                let names = &self.statement(file, found.statement as usize).names;
                frontier.extend(names.iter().map(|name| (onward, Named::Local(file.clone(), vec![name.clone()]))));
            }
        }
        tally.scores
    }

    /// The words on the lines that the edit changed or took away, and on the line before each.
    fn lost_words(&self, since: &Tree, path: &RepoPath) -> BTreeSet<u64> {
        let [then, now] =
            [Some(since), self.tree.as_deref()].map(|tree| tree.and_then(|tree| tree.text(path)).unwrap_or_default());
        let (then, now): (Vec<&str>, Vec<&str>) = (then.lines().collect(), now.lines().collect());
        let script = similar::capture_diff_slices_deadline(
            similar::Algorithm::Myers,
            &then,
            &now,
            Some(std::time::Instant::now() + std::time::Duration::from_millis(20)),
        );
        let changed =
            script.iter().filter(|step| step.tag() != similar::DiffTag::Equal).map(similar::DiffOp::old_range);
        changed
            .flat_map(|lines| &then[lines.start.saturating_sub(1)..lines.end])
            .flat_map(|line| words(line))
            .map(word_key)
            .take(MOST_FOLLOWED)
            .collect()
    }

    /// `files`, and all that import them, however indirectly.
    fn importing<'a>(&'a self, files: &'a [RepoPath]) -> HashSet<&'a RepoPath> {
        let mut pending: Vec<&RepoPath> = files.iter().collect();
        let mut found: HashSet<&RepoPath> = files.iter().collect();
        while let Some(file) = pending.pop() {
            pending.extend(self.importers_of(file).filter(|importer| found.insert(importer)));
        }
        found
    }
}
