//! Telling what a change brought in from what the base already had.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use forge_seam::{
    ChangeKind, Check, CheckName, CheckResult, Excuse, Finding, Job, Origin, Outcome, RepoPath, ScratchCopy, Status,
    Tree, which_are_new,
};

use super::Judge;

impl Judge {
    /// Runs a check, and weighs its findings against the base and against what the user has allowed.
    pub(super) async fn weighed(&self, check: Check, job: &Job) -> CheckResult {
        let mut result = self.live.run(check, job).await;
        match (&self.base, check.origin, result.outcome.status()) {
            (Some(base), ..) if check.name == CheckName::Integrity => {
                let mut loosened = (self.settings.audit)(base, &job.tree);
                // Weighed first, since only an error may outrank a missing verdict.
                loosened.iter_mut().for_each(|finding| self.settings.allowed.apply(finding));
                match result.outcome.findings_mut() {
                    Some(findings) => findings.extend(loosened),
                    None if loosened.is_empty() => {}
                    None => result.outcome = result.outcome.merge(Outcome::judged("", loosened)),
                }
            }
            (None, Origin::Addition, _) => {
                result.outcome.findings_mut().into_iter().flatten().for_each(|f| f.excuse(Excuse::NoBase))
            }
            // These look at the base themselves.
            _ if matches!(check.name, CheckName::Rules | CheckName::Proof) => {}
            (Some(base), Origin::Addition, Status::Failed) => self.drop_old_debt(&mut result, base, job).await,
            (Some(base), Origin::Project, Status::Failed) if self.settings.allowed.existing_failures() => {
                self.excuse_existing(&mut result, base).await;
            }
            _ if super::is_the_sandboxs(&result.outcome) => {}
            (Some(base), Origin::Project, Status::NoVerdict) if job.reach.is_whole() && job.tree.id() != base.id() => {
                if let Outcome::Judged { .. } = self.lab.run(base, check, None).await {
                    let message =
                        format!("The {check} check ran before this change, and now cannot: {}", result.outcome.note());
                    let mut finding = Finding::error(check.name, "broken-check", message);
                    if let Outcome::NoVerdict(fault) = &result.outcome {
                        finding.details.push(fault.remedy.clone());
                    }
                    result.outcome = Outcome::judged("nothing", vec![finding]);
                }
            }
            _ => {}
        }
        result.outcome.findings_mut().into_iter().flatten().for_each(|finding| self.settings.allowed.apply(finding));
        result
    }

    async fn drop_old_debt(&self, result: &mut CheckResult, base: &Arc<Tree>, job: &Job) {
        let Some(findings) = result.outcome.findings_mut() else { return };
        let changed =
            job.tree.visible_changes_since(base).into_iter().filter(|change| change.kind != ChangeKind::Created);
        let flagged = findings.iter().filter_map(|finding| finding.path.clone()).filter(|path| base.contains(path));
        let mut files: Vec<RepoPath> = changed.map(|change| change.path).chain(flagged).collect();
        files.sort();
        files.dedup();
        if files.is_empty() {
            return;
        }
        let new = match self.lab.run(base, result.check, Some(&files)).await {
            Outcome::Judged { findings: earlier, .. } => {
                let mut habits: HashMap<_, usize> = HashMap::new();
                earlier.iter().for_each(|finding| *habits.entry((&finding.path, &finding.code)).or_default() += 1);
                for finding in findings.iter_mut() {
                    finding.customary =
                        habits.get(&(&finding.path, &finding.code)).is_some_and(|count| *count >= Finding::HABIT);
                }
                which_are_new(findings, &earlier)
            }
            // Failing a result for the base, a finding is old if its line is.
            _ => {
                let texts: Vec<String> = files.iter().filter_map(|path| base.text(path)).collect();
                let lines: HashSet<&str> = texts.iter().flat_map(|text| text.lines()).map(str::trim).collect();
                findings
                    .iter()
                    .map(|finding| finding.source.as_ref().is_none_or(|line| !lines.contains(line.trim())))
                    .collect()
            }
        };
        let mut new = new.into_iter();
        findings.retain(|_| new.next() == Some(true));
    }

    async fn excuse_existing(&self, result: &mut CheckResult, base: &Arc<Tree>) {
        let before = self.lab.run(base, result.check, None).await;
        let earlier: Vec<Finding> = before.findings().iter().filter(|finding| finding.is_error()).cloned().collect();
        let Some(findings) = result.outcome.findings_mut() else { return };
        let new = which_are_new(findings, &earlier);
        for (finding, _) in findings.iter_mut().zip(new).filter(|(finding, new)| finding.is_error() && !new) {
            if finding.hides_others {
                finding
                    .details
                    .push("This failed before too, but it cannot be excused: it may hide new errors.".into());
            } else {
                finding.excuse(Excuse::Existing);
            }
        }
    }
}
