//! The rules as the rest of forge asks about them: listed, explained and tested.

use std::path::Path;
use std::sync::Arc;

use async_trait::async_trait;
use forge_host::in_place;
use forge_seam::{Fault, Level, RuleBook, RuleState, RuleTest, Tree};
use forge_ts_tools::{Context, require_node};

use crate::catalogue::{Catalogue, read_folder};
use crate::packages::{has_file, packages_in};
use crate::{examples, pages};

pub struct Book {
    cx: Context,
    catalogue: Catalogue,
}

impl Book {
    pub fn open(cx: Context) -> Result<Self, Fault> {
        Ok(Self { catalogue: Catalogue::load(&cx.root, &cx.options.rules)?, cx })
    }
}

#[async_trait]
impl RuleBook for Book {
    fn list(&self, tree: &Tree) -> Vec<RuleState> {
        let (catalogue, packages, mut states) = (&self.catalogue, in_place(|| packages_in(tree)), Vec::new());
        for pack in &catalogue.packs {
            let triggers: Vec<_> = packages
                .iter()
                .map(|(dir, dependencies)| {
                    (dir, dependencies, catalogue.trigger(pack, dependencies, &has_file(tree, dir)))
                })
                .collect();
            states.extend(pack.rules().iter().filter_map(|rule| {
                let levels = triggers.iter().rev().map(|(dir, dependencies, trigger)| {
                    (catalogue.level(pack, rule, trigger, dependencies), trigger.is_ok(), dir)
                });
                let ((level, why), _, dir) =
                    levels.max_by_key(|((level, _), is_triggered, _)| (*level, *is_triggered))?;
                let why = if dir.is_root() || level == Level::Off { why } else { format!("in {dir}, {why}") };
                let (code, message) =
                    (format!("{}/{}", pack.name, rule.name), rule.message.trim().replace("{subject}", "…"));
                Some(RuleState { code, level, why, profiles: rule.profile.clone(), message })
            }));
        }
        let of_plugin = |(code, own): (&String, &forge_seam::RuleSetting)| RuleState {
            code: code.clone(),
            level: own.level.unwrap_or_default(),
            why: "the settings say so".into(),
            profiles: Vec::new(),
            message: String::new(),
        };
        states.into_iter().chain(catalogue.plugin_rules().map(of_plugin)).collect()
    }

    fn explain(&self, code: &str) -> Result<String, Fault> {
        let (catalogue, lower) = (&self.catalogue, code.to_lowercase());
        let by_name = || {
            catalogue.packs.iter().find_map(|pack| {
                Some((&**pack, Some(pack.rules().iter().find(|rule| rule.name.eq_ignore_ascii_case(code))?)))
            })
        };
        match (pages::compiler_error(code), catalogue.find(code).or_else(|| catalogue.find(&lower)).or_else(by_name)) {
            (Some(line), _) => Ok(format!("{line}\n")),
            (_, Some((pack, Some(rule)))) => Ok(pages::of_rule(pack, rule)),
            (_, Some((pack, None))) => Ok(pages::of_pack(pack)),
            _ if lower.trim_start_matches("ts").parse::<u32>().is_ok() => Err(Fault::new(
                format!("forge has no explanation for {code}"),
                "It explains only the most common compiler errors.",
            )),
            _ => Err(catalogue.unknown(code)),
        }
    }

    async fn test(&self, named: &[String]) -> Result<Vec<RuleTest>, Fault> {
        require_node(&self.cx.launcher, &self.cx.root).await?;
        let known = &self.catalogue.packs;
        let choose = |name: &String| match known.iter().find(|pack| pack.name == *name) {
            Some(pack) => Ok(pack.clone()),
            None if in_place(|| Path::new(name).is_dir()) => {
                in_place(|| read_folder(name.as_ref(), name)).map(Arc::new)
            }
            None => Err(self.catalogue.unknown(name)),
        };
        let has_own = known.iter().any(|pack| pack.origin.is_some());
        let usual = known.iter().filter(|pack| named.is_empty() && pack.origin.is_some() == has_own).cloned().map(Ok);
        let mut results = Vec::new();
        for pack in usual.chain(named.iter().map(choose)) {
            let pack = pack?;
            pack.validate().map_err(|why| Fault::new(format!("the pack {}: {why}", pack.name), "Fix it."))?;
            let tests = pack.rules().iter().enumerate().map(async |(index, rule)| {
                let faults = examples::faults(&self.cx, &pack, index).await?;
                Ok::<_, Fault>(RuleTest {
                    code: format!("{}/{}", pack.name, rule.name),
                    examples: rule.bad.len() + rule.good.len(),
                    faults,
                })
            });
            results.extend(futures::future::try_join_all(tests).await?);
        }
        Ok(results)
    }
}
