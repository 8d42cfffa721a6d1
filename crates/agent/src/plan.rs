//! A checklist, and its Markdown form, which the user may edit.

use std::fmt;
use std::sync::LazyLock;

use forge_host::Workspace;
use forge_seam::{Fault, OWN_FOLDER, RepoPath, one_line};
use regex::Regex;
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;
const VERSION_MARK: &str = "<!-- forge plan ";

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Plan {
    pub title: String,
    pub steps: Vec<PlanStep>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PlanStep {
    pub step: String,
    pub files: Vec<String>,
    pub check: String,
    #[serde(default)]
    pub done: bool,
}

/// A list item with a box, however that was typed, or one at the margin without.
static STEP: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:\s*(?:[-*+]|\d+[.)])\s*(?<box>\[\s?[xX]?\s?\])|(?:[-*+]|\d+[.)])\s)\s*(?<text>.*)")
        .expect("a pattern")
});
static FIELD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i)^(?:[-*+]\s+)?\**(files?|check)\**:\**\s*(.*)").expect("a pattern"));

fn step_in(line: &str) -> Option<regex::Captures<'_>> {
    STEP.captures(line).filter(|_| !FIELD.is_match(line.trim()))
}

impl Plan {
    pub fn parse(markdown: &str) -> Result<Self, String> {
        let (mut plan, mut is_comment) = (Self::default(), false);
        for line in markdown.trim_start_matches('\u{feff}').lines() {
            let (text, step) = (line.trim(), plan.steps.last_mut());
            let version = text.strip_prefix(VERSION_MARK).and_then(|rest| rest.split(' ').next()?.parse::<u32>().ok());
            if version.is_some_and(|version| version > VERSION) {
                return Err("a newer forge wrote it".into());
            } else if is_hidden(text, &mut is_comment) || text.is_empty() {
            } else if let Some(found) = step_in(line) {
                plan.steps.push(PlanStep {
                    step: found["text"].trim().into(),
                    done: found.name("box").is_some_and(|mark| mark.as_str().contains(['x', 'X'])),
                    ..PlanStep::default()
                });
            } else if let Some(step) = step {
                match FIELD.captures(text) {
                    Some(field) if field[1].eq_ignore_ascii_case("check") => step.check = field[2].into(),
                    Some(field) => step.files = files_in(&field[2]),
                    None if text.starts_with('#') => {}
                    None => step.step += &format!(" {text}"),
                }
            } else if plan.title.is_empty() {
                plan.title = text.trim_start_matches('#').trim().into();
            }
        }
        if plan.steps.is_empty() {
            Err("it has no step, which is a line that starts with `- [ ]`".into())
        } else {
            Ok(plan)
        }
    }

    pub fn read(workspace: &Workspace, file: &RepoPath) -> Result<Self, Fault> {
        let path = workspace.resolve(file.as_str()).map_err(|refusal| refusal.to_string());
        // Only UTF-8 can be ticked.
        let read = |path: RepoPath| std::fs::read_to_string(path.on_disk(workspace.root()));
        let text = path.and_then(|path| read(path).map_err(|error| error.to_string()));
        let plan = text.and_then(|text| Self::parse(&text));
        plan.map_err(|why| Fault::new(format!("cannot use the plan {file}: {why}"), "Fix it, or plan again."))
    }

    /// Writes a new file in the repo, and gives its name.
    pub(crate) fn save(&self, workspace: &Workspace, markdown: &str) -> Result<RepoPath, Fault> {
        let words = self.title.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).take(8);
        let stem: String = words.collect::<Vec<_>>().join("-").to_lowercase().chars().take(50).collect();
        let stem = if stem.is_empty() { "plan" } else { &stem };
        let names = (1..)
            .map(|n| format!("{OWN_FOLDER}/plans/{stem}{}.md", if n == 1 { String::new() } else { format!("-{n}") }));
        let name = { names }.find(|name| workspace.root().join(name).symlink_metadata().is_err()).unwrap_or_default();
        let failed =
            |why: String| Fault::new(format!("cannot save the plan as {name}: {why}"), "Make that folder writable.");
        let path = workspace.resolve(&name).map_err(|refusal| failed(refusal.to_string()))?;
        workspace.swap(&path, None, Some(markdown.as_bytes())).map_err(|error| failed(error.to_string()))?;
        Ok(path)
    }

    pub fn next_step(&self) -> Option<(usize, &PlanStep)> {
        self.steps.iter().enumerate().find(|(_, step)| !step.done)
    }
}

fn is_hidden(line: &str, is_comment: &mut bool) -> bool {
    let is_hidden = *is_comment || line.starts_with("<!--");
    *is_comment = is_hidden && !line.contains("-->");
    is_hidden
}

pub(crate) fn files_in(list: &str) -> Vec<String> {
    let names = list.split(',').map(|name| one_line(name.trim().trim_matches('`')));
    names.filter(|name| !name.is_empty() && name != "none").collect()
}

/// `markdown` with the box of the first open step that reads `step` ticked, and nothing else changed.
pub(crate) fn ticked(markdown: &str, step: &PlanStep) -> Option<String> {
    let position = Plan::parse(markdown).ok()?.steps.iter().position(|other| !other.done && other.step == step.step)?;
    let (mut offset, mut is_comment) = (0, false);
    let mut boxes = markdown.split_inclusive('\n').filter_map(|line| {
        offset += line.len();
        let line = line.trim_start_matches('\u{feff}');
        let is_hidden = is_hidden(line.trim(), &mut is_comment);
        let (found, start) = (step_in(line.lines().next()?).filter(|_| !is_hidden)?, offset - line.len());
        let text = found.name("text")?.start();
        let (place, mark) = found.name("box").map_or((text..text, "[x] "), |mark| (mark.range(), "[x]"));
        Some((start + place.start, start + place.end, mark))
    });
    boxes.nth(position).map(|(start, end, mark)| format!("{}{mark}{}", &markdown[..start], &markdown[end..]))
}

impl fmt::Display for PlanStep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let files: Vec<String> = self.files.iter().map(|file| format!("`{file}`")).collect();
        let files = if files.is_empty() { "none".into() } else { files.join(", ") };
        let (mark, step, check) = (if self.done { 'x' } else { ' ' }, one_line(&self.step), one_line(&self.check));
        writeln!(f, "- [{mark}] {step}\n  - Files: {files}\n  - Check: {check}")
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{VERSION_MARK}{VERSION} -->\n\n# {}\n", one_line(&self.title))?;
        self.steps.iter().try_for_each(|step| step.fmt(f))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn a_plan_is_read_and_ticked_as_a_person_saves_it() {
        let saved = "\u{feff}# Tidy\r\n<!--\r\n- [ ] Not this\r\n-->\r\n1. [X] One\r\n* [ ] Two,\r\n  in full\r\n  **FILES:** a, `b`\r\n  check: runs\r\n";
        let plan = Plan::parse(saved).unwrap();
        let second = PlanStep {
            step: "Two, in full".into(),
            files: vec!["a".into(), "b".into()],
            check: "runs".into(),
            done: false,
        };
        assert_eq!((plan.title.as_str(), plan.next_step()), ("Tidy", Some((1, &second))));
        assert_eq!(ticked(saved, &second), Some(saved.replace("[ ] Two", "[x] Two")));
        let gappy = "- [x] One\n-\n- [ ] Two\n";
        assert_eq!(ticked(gappy, &Plan::parse(gappy).unwrap().steps[1]), Some(gappy.replace("[ ]", "[x]")));
        for (typed, done) in [("- [] Two", "- [x] Two"), ("-[\u{a0}] Two", "-[x] Two"), ("- Two", "- [x] Two")] {
            let saved = format!("- [x] One\n- Files: a\n{typed}\n");
            let plan = Plan::parse(&saved).unwrap();
            assert_eq!(ticked(&saved, &plan.steps[1]), Some(saved.replace(typed, done)));
        }
        assert!(Plan::parse("<!-- forge plan 2 -->\n- [ ] a").is_err() && Plan::parse("# Empty").is_err());
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn no_text_of_a_step_can_add_or_tick_another(texts in prop::collection::vec(r"(- \[x\] |<!--|Check:|\n|\x00|é|# ){1,6}a", 1..4)) {
            let step = |text: &String| PlanStep { step: one_line(text), files: vec!["f".into()], check: one_line(text), done: false };
            let mut plan = Plan { title: "T".into(), steps: texts.iter().map(step).collect() };
            let after = ticked(&plan.to_string(), &plan.steps[0]).unwrap();
            plan.steps[0].done = true;
            prop_assert_eq!(Plan::parse(&after), Ok(plan));
        }
    }
}
