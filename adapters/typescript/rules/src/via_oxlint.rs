//! The rules that oxlint runs: its own, by name, and those of the user's ESLint plugins.

use std::collections::BTreeSet;

use forge_host::in_place;
use forge_seam::{CheckName, Fault, Finding, Grant, Level, RepoPath, Severity, Tree};
use forge_ts_checkers::oxlint;
use forge_ts_tools::Context;
use serde_json::{Map, Value, json};

use crate::catalogue::Catalogue;
use crate::findings::finding;
use crate::pattern::Globs;
use crate::plugins::plugin_name;
use crate::rule_set::RuleSet;
use crate::selection::{Active, is_code};

fn wanted<'a>(rule_set: &'a RuleSet, tree: &Tree, path: &RepoPath) -> Vec<&'a Active> {
    let (selection, text) =
        (rule_set.selection(path), std::cell::LazyCell::new(|| tree.text(path).unwrap_or_default()));
    let rules = selection.rules.iter().filter(|active| active.rule().oxlint.is_some() && is_code(path));
    rules
        .filter(|active| {
            active.rule().mentions.as_ref().is_none_or(|pattern| pattern.matches(&text))
                && selection.covers(active, path)
        })
        .collect()
}

fn setting(options: Option<&Value>) -> Value {
    let options = options.map(|options| options.as_array().cloned().unwrap_or(vec![options.clone()]));
    std::iter::once("error".into()).chain(options.into_iter().flatten()).collect()
}

/// Files of a tree that is not on disk are written to a temporary folder first.
async fn run(
    cx: &Context,
    tree: &Tree,
    files: &[RepoPath],
    config: Value,
    is_on_disk: bool,
) -> Result<Vec<Finding>, Fault> {
    let temp = cx.temp_dir()?;
    let write =
        |path: &RepoPath| forge_host::write_private(&path.on_disk(temp.path()), &tree.read(path).unwrap_or_default());
    in_place(|| files.iter().filter(|_| !is_on_disk).try_for_each(write))
        .map_err(|error| Fault::no_room("write a file", error))?;
    oxlint(cx, if is_on_disk { &cx.root } else { temp.path() }, config, files).await
}

pub async fn by_name(
    cx: &Context,
    rule_set: &RuleSet,
    tree: &Tree,
    files: &[RepoPath],
    is_on_disk: bool,
) -> Result<Vec<Finding>, Fault> {
    use rayon::prelude::*;
    let each: std::collections::BTreeMap<&RepoPath, Vec<&Active>> = in_place(|| {
        files
            .par_iter()
            .map(|path| (path, wanted(rule_set, tree, path)))
            .filter(|(_, rules)| !rules.is_empty())
            .collect()
    });
    let named = each
        .values()
        .flatten()
        .filter_map(|active| Some((active.rule().oxlint.clone()?, setting(active.rule().options.as_ref()))));
    let rules: Map<String, Value> = named.collect();
    if rules.is_empty() {
        return Ok(Vec::new());
    }
    let plugins: BTreeSet<&str> = rules.keys().filter_map(|name| Some(name.split_once('/')?.0)).collect();
    let (config, files) =
        (json!({"plugins": plugins, "rules": rules}), each.keys().map(|path| (*path).clone()).collect::<Vec<_>>());
    let ours = |theirs: Finding| {
        let (path, short) = (theirs.path.as_ref()?, |name: &'_ str| name.rsplit('/').next().map(str::to_owned));
        let active = each
            .get(path)?
            .iter()
            .find(|active| active.rule().oxlint.as_deref().and_then(short) == short(&theirs.code))?;
        Some(Finding {
            details: vec![theirs.message.clone()],
            ..finding(active, path, (theirs.line?, theirs.column?), "")
        })
    };
    Ok(run(cx, tree, &files, config, is_on_disk).await?.into_iter().filter_map(ours).collect())
}

/// The plugins are loaded even if no file is to be looked at, so that a broken one never goes unnoticed.
pub async fn by_plugins(
    cx: &Context,
    catalogue: &Catalogue,
    tree: &Tree,
    files: &[RepoPath],
    is_on_disk: bool,
) -> Result<Vec<Finding>, Fault> {
    if catalogue.settings.plugins.is_empty() {
        return Ok(Vec::new());
    }
    let unusable = |why: String| {
        Fault::new(why, "Fix the plugin or its rules' names, or take it out of `plugins` in the settings.")
    };
    let options = oxc_resolver::ResolveOptions {
        condition_names: ["node", "import", "require"].map(Into::into).into(),
        ..Default::default()
    };
    let resolver = oxc_resolver::Resolver::new(options);
    // oxlint keeps names such as `react` for its own plugins.
    let load = |plugin: &String| {
        let file =
            resolver.resolve(&cx.root, plugin).map_err(|_| unusable(format!("the plugin {plugin} was not found")))?;
        Ok(json!({"name": format!("{ALIAS}{}", alias(&plugin_name(plugin))), "specifier": file.path()}))
    };
    let plugins = in_place(|| catalogue.settings.plugins.iter().map(load).collect::<Result<Vec<_>, Fault>>())?;
    let aliased = |code: &str| {
        code.rsplit_once('/').map_or(String::new(), |(plugin, rule)| format!("{ALIAS}{}/{rule}", alias(plugin)))
    };
    let on = || catalogue.plugin_rules().filter(|(_, own)| own.level != Some(Level::Off));
    let rules: Map<String, Value> = on().map(|(code, own)| (aliased(code), setting(own.options.as_ref()))).collect();
    let files: Vec<RepoPath> = files.iter().filter(|path| is_code(path)).cloned().collect();
    let (sample, config) =
        ([RepoPath::root().child("empty.ts")], json!({"plugins": [], "jsPlugins": plugins, "rules": rules}));
    let found =
        run(cx, tree, if files.is_empty() { &sample } else { &files }, config, is_on_disk && !files.is_empty()).await;
    let mut findings = Vec::new();
    for theirs in found.map_err(|fault| unusable(fault.cause.replace(ALIAS, "")))? {
        match on().find(|(code, _)| aliased(code) == theirs.code) {
            Some((_, own))
                if files.is_empty()
                    || theirs.path.as_ref().is_some_and(|path| Globs::new(own.except.clone()).contain(path)) => {}
            Some((code, own)) => {
                let severity = if own.level == Some(Level::Warn) { Severity::Warning } else { Severity::Error };
                findings.push(Finding {
                    check: CheckName::Rules,
                    code: code.clone(),
                    severity,
                    grant: Some(Grant::Rules),
                    ..theirs
                });
            }
            // An exception comes as a finding without a place, and in this format without its text.
            None if theirs.line == Some(0) => {
                let file = theirs.path.as_ref().map_or("a file", RepoPath::as_str);
                return Err(unusable(format!("a plugin's rule threw an exception on {file}")));
            }
            None => {}
        }
    }
    Ok(findings)
}

const ALIAS: &str = "own--";

fn alias(name: &str) -> String {
    name.trim_start_matches('@').replace('/', "-")
}
