//! What only the rest of the project can tell about a match.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use forge_seam::{RepoPath, Tree};
use forge_ts_graph::Resolver;
use forge_ts_syntax::files::{is_source, is_test, stem};
use forge_ts_syntax::parse_json;
use serde_json::Value;

use crate::builtin::Builtin;
use crate::packages::{Dependencies, manifest_in, packages_in};
use crate::rule_set::RuleSet;
use crate::selection::{Hit, is_code};

const LOCKFILES: [(&str, &str); 6] = [
    ("package-lock.json", "npm"),
    ("npm-shrinkwrap.json", "npm"),
    ("pnpm-lock.yaml", "pnpm"),
    ("yarn.lock", "yarn"),
    ("bun.lock", "bun"),
    ("bun.lockb", "bun"),
];

pub struct CrossFile<'a> {
    rule_set: &'a RuleSet,
    tree: &'a Arc<Tree>,
    resolver: OnceLock<Resolver>,
    packages: OnceLock<std::collections::BTreeMap<RepoPath, Dependencies>>,
    /// The names of source files and of tests, without their endings.
    stems: OnceLock<HashSet<(bool, String)>>,
    locales: OnceLock<Vec<(RepoPath, Value)>>,
    edges: Mutex<HashMap<RepoPath, Arc<[RepoPath]>>>,
}

/// `cart` for `src/cart.test.ts` and for `src/cart/index.ts`.
fn subject_of(path: &RepoPath) -> String {
    let name = stem(path).rsplit('/').find(|name| !name.starts_with("index")).unwrap_or_default();
    ["test", "spec", "test-d", "e2e", "unit"]
        .iter()
        .fold(name, |name, word| name.strip_suffix(&format!(".{word}")).unwrap_or(name))
        .to_lowercase()
}

impl<'a> CrossFile<'a> {
    pub fn new(rule_set: &'a RuleSet, tree: &'a Arc<Tree>) -> Self {
        let (resolver, packages, stems, locales, edges) = Default::default();
        Self { rule_set, tree, resolver, packages, stems, locales, edges }
    }

    pub fn confirms(&self, builtin: Builtin, path: &RepoPath, hit: &Hit) -> bool {
        let (tree, subject) = (self.tree, hit.subject.as_str());
        let stems = || {
            self.stems.get_or_init(|| {
                tree.paths().filter(|path| is_code(path)).map(|path| (is_test(path), subject_of(path))).collect()
            })
        };
        let managers = || {
            LOCKFILES
                .iter()
                .filter(|(file, _)| tree.contains(&path.parent().child(file)))
                .map(|(_, manager)| *manager)
                .collect::<HashSet<_>>()
        };
        match builtin {
            Builtin::Undeclared => self.is_undeclared(path, subject),
            Builtin::Cycle => self
                .resolve(path, subject)
                .is_some_and(|target| self.leads(&target, path, &self.rule_set.selection(path).rules[hit.rule].code())),
            Builtin::OtherFeature => {
                let feature = |path: &RepoPath| {
                    path.parent().parts().skip_while(|part| *part != "features").nth(1).map(str::to_owned)
                };
                feature(path)
                    .zip(self.resolve(path, subject).and_then(|target| feature(&target)))
                    .is_some_and(|(own, other)| own != other)
            }
            Builtin::LeadsToTest => self.resolve(path, subject).is_some_and(|target| is_test(&target)),
            Builtin::LeadsToOutput => self.resolve(path, subject).is_none(),
            Builtin::Untranslated => self.is_untranslated(path, subject),
            Builtin::Unrelated => {
                let (dir, name) = (path.parent(), subject.to_lowercase().replace('_', ""));
                let texts = tree
                    .paths()
                    .filter(|other| is_code(other) && other.within(&dir).is_some())
                    .filter_map(|other| tree.text(other));
                !texts
                    .map(|text| text.to_lowercase().replace(|c: char| c == '_' || c.is_whitespace(), ""))
                    .any(|text| text.contains(&format!("relations({name}")) || text.contains("definerelations("))
            }
            Builtin::Untested => !stems().contains(&(true, subject_of(path))),
            Builtin::Unmirrored => !stems().contains(&(false, subject_of(path))),
            Builtin::DeadEntry => path.parent().join(subject).is_some_and(|entry| {
                !tree
                    .entries()
                    .keys()
                    .chain(tree.opaque())
                    .any(|other| other.within(&entry).or(entry.within(other)).is_some())
            }),
            Builtin::NoLockfile => {
                let declared = manifest_in(tree, &path.parent())["packageManager"]
                    .as_str()
                    .and_then(|name| Some(name.split('@').next()?.to_owned()));
                path.parent().is_root()
                    && declared.map_or(managers().is_empty(), |name| !managers().contains(name.as_str()))
            }
            Builtin::SeveralLockfiles => managers().len() > 1,
            Builtin::NotAStage => {
                let defines = |line: &str| matches!(line.split_whitespace().collect::<Vec<_>>()[..], [.., word, name] if word.eq_ignore_ascii_case("as") && name.eq_ignore_ascii_case(subject));
                !tree.text(path).unwrap_or_default().lines().any(defines)
            }
        }
    }

    fn resolve(&self, from: &RepoPath, specifier: &str) -> Option<RepoPath> {
        self.resolver.get_or_init(|| Resolver::new(&self.rule_set.root, self.tree)).resolve(from, specifier)
    }

    /// What is not installed is the compiler's to report, or is an alias that only a bundler knows.
    fn is_undeclared(&self, path: &RepoPath, specifier: &str) -> bool {
        let name = specifier.split('/').take(1 + usize::from(specifier.starts_with('@'))).collect::<Vec<_>>().join("/");
        let packages = self.packages.get_or_init(|| packages_in(self.tree));
        let Some((dir, declared)) = path.ancestors().find_map(|dir| packages.get_key_value(&dir)) else { return false };
        let types = format!("@types/{}", name.trim_start_matches('@').replace('/', "__"));
        let is_declared = declared.0.contains_key(&name) || declared.0.contains_key(&types);
        let is_there = || forge_ts_project::installed(&dir.on_disk(&self.rule_set.root), &name).is_some();
        !is_declared
            && !nodejs_built_in_modules::is_nodejs_builtin_module(specifier)
            && is_there()
            && !dir.ancestors().any(|above| manifest_in(self.tree, &above)["name"] == name)
            && self.resolve(path, specifier).is_none()
    }

    fn leads(&self, from: &RepoPath, to: &RepoPath, code: &str) -> bool {
        let edges = |file: &RepoPath| {
            let known = self.edges.lock().unwrap_or_else(PoisonError::into_inner).get(file).cloned();
            known.unwrap_or_else(|| {
                let (hits, rules) = (self.rule_set.hits(self.tree, file), &self.rule_set.selection(file).rules);
                let targets: Arc<[RepoPath]> = hits
                    .iter()
                    .filter(|hit| rules[hit.rule].code() == code)
                    .filter_map(|hit| self.resolve(file, &hit.subject))
                    .collect();
                self.edges.lock().unwrap_or_else(PoisonError::into_inner).insert(file.clone(), targets.clone());
                targets
            })
        };
        let (mut open, mut seen) = (vec![from.clone()], HashSet::new());
        while let Some(file) = open.pop() {
            if file == *to {
                return true;
            } else if seen.insert(file.clone()) {
                open.extend(edges(&file).iter().filter(|next| !seen.contains(*next)).cloned());
            }
        }
        false
    }

    /// With no locale file in the package, nothing can be said. A prefix may come from a hook, so a key may stand at any depth.
    fn is_untranslated(&self, path: &RepoPath, key: &str) -> bool {
        fn has(value: &Value, key: &str) -> bool {
            let is_it =
                |name: &str| name.strip_prefix(key).is_some_and(|rest| rest.is_empty() || rest.starts_with('_'));
            let below = |(name, inner): (&String, &Value)| {
                key.strip_prefix(name)
                    .and_then(|rest| rest.strip_prefix('.'))
                    .is_some_and(|rest| has(inner, rest) || inner.is_array())
                    || has(inner, key)
            };
            value.as_object().into_iter().flatten().any(|field| is_it(field.0) || below(field))
        }
        fn is_english(path: &RepoPath) -> bool {
            path.as_str()
                .split(['/', '.'])
                .any(|word| word == "en" || word.starts_with("en-") || word.starts_with("en_"))
        }
        let locales = self.locales.get_or_init(|| {
            self.tree
                .paths()
                .filter(|path| path.extension() == "json" && is_english(path))
                .filter_map(|path| Some((path.clone(), parse_json(&self.tree.text(path)?).ok()?)))
                .collect()
        });
        let dir = &self.rule_set.selection(path).dir;
        let bare = key.split_once(':').filter(|(space, _)| !space.contains(' ')).map_or(key, |(_, bare)| bare);
        locales.iter().any(|(file, _)| file.within(dir).is_some())
 // Texts that are written as code cannot be looked up.
 && !self.tree.paths().any(|file| is_source(file) && is_english(file) && file.within(dir).is_some())
            && !locales.iter().any(|(_, texts)| has(texts, key) || has(texts, bare))
    }
}
