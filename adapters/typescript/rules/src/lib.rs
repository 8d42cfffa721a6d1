//! The `rules` check: packs of YAML that know a stack, judging what is new since the base.

mod book;
mod briefing;
mod builtin;
mod catalogue;
mod cross_file;
mod data;
mod eval;
mod examples;
mod findings;
mod matcher;
mod names;
mod pack;
mod packages;
mod pages;
mod pattern;
mod plugins;
mod rule_set;
mod selection;
mod tampering;
mod values;
mod via_oxlint;

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex, PoisonError};

use forge_host::{in_background, in_place};
use forge_seam::{ChangeKind, Digest, Excuse, Fault, Finding, Job, Outcome, RepoPath, Tree, count, which_are_new};
use forge_ts_syntax::files::{files_to_check, is_handwritten};
use forge_ts_tools::Context;

pub use book::Book;
pub use briefing::{conventions, guards};

use catalogue::Catalogue;
use findings::findings_in;
use rule_set::RuleSet;

#[derive(Default)]
pub struct Rules(Mutex<Option<Loaded>>);

#[derive(Clone)]
struct Loaded {
    inputs: Digest,
    catalogue: Arc<Catalogue>,
    rule_set: Arc<RuleSet>,
}

impl Rules {
    /// Read again when a manifest or a pack may have changed, or a file has come that may turn a pack on.
    fn loaded(&self, cx: &Context, tree: &Arc<Tree>) -> Result<Loaded, Fault> {
        let mut hasher = blake3::Hasher::new();
        for (path, entry) in tree.entries() {
            let is_read =
                path.name() == "package.json" || path.extension().starts_with('y') || path.name().contains(".config.");
            if is_read || !selection::is_code(path) {
                hasher.update(path.as_str().as_bytes());
            }
            if is_read {
                hasher.update(entry.digest.to_string().as_bytes());
            }
        }
        let inputs = Digest::from(hasher.update(&tree.epoch().to_le_bytes()).finalize());
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(loaded) = known.as_ref().filter(|loaded| loaded.inputs == inputs) {
            return Ok(loaded.clone());
        }
        let _span = tracing::debug_span!("load_packs").entered();
        let catalogue = Arc::new(Catalogue::load(&cx.root, &cx.options.rules)?);
        let rule_set = Arc::new(RuleSet::new(cx.root.clone(), catalogue.clone(), tree));
        Ok(known.insert(Loaded { inputs, catalogue, rule_set }).clone())
    }

    pub fn warm_up(&self, cx: &Context, tree: &Arc<Tree>) {
        let sample = tree.paths().find(|path| selection::is_code(path));
        self.loaded(cx, tree).iter().zip(sample).for_each(|(loaded, path)| drop(loaded.rule_set.hits(tree, path)));
    }

    pub fn help(&self, code: &str) -> Option<String> {
        let known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        pages::help(known.as_ref().map(|loaded| &*loaded.catalogue), code)
    }

    pub async fn check(self: &Arc<Self>, cx: &Arc<Context>, job: &Job) -> Result<Outcome, Fault> {
        let (Loaded { catalogue, rule_set, .. }, files) = in_background({
            let (this, cx, job) = (self.clone(), cx.clone(), job.clone());
            move || this.loaded(&cx, &job.tree).map(|loaded| (loaded.clone(), files_for(&loaded.rule_set, &cx, &job)))
        })
        .await?;
        let is_quick = job.reach.is_quick();
        let run_rules = async |tree: &Arc<Tree>, files: Vec<RepoPath>, is_on_disk: bool| {
            let (worker, snapshot, own_files) = (rule_set.clone(), tree.clone(), files.clone());
            let own = in_background(move || findings_in(&worker, &snapshot, &own_files, is_quick));
            if is_quick {
                return Ok((with_sources(own.await, tree), None));
            }
            // oxlint is slow to start, so it goes first.
            let (named, from_plugins, own) = tokio::join!(
                biased;
                via_oxlint::by_name(cx, &rule_set, tree, &files, is_on_disk),
                via_oxlint::by_plugins(cx, &catalogue, tree, &files, is_on_disk),
                own
            );
            let mut findings = from_plugins?;
            let gap = named.map(|more| findings.extend(more)).err();
            findings.extend(own);
            Ok::<_, Fault>((with_sources(findings, tree), gap))
        };
        let (mut findings, gap) = run_rules(&job.tree, files.clone(), true).await?;
        // Without oxlint at hand, the gate does what it can. A name that it does not know is the pack's fault.
        if let Some(fault) = gap.as_ref().filter(|fault| fault.kind != forge_seam::FaultKind::NotInstalled) {
            return Err(Fault::new(&fault.cause, "If one of your packs names that rule, fix the name."));
        }
        if let Some(base) = &job.base {
            let moved = job
                .tree
                .visible_changes_since(base)
                .into_iter()
                .filter(|change| change.kind != ChangeKind::Created)
                .map(|change| change.path);
            let flagged = findings.iter().filter_map(|finding| finding.path.clone());
            let before: BTreeSet<RepoPath> = in_place(|| {
                flagged.chain(moved).filter(|path| base.contains(path) && rule_set.applies_to(path, false)).collect()
            });
            let earlier = match findings.is_empty() {
                true => Vec::new(),
                false if base.id() == job.tree.id() => findings.clone(),
                false => run_rules(base, before.into_iter().collect(), false).await?.0,
            };
            findings = against_base(findings, &earlier, cx.options.shows_old_findings);
            findings.extend(in_place(|| tampering::findings(cx, base, &job.tree)));
        }
        findings.sort_by(|a, b| (&a.path, a.line, a.column, &a.code).cmp(&(&b.path, b.line, b.column, &b.code)));
        let gap = gap.map(|fault| format!(", without the oxlint rules: {}", fault.cause)).unwrap_or_default();
        Ok(Outcome::judged(format!("{}{gap}", count(files.len(), "file")), findings))
    }
}

fn files_for(rule_set: &RuleSet, cx: &Context, job: &Job) -> Vec<RepoPath> {
    let changed: BTreeSet<RepoPath> = if job.reach.is_quick() {
        job.edited.iter().cloned().collect()
    } else {
        files_to_check(job).into_iter().collect()
    };
    // A manifest, or a file that has gone, can put a file in the wrong that has not changed.
    let affects_others =
        |change: forge_seam::Change| change.kind == ChangeKind::Deleted || !selection::is_code(&change.path);
    let recheck_unchanged = !job.reach.is_quick()
        && job.base.iter().flat_map(|base| job.tree.visible_changes_since(base)).any(affects_others);

    let is_wanted = |path: &&RepoPath| match changed.contains(*path) || cx.options.shows_old_findings {
        true => is_handwritten(path) && rule_set.applies_to(path, false),
        false => recheck_unchanged && is_handwritten(path) && rule_set.applies_to(path, true),
    };
    job.tree.paths().filter(is_wanted).cloned().collect()
}

fn with_sources(mut findings: Vec<Finding>, tree: &Tree) -> Vec<Finding> {
    in_place(|| forge_seam::add_source_lines(&mut findings, |path| tree.text(path)));
    findings
}

fn against_base(findings: Vec<Finding>, earlier: &[Finding], shows_old: bool) -> Vec<Finding> {
    let mut habits: HashMap<_, usize> = HashMap::new();
    earlier.iter().for_each(|finding| *habits.entry((&finding.path, &finding.code)).or_default() += 1);
    let new = which_are_new(&findings, earlier);
    let compare = |(mut finding, is_new): (Finding, bool)| {
        finding.customary = habits.get(&(&finding.path, &finding.code)).is_some_and(|count| *count >= Finding::HABIT);
        (!is_new).then(|| finding.excuse(Excuse::Existing));
        (is_new || shows_old).then_some(finding)
    };
    findings.into_iter().zip(new).filter_map(compare).collect()
}
