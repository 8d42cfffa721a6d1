//! The project of `forge demo`.

use forge_seam::Demo;

const TASK: &str = "The checks fail. Find out why, and fix the code.";
const RECORDING: &str = include_str!("../demo/recording.jsonl");

macro_rules! project_files {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../demo/project/", $name)))),*] };
}

const FILES: &[(&str, &str)] = project_files![
    "package.json",
    "tsconfig.json",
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

pub fn demo() -> Demo {
    let broken = |text: &str| FAULTS.iter().fold(text.to_owned(), |text, (right, wrong)| text.replace(right, wrong));
    let files = FILES.iter().map(|(name, text)| (*name, broken(text))).chain([(".gitignore", "node_modules\n".into())]);
    Demo { task: TASK, files: files.collect(), recording: RECORDING }
}
