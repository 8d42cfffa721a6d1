//! Findings for the mutants that no test noticed.

use forge_seam::{Finding, RepoPath, Tree};

use crate::finding;
use crate::mutants::Mutant;
use crate::trials::MutantStatus;

/// One finding for each line, and one for a run of lines that no test reaches.
pub fn survivors(tree: &Tree, all: &[Mutant], statuses: &[MutantStatus], tests: &[RepoPath]) -> Vec<Finding> {
    let judged: Vec<(&Mutant, MutantStatus)> = all.iter().zip(statuses.iter().copied()).collect();
    let runs = judged.chunk_by(|(one, status), (other, next)| {
        one.path == other.path && status == next && *status == MutantStatus::Unreached
    });
    let mut findings: Vec<Finding> = Vec::new();
    for run in runs.filter(|run| matches!(run[0].1, MutantStatus::Survived | MutantStatus::Unreached)) {
        let ((mutant, status), (line, column)) = (run[0], run[0].0.place);
        let last = run.iter().map(|(mutant, _)| mutant.place.0).max().unwrap_or(line);
        let is_a_tests_input = |constant: &&String| {
            let bare = constant.trim_matches(['"', '\'']);
            bare.len() > 1 && tests.iter().any(|test| tree.text(test).is_some_and(|text| text.contains(bare)))
        };
        let (code, message) = match (status, mutant.compared.iter().find(is_a_tests_input)) {
            (MutantStatus::Unreached, _) if last > line => ("not-run", format!("No test runs lines {line} to {last}.")),
            (MutantStatus::Unreached, _) => ("not-run", "No test runs this.".into()),
            (_, Some(constant)) => (
                "special-case",
                format!(
                    "{} It special-cases {constant}, which a test uses: make the general code right, and test other values.",
                    mutant.missing_case
                ),
            ),
            (_, None) => ("survivor", mutant.missing_case.clone()),
        };
        match findings
            .last_mut()
            .filter(|earlier| (earlier.path.as_ref(), earlier.line) == (Some(&mutant.path), Some(line)))
        {
            Some(earlier) => earlier.details.extend((status == MutantStatus::Survived).then_some(message)),
            None => findings.push(finding(code, &mutant.path, message).at(line, column)),
        }
    }
    findings
}
