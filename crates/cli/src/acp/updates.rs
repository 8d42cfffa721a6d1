//! The engine's events in an editor's terms, and an editor's prompt in the engine's.

use std::path::{Path, PathBuf};

use agent_client_protocol::v1::schema::{
    self as acp, ContentBlock, ContentChunk, Diff, EmbeddedResourceResource, PlanEntry, PlanEntryPriority,
    PlanEntryStatus, SessionUpdate, ToolCall, ToolCallContent, ToolCallLocation, ToolCallStatus, ToolCallUpdate,
    ToolCallUpdateFields, ToolKind, UsageUpdate,
};
use forge_agent::{Ending, Event, Plan, PlanStep, Question};
use forge_changes::FileChange;
use forge_gate::feedback;
use forge_seam::Verdict;
use forge_term::style::{brief, visible};

use crate::report;

pub struct Updates {
    root: PathBuf,
    /// Numbers the calls. The latest is the one under way.
    calls: usize,
    /// What that call has changed.
    diffs: Vec<ToolCallContent>,
    is_open: bool,
}

/// A paragraph of forge's own.
pub fn said(text: &str) -> SessionUpdate {
    SessionUpdate::AgentMessageChunk(ContentChunk::new(
        format!("\n\n{}\n\n", forge_host::plain(text).trim().replace('\n', "  \n")).into(),
    ))
}

/// In a fence that it cannot close, so that it stays text.
fn verbatim(text: &str) -> ToolCallContent {
    let fence = "`".repeat(text.split(|c| c != '`').map(str::len).max().unwrap_or(0).max(2) + 1);
    format!("{fence}\n{text}\n{fence}").into()
}

/// A file of the repo becomes a mention, so that the usual rules on secrets hold for it.
pub fn text_of(blocks: &[ContentBlock], root: &Path) -> String {
    let own = |uri: &str| {
        let file =
            percent_encoding::percent_decode_str(uri.strip_prefix("file://")?.split('#').next()?).decode_utf8().ok()?;
        forge_seam::RepoPath::below(root, Path::new(&*file).canonicalize().ok()?)
    };
    let mention = |uri: &str| own(uri).map_or(format!(" {uri} "), |path| format!(" @\"{path}\" "));
    let text = |block: &ContentBlock| match block {
        ContentBlock::Text(text) => text.text.clone(),
        ContentBlock::ResourceLink(link) => mention(&link.uri),
        ContentBlock::Resource(embedded) => match &embedded.resource {
            EmbeddedResourceResource::TextResourceContents(file) if own(&file.uri).is_some() => {
                format!(
                    "{}{}",
                    mention(&file.uri),
                    file.uri.split_once('#').map(|(_, lines)| format!("({lines}) ")).unwrap_or_default()
                )
            }
            EmbeddedResourceResource::TextResourceContents(other) => {
                format!("\n{}:\n{}\n", other.uri, forge_host::clip(&other.text, 16_000))
            }
            _ => String::new(),
        },
        _ => String::new(),
    };
    blocks.iter().map(text).collect()
}

fn kind_of(tool: &str) -> ToolKind {
    match tool {
        "read" | "skill" => ToolKind::Read,
        "search" | "navigate" | "explore" | "web_search" => ToolKind::Search,
        "edit" | "replace" | "write" | "rename" => ToolKind::Edit,
        "delete" => ToolKind::Delete,
        "move" => ToolKind::Move,
        "shell" => ToolKind::Execute,
        "web_fetch" => ToolKind::Fetch,
        _ => ToolKind::Other,
    }
}

fn checklist(plan: &Plan, is_approved: bool) -> SessionUpdate {
    let next = plan.next_step().map(|(index, _)| index).filter(|_| is_approved);
    let entry = |(index, step): (usize, &PlanStep)| {
        let open = if Some(index) == next { PlanEntryStatus::InProgress } else { PlanEntryStatus::Pending };
        PlanEntry::new(&step.step, PlanEntryPriority::Medium, if step.done { PlanEntryStatus::Completed } else { open })
    };
    SessionUpdate::Plan(acp::Plan::new(plan.steps.iter().enumerate().map(entry).collect()))
}

impl Updates {
    pub fn new(root: &Path) -> Self {
        Self { root: root.into(), calls: 0, diffs: Vec::new(), is_open: false }
    }

    fn update(&self, fields: ToolCallUpdateFields) -> ToolCallUpdate {
        ToolCallUpdate::new(format!("call-{}", self.calls), fields)
    }

    fn begin(&mut self, title: String, kind: ToolKind) -> SessionUpdate {
        (self.calls, self.is_open) = (self.calls + 1, true);
        SessionUpdate::ToolCall(
            ToolCall::new(format!("call-{}", self.calls), title).kind(kind).status(ToolCallStatus::InProgress),
        )
    }

    /// A call that changed files is shown by its diffs.
    fn end(&mut self, is_ok: bool, output: &str) -> SessionUpdate {
        let mut content = std::mem::take(&mut self.diffs);
        content.extend((!output.is_empty() && (content.is_empty() || !is_ok)).then(|| verbatim(output)));
        let status = if is_ok { ToolCallStatus::Completed } else { ToolCallStatus::Failed };
        self.is_open = false;
        SessionUpdate::ToolCallUpdate(self.update(ToolCallUpdateFields::new().status(status).content(content)))
    }

    fn diff(&self, change: &FileChange) -> ToolCallContent {
        let Some([before, after]) = change.texts.as_deref().cloned() else {
            return verbatim(&format!("{}\n{}", change.path, change.diff));
        };
        let before = (change.kind != forge_seam::ChangeKind::Created).then_some(before);
        Diff::new(change.path.on_disk(&self.root), after).old_text(before).into()
    }

    pub fn of(&mut self, event: &Event) -> Vec<SessionUpdate> {
        vec![match event {
            Event::Text { text } => SessionUpdate::AgentMessageChunk(ContentChunk::new(text.as_str().into())),
            Event::Reasoning { text } => SessionUpdate::AgentThoughtChunk(ContentChunk::new(text.as_str().into())),
            Event::Asking { tokens, window: Some(window), .. } => {
                SessionUpdate::UsageUpdate(UsageUpdate::new(*tokens, *window))
            }
            Event::ToolStarted { tool, .. } | Event::ToolFinished { tool, .. }
                if report::SHOWN_OTHERWISE.contains(&tool.as_str()) =>
            {
                return Vec::new();
            }
            Event::ToolStarted { tool, subject } => self.begin(brief(&format!("{tool} {subject}")), kind_of(tool)),
            Event::ToolFinished { ok, output, .. } => self.end(*ok, output),
            Event::FileChanged(change) if self.is_open => {
                self.diffs.push(self.diff(change));
                let place = ToolCallLocation::new(change.path.on_disk(&self.root));
                SessionUpdate::ToolCallUpdate(self.update(ToolCallUpdateFields::new().locations(vec![place])))
            }
            Event::Checking => self.begin("Run the gate".into(), ToolKind::Execute),
            Event::Checked { report, .. } => self.end(report.verdict() == Verdict::Green, &feedback::verdict(report)),
            Event::Probed { findings, .. } if !findings.is_empty() => {
                return vec![
                    self.begin("New errors".into(), ToolKind::Other),
                    self.end(false, &feedback::list(findings)),
                ];
            }
            Event::Progressed { plan, .. } => checklist(plan, true),
            Event::Finished(summary) if let Ending::Planned { plan } = &summary.ending => {
                return vec![
                    checklist(plan, false),
                    self.begin(brief(&format!("Plan: {}", plan.title)), ToolKind::SwitchMode),
                ];
            }
            Event::Finished(_) if self.is_open => self.end(false, "Stopped."),
            Event::Notice { .. } | Event::Retrying { .. } if let Some(text) = report::transcript(event) => said(&text),
            _ => return Vec::new(),
        }]
    }

    /// The call under way, with what it would do.
    pub fn about(&self, question: &Question) -> ToolCallUpdate {
        let Question::Permission { subject, why, change, .. } = question else {
            return self.update(Default::default());
        };
        let shown = change.as_ref().map_or_else(|| verbatim(&visible(subject)), |change| self.diff(change));
        self.update(ToolCallUpdateFields::new().content(vec![shown, format!("Asked because {why}.").into()]))
    }

    pub fn approval(&self, plan: &Plan) -> ToolCallUpdate {
        self.update(ToolCallUpdateFields::new().content(vec![plan.to_string().into()]))
    }

    pub fn approved(&mut self, is_yes: bool) -> SessionUpdate {
        self.end(is_yes, "")
    }
}
