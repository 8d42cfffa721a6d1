//! The rules that are on in one package, arranged so that one walk of a file tries only those that can match.

use std::collections::HashMap;
use std::sync::Arc;

use forge_seam::{Level, RepoPath};
use forge_ts_syntax::Scopes;
use forge_ts_syntax::files::{is_component, is_declaration, is_source, is_test_support};
use oxc::ast::AstType;
use oxc::semantic::NodeId;

use crate::catalogue::Catalogue;
use crate::eval::Reader;
use crate::matcher::{CALLS, last_word};
use crate::names::Form;
use crate::pack::{Pack, Rule, Tests};
use crate::packages::Dependencies;
use crate::pattern::Globs;
use crate::{data, values};

pub struct Active {
    pack: Arc<Pack>,
    index: usize,
    pub level: Level,
    /// From the settings.
    except: Globs,
}

impl Active {
    pub fn new(pack: &Arc<Pack>, index: usize, level: Level, except: Vec<String>) -> Self {
        Self { pack: pack.clone(), index, level, except: Globs::new(except) }
    }

    pub fn rule(&self) -> &Rule {
        &self.pack.rules()[self.index]
    }

    pub fn code(&self) -> String {
        format!("{}/{}", self.pack.name, self.rule().name)
    }
}

/// A place that a rule's matcher has found.
#[derive(Clone)]
pub struct Hit {
    pub rule: usize,
    pub place: (u32, u32),
    pub subject: String,
}

#[derive(Default)]
struct Candidates {
    always: Vec<usize>,
    by_word: HashMap<String, Vec<usize>>,
}

pub struct Selection {
    pub dir: RepoPath,
    pub rules: Vec<Active>,
    by_kind: Vec<Candidates>,
}

pub fn is_code(path: &RepoPath) -> bool {
    (is_source(path) && !is_declaration(path)) || is_component(path)
}

impl Selection {
    pub fn of(
        catalogue: &Catalogue,
        dir: RepoPath,
        dependencies: &Dependencies,
        has_file: &dyn Fn(&Pack) -> bool,
    ) -> Self {
        let mut rules = Vec::new();
        for pack in &catalogue.packs {
            let trigger = catalogue.trigger(pack, dependencies, has_file);
            if !catalogue.may_apply(pack, &trigger) {
                continue;
            }
            for (index, rule) in pack.rules().iter().enumerate() {
                let settings = [pack.name.clone(), format!("{}/{}", pack.name, rule.name)]
                    .map(|code| catalogue.settings.rules.get(&code));
                let except = settings.into_iter().flatten().flat_map(|setting| setting.except.clone()).collect();
                rules.push(Active::new(pack, index, catalogue.level(pack, rule, &trigger, dependencies).0, except));
            }
        }
        rules.retain(|active| active.level != Level::Off);
        Self::new(dir, rules)
    }

    pub fn new(dir: RepoPath, rules: Vec<Active>) -> Self {
        let mut by_kind: Vec<Candidates> =
            (0..=oxc::ast::ast_kind::AST_TYPE_MAX).map(|_| Candidates::default()).collect();
        for (index, active) in rules.iter().enumerate() {
            for (kind, word) in active.rule().code.iter().flat_map(|matcher| matcher.triggers()) {
                let Candidates { always, by_word } = &mut by_kind[kind as usize];
                let list = word.map_or(always, |word| by_word.entry(word.into()).or_default());
                list.extend(Some(index).filter(|index| list.last() != Some(index)));
            }
        }
        Self { dir, rules, by_kind }
    }

    /// A rule's globs may be meant from the repo's root or from the package's.
    pub fn covers(&self, active: &Active, path: &RepoPath) -> bool {
        let (rule, own) = (active.rule(), path.within(&self.dir).and_then(RepoPath::new));
        let is_in = |globs: &Globs| globs.contain(path) || own.as_ref().is_some_and(|own| globs.contain(own));
        (is_code(path) || !rule.is_about_code())
            && (rule.files.written.is_empty() || is_in(&rule.files))
            && takes(rule, is_test_support(path))
            && !is_in(&rule.except)
            && !is_in(&active.except)
    }

    pub fn hits_in(&self, path: &RepoPath, text: &str) -> Vec<Hit> {
        let mut hits = if is_code(path) {
            Scopes::read(path, text, |scopes| self.walk(scopes)).unwrap_or_default()
        } else {
            Vec::new()
        };
        let document = std::cell::LazyCell::new(|| data::parse(path, text));
        for (index, active) in self
            .rules
            .iter()
            .enumerate()
            .filter(|(_, active)| !active.rule().is_about_code() && self.covers(active, path))
        {
            let found = match active.rule() {
                Rule { data: Some(matcher), .. } => {
                    document.as_ref().map(|document| matcher.find(document, text)).unwrap_or_default()
                }
                Rule { text: Some(matcher), .. } => matcher.find(text),
                _ => vec![(0, String::new())],
            };
            let lines = std::cell::LazyCell::new(|| forge_ts_syntax::Lines::of(text));
            hits.extend(found.into_iter().map(|(offset, subject)| Hit {
                rule: index,
                place: lines.position(offset as u32),
                subject,
            }));
        }
        hits.sort_by_key(|hit| (hit.rule, hit.place));
        let kept = |hits: &'_ [Hit]| {
            let active = &self.rules[hits[0].rule];
            hits.iter()
                .skip(if self.covers(active, path) { active.rule().more_than } else { usize::MAX })
                .cloned()
                .collect::<Vec<_>>()
        };
        hits.chunk_by(|one, other| one.rule == other.rule).flat_map(kept).collect()
    }

    fn walk(&self, scopes: &Scopes) -> Vec<Hit> {
        let (reader, mut hits, mut tried) = (Reader::new(scopes), Vec::new(), Vec::new());
        let is_test = is_test_support(scopes.path);
        for node in scopes.all() {
            let kind = scopes.kind(node).ty();
            let Candidates { always, by_word } = &self.by_kind[kind as usize];
            tried.clone_from(always);
            if !by_word.is_empty() {
                let named = if CALLS.contains(&kind) { values::callee(scopes, node).unwrap_or(node) } else { node };
                let resolved = reader.namer.name(named, Form::Resolved);
                let written = values::key(scopes, named).filter(|word| *word != last_word(&resolved));
                tried.extend(
                    [last_word(&resolved)].into_iter().chain(written).filter_map(|word| by_word.get(word)).flatten(),
                );
                tried.sort_unstable();
                tried.dedup();
            }
            for &index in &tried {
                let rule = self.rules[index].rule();
                if takes(rule, is_test) && rule.code.as_ref().is_some_and(|matcher| reader.matches(matcher, node)) {
                    hits.push(Hit {
                        rule: index,
                        place: scopes.place(shown(scopes, node)),
                        subject: subject(scopes, node),
                    });
                }
            }
        }
        for (index, pattern) in
            self.rules.iter().enumerate().filter_map(|(index, active)| Some((index, active.rule().comment.as_ref()?)))
        {
            let comments = scopes
                .comments()
                .iter()
                .filter(|comment| pattern.matches(comment.content_span().source_text(scopes.text).trim()));
            hits.extend(comments.map(|comment| Hit {
                rule: index,
                place: scopes.position(comment.span.start),
                subject: String::new(),
            }));
        }
        hits
    }
}

fn takes(rule: &Rule, is_test: bool) -> bool {
    rule.tests != if is_test { Tests::Never } else { Tests::Only }
}

/// In a long chain, the method is the place to point at.
fn shown(scopes: &Scopes, node: NodeId) -> NodeId {
    let method =
        values::callee(scopes, node).filter(|callee| scopes.kind(*callee).ty() == AstType::StaticMemberExpression);
    method.and_then(|method| scopes.children(method).last()).unwrap_or(node)
}

/// A module, a call's first string, or a name.
fn subject(scopes: &Scopes, node: NodeId) -> String {
    let first_string = || values::string(scopes, *values::arguments(scopes, node).first()?);
    let name = || values::key(scopes, node).or_else(|| values::key(scopes, values::callee(scopes, node)?));
    values::import(scopes, node)
        .map(|(module, _)| module)
        .or_else(first_string)
        .or_else(name)
        .unwrap_or_default()
        .to_owned()
}
