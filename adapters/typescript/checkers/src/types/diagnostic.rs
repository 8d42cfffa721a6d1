//! The compiler's diagnostics as findings.

use forge_seam::{CheckName, Finding, RepoPath};
use forge_ts_tools::Context;
use serde::Deserialize;

const ERROR: u8 = 1;
/// In the name of a tsconfig that exists only in the server's memory.
pub const OVERLAY_MARK: &str = ".forge-overlay-";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Diagnostic {
    file_name: Option<String>,
    start_position: Option<Position>,
    code: u32,
    category: u8,
    text: String,
    #[serde(default)]
    message_chain: Vec<Diagnostic>,
    #[serde(default)]
    related_information: Vec<Diagnostic>,
}

/// Counted from 0.
#[derive(Deserialize)]
struct Position {
    line: u32,
    character: u32,
}

impl Diagnostic {
    /// `None` for a suggestion or a message. One that has no file of its own is put down to `config`.
    pub fn finding(&self, cx: &Context, config: &RepoPath) -> Option<Finding> {
        let mut finding = self.placed(cx, config);
        let related = self.related_information.iter().map(|related| related.placed(cx, config));
        let in_repo = related
            .filter(|related| related.path.as_ref().is_some_and(|path| !path.as_str().contains("node_modules/")));
        finding.details = in_repo
            .take(2)
            .map(|related| format!("{}: {}", related.place().unwrap_or_default(), related.message))
            .collect();
        (self.category == ERROR).then_some(finding)
    }

    fn placed(&self, cx: &Context, config: &RepoPath) -> Finding {
        let finding = type_error(cx, self.code, &self.chain(0));
        match (&self.file_name, &self.start_position) {
            (Some(name), Some(at)) if !name.contains(OVERLAY_MARK) => match cx.locate(&RepoPath::root(), name) {
                Some(path) => finding.in_file(path).at(at.line + 1, at.character + 1),
                None => Finding { message: format!("{name}: {}", finding.message), ..finding },
            },
            _ => finding.in_file(config.clone()),
        }
    }

    fn chain(&self, depth: usize) -> String {
        let links =
            self.message_chain.iter().map(|link| format!("\n{}{}", "  ".repeat(depth + 1), link.chain(depth + 1)));
        self.text.clone() + &links.collect::<String>()
    }
}

pub fn type_error(cx: &Context, code: u32, message: &str) -> Finding {
    // Syntax, options, and names or modules that cannot be found.
    let root_cause = matches!(code, 1000..=1199 | 2304..=2307 | 2552 | 2614 | 2688 | 2724 | 5000..=5999 | 7016);
    // Types are printed with the paths of their modules, which would differ in a copy of the repo.
    let message = message.replace(&format!("{}/", cx.root.display()), "");
    Finding {
        root_cause,
        hides_others: matches!(code, 1000..=1199 | 2688 | 5000..=5999 | 6053 | 17000..=17999),
        ..Finding::error(CheckName::Types, format!("TS{code}"), message)
    }
}
