//! Reports in formats of other people's making.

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

/// JUnit XML as Bun writes it: a suite for each file, and within it one for each `describe`.
pub fn junit(report: &str) -> Results {
    let Ok(report) = roxmltree::Document::parse(report) else { return Results::default() };
    let case = |test: roxmltree::Node| {
        let named = test.ancestors().filter(|node| node.has_tag_name("testcase") || node.has_tag_name("testsuite"));
        let mut names: Vec<&str> = named.filter_map(|node| node.attribute("name")).collect();
        let file = test.attribute("file").or(names.pop()).map(str::to_owned);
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
