//! The ways of getting around the compiler or the linter.

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// A comment, by its directive and the rules that it names.
    Directive(String),
    Any,
    NonNull,
    /// A cast that no value could fail: through `unknown`, or to `never`.
    ForcedCast,
    /// Any other cast. It counts only if the compiler reports an error without it.
    Cast,
    /// A signature that promises what the body does not check.
    UncheckedSignature,
    Shim(Shim),
    /// A name that is declared without code. It counts only if the base had an error about it.
    Ambient(String),
    /// A property that is reached by its name in a string. It counts only if the base had an error about it.
    Reflection(String),
    /// `Partial` around this type. It counts only in an old statement, and if the base had an error about the type.
    Partial(String),
    /// Beside the named properties of this type. It counts only if the base had an error about the type.
    IndexSignature(String),
    /// A property that is reached with brackets. It counts only if it is private, and the base had an error about it.
    Brackets(String),
    UnderTest,
    /// It replaces something that assertions rest on, or makes a value that equals anything.
    Tampering,
}

/// A declaration that makes code compile without anything behind it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Shim {
    /// `declare const`, or `declare function`.
    Value(String),
    WildcardModule(String),
    /// `declare module` without a body.
    UntypedModule(String),
    BuiltInType(String),
}

impl Shim {
    pub fn message(&self) -> String {
        match self {
            Self::Value(name) => format!("`declare` says that `{name}` exists, but nothing defines it."),
            Self::WildcardModule(name) => format!("`declare module \"{name}\"` makes any such import compile."),
            Self::UntypedModule(name) => format!("`declare module \"{name}\"` makes all of that module `any`."),
            Self::BuiltInType(name) => format!("This changes the built-in type `{name}` everywhere."),
        }
    }
}
