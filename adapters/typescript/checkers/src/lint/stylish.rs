//! ESLint's default output, as `ng lint`, `expo lint`, `next lint` and Nx pass it on.

use std::sync::LazyLock;

use forge_seam::{CheckName, Finding, RepoPath};
use forge_ts_tools::Context;
use regex::Regex;

/// Each error stands under the line that names its file.
pub fn stylish_errors(cx: &Context, dir: &RepoPath, printed: &str) -> Vec<Finding> {
    static MESSAGE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)^\s*(\d+):(\d+)\s+(error|warning):?\s+(.*?)(?:\s{2,}(\S+))?\s*$").expect("a valid pattern")
    });
    let (mut file, mut findings) = (None, Vec::new());
    for line in printed.lines() {
        match (MESSAGE.captures(line), &file) {
            (Some(found), Some(path)) if found[3].eq_ignore_ascii_case("error") => {
                let code = found.get(5).map_or("parse-error", |rule| rule.as_str());
                let [line, column] = [1, 2].map(|group| found[group].parse().unwrap_or(1));
                findings.push(
                    Finding::error(CheckName::Lint, code, &found[4]).in_file(RepoPath::clone(path)).at(line, column),
                );
            }
            (None, _) => {
                file = cx
                    .locate(dir, line.trim())
                    .filter(|path| !path.extension().is_empty() && path.on_disk(&cx.root).is_file())
                    .or(file)
            }
            _ => {}
        }
    }
    findings
}
