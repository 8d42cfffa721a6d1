//! The packs that there are, and which of their rules the settings turn on for a package.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use forge_seam::{Fault, Level, OWN_FOLDER, Profile, RepoPath, RuleSettings};
use forge_ts_project::installed;

use crate::pack::{Pack, Rule};
use crate::packages::Dependencies;
use crate::plugins::plugin_name;

pub static BUILT_IN: LazyLock<Vec<Arc<Pack>>> = LazyLock::new(|| {
    let read = |(name, files): &(&str, &[(&str, &'static str)])| {
        Pack::read(name, None, |wanted| {
            files.iter().find(|(file, _)| *file == wanted).map(|(_, text)| Cow::Borrowed(*text))
        })
    };
    forge_rule_packs::PACKS
        .iter()
        .map(|pack| Arc::new(read(pack).unwrap_or_else(|why| panic!("the pack {}: {why}", pack.0))))
        .collect()
});

pub struct Catalogue {
    pub packs: Vec<Arc<Pack>>,
    pub settings: RuleSettings,
}

pub fn read_folder(folder: &Path, origin: &str) -> Result<Pack, Fault> {
    let name = folder
        .canonicalize()
        .ok()
        .and_then(|folder| Some(folder.file_name()?.to_str()?.to_owned()))
        .unwrap_or_default();
    let file = |name: &str| {
        let spellings = [name.to_owned(), name.replace(".yaml", ".yml")];
        let is_it =
            |child: &std::fs::DirEntry| spellings.iter().any(|name| child.file_name().eq_ignore_ascii_case(name));
        let bytes = std::fs::read(std::fs::read_dir(folder).ok()?.flatten().find(is_it)?.path()).ok()?;
        Some(Cow::Owned(String::from_utf8_lossy(&bytes).into_owned()))
    };
    let pack = Pack::read(&name, Some(origin.into()), file).and_then(|pack| pack.validate().map(|()| pack));
    pack.map_err(|why| {
        Fault::new(format!("the pack {origin}: {why}"), "Fix it, or take it out of `packs` in the settings.")
    })
}

/// The folders of the user's packs, each with how they named it.
pub fn own_folders(root: &Path, settings: &RuleSettings) -> Result<Vec<(PathBuf, String)>, Fault> {
    let usual = std::fs::read_dir(root.join(OWN_FOLDER).join("packs"))
        .into_iter()
        .flatten()
        .flatten()
        .map(|child| child.path());
    let mut folders: Vec<_> = usual
        .filter(|folder| folder.is_dir())
        .filter_map(|folder| Some((folder.clone(), RepoPath::below(root, folder)?.to_string())))
        .collect();
    folders.sort();
    for named in settings.packs.iter().filter(|named| !BUILT_IN.iter().any(|pack| pack.name == **named)) {
        let folder = Some(root.join(named)).filter(|folder| folder.is_dir()).or_else(|| installed(root, named));
        let unknown = || {
            Fault::new(
                format!("there is no pack `{named}`"),
                "Name one that `forge rules` lists, a folder, or an installed package.",
            )
        };
        let folder = folder.ok_or_else(unknown)?;
        if !folders.iter().any(|(known, _)| *known == folder) {
            folders.push((folder, named.clone()));
        }
    }
    Ok(folders)
}

impl Catalogue {
    pub fn load(root: &Path, settings: &RuleSettings) -> Result<Self, Fault> {
        let mut catalogue = Self { packs: BUILT_IN.clone(), settings: settings.clone() };
        for (folder, origin) in own_folders(root, settings)? {
            let pack = read_folder(&folder, &origin)?;
            if catalogue.packs.iter().any(|other| other.name == pack.name) {
                return Err(Fault::new(
                    format!("two packs are called `{}`", pack.name),
                    format!("Set another `name` in the pack.yaml of {origin}."),
                ));
            }
            catalogue.packs.push(Arc::new(pack));
        }
        for plugin in &settings.plugins {
            let name = plugin_name(plugin);
            if !catalogue.plugin_rules().any(|(code, _)| code.starts_with(&format!("{name}/"))) {
                return Err(Fault::new(
                    format!("no rule of the plugin {plugin} is turned on"),
                    format!("Add \"{name}/RULE\" = \"error\" to [rules]."),
                ));
            }
        }
        let is_known = |code: &&String| {
            catalogue.find(code).is_some() || catalogue.plugin_rules().any(|(other, _)| other == *code)
        };
        match settings.rules.keys().find(|code| !is_known(code)) {
            Some(code) => Err(catalogue.unknown(code)),
            None => Ok(catalogue),
        }
    }

    pub fn unknown(&self, code: &str) -> Fault {
        let name = code.rsplit('/').next().unwrap_or(code);
        let codes: Vec<String> = self
            .packs
            .iter()
            .flat_map(|pack| {
                pack.rules().iter().map(|rule| format!("{}/{}", pack.name, rule.name)).chain([pack.name.clone()])
            })
            .collect();
        let same_name = codes.iter().map(String::as_str).find(|other| other.ends_with(&format!("/{name}")));
        let close = same_name.or_else(|| {
            similar::get_close_matches(code, &codes.iter().map(String::as_str).collect::<Vec<_>>(), 1, 0.7).pop()
        });
        Fault::new(
            format!("there is no pack or rule `{code}`"),
            close.map_or("`forge rules` lists them.".into(), |close| format!("Did you mean `{close}`?")),
        )
    }

    /// A pack by its name, or a rule by its code.
    pub fn find(&self, code: &str) -> Option<(&Pack, Option<&Rule>)> {
        let (pack, rule) = code.split_once('/').map_or((code, None), |(pack, rule)| (pack, Some(rule)));
        let pack = self.packs.iter().find(|other| other.name == pack)?;
        match rule {
            Some(name) => Some((pack, Some(pack.rules().iter().find(|rule| rule.name == name)?))),
            None => Some((pack, None)),
        }
    }

    pub fn plugin_rules(&self) -> impl Iterator<Item = (&String, &forge_seam::RuleSetting)> {
        let is_plugins = |code: &str| {
            code.rsplit_once('/')
                .is_some_and(|(name, _)| self.settings.plugins.iter().any(|plugin| plugin_name(plugin) == name))
        };
        self.settings.rules.iter().filter(move |(code, _)| is_plugins(code))
    }

    pub fn has_profile(&self, profile: Profile) -> bool {
        profile == Profile::Recommended || self.settings.profiles.iter().any(|chosen| chosen.includes(profile))
    }

    /// Why a pack is on for a package, or why not.
    pub fn trigger(
        &self,
        pack: &Pack,
        dependencies: &Dependencies,
        has_file: &dyn Fn(&Pack) -> bool,
    ) -> Result<String, String> {
        let header = &pack.header;
        match dependencies.0.keys().find(|name| header.dependencies.matches(name)) {
            Some(name) => Ok(format!("it depends on {name}")),
            None if header.dependencies.0.is_empty() && header.files.written.is_empty() => {
                Ok("it is for every project".into())
            }
            None if self.settings.packs.contains(&pack.name) => Ok("`packs` names it".into()),
            None if !header.files.written.is_empty() && has_file(pack) => {
                Ok(format!("it has {}", header.files.written.join(" or ")))
            }
            None => Err(format!(
                "it needs {}",
                header
                    .dependencies
                    .0
                    .iter()
                    .chain(&header.files.written)
                    .take(4)
                    .cloned()
                    .collect::<Vec<_>>()
                    .join(" or ")
            )),
        }
    }

    /// A rule's level in a package for which its pack has this `trigger`, and the reason.
    pub fn level(
        &self,
        pack: &Pack,
        rule: &Rule,
        trigger: &Result<String, String>,
        dependencies: &Dependencies,
    ) -> (Level, String) {
        let set = |code: &str| self.settings.rules.get(code).and_then(|setting| setting.level);
        let unmet = rule
            .since
            .iter()
            .find(|(name, major)| !dependencies.is_at_least(name, **major))
            .map(|(name, major)| format!("{name} {major}"));
        let unmet = unmet.or(rule
            .dependencies
            .as_ref()
            .filter(|names| !dependencies.0.keys().any(|name| names.matches(name)))
            .map(|names| names.0.join(" or ")));
        match (set(&format!("{}/{}", pack.name, rule.name)), set(&pack.name), trigger, unmet) {
            (Some(level), ..) => (level, "the settings say so".into()),
            (_, Some(Level::Off), ..) => (Level::Off, "the settings turn its pack off".into()),
            (.., Err(why), _) => (Level::Off, why.clone()),
            (.., Some(needed)) => (Level::Off, format!("it needs {needed}")),
            _ if !rule.profile.iter().any(|profile| self.has_profile(*profile)) => (
                Level::Off,
                format!(
                    "it is in the profile {}",
                    rule.profile.iter().map(|profile| profile.as_str()).collect::<Vec<_>>().join(" or ")
                ),
            ),
            (_, None, Ok(why), _) if rule.error_in.iter().any(|profile| self.has_profile(*profile)) => {
                (Level::Error, why.clone())
            }
            (_, level, Ok(why), _) => (level.unwrap_or(rule.level), why.clone()),
        }
    }

    /// Whether a pack's rules are worth reading.
    pub fn may_apply(&self, pack: &Pack, trigger: &Result<String, String>) -> bool {
        trigger.is_ok()
            || self.settings.rules.keys().any(|code| code.split_once('/').is_some_and(|(name, _)| name == pack.name))
    }
}
