//! A rule's examples as its tests.

use std::sync::Arc;

use forge_host::{Workspace, in_place};
use forge_seam::{Fault, Level, RepoPath};
use forge_ts_tools::Context;

use crate::findings::findings_in;
use crate::pack::{Example, Pack};
use crate::rule_set::RuleSet;
use crate::selection::Active;
use crate::via_oxlint;

/// What is wrong with each example that fails.
pub async fn faults(cx: &Context, pack: &Arc<Pack>, index: usize) -> Result<Vec<String>, Fault> {
    let (rule, mut faults) = (&pack.rules()[index], Vec::new());
    for (kind, must_match, examples) in [("bad", true, &rule.bad), ("good", false, &rule.good)] {
        for (example, number) in examples.iter().zip(1..) {
            let fault = match (must_match, first_match(cx, pack, index, example).await?) {
                (_, Err(why)) => why,
                (true, Ok(None)) => "does not match".into(),
                (false, Ok(Some(place))) => format!("matches, at {place}"),
                _ => continue,
            };
            faults.push(format!("{kind} example {number} {fault}"));
        }
    }
    Ok(faults)
}

/// Where the rule first matches, or why the example proves nothing.
async fn first_match(
    cx: &Context,
    pack: &Arc<Pack>,
    index: usize,
    example: &Example,
) -> Result<Result<Option<String>, String>, Fault> {
    let (folder, rule) = (cx.temp_dir()?, &pack.rules()[index]);
    let cannot_write = |error: std::io::Error| Fault::no_room("write an example", error);
    for (name, text) in rule.files_of(example) {
        let Some(path) = RepoPath::new(name) else {
            return Ok(Err(format!("names the file {name}, which is outside it")));
        };
        if let Some(error) = forge_ts_syntax::errors(&path, text.as_bytes()).first() {
            return Ok(Err(format!("does not parse: {}", error.message)));
        }
        in_place(|| forge_host::write_private(&path.on_disk(folder.path()), text.as_bytes())).map_err(cannot_write)?;
    }
    let workspace =
        Arc::new(in_place(|| Workspace::open(folder.path(), &forge_ts_project::LAYOUT, None)).map_err(cannot_write)?);
    let (tree, cx) = (workspace.scan().await?, cx.moved_to(workspace.root()));
    let rule_set = RuleSet::with_one_rule(cx.root.clone(), Active::new(pack, index, Level::Error, Vec::new()));
    let files: Vec<RepoPath> = tree.paths().cloned().collect();
    let via_oxlint = via_oxlint::by_name(&cx, &rule_set, &tree, &files, true).await?;
    Ok(Ok(in_place(|| findings_in(&rule_set, &tree, &files, false))
        .iter()
        .chain(&via_oxlint)
        .next()
        .and_then(|finding| finding.place())))
}
