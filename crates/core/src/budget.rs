//! How much a run may spend.

use std::time::Duration;

use forge_model::Usage;
use forge_seam::count;

#[derive(Clone, Copy, Default)]
pub struct Budget {
    pub turns: Option<u64>,
    pub tokens: Option<u64>,
    pub dollars: Option<f64>,
    pub time: Option<Duration>,
}

impl Budget {
    /// Why no further request may be made, if none may.
    pub(crate) fn spent(&self, turns: usize, usage: Usage) -> Option<String> {
        let turns = self.turns.filter(|most| turns as u64 >= *most).map(|most| count(most as usize, "turn"));
        let tokens =
            self.tokens.filter(|most| usage.input + usage.output >= *most).map(|most| format!("{most} tokens"));
        let cost = self.dollars.filter(|most| usage.microdollars as f64 >= most * 1e6).map(|most| format!("${most}"));
        turns.or(tokens).or(cost).map(|budget| format!("the budget of {budget} is spent"))
    }
}
