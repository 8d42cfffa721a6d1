//! The stacks that forge knows.

use std::sync::Arc;

use forge_config::Home;
use forge_fullstack::Fullstack;
use forge_host::Launcher;
use forge_phaser::Phaser;
use forge_seam::StackAdapter;
use forge_term::Spinner;
use forge_typescript::TypeScript;
use forge_webapp::WebApp;

pub const ABOUT: &str = "Drives a TypeScript repo to green: a model edits, and a gate of types, lint and tests judges";
pub const TEMPLATES: &str = "library, fullstack or phaser";
pub const WORKFLOW: &str = include_str!("../templates/workflow.yml");

/// The first that recognises a project gets it, so the most general comes last.
pub fn adapters(launcher: Launcher, home: &Home) -> Vec<Arc<dyn StackAdapter>> {
    let typescript =
        Arc::new(TypeScript::new(launcher, home.cache.clone(), |doing| Box::new(Spinner::announce(doing))));
    vec![
        Arc::new(WebApp::<Fullstack>::on(typescript.clone())),
        Arc::new(WebApp::<Phaser>::on(typescript.clone())),
        typescript,
    ]
}

const TASK: &str = "The checks fail. Find out why, and mend the code.";
const RECORDING: &str = include_str!("../demo/recording.jsonl");

macro_rules! project_files {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../demo/project/", $name)))),*] };
}

const FILES: &[(&str, &str)] = project_files![
    "package.json",
    "tsconfig.json",
    "eslint.config.js",
    "src/duration.ts",
    "src/duration.test.ts",
    "src/invoice.ts",
    "src/invoice.test.ts"
];
/// Right text and the wrong text that takes its place: a type error, a lint error and a bug.
const FAULTS: &[(&str, &str)] = &[
    ("    if (factor === undefined) throw new Error(`unknown unit in \"${part}\"`);\n", ""),
    ("entry.client === client", "entry.client == client"),
    ("Math.ceil(", "Math.floor("),
];

pub fn demo() -> forge_seam::Demo {
    let broken = |text: &str| FAULTS.iter().fold(text.to_owned(), |text, (right, wrong)| text.replace(right, wrong));
    let files = FILES.iter().map(|(name, text)| (*name, broken(text))).chain([(".gitignore", "node_modules\n".into())]);
    forge_seam::Demo { task: TASK, files: files.collect(), recording: RECORDING }
}
