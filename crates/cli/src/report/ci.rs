//! The gate's result in the formats that CI systems read.

use std::collections::{BTreeSet, HashMap};
use std::io::{self, Write};

use forge_gate::GateResult;
use forge_host::plain;
use forge_seam::{Digest, Finding, Status};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use quick_xml::events::BytesText;
use serde_json::{Value, json};

const IN_A_URI_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');
const MOST_IN_A_SUMMARY: usize = 100;

/// A finding as CI wants it.
struct Item<'a> {
    finding: &'a Finding,
    /// From the top of the git repo. These formats need a file, so the project's manifest stands in for none.
    path: String,
    text: String,
    /// Stays the same when lines move.
    fingerprint: String,
}

fn items(judged: &GateResult) -> Vec<Item<'_>> {
    let top = forge_host::Git::top_of(&judged.root).unwrap_or(&judged.root);
    let prefix = judged.root.strip_prefix(top).unwrap_or(top);
    let mut twins: HashMap<_, usize> = HashMap::new();
    let item = |finding| {
        let Finding { check, code, message, details, test, path, .. }: &Finding = finding;
        let path = prefix.join(path.as_ref().map_or(judged.manifest, |path| path.as_str())).display().to_string();
        let twin = twins.entry(finding.identity()).and_modify(|count| *count += 1).or_default();
        let identity = format!("{check}\0{code}\0{path}\0{}\0{twin}", test.as_ref().unwrap_or(message));
        let text = plain(&[std::slice::from_ref(message), details].concat().join("\n"));
        Item { finding, path, text, fingerprint: Digest::of(identity.as_bytes()).to_string() }
    };
    judged.report.findings().map(item).collect()
}

pub fn sarif(judged: &GateResult) -> Value {
    let items = items(judged);
    let codes: BTreeSet<&str> = items.iter().map(|item| item.finding.code.as_str()).collect();
    let result = |item: &Item| {
        let mut place =
            json!({"artifactLocation": {"uri": utf8_percent_encode(&item.path, IN_A_URI_PATH).to_string()}});
        place["region"] = json!({"startLine": item.finding.line.unwrap_or(1).max(1), "startColumn": item.finding.column.unwrap_or(1).max(1)});
        json!({
            "ruleId": item.finding.code,
            "level": item.finding.severity,
            // Brackets would be read as links.
            "message": {"text": item.text.replace('[', "\\[").replace(']', "\\]")},
            "locations": [{"physicalLocation": place}],
            "partialFingerprints": {"forge/v1": item.fingerprint},
            "properties": {"check": item.finding.check},
        })
    };
    let fault = judged.why_no_verdict();
    let notes: Vec<Value> =
        fault.iter().map(|fault| json!({"level": "error", "message": {"text": fault.to_string()}})).collect();
    let rules: Vec<Value> = codes.iter().map(|code| json!({"id": code})).collect();
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "forge", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
            "invocations": [{"executionSuccessful": fault.is_none(), "toolExecutionNotifications": notes}],
            "columnKind": "utf16CodeUnits",
            "results": items.iter().map(result).collect::<Vec<_>>(),
        }],
    })
}

/// GitLab's Code Quality report.
pub fn gitlab(judged: &GateResult) -> Value {
    let entry = |text: &str, code: &str, fingerprint: &str, severity: &str, path: &str, line: u32| json!({"description": text, "check_name": code, "fingerprint": fingerprint, "severity": severity, "location": {"path": path, "lines": {"begin": line}}});
    let found = items(judged).into_iter().map(|Item { finding, path, text, fingerprint }| {
        entry(
            &text,
            &finding.code,
            &fingerprint,
            if finding.is_error() { "major" } else { "minor" },
            &path,
            finding.line.unwrap_or(1),
        )
    });
    let fault = judged
        .why_no_verdict()
        .map(|fault| entry(&fault.to_string(), "no-verdict", "no-verdict", "blocker", judged.manifest, 1));
    found.chain(fault).collect()
}

/// Workflow commands, which GitHub shows as annotations.
pub fn github(judged: &GateResult) -> Vec<String> {
    let data = |text: &str| plain(text).replace('%', "%25").replace('\n', "%0A");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let annotation = |item: Item| {
        let Finding { check, code, line, column, .. } = item.finding;
        let level = if item.finding.is_error() { "error" } else { "warning" };
        let place = [("line", line), ("col", column)]
            .into_iter()
            .filter_map(|(name, number)| Some(format!(",{name}={}", (*number)?)));
        format!(
            "::{level} file={}{},title={}::{}",
            property(&item.path),
            place.collect::<String>(),
            property(&format!("{check} {code}")),
            data(&item.text)
        )
    };
    let fault = judged.why_no_verdict().map(|fault| format!("::error title=no verdict::{}", data(&fault.to_string())));
    items(judged).into_iter().map(annotation).chain(fault).collect()
}

/// The job summary, in Markdown.
pub fn github_summary(judged: &GateResult) -> String {
    let cell = |text: &str| {
        let escape = |c: char| {
            if c.is_ascii_punctuation() {
                format!("&#{};", c as u32)
            } else if c == '\n' {
                "<br>".into()
            } else {
                c.into()
            }
        };
        forge_host::clip(&plain(text), 600).chars().map(escape).collect::<String>()
    };
    let mut page = format!("## forge: {}\n\n| Check | Status | Note |\n|---|---|---|\n", judged.report.verdict());
    for result in &judged.report.checks {
        page += &format!(
            "| {} | {} | {} |\n",
            result.check,
            json!(result.outcome.status()).as_str().unwrap_or_default(),
            cell(result.outcome.note())
        );
    }
    let mut items = items(judged);
    items.sort_by_key(|item| item.finding.severity);
    if !items.is_empty() {
        page += &format!("\n| Place | Code | Finding ({} in all) |\n|---|---|---|\n", items.len());
    }
    for Item { finding, text, .. } in items.iter().take(MOST_IN_A_SUMMARY) {
        let level = if finding.is_error() { "" } else { "warning: " };
        page += &format!(
            "| {} | {} | {level}{} |\n",
            cell(&finding.place().unwrap_or_default()),
            cell(&finding.code),
            cell(text)
        );
    }
    let remarks =
        judged.why_no_verdict().map(|fault| fault.to_string()).into_iter().chain(super::summary::remarks(judged));
    remarks.fold(page, |page, remark| format!("{page}\n{}\n", cell(&remark)))
}

/// A suite for each check, with a case for each error, or one for the check itself.
pub fn junit(judged: &GateResult, out: impl Write) -> io::Result<()> {
    let mut suites: Vec<(String, u64, Vec<Case>)> = Vec::new();
    let items = items(judged);
    for result in &judged.report.checks {
        let own = items.iter().filter(|item| {
            item.finding.is_error()
                && result.outcome.findings().iter().any(|finding| std::ptr::eq(finding, item.finding))
        });
        let failed = |item: &Item| Case {
            name: format!("{} {}", item.finding.place().unwrap_or_default(), item.finding.code),
            end: Some(("failure", item.text.clone())),
        };
        let whole = |end: Option<&'static str>| {
            vec![Case { name: result.check.to_string(), end: end.map(|end| (end, result.outcome.note().to_owned())) }]
        };
        let cases = match result.outcome.status() {
            Status::Failed => own.map(failed).collect(),
            Status::Passed => whole(None),
            Status::NoVerdict => whole(Some("error")),
            Status::Absent | Status::Skipped => whole(Some("skipped")),
        };
        suites.push((result.check.to_string(), result.millis, cases));
    }
    let unexplained = judged
        .why_no_verdict()
        .filter(|_| judged.report.checks.iter().all(|result| result.outcome.status() != Status::NoVerdict));
    suites.extend(
        unexplained
            .map(|fault| ("gate".into(), 0, vec![Case { name: "verdict".into(), end: Some(("error", fault.cause)) }])),
    );

    let mut xml = quick_xml::Writer::new_with_indent(out, ' ', 2);
    xml.write_event(quick_xml::events::Event::Decl(quick_xml::events::BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    xml.create_element("testsuites").with_attribute(("name", "forge")).write_inner_content(|xml| {
        suites.iter().try_for_each(|(name, millis, cases)| write_suite(xml, name, *millis, cases))
    })?;
    writeln!(xml.into_inner())
}

struct Case {
    name: String,
    /// The element that says how it ended, unless it passed, and its text.
    end: Option<(&'static str, String)>,
}

fn write_suite<W: Write>(xml: &mut quick_xml::Writer<W>, name: &str, millis: u64, cases: &[Case]) -> io::Result<()> {
    let count =
        |kind| cases.iter().filter(|case| case.end.as_ref().is_some_and(|(end, _)| *end == kind)).count().to_string();
    let figures = [
        ("tests", cases.len().to_string()),
        ("failures", count("failure")),
        ("errors", count("error")),
        ("skipped", count("skipped")),
    ];
    let suite = xml
        .create_element("testsuite")
        .with_attributes([("name", name), ("time", &format!("{:.3}", millis as f64 / 1000.0))]);
    suite.with_attributes(figures.iter().map(|(name, figure)| (*name, figure.as_str()))).write_inner_content(
        |xml| {
            for case in cases {
                let element = xml
                    .create_element("testcase")
                    .with_attributes([("classname", name), ("name", plain(&case.name).trim())]);
                element.write_inner_content(|xml| {
                    let Some((end, text)) = case.end.as_ref().map(|(end, text)| (*end, plain(text))) else {
                        return Ok(());
                    };
                    let headline = text.lines().next().unwrap_or_default();
                    xml.create_element(end)
                        .with_attribute(("message", headline))
                        .write_text_content(BytesText::new(&text))
                        .map(drop)
                })?;
            }
            Ok(())
        },
    )?;
    Ok(())
}
