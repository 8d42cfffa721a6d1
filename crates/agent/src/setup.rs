//! All that a front end decides about a task before it starts.

use std::sync::Arc;

use forge_config::{CheckOptions, EditTool, Settings};
use forge_gate::{Project, Repo};
use forge_host::Masker;
use forge_model::Models;
use forge_seam::Scope;

use crate::budget::Budget;
use crate::extensions::{Extensions, Reviewer};
use crate::guards::Guard;
use crate::policy::Policy;

pub struct Setup {
    pub repo: Repo,
    /// Checkers stay warm for as long as this has the same workspace.
    pub project: Project,
    pub checks: CheckOptions,
    /// The settings in force, which a pending change has not loosened.
    pub settings: Settings,
    pub models: Models,
    /// The one edit tool to offer. `None` is both.
    pub edit_tool: Option<EditTool>,
    pub guards: Arc<[Guard]>,
    /// Without it, a stalled run gets no help before it is stopped.
    pub has_steering: bool,
    pub has_autofix: bool,
    pub has_map: bool,
    pub extensions: Extensions,
    /// Looks at the change once the gate is green.
    pub reviewer: Option<Arc<dyn Reviewer>>,
    pub budget: Budget,
    pub policy: Policy,
    /// What may change. `None` is everything.
    pub scope: Option<Scope>,
    /// Already knows the secrets that are not in the repo, such as the model's key.
    pub masker: Masker,
    /// Comes back as `Session::options`.
    pub stored_options: serde_json::Value,
}
