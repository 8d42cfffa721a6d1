//! The guards at work on one run's replies.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use forge_gate::Allowances;
use forge_host::Workspace;
use forge_model::{Delta, Reply};
use forge_seam::RepoPath;

use super::decode::Decoder;
use super::lexer::{Lexer, Part};
use super::{Action, Guard};
use crate::calls::{argument_called, tool_called};

const MOST_INTERRUPTS_PER_RULE: usize = 2;
const MOST_INTERRUPTS: usize = 6;
const USUAL_GAP: usize = 1;
const ENDLESS: &str = "You were repeating yourself without end. Take one small step, with one tool call.";

#[derive(Clone)]
pub struct Hit {
    pub name: String,
    pub guidance: String,
    rule: Option<usize>,
}

/// Remembers which guard fired in which turn.
pub struct GuardHistory {
    guards: Arc<[Guard]>,
    workspace: Arc<Workspace>,
    allowed: Allowances,
    fired: Vec<(usize, usize)>,
    interrupts: Vec<usize>,
}

pub struct Watch<'a> {
    history: &'a GuardHistory,
    /// The guards that may fire in this turn, and whether each may interrupt.
    armed: Vec<(usize, bool)>,
    calls: BTreeMap<usize, CallWatch>,
    prose: String,
    repetition: Repetition,
    pub interrupt: Option<Hit>,
    pub reminders: Vec<Hit>,
}

#[derive(Default)]
struct CallWatch {
    decoder: Decoder,
    lexer: Lexer,
    path: Option<RepoPath>,
    /// Guards that matched before the path was known, or have been dealt with.
    waiting: BTreeSet<usize>,
    settled: BTreeSet<usize>,
}

impl GuardHistory {
    pub fn new(guards: Arc<[Guard]>, workspace: Arc<Workspace>, allowed: Allowances) -> Self {
        Self { guards, workspace, allowed, fired: Vec::new(), interrupts: Vec::new() }
    }

    pub fn watch(&self, turn: usize) -> Watch<'_> {
        let arm = |(index, guard): (usize, &Guard)| {
            let gap = guard.rule.repeat_gap.unwrap_or(USUAL_GAP);
            let is_resting = self.fired.iter().any(|&(rule, at)| rule == index && turn - at <= gap);
            let has_interrupts_left = self.interrupts.len() < MOST_INTERRUPTS
                && self.interrupts.iter().filter(|rule| **rule == index).count() < MOST_INTERRUPTS_PER_RULE;
            (!is_resting).then_some((index, guard.rule.action == Action::Interrupt && has_interrupts_left))
        };
        let armed = self.guards.iter().enumerate().filter_map(arm).collect();
        let (calls, prose, repetition, reminders) = Default::default();
        Watch { history: self, armed, calls, prose, repetition, interrupt: None, reminders }
    }

    pub fn note(&mut self, hit: &Hit, turn: usize, has_interrupted: bool) {
        self.fired.extend(hit.rule.map(|rule| (rule, turn)));
        self.interrupts.extend(hit.rule.filter(|_| has_interrupted));
    }
}

impl Watch<'_> {
    pub fn feed(&mut self, delta: Delta) {
        match delta {
            Delta::Text(text) | Delta::Reasoning(text) | Delta::Arguments { text, .. }
                if self.repetition.is_endless_with(text) =>
            {
                self.interrupt.get_or_insert(Hit { name: "repetition".into(), guidance: ENDLESS.into(), rule: None });
            }
            Delta::Text(text) => self.feed_prose(text),
            Delta::Arguments { position, tool, text } => self.feed_call(position, tool, text),
            Delta::Reasoning(_) => {}
            Delta::Retry { .. } => (self.calls, self.prose, self.repetition, self.interrupt) = Default::default(),
        }
    }

    /// For a reply in its final form, whose calls may have been recovered from text or repaired.
    pub fn read(&mut self, reply: &Reply) {
        self.feed_prose(&format!("{}\n", reply.text));
        for (position, call) in reply.calls.iter().enumerate() {
            self.feed_call(position, &call.name, &call.arguments);
        }
    }

    fn feed_prose(&mut self, text: &str) {
        for piece in text.split_inclusive('\n') {
            self.prose.push_str(piece);
            let Some(line) = piece.ends_with('\n').then(|| std::mem::take(&mut self.prose)) else { continue };
            for (index, interrupts) in self.armed.clone() {
                let guard = &self.history.guards[index];
                if guard.rule.scope == Part::Prose && guard.pattern.is_match(line.trim_end()) {
                    self.fire(index, interrupts);
                }
            }
        }
    }

    fn feed_call(&mut self, position: usize, tool: &str, text: &str) {
        let Some(tool) = tool_called(tool).filter(|tool| ["edit", "replace", "write"].contains(tool)) else { return };
        let (history, armed) = (self.history, &self.armed);
        let CallWatch { decoder, lexer, path, waiting, settled } = self.calls.entry(position).or_default();
        decoder.feed(text, |key, line| {
            let added = match argument_called(tool, key) {
                Some("path") => return *path = history.workspace.resolve(line.trim()).ok(),
                Some("new" | "content") => Some(line),
                Some("ops") => line.strip_prefix('+'),
                _ => None,
            };
            let Some(line) = added.map(|line| lexer.line(line)) else { return };
            let is_hit = |index: &usize| {
                let guard = &history.guards[*index];
                guard.rule.scope != Part::Prose && guard.pattern.is_match(line.view(guard.rule.scope))
            };
            waiting
                .extend(armed.iter().map(|(index, _)| *index).filter(|index| !settled.contains(index)).filter(is_hit));
        });
        let Some(path) = path.clone() else { return };
        let hits = std::mem::take(waiting);
        settled.extend(&hits);
        for (index, interrupts) in armed.clone().into_iter().filter(|(index, _)| hits.contains(index)) {
            let guard = &history.guards[index];
            let is_allowed = guard.rule.unless_allowed.is_some_and(|kind| history.allowed.permit(kind, Some(&path)));
            // The model may only be writing out again what the file holds. That is for the gate to tell.
            let was_there =
                || std::fs::read_to_string(path.on_disk(history.workspace.root())).is_ok_and(|old| guard.is_in(&old));
            if guard.covers(&path) && !is_allowed && !was_there() {
                self.fire(index, interrupts);
            }
        }
    }

    fn fire(&mut self, index: usize, interrupts: bool) {
        let rule = &self.history.guards[index].rule;
        let hit = Hit { name: rule.name.clone(), guidance: rule.guidance.clone(), rule: Some(index) };
        self.armed.retain(|(armed, _)| *armed != index);
        if interrupts {
            self.interrupt.get_or_insert(hit);
        } else {
            self.reminders.push(hit);
        }
    }
}

/// Notices output that has become one passage over and over.
#[derive(Default)]
struct Repetition(Vec<u8>);

impl Repetition {
    fn is_endless_with(&mut self, more: &str) -> bool {
        const BLOCK: usize = 8192;
        const LONGEST_PASSAGE: usize = 1024;
        self.0.extend(more.as_bytes());
        let whole_blocks = self.0.len() / BLOCK * BLOCK;
        let repeats = |block: &[u8]| (1..=LONGEST_PASSAGE).any(|period| block[period..] == block[..BLOCK - period]);
        let is_endless = self.0[..whole_blocks].chunks(BLOCK).any(repeats);
        self.0.drain(..whole_blocks);
        is_endless
    }
}
