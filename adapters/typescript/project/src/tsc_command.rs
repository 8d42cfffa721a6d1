//! What a `tsc` command line asks for.

use std::path::Path;

use forge_seam::shell::Word;
use forge_seam::{RepoPath, Tree};
use serde_json::{Map, Value};

use crate::tsconfig::{TsConfig, config_at};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct TscCommand {
    pub configs: Vec<RepoPath>,
    /// Whether the projects that the configs refer to are checked too.
    pub builds: bool,
    /// Compiler options given on the command line.
    pub overrides: Map<String, Value>,
    /// Files to check besides those that the configs list.
    pub more_files: Vec<RepoPath>,
}

/// Switches that change what is printed or written, but not what is an error.
const OUTPUT_SWITCHES: &[&str] = &[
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
const OUTPUT_OPTIONS: &[&str] = &["tsbuildinfofile", "outdir", "declarationdir", "checkers", "builders"];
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
    /// As much of the line as is understood, and whether that is all of it.
    pub(crate) fn parse(dir: &RepoPath, words: &[Word], tree: &Tree) -> (Self, bool) {
        let mut is_exact = !words.iter().any(|word| word.expands());
        let mut command = Self::default();
        let mut named = Vec::new();
        let mut arguments = words.iter().skip(1).map(|word| word.value.as_str()).peekable();
        while let Some(argument) = arguments.next() {
            let flag = argument.trim_start_matches('-');
            match flag.to_lowercase().as_str() {
                // Files on the command line take the place of any tsconfig.
                _ if flag == argument => named.push(command.builds.then_some(argument)),
                "b" | "build" => command.builds = true,
                "p" | "project" => named.push(arguments.next()),
                lower if OUTPUT_OPTIONS.contains(&lower) => drop(arguments.next()),
                lower => {
                    let known = SWITCHES.iter().copied().find(|name| name.eq_ignore_ascii_case(flag));
                    let is_understood = known.is_some() || OUTPUT_SWITCHES.contains(&lower);
                    let value = arguments
                        .next_if(|next| ["true", "false"].contains(next) || !(is_understood || next.starts_with('-')));
                    is_exact &= is_understood;
                    if !OUTPUT_SWITCHES.contains(&lower) {
                        command.overrides.insert(known.unwrap_or(flag).to_owned(), (value != Some("false")).into());
                    }
                }
            }
        }
        let nearest =
            || dir.ancestors().map(|folder| folder.child("tsconfig.json")).find(|config| tree.contains(config));
        let mut configs: Vec<_> = named.into_iter().map(|name| config_at(dir.join(name?)?, tree)).collect();
        configs.extend(configs.is_empty().then(nearest));
        is_exact &= configs.iter().all(Option::is_some);
        (Self { configs: configs.into_iter().flatten().collect(), ..command }, is_exact)
    }

    /// The configs that it checks, with its options laid over each.
    pub fn load(&self, root: &Path, tree: &Tree) -> Vec<TsConfig> {
        let mut all: Vec<TsConfig> = Vec::new();
        for path in &self.configs {
            let mut family = TsConfig::with_references(root, tree, path);
            // A config that only refers to others checks nothing by itself, whatever the command says.
            if !self.builds && !family[0].only_refers() {
                family.truncate(1);
            }
            let says_nothing = |config: &TsConfig| config.only_refers() && !config.only_refers_to_untracked();
            family.retain(|config| !says_nothing(config) && all.iter().all(|known| known.path != config.path));
            all.extend(family);
        }
        all.iter_mut().for_each(|config| config.options.extend(self.overrides.clone()));
        all
    }
}
