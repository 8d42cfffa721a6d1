//! Fuzzy matching.

use nucleo_matcher::pattern::{CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Config, Matcher};

/// The candidates that match `query` fuzzily, best first.
pub fn best_matches<'a>(query: &str, candidates: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let pattern = Pattern::parse(query, CaseMatching::Smart, Normalization::Smart);
    let matches = pattern.match_list(candidates, &mut Matcher::new(Config::DEFAULT.match_paths()));
    matches.into_iter().map(|(candidate, _)| candidate).collect()
}
