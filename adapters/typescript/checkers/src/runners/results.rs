//! What a test runner reported, in one form for all of them.

use std::sync::LazyLock;

use forge_host::{Finished, clip, plain};
use forge_seam::{CheckName, Fault, Finding, Observed, Outcome, RepoPath, TestRun, count};
use forge_ts_project::Step;
use forge_ts_syntax::files::is_test;
use forge_ts_tools::Context;
use regex::Regex;
use serde::Deserialize;

use crate::exit::{crashed, failure_of};

const LONGEST_VALUE: usize = 1200;
const MOST_FRAMES: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Passed,
    Failed,
    #[serde(other)]
    Skipped,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Failure {
    pub message: String,
    pub stack: String,
    pub expected: Option<String>,
    pub actual: Option<String>,
    pub diff: Option<String>,
}

/// A test or, with no name, whatever failed outside any test.
#[derive(Clone, Debug, Deserialize)]
pub struct Case {
    pub file: Option<String>,
    pub name: Option<String>,
    pub state: State,
    #[serde(default)]
    /// Of a test that has passed, those of its earlier attempts.
    pub failures: Vec<Failure>,
}

#[derive(Default)]
pub struct Results {
    pub cases: Vec<Case>,
    /// Whether the runner said that it had come to the end.
    pub complete: bool,
}

impl Results {
    /// The report that the helper scripts write: a case a line, and `"end"` last.
    pub fn from_lines(report: &str) -> Self {
        let cases = report.lines().filter_map(forge_ts_tools::from_node).collect();
        Self { cases, complete: report.ends_with("\"end\"\n") }
    }

    /// The outcome of a runner's process.
    pub fn outcome(&self, cx: &Context, step: &Step, done: &Finished, may_be_empty: bool) -> Result<Outcome, Fault> {
        match self.judged(cx, step) {
            Some(mut outcome) => {
                // Such as for a coverage threshold.
                outcome.findings_mut().into_iter().for_each(|findings| {
                    findings.extend(
                        failure_of(CheckName::Tests, step, done).filter(|_| !findings.iter().any(Finding::is_error)),
                    )
                });
                Ok(outcome)
            }
            None if may_be_empty && done.succeeded() => Ok(self.as_outcome(cx, step)),
            None if !self.complete => Err(crashed(step, done)),
            None if done.succeeded() && step.has(&["--passWithNoTests"]) => {
                Ok(Outcome::absent("there are no tests yet"))
            }
            None => Err(Fault::new(format!("`{step}` ran no test"), "Add a test, or fix the runner's file patterns.")),
        }
    }

    /// `None` if nothing failed, and yet the run did not come to its end or had no test in it.
    pub fn judged(&self, cx: &Context, step: &Step) -> Option<Outcome> {
        let has = |state| {
            self.cases.iter().any(|case| case.state == state && (state == State::Failed || case.name.is_some()))
        };
        (has(State::Failed) || (self.complete && has(State::Passed))).then(|| self.as_outcome(cx, step))
    }

    fn as_outcome(&self, cx: &Context, step: &Step) -> Outcome {
        let ran = || self.cases.iter().filter(|case| case.state != State::Skipped);
        let finding = |case: &Case| Finding {
            hides_others: !self.complete && case.name.is_none(),
            ..case.finding(cx, &step.dir)
        };
        let failed = ran().filter(|case| case.state == State::Failed).map(finding);
        let retried = ran().filter(|case| case.state == State::Passed && !case.failures.is_empty());
        let findings = failed.chain(retried.map(|case| finding(case).as_flaky())).collect();
        let test = |case: &Case| {
            Some(TestRun {
                path: cx.locate(&step.dir, case.file.as_ref()?)?,
                name: case.name.clone().unwrap_or_default(),
                passed: case.state == State::Passed,
            })
        };
        Outcome::Judged {
            examined: count(ran().filter(|case| case.name.is_some()).count(), "test"),
            findings,
            observed: Box::new(Observed { tests: ran().filter_map(test).collect(), ..Observed::default() }),
        }
    }
}

impl Case {
    pub fn finding(&self, cx: &Context, dir: &RepoPath) -> Finding {
        let failure = self.failures.first().cloned().unwrap_or_default();
        let tidy = |text: &str| clip(plain(text).replace(&format!("{}/", cx.root.display()), "").trim(), LONGEST_VALUE);
        let frames = own_frames(cx, dir, &failure.stack);
        // Some reports name a suite in the place of a file, or give a path from a folder of their own.
        let file =
            self.file.as_ref().and_then(|file| cx.locate(dir, file)).filter(|path| path.on_disk(&cx.root).is_file());
        let file = file.or_else(|| frames.iter().map(|frame| frame.path.clone()).find(is_test));
        // The place is the assertion in the test's own file, however deep the error was thrown.
        let place = frames
            .iter()
            .find(|frame| Some(&frame.path) == file.as_ref())
            .or(frames.first().filter(|_| file.is_none()));

        let mut details = Vec::new();
        match (&failure.expected, &failure.actual, &failure.diff) {
            // What assertions that compare no values leave behind.
            (Some(expected), Some(actual), _) if expected == "null" && actual == "undefined" => {}
            (Some(expected), Some(actual), diff)
                if diff.is_none() || !(expected.contains('\n') || actual.contains('\n')) =>
            {
                details.extend([format!("expected: {}", tidy(expected)), format!("actual: {}", tidy(actual))]);
            }
            (_, _, diff) => details.extend(
                tidy(diff.as_deref().unwrap_or_default()).lines().filter(|line| !line.is_empty()).map(str::to_owned),
            ),
        }
        details.extend(frames.iter().filter(|frame| Some(*frame) != place).take(MOST_FRAMES).map(Frame::to_string));

        let (code, message) = match &self.name {
            Some(name) => ("test-failed", format!("{name}: {}", tidy(&failure.message))),
            None => ("suite-failed", tidy(&failure.message)),
        };
        Finding {
            path: file.or_else(|| Some(place?.path.clone())),
            line: place.map(|frame| frame.line),
            column: place.map(|frame| frame.column),
            test: self.name.clone(),
            root_cause: self.name.is_none(),
            details,
            ..Finding::error(CheckName::Tests, code, message)
        }
    }
}

#[derive(PartialEq)]
pub struct Frame {
    function: Option<String>,
    pub path: RepoPath,
    pub line: u32,
    pub column: u32,
}

impl std::fmt::Display for Frame {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "at {}:{}:{}", self.path, self.line, self.column)?;
        self.function.iter().try_for_each(|function| write!(f, " in {function}"))
    }
}

/// The frames of a stack trace that lie in the project's own files: as V8 prints them, or with a mark or nothing for its `at`.
pub fn own_frames(cx: &Context, dir: &RepoPath, stack: &str) -> Vec<Frame> {
    static FRAME: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m)^[ \t]*(?:at |at: '?|❯ )?(?:async )?(?:([^/\s][^/\n]*?) \()?(\S.*?):(\d+)(?::(\d+))?[):']?$")
            .expect("a valid pattern")
    });
    let frame = |found: regex::Captures| {
        let printed = match found[2].strip_prefix("file://") {
            Some(encoded) => percent_encoding::percent_decode_str(encoded).decode_utf8_lossy().into_owned(),
            None => found[2].to_owned(),
        };
        let path = cx
            .locate(dir, &printed)
            .filter(|path| !printed.contains("node_modules") && path.on_disk(&cx.root).is_file())?;
        let function = found.get(1).map(|name| name.as_str().to_owned()).filter(|name| !name.contains("<anonymous>"));
        Some(Frame {
            function,
            path,
            line: found[3].parse().ok()?,
            column: found.get(4).map_or(Ok(1), |column| column.as_str().parse()).ok()?,
        })
    };
    let mut frames: Vec<Frame> = FRAME.captures_iter(&plain(stack)).filter_map(frame).collect();
    frames.dedup();
    frames
}
