//! What a user can open the sandbox for.

use std::fmt;
use std::path::PathBuf;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
#[serde(into = "String", try_from = "String")]
pub enum Permit {
    Network,
    Read(PathBuf),
    Write(PathBuf),
}

impl std::str::FromStr for Permit {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (kind, path) = text.split_once(':').unwrap_or((text, ""));
        let in_home = path.trim().strip_prefix("~/").zip(std::env::home_dir()).map(|(rest, home)| home.join(rest));
        let path = Some(in_home.unwrap_or(path.trim().into())).filter(|path| !path.as_os_str().is_empty());
        match (kind.trim().to_lowercase().as_str(), path) {
            ("network", None) => Ok(Self::Network),
            ("read", Some(path)) => Ok(Self::Read(path)),
            ("write", Some(path)) => Ok(Self::Write(path)),
            _ => Err("the sandbox can allow `network`, `read:PATH` and `write:PATH`"),
        }
    }
}

impl TryFrom<String> for Permit {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl fmt::Display for Permit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Network => f.write_str("network"),
            Self::Read(path) => write!(f, "read:{}", path.display()),
            Self::Write(path) => write!(f, "write:{}", path.display()),
        }
    }
}

impl From<Permit> for String {
    fn from(permit: Permit) -> Self {
        permit.to_string()
    }
}
