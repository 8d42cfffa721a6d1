//! What the user has allowed.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use forge_config::Allowance;
use forge_seam::{Excuse, Finding, Grant, RepoPath, Scope, Tree};
use regex::Regex;

#[derive(Clone, Debug, Default)]
pub struct Allowances {
    pub given: Vec<Allowance>,
    /// Kinds that only warn.
    pub lowered: Vec<Grant>,
    /// Whether new code may follow the habits of the code around it. A person's may, and a model's may not.
    pub follow_customs: bool,
    /// As `existing-failures`, and also for failures that may hide others.
    pub excuses_old_failures: bool,
}

impl Allowances {
    pub fn of(given: &[Allowance]) -> Self {
        Self { given: given.to_vec(), ..Self::default() }
    }

    pub fn existing_failures(&self) -> bool {
        self.excuses_old_failures || self.given.iter().any(|allowance| matches!(allowance, Allowance::ExistingFailures))
    }

    pub fn no_change(&self) -> bool {
        self.given.iter().any(|allowance| matches!(allowance, Allowance::NoChange))
    }

    pub fn permit(&self, grant: Grant, path: Option<&RepoPath>) -> bool {
        let covers = |scope: &Scope| path.is_some_and(|path| scope.contains(path));
        self.given.iter().any(|given| matches!(given, Allowance::Weakening(kind, scope) if *kind == grant && scope.as_ref().is_none_or(covers)))
    }

    pub(crate) fn apply(&self, finding: &mut Finding) {
        match finding.grant.filter(|_| finding.is_error()) {
            Some(grant) if self.permit(grant, finding.path.as_ref()) => finding.excuse(Excuse::Allowed),
            Some(grant) if self.lowered.contains(&grant) => finding.excuse(Excuse::Lowered),
            _ if finding.is_error() && finding.customary && self.follow_customs => finding.excuse(Excuse::Customary),
            _ => {}
        }
    }

    /// Allows test edits in the files that `task` names, unless it names them as the ones to leave alone or to satisfy.
    pub(crate) fn add_files_named_in(&mut self, task: &str, tree: &Tree) {
        static HANDS_OFF: LazyLock<Regex> = LazyLock::new(|| {
            let words = r"(?i)\b(don'?t|do not|never|without|must not|leave|untouched|unchanged)\b|\b(make|get|until|so that)\b.*\b(pass|passes|passing|green)\b";
            Regex::new(words).expect("a valid pattern")
        });
        static FAILURE: LazyLock<Regex> = LazyLock::new(|| {
            let words = r"(?i)\b(fail(s|ed|ing|ures?)?|broken?|breaks|red|crash(es|ed|ing)?|flaky)\b|\.\w+:\d+|Error\b";
            Regex::new(words).expect("a valid pattern")
        });
        static EDIT: LazyLock<Regex> = LazyLock::new(|| {
            let words = r"(?i)(^|[\s,])(update|change|edit|rewrite|adjust|modify|delete|remove|rename|move)\s";
            Regex::new(words).expect("a valid pattern")
        });
        // In the report of a failure, a file is named as the witness, unless its sentence asks for an edit.
        let is_report = FAILURE.is_match(task);
        let asks_for_an_edit = |sentence: &str| EDIT.is_match(sentence) && !FAILURE.is_match(sentence);
        let sentences = task.split(['\n', ';']).flat_map(|line| line.split(". "));
        let sentences =
            sentences.filter(|sentence| !HANDS_OFF.is_match(sentence) && (!is_report || asks_for_an_edit(sentence)));
        let words = sentences.flat_map(|sentence| sentence.split(|c: char| c.is_whitespace() || "`'\",:".contains(c)));
        let names: BTreeSet<&str> = words
            .map(|word| word.trim_matches(['(', ')', '@', '!', '?']).trim_end_matches('.').trim_start_matches("./"))
            .collect();
        for name in names.into_iter().filter(|name| name.contains('.')) {
            let ending = format!("/{name}");
            let exact = tree.paths().find(|path| path.as_str() == name);
            let alike: Vec<&RepoPath> = exact.map_or_else(
                || tree.paths().filter(|path| path.as_str().ends_with(&ending)).collect(),
                |path| vec![path],
            );
            if let [path] = alike[..] {
                self.given.extend(
                    Scope::new(&[format!("./{path}")]).map(|scope| Allowance::Weakening(Grant::TestEdits, Some(scope))),
                );
            }
        }
    }
}

/// The values of `--allow` that would let these errors pass.
pub fn needed_allowances<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> Vec<String> {
    let needed = findings.into_iter().filter(|finding| finding.is_error()).filter_map(|finding| {
        let kind = finding.grant?.as_str();
        Some(finding.path.as_ref().map_or(kind.to_owned(), |path| format!("{kind}:{path}")))
    });
    needed.collect::<BTreeSet<_>>().into_iter().collect()
}
