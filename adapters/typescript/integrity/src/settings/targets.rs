//! Nx's targets, which stand for scripts.

use forge_ts_diff::Change;
use forge_ts_syntax::parse_json;
use serde_json::Value;

use crate::suspicion::Analysis;

const CHECKS: [&str; 4] = ["typecheck", "type-check", "lint", "test"];

/// Only Nx can say what a target does, so any change to what one runs needs permission.
pub fn compare(change: &Change, analysis: &mut Analysis) {
    for path in change.files.iter().filter(|file| file.then == file.now).map(|file| file.path()) {
        let pointer = match path.name() {
            "project.json" => "/targets",
            "package.json" => "/nx/targets",
            "nx.json" => "/targetDefaults",
            _ => continue,
        };
        let [then, now] = [&change.then, &change.now]
            .map(|side| parse_json(&side.tree.text(path).unwrap_or_default()).unwrap_or_default());
        let work = |json: &Value, name: &str| {
            let target = json.pointer(&format!("{pointer}/{name}")).unwrap_or(&Value::Null);
            ["command", "executor", "options"].map(|field| target[field].clone())
        };
        for name in CHECKS.into_iter().filter(|name| work(&then, name) != work(&now, name)) {
            // A new one may take the place of one that a plugin infers, which matters unless it runs a checker.
            let runs_a_checker = ["tsc", "lint", "jest", "vitest"]
                .iter()
                .any(|tool| Value::from(work(&now, name)).to_string().contains(tool));
            if work(&then, name).iter().any(|field| !field.is_null()) || !runs_a_checker {
                analysis.loosened("script-loosened", path, format!("The target `{name}` now runs something else."));
            }
        }
    }
}
