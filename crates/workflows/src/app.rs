//! What every workflow starts from.

use forge_config::ModelOptions;
use forge_gate::{Context, Repo};
use forge_model::ModelChooser;
use forge_seam::Fault;

use crate::ui::Ui;

#[derive(Clone)]
pub struct App {
    pub context: Context,
    pub ui: &'static dyn Ui,
}

pub fn model_chooser(repo: &Repo, options: &ModelOptions) -> Result<ModelChooser, Fault> {
    ModelChooser::new(options, &repo.settings.model, repo.home())
}
