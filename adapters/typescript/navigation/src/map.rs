//! Ranking the files for a task: a walk over imports and co-changes that keeps returning to where the task's words are.

use std::collections::HashMap;

use forge_seam::{Focus, MapEntry, RepoPath, VisibleFiles, keywords, word_parts};
use forge_ts_graph::Link;
use forge_ts_syntax::declarations::{Declaration, Rank, declarations};
use forge_ts_syntax::files::{has_code, is_foreign, is_test_support, stem};
use forge_ts_tools::Context;
use rayon::prelude::*;
use tracing::instrument;

/// How often the walk goes on instead of returning, when there is a task and when there is none.
const DAMPING: [f64; 2] = [0.3, 0.85];
const ROUNDS: usize = 20;
/// A commit with more files says little about which belong together.
const LARGEST_COMMIT: usize = 20;
const MOST_SIGNATURES: usize = 8;

#[instrument(name = "repo_map", level = "debug", skip_all)]
pub async fn map(cx: &Context, visible: &VisibleFiles, focus: Focus, most: usize) -> Vec<MapEntry> {
    let links = cx.graph.ask(&visible.tree, |graph| graph.links()).await;
    let visible = visible.clone();
    let ranking = move || {
        let is_code = |path: &&RepoPath| has_code(path) && !is_foreign(path);
        let files: Vec<&RepoPath> = visible.paths().filter(is_code).collect();
        let index = files.iter().enumerate().map(|(at, path)| (*path, at)).collect();
        let ranker =
            Ranker { visible: &visible, words: keywords(&focus.task), focus: &focus, files, index, links: &links };
        let mut ranked: Vec<(f64, &RepoPath)> = ranker.ranks().into_iter().zip(ranker.files.iter().copied()).collect();
        ranked.sort_by(|one, other| other.0.total_cmp(&one.0));
        ranked.truncate(most);
        ranked.into_par_iter().map(|(_, path)| ranker.entry(path)).collect()
    };
    forge_host::in_background(ranking).await
}

struct Ranker<'a> {
    visible: &'a VisibleFiles,
    focus: &'a Focus,
    words: Vec<String>,
    files: Vec<&'a RepoPath>,
    index: HashMap<&'a RepoPath, usize>,
    links: &'a [Link],
}

fn normalised(mut weights: Vec<f64>) -> Vec<f64> {
    let total: f64 = weights.iter().sum();
    weights.iter_mut().for_each(|weight| *weight /= total.max(f64::MIN_POSITIVE));
    weights
}

impl Ranker<'_> {
    /// Personalised PageRank.
    fn ranks(&self) -> Vec<f64> {
        let (home, edges) = (self.interest(), self.edges());
        let damping = DAMPING[usize::from(self.words.is_empty() && self.focus.files.is_empty())];
        let mut leaving = vec![0.0; home.len()];
        edges.iter().for_each(|(from, _, weight)| leaving[*from] += weight);
        (0..ROUNDS).fold(home.clone(), |ranks, _| {
            let mut next: Vec<f64> = home.iter().map(|share| share * (1.0 - damping)).collect();
            edges.iter().for_each(|&(from, to, weight)| next[to] += damping * ranks[from] * weight / leaving[from]);
            next
        })
    }

    fn commits(&self) -> impl Iterator<Item = (&str, Vec<usize>)> {
        let small = self.focus.history.iter().filter(|(_, files)| files.len() <= LARGEST_COMMIT);
        small.map(|(subject, files)| {
            (subject.as_str(), files.iter().filter_map(|path| self.index.get(path).copied()).collect())
        })
    }

    fn edges(&self) -> Vec<(usize, usize, f64)> {
        let mut edges = Vec::new();
        for names in self.links.chunk_by(|one, other| (&one.user, &one.provider) == (&other.user, &other.provider)) {
            let ends = self.index.get(&names[0].user).zip(self.index.get(&names[0].provider));
            let is_named = |link: &Link| link.name.as_ref().is_some_and(|name| self.focus.task.contains(name.as_str()));
            let weight = (names.len() as f64).sqrt() * if names.iter().any(is_named) { 5.0 } else { 1.0 };
            edges.extend(ends.map(|(user, provider)| (*user, *provider, weight)));
        }
        for (_, files) in self.commits() {
            let pairs = files
                .iter()
                .flat_map(|one| files.iter().filter(move |other| *other != one).map(move |other| (*one, *other)));
            edges.extend(pairs.map(|(one, other)| (one, other, 1.0 / (files.len() - 1) as f64)));
        }
        edges
    }

    /// Where the walk returns to.
    fn interest(&self) -> Vec<f64> {
        let (matches, rarity) = self.matches();
        let (mut activity, mut alike) = (vec![0.0; self.files.len()], vec![0.0; self.files.len()]);
        for (age, (subject, files)) in self.commits().enumerate() {
            let shared: f64 =
                self.found_in(subject).zip(&rarity).map(|(is_there, rarity)| f64::from(is_there) * rarity).sum();
            for &file in &files {
                activity[file] += 1.0 / (1.0 + age as f64 / 50.0);
                alike[file] += shared.powi(3) / files.len() as f64;
            }
        }
        let weigh = |(at, path): (usize, &&RepoPath)| {
            let priority = if is_test_support(path) { 0.5 } else { 1.0 };
            (matches[at] + 0.1).powi(3) * priority * (1.0 + activity[at]).sqrt()
        };
        let mut home = normalised(self.files.iter().enumerate().map(weigh).collect());
        home.iter_mut().zip(normalised(alike)).for_each(|(share, alike)| *share += 0.3 * alike);
        let is_named = |path: &RepoPath| self.focus.task.contains(path.as_str()) || self.focus.files.contains(path);
        let in_play = normalised(self.files.iter().map(|path| f64::from(is_named(path))).collect());
        normalised(home.iter().zip(in_play).map(|(share, in_play)| share + 0.5 * in_play).collect())
    }

    /// For each of the task's words, whether `text` has it.
    fn found_in(&self, text: &str) -> impl Iterator<Item = bool> {
        let parts: Vec<String> = word_parts(text).collect();
        self.words.iter().map(move |word| {
            parts.iter().any(|part| part.starts_with(word) && (word.len() > 3 || part.len() <= word.len() + 1))
        })
    }

    /// BM25 over each file's text, with more for its path and for the names that it declares. Also how rare each word is.
    fn matches(&self) -> (Vec<f64>, Vec<f64>) {
        let is_compound = |word: &&str| word_parts(word).nth(1).is_some();
        let whole: Vec<&str> = forge_ts_syntax::words(&self.focus.task).filter(is_compound).take(16).collect();
        let terms: Vec<&str> = self.words.iter().map(String::as_str).chain(whole.iter().copied()).collect();
        let finder = aho_corasick::AhoCorasick::builder()
            .ascii_case_insensitive(true)
            .build(&terms)
            .expect("there are few words");
        let tally = |path: &&RepoPath| {
            let (text, mut counts) = (self.visible.tree.text(path).unwrap_or_default(), vec![0.0; terms.len()]);
            for found in finder.find_overlapping_iter(&text) {
                let (before, here) = text.split_at(found.start());
                let begins_a_part = !before.ends_with(char::is_alphabetic) || here.starts_with(char::is_uppercase);
                let is_declared =
                    ["function ", "class ", "const ", "interface ", "type "].iter().any(|word| before.ends_with(word));
                counts[found.pattern()] += f64::from(begins_a_part) * if is_declared { 3.0 } else { 1.0 };
            }
            (text.len() as f64, counts)
        };
        let tallies: Vec<(f64, Vec<f64>)> = self.files.par_iter().map(tally).collect();
        let total = tallies.len() as f64;
        let usual = (tallies.iter().map(|(length, _)| length).sum::<f64>() / total).max(1.0);
        let rarity = |term: usize| {
            (1.0 + total / (tallies.iter().filter(|(_, counts)| counts[term] > 0.0).count() as f64 + 1.0)).ln()
        };
        let rarity: Vec<f64> = (0..terms.len()).map(rarity).collect();
        let score = |(path, (length, counts)): (&&RepoPath, &(f64, Vec<f64>))| {
            let half = 1.2 * (0.5 + 0.5 * length / usual);
            let in_text: f64 = counts.iter().zip(&rarity).map(|(count, rarity)| rarity * count / (count + half)).sum();
            in_text
                + self
                    .found_in(stem(path))
                    .zip(&rarity)
                    .map(|(is_there, rarity)| f64::from(is_there) * rarity)
                    .sum::<f64>()
        };
        (self.files.par_iter().zip(&tallies).map(score).collect(), rarity)
    }

    /// Its signatures: first those that the task speaks of, then the most used.
    fn entry(&self, path: &RepoPath) -> MapEntry {
        let mut uses: HashMap<&str, usize> = HashMap::new();
        let names = self.links.iter().filter(|link| link.provider == *path).filter_map(|link| link.name.as_deref());
        names.for_each(|name| *uses.entry(name).or_default() += 1);
        let fit = |found: &Declaration| self.found_in(&found.name).filter(|is_there| *is_there).count();
        let mut all = declarations(path, &self.visible.tree.text(path).unwrap_or_default(), |_| true);
        all.retain(|found| found.rank == Rank::Exported);
        all.dedup_by(|one, other| one.name == other.name);
        all.sort_by_cached_key(|found| {
            std::cmp::Reverse((
                self.focus.task.contains(&found.name),
                fit(found),
                uses.get(found.name.as_str()).copied(),
            ))
        });
        let signatures =
            all.iter().take(MOST_SIGNATURES).map(|found| found.signature.trim_start_matches("export ").into());
        MapEntry { path: path.clone(), signatures: signatures.collect() }
    }
}
