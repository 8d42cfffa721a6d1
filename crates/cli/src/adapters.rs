//! The stacks that forge knows.

use std::sync::Arc;

use forge_config::Home;
use forge_fullstack::Fullstack;
use forge_host::Launcher;
use forge_phaser::Phaser;
use forge_seam::StackAdapter;
use forge_typescript::TypeScript;
use forge_webapp::WebApp;

use crate::report::Spinner;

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
