//! The ways of getting around the compiler or the linter.

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// A comment, by its directive and the rules that it names.
    Suppression(String),
    Any,
    NonNull,
    /// A cast that no value could fail: through `unknown`, or to `never`.
    ForcedCast,
    /// Any other cast. It counts only if the compiler objects without it.
    Cast,
    /// A signature that promises what the body does not check.
    EmptyPromise,
    Shim(String),
    /// A name that is declared without code. It counts only if the base had an error about it.
    Ambient(String),
    UnderTest,
}
