//! The settings that decide a verdict. They are read from the base, so that a change cannot relax its own gate.

use forge_seam::{CheckName, Profile};

use super::Settings;
use super::rules::is_looser;
use crate::union;

impl Settings {
    /// These settings, but nowhere looser than `base`.
    pub fn no_looser_than(self, base: Self) -> Self {
        let strictest = |code: &String| {
            let (now, then) = (self.rules.get(code), base.rules.get(code));
            Some((code.clone(), if is_looser(now, then) { then } else { now }?.clone()))
        };
        let rules = self.rules.keys().chain(base.rules.keys()).filter_map(strictest).collect();
        let mut integrity = base.integrity;
        integrity.warn.retain(|kind| self.integrity.warn.contains(kind));
        let coverage = if self.coverage > base.coverage { self.coverage } else { base.coverage };
        Self {
            gate: union(&base.gate, &self.gate),
            profile: union(&base.profile, &self.profile),
            packs: union(&base.packs, &self.packs),
            plugins: union(&base.plugins, &self.plugins),
            rules,
            integrity,
            coverage,
            checks: base.checks,
            prepare: base.prepare,
            boot: base.boot.or(self.boot),
            files: base.files.or(self.files),
            policy: base.policy.and(self.policy),
            ..self
        }
    }

    /// Each way in which these settings are looser than `then`, in words.
    pub fn looser_than(&self, then: &Self) -> Vec<String> {
        let now = self;
        let mut faults: Vec<String> = then
            .gate
            .iter()
            .filter(|command| !now.gate.contains(command))
            .map(|command| format!("`gate` no longer runs `{command}`"))
            .collect();
        let replaced = CheckName::ALL.into_iter().filter(|name| then.checks.get(name) != now.checks.get(name));
        faults.extend(replaced.map(|name| format!("`checks.{name}` changes what that check runs")));
        faults.extend(
            now.prepare
                .iter()
                .filter(|line| !then.prepare.contains(line))
                .map(|line| format!("`prepare` now runs `{line}` before the checks")),
        );
        let lowered = now.integrity.warn.iter().filter(|kind| !then.integrity.warn.contains(kind));
        faults.extend(lowered.map(|kind| format!("`integrity.warn` now lowers {} to a warning", kind.as_str())));
        faults.extend((now.coverage < then.coverage).then(|| "`coverage` asks for less".into()));
        faults.extend(
            (then.boot.is_some() && now.boot != then.boot).then(|| "`boot` no longer checks what it did".into()),
        );
        faults
            .extend(now.policy.lifted_from(&then.policy).iter().map(|rule| format!("`policy` no longer has `{rule}`")));
        let profiles = then
            .profile
            .iter()
            .filter(|old| **old != Profile::Recommended && !now.profile.iter().any(|profile| profile.includes(**old)));
        faults.extend(profiles.map(|profile| format!("`profile` no longer has {}", profile.as_str())));
        let dropped = then
            .packs
            .iter()
            .chain(&then.plugins)
            .filter(|name| !now.packs.contains(name) && !now.plugins.contains(name));
        faults.extend(dropped.map(|name| format!("`{name}` is no longer used")));
        let codes: std::collections::BTreeSet<&String> = now.rules.keys().chain(then.rules.keys()).collect();
        let loosened = codes.into_iter().filter(|code| is_looser(now.rules.get(*code), then.rules.get(*code)));
        faults.extend(loosened.map(|code| format!("`rules` is looser about `{code}`")));
        let is_wider =
            |then: &&Vec<String>| now.files.as_ref().is_none_or(|now| now.iter().any(|glob| !then.contains(glob)));
        faults.extend(then.files.as_ref().filter(is_wider).map(|_| "`files` lets other files change".into()));
        faults
    }
}
