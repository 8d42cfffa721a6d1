//! A check never changes the code. Where forge cannot tell a command so, it takes the change back.

use std::sync::Arc;

use forge_host::{Preserved, in_place};
use forge_seam::{CheckName, Fault, Finding, Outcome, RepoPath, Tree};
use forge_ts_project::{LAYOUT, Step};
use forge_ts_syntax::files::{has_code, is_declaration, is_handwritten};
use forge_ts_tools::Context;

use crate::opaque::run_for_exit_code;

/// Each file of `tree` that `step` rewrites is put back, and is a finding.
pub async fn run_preserving(cx: &Context, check: CheckName, step: &Step, tree: &Arc<Tree>) -> Result<Outcome, Fault> {
    let tree = tree.clone();
    let is_source = move |path: &RepoPath| {
        // Tests may write pages and reports, and frameworks keep declarations up to date.
        let is_text =
            check != CheckName::Tests && matches!(path.extension(), "css" | "scss" | "less" | "html" | "md" | "mdx");
        tree.is_visible(path) && is_handwritten(path) && !is_declaration(path) && (has_code(path) || is_text)
    };
    let no_room = |error| Fault::no_room("keep the source files", error);
    let files = Arc::new(in_place(|| Preserved::new(&cx.root, &LAYOUT, is_source)).map_err(no_room)?);
    let outcome: Outcome = run_for_exit_code(&cx.preserving(files.clone()), check, step).await.into();
    let finding = |path| {
        let message =
            format!("`{step}` rewrote this file, and forge put it back. Run that command, and keep what it changes.");
        Finding::error(check, "source-rewritten", message).in_file(path)
    };
    let findings: Vec<Finding> = in_place(|| files.restore()).map_err(no_room)?.into_iter().map(finding).collect();
    Ok(if findings.is_empty() { outcome } else { outcome.merge(Outcome::judged("the files that it wrote", findings)) })
}
