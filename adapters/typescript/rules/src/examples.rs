//! A rule's examples as its tests.

use std::sync::Arc;

use forge_host::Workspace;
use forge_seam::{Fault, Level, RepoPath};
use forge_ts_tools::Site;

use crate::findings::findings_in;
use crate::linted;
use crate::pack::{Example, Pack};
use crate::rule_set::Bench;
use crate::selection::Active;

/// What is wrong with each example that fails.
pub async fn faults(site: &Site, pack: &Arc<Pack>, index: usize) -> Result<Vec<String>, Fault> {
    let (rule, mut faults) = (&pack.rules()[index], Vec::new());
    for (kind, must_match, examples) in [("bad", true, &rule.bad), ("good", false, &rule.good)] {
        for (example, number) in examples.iter().zip(1..) {
            let fault = match (must_match, trips(site, pack, index, example).await?) {
                (_, Err(why)) => why,
                (true, Ok(None)) => "is not found".into(),
                (false, Ok(Some(place))) => format!("is found, at {place}"),
                _ => continue,
            };
            faults.push(format!("{kind} example {number} {fault}"));
        }
    }
    Ok(faults)
}

/// Where the rule first trips, or why the example proves nothing.
async fn trips(
    site: &Site,
    pack: &Arc<Pack>,
    index: usize,
    example: &Example,
) -> Result<Result<Option<String>, String>, Fault> {
    let (folder, rule) = (site.scratch()?, &pack.rules()[index]);
    let cannot_write = |error: std::io::Error| Fault::no_room("write an example", error);
    for (name, text) in rule.files_of(example) {
        let Some(path) = RepoPath::new(name) else {
            return Ok(Err(format!("names the file {name}, which is outside it")));
        };
        if let Some(error) = forge_ts_syntax::errors(&path, text.as_bytes()).first() {
            return Ok(Err(format!("does not parse: {}", error.message)));
        }
        forge_host::write_private(&path.on_disk(folder.path()), text.as_bytes()).map_err(cannot_write)?;
    }
    let workspace = Arc::new(Workspace::open(folder.path(), &forge_ts_project::LAYOUT, None).map_err(cannot_write)?);
    let (tree, site) = (workspace.scan().await?, site.moved_to(workspace.root()));
    let bench = Bench::trying(site.root.clone(), Active::new(pack, index, Level::Error, Vec::new()));
    let files: Vec<RepoPath> = tree.paths().cloned().collect();
    let linted = linted::by_name(&site, &bench, &tree, &files, true).await?;
    Ok(Ok(findings_in(&bench, &tree, &files, false).iter().chain(&linted).next().and_then(|finding| finding.place())))
}
