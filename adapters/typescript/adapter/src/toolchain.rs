//! Where Node's tools write, and which commands install packages.

use std::path::Path;
use std::time::Duration;

use async_trait::async_trait;
use forge_host::{Launcher, Program, Role, in_place};
use forge_seam::{Fault, Layout, RepoPath, SandboxNeeds, Toolchain};
use forge_ts_project::{LAYOUT, Manager, install_for_ci, missing_dependencies};
use forge_ts_syntax::files;
use forge_ts_tools::require_node;

use crate::TypeScript;

const INSTALLING: &[&str] =
    &["install", "i", "add", "ci", "remove", "rm", "uninstall", "update", "up", "upgrade", "dedupe"];
/// Options that only say what to install into which package. Others can name a program or a registry.
const PLAIN_OPTIONS: &[&str] = &[
    "-D",
    "-d",
    "-E",
    "-P",
    "-O",
    "-S",
    "-w",
    "-W",
    "--dev",
    "--exact",
    "--peer",
    "--optional",
    "--no-audit",
    "--no-fund",
    "--ignore-scripts",
    "--legacy-peer-deps",
    "--prefer-offline",
    "--offline",
    "--silent",
    "--frozen-lockfile",
    "--no-frozen-lockfile",
    "--immutable",
];
const PLACE_OPTIONS: &[&str] = &["--filter", "-F", "--workspace", "--dir", "-C", "--prefix", "--cwd"];

#[async_trait]
impl Toolchain for TypeScript {
    fn layout(&self) -> &'static Layout {
        &LAYOUT
    }

    fn sandbox_needs(&self, root: &Path) -> SandboxNeeds {
        in_place(|| sandbox_needs(root))
    }

    fn is_install(&self, words: &[&str]) -> bool {
        installs(words)
    }

    async fn install(&self, root: &Path) -> Result<(), Fault> {
        npm_install(&self.launcher.in_role(Role::Install), root).await
    }

    fn obstacle(&self, root: &Path) -> Option<Fault> {
        in_place(|| missing_dependencies(root))
    }

    fn is_test_support(&self, path: &RepoPath) -> bool {
        files::is_test_support(path)
    }

    fn ci_install_command(&self, root: &Path) -> String {
        in_place(|| install_for_ci(root))
    }
}

pub async fn npm_install(launcher: &Launcher, folder: &Path) -> Result<(), Fault> {
    require_node(launcher, folder).await?;
    let failed =
        |why: String| Fault::new(format!("`npm install` failed: {why}"), "It needs npm and access to its registry.");
    let npm = Program::new(["npm", "install", "--no-audit", "--no-fund", "--prefer-offline"], folder);
    let done =
        launcher.run(&npm, Duration::from_secs(900), 1 << 16).await.map_err(|error| failed(error.to_string()))?;
    done.succeeded().then_some(()).ok_or_else(|| failed(done.output(1500)))
}

fn sandbox_needs(root: &Path) -> SandboxNeeds {
    // pnpm would take the repo for another disk, and start a new store there.
    let modules = std::fs::read_to_string(root.join("node_modules/.modules.yaml")).unwrap_or_default();
    let store = modules.lines().find_map(|line| {
        let folder = line.split_once(':').filter(|(key, _)| key.contains("storeDir"))?.1.trim_matches([' ', '"', ',']);
        Some(Path::new(folder).parent()?.display().to_string())
    });
    let names = ["npm_config_store_dir", "pnpm_config_store_dir"];
    SandboxNeeds {
        dependency_caches: &[".cache", ".tmp", ".vite", ".vite-temp", ".astro"],
        self_writing_packages: &["vitest/dist"],
        home_caches: &[".cache", ".npm", "Library/Caches"],
        package_cache: match Manager::of(root) {
            Manager::Pnpm if cfg!(target_os = "macos") => "Library/pnpm/store",
            Manager::Pnpm => ".local/share/pnpm/store",
            Manager::Yarn => ".yarn/berry",
            Manager::Bun => ".bun/install/cache",
            Manager::Npm => ".npm",
        },
        install_env: store.iter().flat_map(|store| names.map(|name| (name.to_owned(), store.clone()))).collect(),
    }
}

fn installs(words: &[&str]) -> bool {
    let [manager, rest @ ..] = words else { return false };
    let (mut rest, mut names) = (rest.iter(), Vec::new());
    while let Some(word) = rest.next() {
        let option = word.split('=').next().unwrap_or(word);
        // To pnpm, `-w` is the workspace's root.
        let names_a_package = PLACE_OPTIONS.contains(&option) || (*manager == "npm" && option == "-w");
        match () {
            () if names_a_package && option == *word => drop(rest.next()),
            () if names_a_package || PLAIN_OPTIONS.contains(&option) || option.starts_with("--save") => {}
            // An address could carry the repo's content away.
            () if word.starts_with('-') || word.contains("://") => return false,
            () => names.push(*word),
        }
    }
    let verb = match names[..] {
        ["workspace", _, verb, ..] | [verb, ..] => verb,
        [] => return *manager == "yarn",
    };
    ["npm", "pnpm", "yarn", "bun"].contains(manager) && INSTALLING.contains(&verb)
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_plain_install_is_one() {
        let installs = |line: &str| super::installs(&line.split(' ').collect::<Vec<_>>());
        assert!(
            ["npm i -D zod@4", "pnpm --filter web add zod", "yarn", "bun add --cwd a zod", "npm -w a i zod"]
                .into_iter()
                .all(installs)
        );
        let others =
            ["npm test", "npm i -g x", "npm i --script-shell=./x", "npm i http://a.invalid/x", "./npm i", "npm"];
        assert!(!others.into_iter().any(installs));
    }
}
