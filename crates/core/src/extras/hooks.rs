//! Hooks in Claude Code's format: commands that hear of an event as JSON, and may object.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use forge_config::{ActionKind, Rule};
use forge_host::{Ending, Program, clip};
use forge_seam::RepoPath;
use regex::Regex;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::events::Events;
use crate::policy::Subject;
use crate::tools::Call;
use crate::{Setup, Topic};

const LONGEST_TEXT: usize = 4000;
/// The exit code with which a hook objects.
const OBJECTION: i32 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    PreToolUse,
    PostToolUse,
    UserPromptSubmit,
    Stop,
}

#[derive(Clone)]
pub struct Hook {
    pub moment: Moment,
    matcher: Option<Regex>,
    pub argv: Vec<String>,
    /// Only calls that this covers.
    condition: Option<Rule>,
    deadline: Duration,
    /// A repo's hook runs in the checks' sandbox, since the model may have edited what it runs.
    is_the_repos: bool,
}

#[derive(Deserialize)]
struct Group {
    #[serde(default)]
    matcher: String,
    hooks: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    command: Option<String>,
    args: Option<Vec<String>>,
    r#if: Option<String>,
    timeout: Option<Value>,
}

impl Hook {
    /// From the `hooks` of a settings file. Also gives what it holds that forge does not run.
    pub fn all_in(settings: &Value, is_the_repos: bool) -> Result<(Vec<Self>, Vec<String>), String> {
        let events = BTreeMap::<String, Vec<Group>>::deserialize(&settings["hooks"])
            .map_err(|error| format!("`hooks`: {error}"))?;
        let (mut hooks, mut left_out) = (Vec::new(), Vec::new());
        for (event, groups) in events {
            let all = [Moment::PreToolUse, Moment::PostToolUse, Moment::UserPromptSubmit, Moment::Stop];
            let moment = all.into_iter().find(|moment| format!("{moment:?}").eq_ignore_ascii_case(&event));
            for (Group { matcher, .. }, entry) in
                groups.iter().flat_map(|group| group.hooks.iter().map(move |entry| (group, entry)))
            {
                let Some((moment, command)) = moment.zip(entry.command.clone()) else {
                    left_out.push(if moment.is_some() {
                        format!("a {event} hook that is no command")
                    } else {
                        event.clone()
                    });
                    continue;
                };
                let matcher = Some(matcher).filter(|text| !["", "*"].contains(&text.as_str()));
                let matcher = matcher
                    .map(|text| Regex::new(&format!("^(?i:{text})$")))
                    .transpose()
                    .map_err(|error| error.to_string())?;
                let deadline = Duration::try_from_secs_f32(
                    entry.timeout.as_ref().map_or(Some(60.0), Value::as_f64).unwrap_or(-1.0) as f32,
                )
                .map_err(|_| format!("the `timeout` of `{command}` is no number of seconds"))?;
                // With a condition that forge cannot follow, a guard had better run too often.
                let condition = entry.r#if.as_ref().and_then(|rule| rule.replacen("Bash", "shell", 1).parse().ok());
                let argv = entry
                    .args
                    .clone()
                    .map_or(vec!["sh".into(), "-c".into(), command.clone()], |args| [vec![command], args].concat());
                hooks.push(Self { moment, matcher, argv, condition, deadline, is_the_repos });
            }
        }
        Ok((hooks, left_out))
    }

    pub fn command(&self) -> String {
        self.argv.strip_prefix(&["sh".to_owned(), "-c".into()]).unwrap_or(&self.argv).join(" ")
    }

    pub(crate) fn is_for(&self, moment: Moment, input: &Value) -> bool {
        let names = || ["tool_name", "forge_tool_name"].into_iter().filter_map(|field| input[field].as_str());
        let (given, path) = (&input["tool_input"], |file: &str| RepoPath::below(input["cwd"].as_str()?.as_ref(), file));
        let is_covered = |rule: &Rule| match (given["command"].as_str(), given["file_path"].as_str().and_then(path)) {
            (Some(line), _) => crate::policy::may_cover(rule, ActionKind::Shell, Subject::Line(line)),
            (_, Some(path)) => crate::policy::may_cover(
                rule,
                if input["tool_name"] == "Read" { ActionKind::Read } else { ActionKind::Write },
                Subject::Path(&path),
            ),
            _ => false,
        };
        self.moment == moment
            && self.condition.as_ref().is_none_or(is_covered)
            && self
                .matcher
                .as_ref()
                .is_none_or(|matcher| names().count() == 0 || names().any(|name| matcher.is_match(name)))
    }
}

/// A call under the names that Claude Code has for it, so that a hook which was written for that works.
pub fn about_a_call(tool: &str, arguments: &str, call: &Call, root: &Path) -> Value {
    let mut input: Value = serde_json::from_str(arguments).ok().filter(Value::is_object).unwrap_or(json!({}));
    call.path().into_iter().for_each(|path| {
        input["file_path"] = json!(root.join(path.trim()).components().collect::<std::path::PathBuf>())
    });
    match call {
        Call::Replace { old, new, .. } => (input["old_string"], input["new_string"]) = (json!(old), json!(new)),
        Call::Edit { ops, .. } => {
            input["new_string"] =
                json!(ops.lines().filter_map(|line| line.strip_prefix('+')).collect::<Vec<_>>().join("\n"));
        }
        _ => {}
    }
    let name = match tool {
        "read" | "navigate" => "Read",
        "search" => "Grep",
        "edit" | "replace" | "rename" | "move" | "delete" => "Edit",
        "write" => "Write",
        "shell" => "Bash",
        "web_fetch" => "WebFetch",
        "web_search" => "WebSearch",
        other => other,
    };
    json!({"tool_name": name, "forge_tool_name": tool, "tool_input": input, "cwd": root})
}

#[derive(Default)]
pub struct Verdict {
    pub objection: Option<String>,
    /// Why the user should be asked first.
    pub doubt: Option<String>,
    /// Why all work should end.
    pub halt: Option<String>,
    /// For the model.
    pub context: Vec<String>,
}

pub async fn run_hooks(setup: &Setup, events: &Events, moment: Moment, mut input: Value) -> Verdict {
    let (root, mut verdict) = (setup.stack.workspace.root(), Verdict::default());
    (input["hook_event_name"], input["session_id"], input["cwd"]) =
        (json!(format!("{moment:?}")), json!(&*events.session), json!(root));
    for hook in setup.extras.hooks.iter().filter(|hook| hook.is_for(moment, &input)) {
        let launcher = if hook.is_the_repos { setup.stack.launcher.clone() } else { setup.stack.launcher.unconfined() };
        // With `args` there is no shell to do this.
        let in_place = |word: &String| {
            if hook.argv[0] == "sh" {
                word.clone()
            } else {
                word.replace("${CLAUDE_PROJECT_DIR}", &root.to_string_lossy())
            }
        };
        let program =
            Program::new(hook.argv.iter().map(in_place), root).with_env("CLAUDE_PROJECT_DIR", root.to_string_lossy());
        let done = launcher.run(&program.with_input(input.to_string()), hook.deadline, 1 << 16).await;
        let failure = match done {
            Ok(done) if done.succeeded() => {
                verdict.hear(moment, &input, done.stdout.trim(), events);
                continue;
            }
            Ok(done) if done.ending == Ending::Exited(OBJECTION) => {
                verdict.objection = Some(clip(done.stderr.trim(), LONGEST_TEXT));
                break;
            }
            Ok(done) => format!("{}: {}", done.ending, done.output(300)),
            Err(error) => format!("could not be started: {error}"),
        };
        events.notice(Topic::Hook, format!("The {moment:?} hook `{}` {failure}", clip(&hook.command(), 80)));
    }
    verdict
}

impl Verdict {
    /// A hook's "allow" is passed over: only the policy allows.
    fn hear(&mut self, moment: Moment, input: &Value, output: &str, events: &Events) {
        let Some(said) = serde_json::from_str::<Value>(output).ok().filter(Value::is_object) else {
            return self.context.extend(
                (moment == Moment::UserPromptSubmit && !output.is_empty()).then(|| clip(output, LONGEST_TEXT)),
            );
        };
        let (own, text) =
            (&said["hookSpecificOutput"], |value: &Value| value.as_str().map(|text| clip(text, LONGEST_TEXT)));
        let reason = text(&own["permissionDecisionReason"]).or(text(&said["reason"])).unwrap_or_default();
        match own["permissionDecision"].as_str().or(said["decision"].as_str()) {
            Some("deny" | "block") => self.objection = Some(reason),
            Some("ask") => self.doubt = Some(reason),
            _ => {}
        }
        // The model has to know what it has done, so no call is changed behind its back.
        if own["updatedInput"]
            .as_object()
            .into_iter()
            .flatten()
            .any(|(name, value)| input["tool_input"][name] != *value)
        {
            self.objection.get_or_insert(format!(
                "make the call with {} instead",
                clip(&own["updatedInput"].to_string(), LONGEST_TEXT)
            ));
        }
        if said["continue"] == false {
            self.halt = Some(text(&said["stopReason"]).unwrap_or("a hook ended the run".into()));
        }
        self.context.extend(text(&own["additionalContext"]));
        text(&said["systemMessage"]).into_iter().for_each(|message| events.notice(Topic::Hook, message));
    }
}
