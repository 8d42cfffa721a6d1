//! What a model should know about a TypeScript project before it writes.

use std::fs;
use std::path::Path;

use forge_host::in_place;
use forge_seam::{ConventionProvider, RuleSettings};
use forge_ts_project::{Manager, Manifest, installed};
use forge_ts_syntax::parse_json;

pub struct Conventions;

impl ConventionProvider for Conventions {
    fn guards(&self, root: &Path, rules: &RuleSettings) -> Vec<(String, String)> {
        in_place(|| forge_ts_rules::guards(root, rules))
    }

    fn shield(&self, root: &Path, markdown: String) -> String {
        match in_place(|| installed(root, "prettier")) {
            Some(_) => format!("<!-- prettier-ignore-start -->\n{markdown}\n<!-- prettier-ignore-end -->\n"),
            None => markdown,
        }
    }

    fn briefing(&self, root: &Path, rules: &RuleSettings) -> String {
        in_place(|| briefing(root, rules))
    }
}

fn briefing(root: &Path, rules: &RuleSettings) -> String {
    const MOST_NAMES: usize = 25;
    let manifest = Manifest::on_disk(root);
    let version = installed(root, "typescript").map(|folder| format!(" {}", Manifest::on_disk(&folder).version));
    let mut lines =
        vec![format!("A TypeScript{} project, managed with {}.", version.unwrap_or_default(), Manager::of(root))];
    let names: Vec<&str> =
        manifest.dependency_names().filter(|name| !name.starts_with("@types/")).take(MOST_NAMES).collect();
    if !names.is_empty() {
        lines.push(format!("It depends on: {}.", names.join(", ")));
    }
    let config = parse_json(&fs::read_to_string(root.join("tsconfig.json")).unwrap_or_default()).unwrap_or_default();
    let options = &config["compilerOptions"];
    let is_node = |name: &str| {
        options[name]
            .as_str()
            .is_some_and(|value| ["nodenext", "node16", "node18", "node20"].contains(&&*value.to_lowercase()))
    };
    let is_on = |name: &str| options[name] == true;
    if manifest.is_module && (is_node("module") || is_node("moduleResolution")) {
        let ending =
            if is_on("allowImportingTsExtensions") || is_on("rewriteRelativeImportExtensions") { "ts" } else { "js" };
        lines.push(format!("Relative imports need a file extension, as in `./a.{ending}`."));
    }
    if is_on("verbatimModuleSyntax") {
        lines.push("Import types with `import type`.".into());
    }
    lines.push(
        "Do not use `any`, casts, `!` or suppression comments to silence the compiler: narrow the type instead.".into(),
    );
    lines.extend(forge_ts_rules::conventions(root, rules));
    lines.join("\n")
}
