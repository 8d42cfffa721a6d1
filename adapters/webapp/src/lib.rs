//! Makes a `StackAdapter` out of a `Blueprint`: the TypeScript adapter, with a template, plans and acceptance on top.

mod acceptance;
mod adapter;
mod gate;
mod generator;
mod plan;
mod session;

use async_trait::async_trait;
use forge_seam::Slice;
use include_dir::Dir;
use serde_json::Value;

pub use adapter::WebApp;
pub use plan::{Planned, is_name};
pub use session::{BrowserSession, Failure};

/// One kind of application. See docs/architecture.md.
#[async_trait]
pub trait Blueprint: Send + Sync + 'static {
    /// What a slice has besides its id, its description and its rules.
    type Parts: serde::de::DeserializeOwned + schemars::JsonSchema + Send + Sync;

    const NAME: &'static str;
    const ABOUT: &'static str;
    /// For the planner.
    const GUIDE: &'static str;
    /// For the model's briefing.
    const CONVENTIONS: &'static str;
    const TEMPLATE: &'static Dir<'static>;
    /// Has `steps.yaml.jinja`, `brief.md.jinja` and what the steps name.
    const GENERATOR: &'static Dir<'static>;
    /// Runs first in every page under acceptance.
    const PAGE_SCRIPT: &'static str = "";

    /// The ids of the slices that must be built before this one.
    fn needs(parts: &Self::Parts) -> Vec<&str>;

    /// What is wrong with a slice, given those before it.
    fn faults(slice: &Planned<Self::Parts>, earlier: &[Planned<Self::Parts>]) -> Vec<String>;

    /// The generator's `slice`.
    fn context(slice: &Planned<Self::Parts>, earlier: &[Planned<Self::Parts>]) -> Value;

    fn needs_a_model(slice: &Slice, parts: &Self::Parts) -> bool;

    /// Variables for the application under acceptance, which must keep it from the user's own data.
    fn environment(data_folder: &str) -> Value;

    /// Tries one slice out. The earlier ones have just passed, in the same application.
    async fn accept(
        session: &BrowserSession,
        slice: &Planned<Self::Parts>,
        earlier: &[Planned<Self::Parts>],
    ) -> Result<(), Failure>;
}
