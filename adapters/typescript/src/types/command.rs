//! What a `tsc` command line asks for.

use forge_seam::{RepoPath, Tree};
use serde_json::{Map, Value};

use crate::project::Step;

#[derive(Clone, Debug, PartialEq)]
pub struct TscCommand {
    pub configs: Vec<RepoPath>,
    /// Whether the projects that the configs refer to are checked too.
    pub builds: bool,
    /// Compiler options given on the command line.
    pub overrides: Map<String, Value>,
}

/// Switches that change what is printed or written, but not what is an error.
const IDLE_SWITCHES: &[&str] = &[
    "noemit",
    "pretty",
    "incremental",
    "i",
    "watch",
    "w",
    "preservewatchoutput",
    "verbose",
    "force",
    "f",
    "diagnostics",
    "extendeddiagnostics",
    "sourcemap",
    "noemitonerror",
    "noerrortruncation",
    "listfiles",
];
const IDLE_OPTIONS: &[&str] = &["tsbuildinfofile", "outdir", "declarationdir", "checkers", "builders"];
/// Switches that a tsconfig can hold under the same name.
const SWITCHES: &[&str] = &[
    "skipLibCheck",
    "strict",
    "declaration",
    "emitDeclarationOnly",
    "declarationMap",
    "composite",
    "allowJs",
    "checkJs",
    "noUnusedLocals",
    "noUnusedParameters",
    "isolatedModules",
    "noImplicitAny",
    "strictNullChecks",
];

impl TscCommand {
    /// `None` if the line holds anything that only tsc itself can be trusted to read.
    pub fn read(step: &Step, tree: &Tree) -> Option<Self> {
        if step.words.iter().any(|word| word.expands()) {
            return None;
        }
        let mut command = Self { configs: Vec::new(), builds: false, overrides: Map::new() };
        let mut named = Vec::new();
        let mut arguments = step.arguments().peekable();
        while let Some(argument) = arguments.next() {
            let Some(flag) = argument.strip_prefix('-').map(|flag| flag.trim_start_matches('-').to_lowercase()) else {
                named.push(Some(argument).filter(|_| command.builds)?);
                continue;
            };
            match flag.as_str() {
                "b" | "build" => command.builds = true,
                "p" | "project" => named.push(arguments.next()?),
                flag if IDLE_OPTIONS.contains(&flag) => drop(arguments.next()),
                flag => {
                    let on = arguments.next_if(|next| ["true", "false"].contains(next)) != Some("false");
                    if !IDLE_SWITCHES.contains(&flag) {
                        let name = SWITCHES.iter().find(|name| name.eq_ignore_ascii_case(flag))?;
                        command.overrides.insert((*name).to_owned(), on.into());
                    }
                }
            }
        }
        if named.is_empty() {
            let nearest =
                step.dir.ancestors().map(|folder| folder.child("tsconfig.json")).find(|config| tree.contains(config));
            command.configs.push(nearest?);
        }
        for name in named {
            command.configs.push(config_at(step.dir.join(name)?, tree)?);
        }
        Some(command)
    }
}

/// The config that a path names: the file itself, or the tsconfig.json in that folder.
pub fn config_at(path: RepoPath, tree: &Tree) -> Option<RepoPath> {
    [path.child("tsconfig.json"), path].into_iter().find(|config| tree.contains(config))
}
