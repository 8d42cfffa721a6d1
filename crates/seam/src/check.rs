//! The names of the checks.

use std::fmt;

use serde::{Deserialize, Serialize};

/// In the order in which findings are worth reading.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum CheckName {
    Types,
    Lint,
    Rules,
    Integrity,
    Tests,
    Format,
    /// A command given by the user.
    Command,
    /// Whether the application starts and answers.
    Boot,
    /// Whether the application does what its plan says.
    Acceptance,
    /// Whether the tests would notice if the change were wrong.
    Proof,
    /// Models' opinions. No gate runs it.
    Review,
}

impl CheckName {
    /// Those that a gate can run.
    pub const ALL: [Self; 10] = [
        Self::Types,
        Self::Lint,
        Self::Rules,
        Self::Integrity,
        Self::Tests,
        Self::Format,
        Self::Command,
        Self::Boot,
        Self::Acceptance,
        Self::Proof,
    ];

    /// Whether it executes the project's code, and so may give another answer on the same tree.
    pub fn runs_code(self) -> bool {
        matches!(self, Self::Tests | Self::Command | Self::Boot) || self.comes_last()
    }

    /// It is slow, and means little until the others pass.
    pub fn comes_last(self) -> bool {
        matches!(self, Self::Acceptance | Self::Proof)
    }

    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    /// The project's own check, which must pass outright.
    Project,
    /// One that forge adds, which judges only what is new since the base.
    Addition,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Check {
    pub name: CheckName,
    pub origin: Origin,
}

impl Check {
    pub const fn own(name: CheckName) -> Self {
        Self { name, origin: Origin::Project }
    }

    pub const fn addition(name: CheckName) -> Self {
        Self { name, origin: Origin::Addition }
    }
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.origin, self.name) {
            (Origin::Project, name)
            | (_, name @ (CheckName::Rules | CheckName::Integrity | CheckName::Proof | CheckName::Review)) => {
                name.fmt(f)
            }
            (Origin::Addition, name) => f.pad(&format!("{name} floor")),
        }
    }
}
