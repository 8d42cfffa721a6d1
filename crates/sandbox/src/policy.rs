//! What a confined program may reach.

use std::collections::BTreeMap;
use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::journal::Journal;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Access {
    Hidden,
    ReadOnly,
    Writable,
    /// Another folder stands in its place.
    Redirected(PathBuf),
    /// It can be read, and what is written to it is gone when the program ends.
    Ephemeral,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Network {
    Closed,
    /// What listens on this machine's loopback, but for `barred`. The machine in turn can reach `exposed`.
    Local {
        barred: Vec<u16>,
        exposed: Option<u16>,
    },
    Open,
}

/// Servers that run in the background are published at a loopback address of their own, so that a program which is not meant to
/// reach them does not find them at `localhost`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Background {
    pub address: Ipv4Addr,
    /// Whether this program's servers are published too.
    pub publishes: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Policy {
    /// The rule for the nearest path above a file applies. With none, it is read-only.
    pub paths: BTreeMap<PathBuf, Access>,
    pub network: Network,
    /// An empty folder that the sandbox may use.
    pub stage: PathBuf,
    /// Where to keep each file before the program changes it. Only Linux can.
    pub journals: Vec<Journal>,
    pub background: Option<Background>,
}

impl Policy {
    pub fn access(&self, path: &Path) -> &Access {
        path.ancestors().find_map(|folder| self.paths.get(folder)).unwrap_or(&Access::ReadOnly)
    }
}
