//! `forge eval`: specs by variants by repeats, and what can be concluded from the results.

mod from_commit;
mod outcome;
mod output;
mod render;
mod report;
mod results;
mod run;
mod spec;
mod start;
mod stats;
mod trial;
mod variant;
mod verify;

pub use from_commit::write_spec;
use outcome::{Class, Outcome};
pub use output::write_report;
pub use report::Report;
pub use results::Results;
pub use run::{Evaluation, merge};
use spec::Expect;
pub use spec::Spec;
pub use trial::serve_trial;
pub use variant::Variant;
pub use verify::verify;
