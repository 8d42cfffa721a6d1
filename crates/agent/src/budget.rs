//! How much a run may spend.

use std::time::Duration;

use forge_model::Usage;
use forge_seam::count;

use crate::Summary;

#[derive(Clone, Copy, Default)]
pub struct Budget {
    pub turns: Option<u64>,
    pub tokens: Option<u64>,
    pub dollars: Option<f64>,
    pub time: Option<Duration>,
}

impl Budget {
    /// What is left after `spent`.
    pub fn less(self, spent: &Summary) -> Self {
        Self {
            turns: self.turns.map(|most| most.saturating_sub(spent.turns as u64)),
            tokens: self.tokens.map(|most| most.saturating_sub(spent.usage.input + spent.usage.output)),
            dollars: self.dollars.map(|most| (most - spent.usage.microdollars as f64 / 1e6).max(0.0)),
            time: self.time.map(|most| most.saturating_sub(Duration::from_millis(spent.millis))),
        }
    }

    pub fn is_used_up(&self) -> bool {
        [self.turns, self.tokens].contains(&Some(0)) || self.dollars == Some(0.0) || self.time == Some(Duration::ZERO)
    }

    /// Why no further request may be made, if none may.
    pub(crate) fn spent(&self, turns: usize, usage: Usage) -> Option<String> {
        let turns = self.turns.filter(|most| turns as u64 >= *most).map(|most| count(most as usize, "turn"));
        let tokens =
            self.tokens.filter(|most| usage.input + usage.output >= *most).map(|most| format!("{most} tokens"));
        let cost = self.dollars.filter(|most| usage.microdollars as f64 >= most * 1e6).map(|most| format!("${most}"));
        turns.or(tokens).or(cost).map(|budget| format!("the budget of {budget} is spent"))
    }
}
