//! The `search` tool.

use std::fmt::Write;

use bstr::ByteSlice;
use forge_host::is_binary;
use forge_seam::{EntryKind, RepoPath, Scope};
use rayon::prelude::*;
use regex::bytes::{Regex, RegexBuilder};

use super::{ReadTools, ToolOutput};

const MOST_LINES: usize = 60;
const MOST_FILES: usize = 100;
const LONGEST_LINE: usize = 200;

struct Hits<'a> {
    path: &'a RepoPath,
    count: usize,
    lines: Vec<String>,
}

impl ReadTools {
    pub(super) fn search(&self, pattern: &str, glob: Option<String>) -> ToolOutput {
        let globs: Vec<String> = glob.into_iter().filter(|glob| !glob.trim().is_empty()).collect();
        let scope = Scope::new(&globs).map_err(|error| error.to_string())?;
        let searchable =
            |path: &&RepoPath| !self.is_hidden(path) && self.tree.entries()[*path].kind != EntryKind::Symlink;
        let paths: Vec<&RepoPath> =
            self.tree.paths().filter(|path| globs.is_empty() || scope.contains(path)).filter(searchable).collect();
        if paths.is_empty() {
            return Err(format!("no file matches the glob `{scope}`"));
        }
        if pattern.is_empty() {
            let names: String = paths.iter().take(MOST_FILES).map(|path| format!("{path}\n")).collect();
            return Ok(format!("{names}({} files)", paths.len()));
        }
        let build = |pattern: &str| RegexBuilder::new(pattern).multi_line(true).crlf(true).build().ok();
        // Models often mean `f(x)` as plain text, and guess at letter case.
        let readings = [
            (build(pattern), ""),
            (build(&regex::escape(pattern)), ""),
            (build(&format!("(?i){pattern}")), "No exact match. Ignoring letter case:\n"),
        ];
        for (regex, preface) in readings {
            let Some(regex) = regex else { continue };
            let hits: Vec<Hits> =
                paths.par_iter().filter_map(|path| hits_in(path, &self.tree.raw(path)?, &regex)).collect();
            if !hits.is_empty() {
                return Ok(format!("{preface}{}", list(&hits)));
            }
        }
        Ok(format!("No match for `{pattern}` in {} files.", paths.len()))
    }
}

fn hits_in<'a>(path: &'a RepoPath, bytes: &[u8], regex: &Regex) -> Option<Hits<'a>> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    if is_binary(bytes) || !regex.is_match(bytes) {
        return None;
    }
    let mut hits = Hits { path, count: 0, lines: Vec::new() };
    for (index, line) in bytes.lines().enumerate() {
        let Some(found) = regex.find(line) else { continue };
        hits.count += 1;
        if hits.lines.len() < MOST_LINES {
            let start = if line.len() > LONGEST_LINE { found.start().saturating_sub(LONGEST_LINE / 2) } else { 0 };
            hits.lines.push(format!(
                "{}:{}",
                index + 1,
                line[start..line.len().min(start + LONGEST_LINE)].to_str_lossy()
            ));
        }
    }
    (hits.count > 0).then_some(hits)
}

/// Shares the lines out among the files, so that one busy file does not hide the others.
fn list(hits: &[Hits]) -> String {
    let fits = |each: &usize| hits.iter().map(|file| file.count.min(*each)).sum::<usize>() <= MOST_LINES;
    let each = (1..=MOST_LINES).take_while(fits).last().unwrap_or(1);
    let mut text = String::new();
    for file in hits.iter().take(MOST_LINES) {
        let _ = writeln!(text, "{}\n{}", file.path, file.lines[..file.count.min(each)].join("\n"));
        if file.count > each {
            let _ = writeln!(text, "({} more here)", file.count - each);
        }
    }
    if hits.len() > MOST_LINES {
        let _ = write!(text, "({} more files; narrow the pattern or the glob)", hits.len() - MOST_LINES);
    }
    text.trim_end().to_owned()
}
