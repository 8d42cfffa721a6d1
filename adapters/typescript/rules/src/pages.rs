//! A rule in words: its page in Markdown, and the short help that a model gets.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use forge_seam::Level;

use crate::catalogue::Catalogue;
use crate::pack::{Example, Pack, Rule};

static COMPILER_ERRORS: LazyLock<BTreeMap<String, String>> =
    LazyLock::new(|| forge_seam::from_yaml(include_str!("compiler_errors.yaml")).expect("valid YAML"));

pub fn compiler_error(code: &str) -> Option<&'static String> {
    COMPILER_ERRORS.get(&format!("TS{}", code.to_uppercase().trim_start_matches("TS")))
}

fn block(rule: &Rule, example: &Example) -> String {
    let one = |(name, text): (&str, &str)| {
        let language = name.rsplit_once('.').map_or("", |(_, ending)| ending);
        let is_named = rule.example_file.is_some() || matches!(example, Example::Files(_));
        format!("```{language}{}\n{}\n```", if is_named { format!(" {name}") } else { String::new() }, text.trim_end())
    };
    rule.files_of(example).into_iter().map(one).collect::<Vec<_>>().join("\n")
}

pub fn help(catalogue: Option<&Catalogue>, code: &str) -> Option<String> {
    let of_rule = || {
        let rule = catalogue?.find(code)?.1?;
        let sample = rule.good.first().map(|example| block(rule, example)).filter(|block| block.len() < 600);
        Some(format!(
            "{} {}{}",
            rule.why.trim(),
            rule.fix.trim(),
            sample.map(|block| format!("\n{block}")).unwrap_or_default()
        ))
    };
    compiler_error(code).cloned().or_else(of_rule)
}

/// Only the first example of each kind is shown. The others are for the tests.
pub fn of_rule(pack: &Pack, rule: &Rule) -> String {
    let [profiles, stricter] = [&rule.profile, &rule.error_in]
        .map(|all| Vec::from_iter(all.iter().map(|profile| profile.as_str())).join(" and "));
    let stricter = if stricter.is_empty() { stricter } else { format!(", and an error in {stricter}") };
    let level = if rule.level == Level::Warn { "A warning" } else { "An error" };
    let by = rule.oxlint.as_ref().map(|name| format!(" It is oxlint's `{name}`.")).unwrap_or_default();
    let [bad, good] =
        [&rule.bad, &rule.good].map(|all| all.first().map(|example| block(rule, example)).unwrap_or_default());
    let (why, fix) = (rule.why.trim(), rule.fix.trim());
    format!(
        "## {}/{}\n\n{why} {fix}\n\n{level} in {profiles}{stricter}.{by}\n\nBad:\n{bad}\n\nGood:\n{good}\n",
        pack.name, rule.name
    )
}

pub fn of_pack(pack: &Pack) -> String {
    let triggers: Vec<String> =
        pack.header.dependencies.0.iter().chain(&pack.header.files.written).map(|name| format!("`{name}`")).collect();
    let when = if triggers.is_empty() {
        "It is on in every project.".into()
    } else {
        format!("It is on in a package with {}.", triggers.join(" or "))
    };
    let rules: String = pack.rules().iter().map(|rule| format!("\n{}", of_rule(pack, rule))).collect();
    format!("# {}\n\n{} {when}\n{rules}", pack.name, pack.header.description.trim())
}
