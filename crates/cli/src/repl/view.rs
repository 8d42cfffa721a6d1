//! What is on the screen: the transcript as it grows, and the live rows below it.

use forge_agent::{Event, Question, Topic};
use forge_config::Mode;
use forge_seam::Verdict;
use forge_term::style::{BOLD, CYAN, DIM, GREEN, PLAIN, RED, YELLOW, inert, paint};
use forge_term::{Frame, Markdown, Screen};

use super::{Pending, Repl};
use crate::report::{self, look_of};

const SPINNER: [char; 10] = ['⠋', '⠙', '⠹', '⠸', '⠼', '⠴', '⠦', '⠧', '⠇', '⠏'];
const MOST_INPUT_ROWS: usize = 10;
const MOST_STREAMING_ROWS: usize = 6;

#[derive(Default)]
pub struct View {
    markdown: Markdown,
    /// The model's text since its last line break.
    unfinished_line: String,
    pub activity: String,
    pub hint: Option<&'static str>,
    /// The verdict on the files as they are, if there is one.
    pub gate: Option<Verdict>,
    /// The tokens in use, and the window.
    pub context: Option<(u64, Option<u64>)>,
    /// The diff that was shown for approval, which need not be shown again.
    pub approved: Option<String>,
}

fn thousands(tokens: u64) -> String {
    if tokens < 10_000 { format!("{:.1}k", tokens as f64 / 1e3) } else { format!("{}k", tokens / 1000) }
}

impl Repl {
    pub(super) fn echo(&mut self, text: &str) {
        let lines: Vec<String> = forge_host::clip(text, 2000).lines().map(|line| paint(BOLD, line)).collect();
        self.print(&format!("\n{} {}", paint(CYAN, ">"), lines.join("\n  ")));
    }

    pub(super) fn show_text(&mut self, text: &str) {
        for piece in text.split_inclusive('\n') {
            self.view.unfinished_line.push_str(piece);
            if piece.ends_with('\n') {
                let line = inert(std::mem::take(&mut self.view.unfinished_line).trim_end());
                self.screen.print(&self.view.markdown.line(&line, Screen::size().0));
            }
        }
    }

    pub(super) fn show(&mut self, event: &Event) {
        report::activity(event).into_iter().for_each(|activity| self.view.activity = activity);
        match event {
            Event::Text { text } => self.show_text(text),
            Event::Replied { .. } | Event::Retrying { .. } | Event::Finished(_) => {
                (!self.view.unfinished_line.trim().is_empty()).then(|| self.show_text("\n"));
                (self.view.markdown, self.view.unfinished_line) = Default::default();
            }
            Event::Steered { text } => self.echo(text),
            _ => {}
        }
        match event {
            Event::Asking { tokens, window, .. } => self.view.context = Some((*tokens, *window)),
            Event::Replied { usage, .. } => {
                let estimate = self.view.context.map_or(0, |(tokens, _)| tokens);
                self.view.context = Some((usage.input.max(estimate) + usage.output, self.context.models.code.window()));
            }
            Event::Notice { topic: Topic::Compaction, .. } => self.view.context = None,
            Event::FileChanged(_) => self.view.gate = None,
            Event::Probed { findings, .. } if !findings.is_empty() => self.view.gate = Some(Verdict::Red),
            Event::Checked { report, .. } => self.view.gate = Some(report.verdict()),
            _ => {}
        }
        match (event, report::transcript(event)) {
            (Event::Started { .. }, _) | (_, None) => {}
            (Event::FileChanged(change), _) if self.view.approved.take().as_ref() == Some(&change.diff) => {}
            (Event::FileChanged(_) | Event::Probed { .. } | Event::Checked { .. }, Some(text)) => {
                self.screen.print(&text)
            }
            (_, Some(text)) => self.print(&text),
        }
    }

    pub(super) fn frame(&self) -> Frame {
        let ((width, height), line) = (Screen::size(), &self.view.unfinished_line);
        let tail = inert(&line[line.floor_char_boundary(line.len().saturating_sub(width * MOST_STREAMING_ROWS))..]);
        let mut rows: Vec<String> =
            forge_term::wrap(&tail.replace('\t', " "), width).lines().map(str::to_owned).collect();
        rows.push(String::new());
        let choices = match &self.pending {
            Some(Pending::Question(Question::Permission { .. })) => {
                "y: yes · a: always · n: no · or say what to do instead"
            }
            Some(Pending::Question(Question::Task { .. })) => "Type your answer.",
            Some(Pending::Approval(..)) => "y: approve · e: edit · n: set aside · or say what to change",
            None => "",
        };
        if !choices.is_empty() {
            rows.push(paint(YELLOW, choices));
        } else if let Some(elapsed) = self.busy_since.map(|since| since.elapsed()) {
            let spinner = SPINNER[elapsed.as_millis() as usize / 100 % SPINNER.len()];
            let activity = console::truncate_str(&self.view.activity, width.saturating_sub(26), "…").replace('\t', " ");
            rows.push(format!(
                "{} {} {}",
                paint(CYAN, &spinner.to_string()),
                paint(PLAIN, &activity),
                paint(DIM, &format!("{} s · Ctrl-C stops", elapsed.as_secs()))
            ));
        }
        rows.extend(
            self.queued.iter().map(|message| paint(DIM, &format!("queued: {}", message.replace(['\n', '\t'], " ")))),
        );
        let input = self.editor.frame(width - 2, MOST_INPUT_ROWS.min(height / 2).max(1));
        let cursor = (rows.len() + input.cursor.0, input.cursor.1 + 2);
        let leads = std::iter::once(paint(CYAN, "> ")).chain(std::iter::repeat("  ".into()));
        rows.extend(leads.zip(&input.rows).map(|(lead, row)| lead + row));
        rows.extend(self.menu.rows());
        rows.push(self.view.hint.map_or_else(|| self.status(width), |hint| paint(DIM, hint)));
        Frame { rows, cursor }
    }

    fn status(&self, width: usize) -> String {
        let mode = self.context.mode();
        let gate = self
            .view
            .gate
            .map_or(paint(DIM, "gate not run"), |verdict| paint(look_of(verdict).0, &format!("gate {verdict}")));
        let context = match self.view.context {
            Some((tokens, Some(window))) => format!("context {}% of {}", tokens * 100 / window, thousands(window)),
            Some((tokens, None)) => format!("context {}", thousands(tokens)),
            None => "context –".into(),
        };
        let usage = self.trace.usage;
        let cost = match usage.microdollars {
            0 => format!("{} tokens", thousands(usage.input + usage.output)),
            cost => format!("${:.3}", cost as f64 / 1e6),
        };
        let tone =
            [(Mode::Plan, CYAN), (Mode::Ask, GREEN), (Mode::Bypass, RED)].into_iter().find(|(other, _)| *other == mode);
        let rest =
            [paint(tone.map_or(DIM, |(_, style)| style), mode.as_str()), gate, paint(DIM, &context), paint(DIM, &cost)]
                .join(&paint(DIM, " · "));
        let name = self.context.models.code.name();
        let room = width.saturating_sub(console::measure_text_width(&rest) + 3).max(8);
        format!("{}{rest}", paint(DIM, &format!("{} · ", console::truncate_str(&name, room, "…"))))
    }
}
