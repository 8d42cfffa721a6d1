//! Where forge and the stack adapters meet: a few traits and the plain data they exchange. No I/O.

mod adapter;
mod check;
mod fault;
mod finding;
mod gate;
mod keywords;
mod navigator;
mod path;
mod product;
mod report;
mod rules;
mod scope;
pub mod shell;
mod toolchain;
mod tree;
mod yaml;

pub use adapter::{ConventionProvider, Demo, GateOptions, Priority, Shard, StackAdapter};
pub use check::{Check, CheckName, Origin};
pub use fault::{Fault, FaultKind};
pub use finding::{Excuse, Finding, Grant, Identity, Severity, add_source_lines, not_in, pair_off, which_are_new};
pub use gate::{Detected, Fix, History, Input, Job, Past, Reach, ScratchCopy, StackGate};
pub use keywords::{keywords, word_parts};
pub use navigator::{Aspect, Focus, Location, Lookup, MapEntry, Navigator, Refactoring, Rewrite, Symbol, VisibleFiles};
pub use path::{OWN_FOLDER, RepoPath};
pub use product::{
    Builder, PLAN_FILE, PRODUCT_VERSION, PROGRESS_FILE, Product, Progress, Slice, SliceWork, Stage, Template,
    parse_versioned,
};
pub use report::{CheckResult, Observed, Outcome, Report, Status, Tampering, TestRun, Verdict};
pub use rules::{Level, Profile, RuleBook, RuleSetting, RuleSettings, RuleState, RuleTest};
pub use scope::Scope;
pub use toolchain::{Layout, SandboxNeeds, Toolchain};
pub use tree::{Change, ChangeKind, Contents, Digest, Entry, EntryKind, Tree};
pub use yaml::{from_versioned_yaml, from_yaml};

/// "1 file", "2 files".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// "20 ms", "1.5 s", "2 min 5 s".
pub fn duration(millis: u64) -> String {
    match millis {
        0..1000 => format!("{millis} ms"),
        1000..60_000 => format!("{:.1} s", millis as f64 / 1000.0),
        _ => format!("{} min {} s", millis / 60_000, millis / 1000 % 60),
    }
}

pub fn millis_since(start: std::time::Instant) -> u64 {
    start.elapsed().as_millis() as u64
}

pub fn one_line(text: &str) -> String {
    text.split(|c: char| c.is_whitespace() || c.is_control())
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}
