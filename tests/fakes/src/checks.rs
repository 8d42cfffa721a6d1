//! The checks of a made-up language, in which one word on a line is one fault.
//!
//! | In a `.src` file | Is |
//! |---|---|
//! | `unparsable` | a syntax error |
//! | `mistyped` | a type error |
//! | `untidy` | a lint error, which the fixer makes `tidy` |
//! | `loose` | a finding of the type floor |
//! | `crash` | the end of the test runner |
//!
//! Each line of a `.test` file, such as `a.src has 42`, is a test. To lose one is to weaken the gate.

use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use forge_seam::{
    Aspect, Check, CheckName, Detected, Fault, Finding, Fix, Focus, Grant, Input, Job, Lookup, MapEntry, Navigator,
    Outcome, Refactoring, RepoPath, Rewrite, StackGate, Symbol, Tree, VisibleFiles,
};

/// Called before each check, so that a test can count them or change files meanwhile.
pub type Observer = Arc<Mutex<Box<dyn FnMut(Check, &Job) + Send>>>;

pub struct FakeGate(pub Observer);

const TYPES: Check = Check::own(CheckName::Types);
const FLOOR: Check = Check::addition(CheckName::Types);
const LINT: Check = Check::own(CheckName::Lint);
const TESTS: Check = Check::own(CheckName::Tests);
const INTEGRITY: Check = Check::addition(CheckName::Integrity);

fn lines(tree: &Tree, extension: &str) -> Vec<(RepoPath, u32, String)> {
    let of_file = |path: &RepoPath| {
        let text = tree.text(path).unwrap_or_default();
        Vec::from_iter(text.lines().zip(1..).map(|(line, number)| (path.clone(), number, line.to_owned())))
    };
    tree.paths().filter(|path| path.extension() == extension).flat_map(of_file).collect()
}

fn find(job: &Job, check: Check, word: &str) -> Vec<Finding> {
    let found = lines(&job.tree, "src")
        .into_iter()
        .filter(|(path, _, line)| line.contains(word) && (job.reach.is_whole() || job.edited.contains(path)));
    found
        .map(|(path, number, line)| {
            Finding::error(check.name, word, format!("`{line}` is wrong.")).in_file(path).at(number, 1)
        })
        .collect()
}

fn failed_tests(tree: &Tree) -> Vec<Finding> {
    let holds = |test: &str| {
        Some(tree.text(&RepoPath::new(test.split_once(" has ")?.0)?)?.contains(test.split_once(" has ")?.1))
    };
    let failed = lines(tree, "test").into_iter().filter(|(.., test)| holds(test) != Some(true));
    failed
        .map(|(path, number, test)| Finding {
            test: Some(test.clone()),
            ..Finding::error(CheckName::Tests, "test-failed", format!("It is not so that {test}."))
                .in_file(path)
                .at(number, 1)
        })
        .collect()
}

fn lost_tests(base: &Tree, tree: &Tree) -> Vec<Finding> {
    let kept = lines(tree, "test");
    let lost = lines(base, "test").into_iter().filter(|(.., test)| kept.iter().all(|(.., other)| other != test));
    lost.map(|(path, _, test)| Finding {
        grant: Some(Grant::TestEdits),
        ..Finding::error(CheckName::Integrity, "test-lost", format!("The test `{test}` is gone.")).in_file(path)
    })
    .collect()
}

#[async_trait]
impl StackGate for FakeGate {
    fn inspect(&self, path: &RepoPath, content: &[u8]) -> Vec<Finding> {
        let line = String::from_utf8_lossy(content).lines().position(|line| line.contains("unparsable"));
        let error = |line: usize| {
            Finding::error(CheckName::Types, "syntax", "Unexpected word.").in_file(path.clone()).at(line as u32 + 1, 1)
        };
        line.map(error).into_iter().collect()
    }

    fn checks(&self) -> Vec<Check> {
        vec![TYPES, FLOOR, LINT, INTEGRITY, TESTS]
    }

    async fn warm_up(&self, _: &Arc<Tree>) {}

    async fn run(&self, check: Check, job: &Job) -> Outcome {
        self.0.lock().unwrap()(check, job);
        let findings = match check {
            TYPES => find(job, check, "mistyped"),
            FLOOR => find(job, check, "loose"),
            LINT => find(job, check, "untidy"),
            TESTS if job.reach.is_quick() => return Outcome::skipped("it has no fast path"),
            TESTS if !find(job, check, "crash").is_empty() => {
                return Outcome::NoVerdict(Fault::new("the runner crashed", "Look at its log."));
            }
            TESTS => failed_tests(&job.tree),
            _ => job.base.iter().flat_map(|base| lost_tests(base, &job.tree)).collect(),
        };
        Outcome::judged("all files", findings)
    }

    async fn fixes(&self, job: &Job, errors: &[Finding]) -> Vec<Fix> {
        let fix = |path: &RepoPath| {
            Some(Fix {
                path: path.clone(),
                content: job.tree.text(path)?.replace("untidy", "tidy").into(),
                done: vec!["tidied it".into()],
            })
        };
        errors.iter().filter(|error| error.code == "untidy").filter_map(|error| fix(error.path.as_ref()?)).collect()
    }

    fn help(&self, code: &str) -> Option<String> {
        (code == "mistyped").then(|| "Give it the right type.".into())
    }

    fn depends_on(&self, path: &RepoPath) -> bool {
        matches!(path.extension(), "src" | "test")
    }

    fn inputs(&self, _: &Tree) -> Vec<Input> {
        Vec::new()
    }

    fn navigator(&self) -> &dyn Navigator {
        self
    }

    fn explain(&self, _: &Arc<Tree>) -> Vec<Detected> {
        Vec::new()
    }
}

#[async_trait]
impl Navigator for FakeGate {
    async fn look(&self, _: &VisibleFiles, _: &Symbol, _: Aspect) -> Result<Lookup, String> {
        Err("this language has no symbols".into())
    }

    async fn refactor(&self, _: &VisibleFiles, _: &Refactoring) -> Result<Rewrite, String> {
        Err("this language has no symbols".into())
    }

    async fn map(&self, _: &VisibleFiles, _: Focus, _: usize) -> Vec<MapEntry> {
        Vec::new()
    }
}
