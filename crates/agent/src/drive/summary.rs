//! How a run ends.

use forge_gate::{feedback, needed_allowances};
use forge_seam::{Report, count, millis_since};

use super::Run;
use crate::session::Memory;
use crate::{Ending, Summary, Topic, lessons};

impl Run {
    pub async fn finish(mut self, ending: Ending) -> (Summary, Memory) {
        self.save();
        let (mut files, mut report) = (Vec::new(), None);
        let mut needs = Vec::from_iter(self.history.last().and_then(|turn| turn.asks.clone()));
        if let Some(work) = &mut self.work {
            // A command that was interrupted may have changed files too, and may need a moment to stop.
            forge_host::wait_for_ending_children().await;
            work.toolbox.refresh().await.ok();
            work.toolbox.tracker.note_what_checks_wrote().ok();
            files = work.toolbox.tracker.changes();
            report = work
                .judged
                .take()
                .filter(|(tree, _)| *tree == work.toolbox.tracker.tree().id())
                .map(|(_, report)| report);
            if matches!(ending, Ending::Blocked { .. } | Ending::Stuck { .. }) {
                let seen = work.gate.weakenings(work.toolbox.tracker.tree()).await;
                needs.extend(needed_allowances(seen.iter().chain(report.iter().flat_map(Report::findings))));
                needs.sort();
                needs.dedup();
            }
            for code in lessons::tally(&self.setup.repo.state(), &work.tripped) {
                let file = lessons::lessons_file(&self.setup.repo.state());
                self.events.notice(
                    Topic::General,
                    format!("{code} keeps tripping, so it is now in the briefing: {}", file.display()),
                );
            }
            self.memory.gate = Some(work.gate.clone());
            self.memory.seen = std::mem::take(&mut work.toolbox.seen);
            self.memory.instructed = std::mem::take(&mut work.toolbox.instructed);
        }
        let note =
            matches!(ending, Ending::Stuck { .. }).then(|| self.events.mask(self.handoff_note(report.is_some())));
        let summary = Summary {
            ending,
            session: self.events.session.to_string(),
            report,
            needs,
            note,
            files,
            turns: self.requester.turns,
            usage: self.requester.usage,
            usage_is_estimated: self.requester.usage_is_estimated,
            millis: millis_since(self.started),
            model_millis: self.requester.millis(),
            gate_millis: self.gate_millis,
        };
        (summary, self.memory)
    }

    fn handoff_note(&self, has_report: bool) -> String {
        let (mut parts, open) = (vec![self.memory.journal.handoff_note()], self.open_errors());
        parts
            .extend((!has_report && !open.is_empty()).then(|| format!("Last known errors:\n{}", feedback::list(open))));
        if let Some(work) = &self.work
            && let Some(best) = work.checkpoints.better_than(open)
            && let Ok(file) = work.toolbox.tracker.save_patch("best", work.toolbox.tracker.tree(), &best.tree)
        {
            let errors = count(best.errors.len(), "error");
            parts.push(format!("An earlier state had {errors}. To go back to it: patch -p1 < {file}"));
        }
        parts.push("Any edits are kept. Go on with a hint or a stronger model, or undo them.".into());
        parts.join("\n")
    }
}
