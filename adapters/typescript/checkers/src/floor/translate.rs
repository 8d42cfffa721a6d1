//! A tsconfig of any age, in terms that TypeScript 7 accepts.

use forge_ts_project::TsConfig;
use forge_ts_tools::Context;
use serde_json::{Map, Value, json};

/// The options that bear on which types an expression has. All others are left out.
const KEPT: &[&str] = &[
    "lib",
    "jsx",
    "jsxImportSource",
    "types",
    "typeRoots",
    "paths",
    "rootDirs",
    "allowJs",
    "resolveJsonModule",
    "customConditions",
    "experimentalDecorators",
    "moduleSuffixes",
    "moduleDetection",
    "exactOptionalPropertyTypes",
    "allowImportingTsExtensions",
];

pub fn for_typescript_7(cx: &Context, config: &TsConfig) -> String {
    let kept = config.options.iter().filter(|(name, value)| KEPT.contains(&name.as_str()) && !value.is_null());
    let mut options: Map<String, Value> = kept.map(|(name, value)| (name.clone(), value.clone())).collect();
    let is_node =
        |name: &str| {
            config.options.get(name).and_then(Value::as_str).is_some_and(|value| {
                ["nodenext", "node16", "node18", "node20"].contains(&value.to_lowercase().as_str())
            })
        };
    // `bundler` finds whatever `node10` and `classic` did.
    let (module, resolution) = if is_node("module") || is_node("moduleResolution") {
        ("nodenext", "nodenext")
    } else {
        ("preserve", "bundler")
    };
    let fixed = json!({"module": module, "moduleResolution": resolution, "target": "esnext", "strict": true, "noEmit": true, "skipLibCheck": true});
    options.extend(fixed.as_object().cloned().unwrap_or_default());
    // Until TypeScript 6, all installed type packages were loaded by default.
    options.entry("types").or_insert_with(|| json!(["*"]));
    if let Some(folder) = config.options.get("baseUrl").and_then(Value::as_str) {
        let paths = options.entry("paths").or_insert_with(|| json!({}));
        if paths.is_object() && paths["*"].is_null() {
            paths["*"] = json!([format!("{folder}/*")]);
        }
    }
    // Only the way from a solution to its projects is kept: other references would need to be built.
    let references =
        config.references.iter().filter(|_| config.only_refers()).map(|path| json!({"path": cx.absolute(path)}));
    let mut translated = json!({"compilerOptions": options, "include": config.effective_include(), "references": references.collect::<Vec<_>>()});
    for (name, list) in [("files", &config.files), ("exclude", &config.exclude)] {
        list.iter().for_each(|list| translated[name] = json!(list));
    }
    translated.to_string()
}
