//! New projects: their templates, and the plans by which they are built slice by slice.

use std::collections::BTreeMap;
use std::path::Path;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{CheckName, Fault, RepoPath, Tree};

pub const PLAN_FILE: &str = ".forge/product.yaml";
pub const PROGRESS_FILE: &str = ".forge/progress.yaml";
pub const PRODUCT_VERSION: u32 = 1;

#[async_trait]
pub trait Template: Send + Sync {
    fn name(&self) -> &'static str;

    fn about(&self) -> &'static str;

    /// For a project whose name is made of lower-case letters, digits and dashes.
    fn files(&self, project: &str) -> Vec<(RepoPath, Vec<u8>)>;

    async fn install(&self, root: &Path) -> Result<(), Fault>;

    /// `None` if it has no plans, so that a description is simply a task.
    fn builder(&self) -> Option<&dyn Builder>;
}

#[async_trait]
pub trait Builder: Send + Sync {
    /// Why no slice could be accepted on this machine, given the settings' commands for the checks.
    fn obstacle(&self, commands: &BTreeMap<CheckName, String>) -> Option<Fault>;

    /// The command that runs the application.
    fn start_command(&self) -> &'static str;

    /// What the planner is told about slices of this kind, with an example.
    fn guide(&self) -> &'static str;

    /// The JSON Schema of a slice's `parts`.
    fn schema(&self) -> Value;

    /// The slices in an order in which they can be built, or what is wrong with them, worded for a model.
    fn ordered<'a>(&self, product: &'a Product) -> Result<Vec<&'a Slice>, String>;

    /// Writes the mechanical parts of a slice, all of whose predecessors are built.
    async fn generate(&self, root: &Path, product: &Product, slice: &Slice) -> Result<(), Fault>;

    fn assignment(&self, product: &Product, slice: &Slice) -> Result<SliceWork, Fault>;
}

/// What is left for the model once a slice has been generated.
pub struct SliceWork {
    pub brief: String,
    /// Whether the generated code falls short of the slice even if it is green.
    pub needs_a_model: bool,
    /// The generated tests, which it may adapt.
    pub own_tests: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Product {
    pub version: u32,
    pub template: String,
    pub description: String,
    pub slices: Vec<Slice>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Slice {
    pub id: String,
    pub description: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub must: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub must_not: Vec<String>,
    /// What only the adapter understands.
    #[serde(flatten)]
    pub parts: Map<String, Value>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Progress {
    pub version: u32,
    /// A slice that is not here has not been approved.
    pub slices: BTreeMap<String, Stage>,
    /// A digest of the code as the generator left it for the slice that is being built.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub generated: Option<String>,
    /// Why that slice was left unfinished.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Approved,
    Building,
    Built,
}

/// Reads the plan or the progress.
pub fn parse_versioned<T: serde::de::DeserializeOwned>(file: &str, yaml: &str) -> Result<T, Fault> {
    let faulty = |why: String| Fault::new(format!("{file}: {why}"), "Fix it, or restore it from git.");
    let all: Value = crate::from_versioned_yaml(yaml, PRODUCT_VERSION).map_err(faulty)?;
    T::deserialize(all).map_err(|error| faulty(error.to_string()))
}

impl Product {
    /// The plan in `tree`, with the ids of the slices whose building has begun. `None` if none has.
    pub fn begun_in(tree: &Tree) -> Result<Option<(Self, Vec<String>)>, Fault> {
        let text = |file: &str| tree.text(&RepoPath::new(file)?);
        let Some(progress) = text(PROGRESS_FILE) else { return Ok(None) };
        let mut progress: Progress = parse_versioned(PROGRESS_FILE, &progress)?;
        progress.slices.retain(|_, stage| *stage >= Stage::Building);
        if progress.slices.is_empty() {
            return Ok(None);
        }
        let plan =
            text(PLAN_FILE).ok_or_else(|| Fault::new(format!("{PLAN_FILE} is missing"), "Restore it from git."))?;
        Ok(Some((parse_versioned(PLAN_FILE, &plan)?, progress.slices.into_keys().collect())))
    }

    pub fn slice(&self, id: &str) -> Option<&Slice> {
        self.slices.iter().find(|slice| slice.id == id)
    }
}
