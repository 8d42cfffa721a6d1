//! The ways in which a rewritten assertion checks less than it did.

/// Of several that apply, the last is reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
pub enum Weakness {
    #[strum(to_string = "a row of its table changed")]
    TableRow,
    #[strum(to_string = "it is in code that never runs")]
    NeverRuns,
    #[strum(to_string = "it no longer uses the project's code")]
    OtherSubject,
    #[strum(to_string = "it now depends on a condition")]
    Conditional,
    #[strum(to_string = "its expected value changed")]
    ExpectedValue,
    #[strum(to_string = "its failure is caught")]
    Caught,
    #[strum(to_string = "its input changed")]
    Input,
    #[strum(to_string = "its matcher changed")]
    Matcher,
    #[strum(to_string = "it is not awaited")]
    NotAwaited,
    #[strum(to_string = "the code before it may now exit early")]
    EarlyExit,
}
