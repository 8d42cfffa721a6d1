//! The embedded scripts that run inside Node.
//!
//! They are written in TypeScript and unpacked as JavaScript. Node's own type stripping slows each process, is off
//! where a project's script sets `--no-strip-types`, and refuses files under a node_modules, where they lie.

use std::io;
use std::path::{Path, PathBuf};

use forge_seam::{Digest, RepoPath};
use forge_ts_syntax::strip_types;
use strum::{IntoStaticStr, VariantArray};

#[derive(Clone, Copy, Debug, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Helper {
    Browser,
    EslintWorker,
    Guard,
    Inputs,
    JestReporter,
    Mutants,
    NodeTestReporter,
    Observer,
    OutsideTests,
    PrettierWorker,
    Rpc,
    TypesWorker,
    VitestReporter,
    VitestWatchdog,
    VitestWorker,
}

impl Helper {
    fn source(self) -> &'static str {
        match self {
            Self::Browser => include_str!("../../helpers/browser.ts"),
            Self::EslintWorker => include_str!("../../helpers/eslint-worker.ts"),
            Self::Guard => include_str!("../../helpers/guard.cts"),
            Self::Inputs => include_str!("../../helpers/inputs.cts"),
            Self::JestReporter => include_str!("../../helpers/jest-reporter.cts"),
            Self::Observer => include_str!("../../helpers/observer.cts"),
            Self::OutsideTests => include_str!("../../helpers/outside-tests.ts"),
            Self::Mutants => include_str!("../../helpers/mutants.ts"),
            Self::NodeTestReporter => include_str!("../../helpers/node-test-reporter.ts"),
            Self::PrettierWorker => include_str!("../../helpers/prettier-worker.ts"),
            Self::Rpc => include_str!("../../helpers/rpc.ts"),
            Self::TypesWorker => include_str!("../../helpers/types-worker.ts"),
            Self::VitestReporter => include_str!("../../helpers/vitest-reporter.ts"),
            Self::VitestWatchdog => include_str!("../../helpers/vitest-watchdog.ts"),
            Self::VitestWorker => include_str!("../../helpers/vitest-worker.ts"),
        }
    }

    pub(crate) fn file_name(self) -> String {
        let is_required = matches!(self, Self::Guard | Self::Inputs | Self::JestReporter | Self::Observer);
        format!("{}.{}", <&str>::from(self), if is_required { "cjs" } else { "mjs" })
    }

    pub fn javascript(self) -> String {
        let stripped = strip_types(&RepoPath::root().child("helper.ts"), self.source());
        with_unpacked_names(&stripped.expect("a helper script parses"))
    }
}

fn with_unpacked_names(script: &str) -> String {
    script.replace(".ts\"", ".mjs\"").replace(".cts\"", ".cjs\"")
}

/// Writes the scripts under `cache`, in a folder named after their content, and gives that folder.
pub fn unpack(cache: &Path) -> io::Result<PathBuf> {
    let texts: Vec<String> = Helper::VARIANTS.iter().map(|helper| helper.javascript()).collect();
    let version = Digest::of(texts.concat().as_bytes()).to_string();
    // Coverage tools leave out a folder of this name.
    let folder = cache.join("helpers").join(&version[..16]).join("node_modules");
    for (helper, text) in Helper::VARIANTS.iter().zip(&texts) {
        let file = folder.join(helper.file_name());
        if std::fs::read(&file).ok().as_deref() != Some(text.as_bytes()) {
            forge_host::write_private(&file, text.as_bytes())?;
        }
    }
    Ok(folder)
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    fn node(script: &str, argument: &str) -> String {
        let done = Command::new("node").args(["--eval", script, "--", argument]).output().unwrap();
        assert!(done.status.success(), "{}", String::from_utf8_lossy(&done.stderr));
        String::from_utf8(done.stdout).unwrap()
    }

    #[test]
    fn each_script_is_stripped_as_node_would_strip_it_needs_node() {
        for helper in Helper::VARIANTS {
            let theirs = node("console.log(require('module').stripTypeScriptTypes(process.argv[1]))", helper.source());
            assert_eq!(helper.javascript().trim(), with_unpacked_names(&theirs).trim(), "{helper:?}");
        }
    }

    #[test]
    fn a_script_loads_from_a_cache_under_node_modules_even_after_it_was_damaged_needs_node() {
        let home = tempfile::TempDir::new().unwrap();
        let cache = home.path().join("node_modules/.cache");
        let file = unpack(&cache).unwrap().join(Helper::VitestReporter.file_name());
        std::fs::write(&file, "throw 1;").unwrap();
        unpack(&cache).unwrap();
        let script = "import(process.argv[1]).then((module) => console.log(module.default.name))";
        assert_eq!(node(script, file.to_str().unwrap()), "Reporter\n");
    }
}
