//! The stacks that forge knows.

use std::sync::Arc;

use forge_config::Home;
use forge_fullstack::Fullstack;
use forge_host::Launcher;
use forge_phaser::Phaser;
use forge_seam::StackAdapter;
use forge_term::Spinner;
use forge_typescript::TypeScript;
use forge_webapp::WebApp;

pub use forge_typescript::{SETTINGS, WORKFLOW, demo};

pub const ABOUT: &str = "Drives a TypeScript repo to green: a model edits, and a gate of types, lint and tests judges";
pub const TEMPLATES: &str = "library, fullstack or phaser";

/// The first that recognises a project gets it, so the most general comes last.
pub fn adapters(launcher: Launcher, home: &Home) -> Vec<Arc<dyn StackAdapter>> {
    let typescript =
        Arc::new(TypeScript::new(launcher, home.cache.clone(), |doing| Box::new(Spinner::announce(doing))));
    vec![
        Arc::new(WebApp::<Fullstack>::on(typescript.clone())),
        Arc::new(WebApp::<Phaser>::on(typescript.clone())),
        typescript,
    ]
}
