//! Putting a question about a symbol to each of the project's programs that can know.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use forge_host::in_place;
use forge_seam::{RepoPath, VisibleFiles};
use forge_ts_checkers::{Compilers, Extent, Opened};
use forge_ts_project::{Project, Source, Step, TsConfig, TscCommand};
use forge_ts_syntax::files::{is_foreign, is_javascript, is_source};
use forge_ts_syntax::{Scopes, parse_json};
use forge_ts_tools::{Context, RpcError};

use crate::locate::{Located, Occurrence, mentioning};

pub struct Checker<'a> {
    pub cx: &'a Context,
    pub compilers: &'a Compilers,
    pub project: &'a Project,
    pub visible: &'a VisibleFiles,
}

/// The mentions of a symbol that are spelt as its name.
#[derive(Default)]
pub struct References {
    pub occurrences: BTreeSet<Occurrence>,
    /// A file of a dependency that has one too.
    pub in_dependency: Option<String>,
}

fn failed(error: RpcError) -> String {
    format!("the compiler could not answer: {}. Use `search` and the edit tools", error.0)
}

fn units(text: &str, offset: u32) -> u32 {
    text[..offset as usize].encode_utf16().count() as u32
}

/// From positions in UTF-16 units to offsets in bytes.
pub fn offsets(text: &str) -> impl Fn(u32) -> usize + use<> {
    let wide = text.char_indices().filter(|(_, c)| !c.is_ascii());
    let savings = |saved: &mut usize, (at, c): (usize, char)| {
        *saved += c.len_utf8() - c.len_utf16();
        Some((at + c.len_utf8() - *saved, *saved))
    };
    let marks: Vec<(usize, usize)> = wide.scan(0, savings).collect();
    move |position| {
        let before = &marks[..marks.partition_point(|(end, _)| *end <= position as usize)];
        position as usize + before.last().map_or(0, |(_, saved)| *saved)
    }
}

impl Checker<'_> {
    /// The project's own programs that list one of `files`, which are warm already.
    fn own_programs(&self, files: &[&RepoPath]) -> Vec<(&Step, TscCommand, Arc<Vec<TsConfig>>)> {
        let tree = &self.visible.tree;
        let of_step = |step: &'_ Step| {
            let (exact, configs) = step.compiler_configs(&self.cx.root, tree);
            (exact.clone().unwrap_or_else(|| step.tsc_command(tree)), configs.clone())
        };
        let mut steps: Vec<&Step> =
            self.project.tsconfigs(&self.cx.root, tree).into_iter().map(|(step, _)| step).collect();
        steps.dedup_by(|one, other| std::ptr::eq(*one, *other));
        let all = steps.into_iter().map(|step| (step, of_step(step)));
        all.map(|(step, (command, configs))| (step, command, configs))
            .filter(|(.., configs)| configs.iter().any(|config| files.iter().any(|file| config.lists(file))))
            .collect()
    }

    /// A program for files that the project's checks leave out, such as tests and scripts, under the nearest tsconfig.
    async fn open_for(&self, unlisted: Vec<RepoPath>, config: &RepoPath) -> Result<Opened, String> {
        let overrides = unlisted.iter().any(is_javascript).then(|| ("allowJs".to_owned(), true.into()));
        let command = TscCommand {
            configs: vec![config.clone()],
            builds: false,
            overrides: overrides.into_iter().collect(),
            more_files: unlisted,
        };
        let configs = Arc::new(vec![in_place(|| TsConfig::load(&self.cx.root, &self.visible.tree, config))]);
        let step = Step::of(&config.parent(), &["tsc"], Source::Forge);
        self.compilers.open(&step, command, configs, &self.visible.tree).await.map_err(failed)
    }

    fn config_for(&self, file: &RepoPath) -> Option<RepoPath> {
        let config = forge_ts_project::nearest_config(&self.cx.root, &self.visible.tree, file);
        let first =
            || self.project.tsconfigs(&self.cx.root, &self.visible.tree).into_iter().next().map(|(_, config)| config);
        config.or_else(first).map(|config| config.path)
    }

    /// A program with `occurrence` in it, and the file and position to ask about.
    async fn at(&self, occurrence: &Occurrence) -> Result<(Opened, String, u32), String> {
        let mut opened = match in_place(|| self.own_programs(&[&occurrence.path])).pop() {
            Some((step, command, configs)) => {
                self.compilers.open(step, command, configs, &self.visible.tree).await.map_err(failed)?
            }
            None => {
                self.open_for(
                    vec![occurrence.path.clone()],
                    &in_place(|| self.config_for(&occurrence.path)).ok_or(NO_CONFIG)?,
                )
                .await?
            }
        };
        opened.programs.retain(|program| program.files.contains(&occurrence.path));
        let text = in_place(|| self.visible.tree.text(&occurrence.path)).filter(|_| !opened.programs.is_empty());
        let text =
            text.ok_or_else(|| format!("the compiler does not read {}. Give another `path`", occurrence.path))?;
        Ok((opened, self.cx.absolute(&occurrence.path), units(&text, occurrence.at)))
    }

    pub async fn declarations(&self, occurrence: &Occurrence) -> Result<Vec<Extent>, String> {
        let (Opened { server, programs }, file, position) = self.at(occurrence).await?;
        server.declarations(&programs[0], &file, position).await.map_err(failed)
    }

    pub async fn type_at(&self, occurrence: &Occurrence) -> Result<String, String> {
        let (Opened { server, programs }, file, position) = self.at(occurrence).await?;
        server.type_at(&programs[0], &file, position).await.map_err(failed)
    }

    pub async fn references(&self, located: &Located) -> Result<References, String> {
        // Hidden files count, since a rename that passed them over would break them.
        let everything = VisibleFiles { is_hidden: Arc::new(|_| false), ..self.visible.clone() };
        let texts: BTreeMap<RepoPath, String> =
            in_place(|| mentioning(&everything, &located.name)).into_iter().collect();
        let mut search =
            Search { checker: self, located, texts, found: References::default(), covered: BTreeSet::new() };
        let mut programs = in_place(|| self.own_programs(&search.texts.keys().collect::<Vec<_>>()));
        // The others may know it only through a file of the first.
        programs.sort_by_key(|(.., configs)| !configs.iter().any(|config| config.lists(&located.occurrence.path)));
        for (step, command, configs) in programs {
            search.ask(self.compilers.open(step, command, configs, &self.visible.tree).await.map_err(failed)?).await?;
        }
        let mut unlisted: BTreeMap<RepoPath, Vec<RepoPath>> = BTreeMap::new();
        let is_unlisted = |path: &&RepoPath| is_source(path) && !is_foreign(path) && !search.covered.contains(*path);
        for path in search.texts.keys().filter(is_unlisted) {
            unlisted.entry(in_place(|| self.config_for(path)).ok_or(NO_CONFIG)?).or_default().push(path.clone());
        }
        for (config, files) in unlisted {
            search.ask(self.open_for(files, &config).await?).await?;
        }
        Ok(search.found)
    }
}

const NO_CONFIG: &str = "this needs a tsconfig.json, and the project has none. Use `search` and the edit tools";

struct Search<'a> {
    checker: &'a Checker<'a>,
    located: &'a Located,
    /// The files that hold the name.
    texts: BTreeMap<RepoPath, String>,
    found: References,
    covered: BTreeSet<RepoPath>,
}

impl Search<'_> {
    async fn ask(&mut self, opened: Opened) -> Result<(), String> {
        let cx = self.checker.cx;
        for program in &opened.programs {
            self.covered.extend(self.texts.keys().filter(|path| program.files.contains(*path)).cloned());
            let is_here = |occurrence: &Occurrence| program.files.contains(&occurrence.path);
            // A type and a value of one name are two symbols to the compiler.
            let mut seeds: Vec<Occurrence> = self
                .located
                .declared
                .iter()
                .map(|(path, found)| Occurrence { path: path.clone(), at: found.at })
                .filter(is_here)
                .collect();
            let mut known = std::iter::once(&self.located.occurrence).chain(&self.found.occurrences).cloned();
            seeds.extend(
                seeds
                    .is_empty()
                    .then(|| known.find(is_here).or_else(|| in_place(|| self.import_by_package(&program.files))))
                    .flatten(),
            );
            while let Some(seed) = seeds.pop() {
                let (file, position) = (cx.absolute(&seed.path), units(&self.texts[&seed.path], seed.at));
                let mut extents = opened.server.references(program, &file, position).await.map_err(failed)?;
                extents.sort_by(|one, other| one.file.cmp(&other.file));
                extents.chunk_by(|one, other| one.file == other.file).for_each(|of_a_file| self.take(of_a_file));
                seeds.retain(|seed| !self.found.occurrences.contains(seed));
            }
        }
        Ok(())
    }

    fn take(&mut self, extents: &[Extent]) {
        let (file, name) = (&extents[0].file, self.located.name.as_str());
        let Some((path, text)) =
            RepoPath::below(&self.checker.cx.root, file).and_then(|path| self.texts.get_key_value(&path))
        else {
            // Build output is made anew.
            self.found.in_dependency =
                self.found.in_dependency.take().or(file.rsplit_once("/node_modules/").map(|(_, file)| file.into()));
            return;
        };
        let offset = offsets(text);
        for extent in extents {
            // In `a["b"]`, the extent may include the quotes.
            let before = text.get(..offset(extent.end)).unwrap_or_default().trim_end_matches(['"', '\'', '`']);
            let start = before
                .strip_suffix(name)
                .filter(|rest| !rest.ends_with(|c: char| c.is_alphanumeric() || "_$".contains(c)));
            self.found.occurrences.extend(start.map(|rest| Occurrence { path: path.clone(), at: rest.len() as u32 }));
        }
    }

    /// A package of the workspace may be known to another only by its build output.
    fn import_by_package(&self, files: &BTreeSet<RepoPath>) -> Option<Occurrence> {
        let tree = &self.checker.visible.tree;
        let manifest =
            self.located.occurrence.path.ancestors().find_map(|folder| tree.text(&folder.child("package.json")))?;
        let manifest: serde_json::Value = parse_json(&manifest).ok()?;
        let package = manifest["name"]
            .as_str()
            .filter(|_| self.located.declared.iter().all(|(_, found)| found.owner.is_none()))?;
        let taken = |scopes: &Scopes| {
            let ours = scopes.imports().filter(|import| {
                import
                    .source
                    .value
                    .as_str()
                    .and_then(|module| module.strip_prefix(package))
                    .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
            });
            let mut starts =
                ours.flat_map(|import| import.specifiers.iter().flatten()).filter_map(|taken| match taken {
                    oxc::ast::ast::ImportDeclarationSpecifier::ImportSpecifier(named) => Some(&named.imported),
                    _ => None,
                });
            starts
                .find(|imported| imported.name() == self.located.name)
                .map(|imported| oxc::span::GetSpan::span(imported).start)
        };
        let mut candidates = self.texts.iter().filter(|(path, _)| files.contains(*path));
        candidates
            .find_map(|(path, text)| Some(Occurrence { path: path.clone(), at: Scopes::read(path, text, taken)?? }))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_position_leads_back_to_its_offset(before in "[aé語😀\r\n]{0,12}", after in "[aé😀]{0,4}") {
            let text = format!("{before}{after}");
            prop_assert_eq!(offsets(&text)(units(&text, before.len() as u32)), before.len());
        }
    }
}
