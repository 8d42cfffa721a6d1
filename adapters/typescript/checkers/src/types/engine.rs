//! Finding and starting a compiler that can be kept warm.

use std::path::PathBuf;

use forge_host::in_place;
use forge_seam::shell::Word;
use forge_ts_project::{Manifest, Step, installed, platform, version_of};
use forge_ts_tools::{Context, Helper, Rpc, RpcError, WARM_NODE};

/// An installed TypeScript that can be kept warm.
#[derive(Clone)]
pub struct Engine {
    pub package: PathBuf,
    pub version: String,
    pub native: Option<PathBuf>,
    step: Step,
}

impl Engine {
    /// The compiler that `step` would start. With two installed, that is the one which `tsc` is linked to.
    pub fn find(cx: &Context, step: &Step) -> Option<Self> {
        in_place(|| Self::on_disk(cx, step))
    }

    fn on_disk(cx: &Context, step: &Step) -> Option<Self> {
        let dir = step.dir.on_disk(&cx.root);
        let linked = dir.ancestors().find_map(|folder| folder.join("node_modules/.bin/tsc").canonicalize().ok());
        let linked = linked
            .filter(|script| script.ends_with("bin/tsc"))
            .and_then(|script| Some(script.parent()?.parent()?.to_owned()));
        let package = linked.or_else(|| installed(&dir, "typescript")?.canonicalize().ok())?;
        let native = match version_of(&package) {
            (4..=6, _) => None,
            // Before 7.1 the API is marked unstable, and differs.
            version if version >= (7, 1) => {
                Some(installed(&package, &format!("@typescript/typescript-{}", platform()))?.join("lib/tsc"))
            }
            _ => return None,
        };
        Some(Self { version: Manifest::on_disk(&package).version, package, native, step: step.clone() })
    }

    pub fn start(&self, cx: &Context) -> Result<Rpc, RpcError> {
        let word = |path: &PathBuf| Word::literal(path.to_string_lossy());
        let Some(program) = &self.native else {
            return Rpc::helper(cx, &self.step, WARM_NODE, Helper::TypesWorker, &[word(&self.package)]);
        };
        let case_matters = !in_place(|| cx.root.join("NODE_MODULES").exists());
        let line = format!("exec {} --api --async --useCaseSensitiveFileNames={case_matters}", word(program).raw);
        Rpc::start("tsc-api", &cx.launcher, &cx.program(&self.step, &line))
    }
}
