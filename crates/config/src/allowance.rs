//! What `--allow` can accept.

use forge_seam::{Grant, Scope};

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
#[serde(into = "String", try_from = "String")]
pub enum Allowance {
    /// A kind of weakening, everywhere or in some files.
    Weakening(Grant, Option<Scope>),
    ExistingFailures,
    NoChange,
}

impl std::str::FromStr for Allowance {
    type Err = String;

    /// Reads `KIND` or `KIND:GLOB`.
    fn from_str(text: &str) -> Result<Self, String> {
        let (kind, glob) =
            text.split_once(':').map_or((text, None), |(kind, glob)| (kind, Some(glob.trim().to_owned())));
        let kind = kind.trim().to_lowercase();
        let scope = glob.map(|glob| Scope::new(&[glob])).transpose().map_err(|error| error.to_string())?;
        match (kind.parse::<Grant>().ok(), kind.as_str(), scope) {
            (Some(grant), _, scope) => Ok(Self::Weakening(grant, scope)),
            (_, "existing-failures", None) => Ok(Self::ExistingFailures),
            (_, "no-change", None) => Ok(Self::NoChange),
            _ => Err("the kinds are test-edits, suppressions, config, rules and proof, each with an optional :GLOB, existing-failures and no-change".into()),
        }
    }
}

impl std::fmt::Display for Allowance {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Weakening(kind, None) => f.write_str(kind.as_str()),
            Self::Weakening(kind, Some(scope)) => write!(f, "{}:{scope}", kind.as_str()),
            Self::ExistingFailures => f.write_str("existing-failures"),
            Self::NoChange => f.write_str("no-change"),
        }
    }
}

impl TryFrom<String> for Allowance {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Allowance> for String {
    fn from(allowance: Allowance) -> Self {
        allowance.to_string()
    }
}
