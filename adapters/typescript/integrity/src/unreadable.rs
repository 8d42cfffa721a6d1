//! Changed files that integrity cannot look into. None may pass for harmless.

use forge_seam::{Fault, Grant, RepoPath};
use forge_ts_diff::Change;
use forge_ts_syntax::files::{has_code, is_declaration, is_handwritten, is_test, is_typescript};
use forge_ts_syntax::{is_past_the_limits, words};

use crate::suspicion::{Analysis, Suspicion, weakening};

/// Set if what a file held at the base cannot be read.
pub fn lost_content(change: &Change) -> Option<Fault> {
    let matters = |path: &&RepoPath| has_code(path) || matches!(path.extension(), "json" | "snap" | "sh" | "toml");
    let is_huge = |path: &RepoPath| change.now.tree.contains(path) && change.now.tree.raw(path).is_none();
    let mut earlier = change.files.iter().filter_map(|file| file.then.as_ref()).filter(matters);
    let lost = earlier.find(|path| change.then.tree.raw(path).is_none() && !is_huge(path))?;
    Some(Fault::new(
        format!("forge's copy of what {lost} held before the change is lost"),
        "Look that change over yourself, and commit or undo it.",
    ))
}

pub fn compare(change: &Change, analysis: &mut Analysis) {
    for (file, path) in
        change.files.iter().filter_map(|file| Some((file, file.now.as_ref().filter(|path| has_code(path))?)))
    {
        let grant = if is_test(path) { Grant::TestEdits } else { Grant::Suppressions };
        let finding = |why: &str| {
            weakening(grant, "unconfirmed", path, format!("forge could not verify this file, since {why}."))
        };
        let text = change.now.tree.text(path);
        let is_generated = !is_handwritten(path)
            && (file.then.is_some() || !is_declaration(path) || change.now.importers_of(path).next().is_some());
        if is_generated {
            continue;
        } else if text.as_deref().is_none_or(is_past_the_limits) {
            analysis.findings.push(finding("it is over 8 MiB or nests over 5,000 deep. If a tool writes it, put it into a folder named `generated`"));
        } else if change.now.read(path, |_| ()).is_none() {
            let was_readable = file.then.as_ref().is_some_and(|then| change.then.read(then, |_| ()).is_some());
            analysis.suspicions.extend(
                (was_readable || is_typescript(path)).then(|| Suspicion::Unparsable(finding("it cannot parse it"))),
            );
        } else if let Some(then) =
            file.then.as_ref().filter(|then| is_test(then) && change.then.read(then, |_| ()).is_none())
        {
            let assertions = |text: Option<String>| {
                words(&text.unwrap_or_default()).filter(|word| ["expect", "assert"].contains(word)).count()
            };
            let has_fewer = assertions(text) < assertions(change.then.tree.text(then));
            analysis
                .findings
                .extend(has_fewer.then(|| finding("its earlier version does not parse, and had more assertions")));
        }
    }
}
