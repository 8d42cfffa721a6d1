//! Reports in formats of other people's making.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::results::{Case, Failure, Results, State};

/// From a text that holds a message and then a stack trace.
fn failure(text: &str) -> Failure {
    let text = forge_host::plain(text);
    let told =
        text.lines().take_while(|line| !line.trim_start().starts_with("at ")).filter(|line| !line.trim().is_empty());
    Failure { message: told.collect::<Vec<_>>().join("\n"), stack: text, ..Failure::default() }
}

pub fn jest(report: &str) -> Results {
    let Some(report) = forge_ts_tools::from_node::<Value>(report) else { return Results::default() };
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    let mut cases = Vec::new();
    for suite in list(&report["testResults"]) {
        let file = suite["name"].as_str().map(str::to_owned);
        let before = cases.len();
        for test in list(&suite["assertionResults"]) {
            let titles = [list(&test["ancestorTitles"]), vec![test["title"].clone()]].concat();
            let name = Some(titles.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(" > "));
            let mut failures: Vec<Failure> =
                list(&test["failureMessages"]).iter().filter_map(Value::as_str).map(failure).collect();
            if test["status"] == "passed" {
                failures = Vec::from_iter(
                    (test["invocations"].as_u64() > Some(1)).then(|| failure("its first attempt failed")),
                );
            }
            cases.push(Case {
                file: file.clone(),
                name,
                state: serde_json::from_value(test["status"].clone()).unwrap_or(State::Skipped),
                failures,
            });
        }
        if suite["status"] == "failed" && !cases[before..].iter().any(|case| case.state == State::Failed) {
            let failures = vec![failure(suite["message"].as_str().unwrap_or_default().trim_start_matches([' ', '●']))];
            cases.push(Case { file, name: None, state: State::Failed, failures });
        }
    }
    Results { cases, complete: true }
}

/// JUnit XML. The outermost suite stands for a file, and those within it for a `describe`.
pub fn junit(report: &str) -> Results {
    let Ok(report) = roxmltree::Document::parse(report) else { return Results::default() };
    let case = |test: roxmltree::Node| {
        let named = test.ancestors().filter(|node| node.has_tag_name("testcase") || node.has_tag_name("testsuite"));
        let mut names: Vec<&str> = named.filter_map(|node| node.attribute("name")).collect();
        let outermost = (names.len() > 1).then(|| names.pop()).flatten();
        let file = test.attribute("file").or(outermost).map(str::to_owned);
        names.reverse();
        let failed = test.children().find(|child| child.has_tag_name("failure") || child.has_tag_name("error"));
        let skipped = test.children().any(|child| child.has_tag_name("skipped"));
        Case {
            file,
            name: Some(names.join(" > ")).filter(|name| name != "(unhandled error)"),
            state: if failed.is_some() {
                State::Failed
            } else if skipped {
                State::Skipped
            } else {
                State::Passed
            },
            failures: failed
                .map(|node| failure(node.text().or(node.attribute("message")).unwrap_or("it failed")))
                .into_iter()
                .collect(),
        }
    };
    Results {
        cases: report.descendants().filter(|node| node.has_tag_name("testcase")).map(case).collect(),
        complete: true,
    }
}

/// TAP, of which only the failures matter. Each has its message and its stack in the lines that are indented under it.
pub fn tap(output: &str) -> Results {
    let (output, mut cases) = (forge_host::plain(output), Vec::new());
    let mut lines = output.lines().map(str::trim).peekable();
    while let Some(line) = lines.next() {
        let Some(rest) = line.strip_prefix("not ok ").filter(|rest| !rest.to_lowercase().contains("# todo")) else {
            continue;
        };
        let is_its_own = |line: &&str| !["ok ", "not ok ", "1..", "# "].iter().any(|start| line.starts_with(start));
        let told: Vec<&str> = std::iter::from_fn(|| lines.next_if(is_its_own))
            .filter(|line| !["", "---", "..."].contains(line))
            .collect();
        let message =
            told.iter().take_while(|line| !["at:", "at ", "stack:"].iter().any(|start| line.starts_with(start)));
        let failure = Failure {
            message: Vec::from_iter(message.copied()).join("\n"),
            stack: told.join("\n"),
            ..Failure::default()
        };
        let name = rest.trim_start_matches(|c: char| c.is_ascii_digit()).trim_start_matches([' ', '-']);
        cases.push(Case { file: None, name: Some(name.into()), state: State::Failed, failures: vec![failure] });
    }
    Results { cases, complete: true }
}

impl Results {
    /// Bun's report may say only that a test failed. It prints why before the line that names the test.
    pub fn with_messages_from(mut self, printed: &str) -> Self {
        static END: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?m)^\((?:pass|fail|skip|todo)\) (.*?)(?: \[[\d.]+m?s\])?$").expect("a valid pattern")
        });
        static ERROR: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"(?m)^\w*[Ee]rror\b.*$").expect("a valid pattern"));
        let (printed, mut start) = (forge_host::plain(printed), 0);
        for end in END.captures_iter(&printed) {
            let before = &printed[std::mem::replace(&mut start, end.get_match().end())..end.get_match().start()];
            let lacks_it = |case: &&mut Case| {
                case.name.as_deref() == Some(&end[1])
                    && case.failures.first().is_some_and(|failure| !failure.stack.contains(" at "))
            };
            if let Some((case, error)) = self.cases.iter_mut().find(lacks_it).zip(ERROR.find(before)) {
                case.failures = vec![failure(&before[error.start()..])];
            }
        }
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn told(results: &Results) -> Vec<String> {
        let show = |case: &Case| Some(format!("{}: {}", case.name.as_ref()?, case.failures.first()?.message));
        results.cases.iter().filter_map(show).collect()
    }

    #[test]
    fn tap_gives_each_failure_its_own_lines_and_passes_over_a_todo() {
        let output = "ok 1 - a\nnot ok 2 - b\n  ---\n  message: no\n  at: b.ts:1:2\n  ...\nnot ok 3 c # TODO\nnot ok 4 d\n1..4\n";
        assert_eq!(told(&tap(output)), ["b: message: no", "d: "]);
    }

    #[test]
    fn a_failure_without_a_message_gets_the_one_that_bun_printed() {
        let report =
            r#"<testsuite name="a.ts"><testcase name="adds"><failure type="AssertionError"/></testcase></testsuite>"#;
        let printed = "error: logged\n(pass) other [1.00ms]\n3 | expect(2).toBe(3)\nerror: not equal\n\nExpected: 3\n  at a.ts:3:1\n(fail) adds [0.10ms]\n";
        assert_eq!(told(&junit(report).with_messages_from(printed)), ["adds: error: not equal\nExpected: 3"]);
    }
}
