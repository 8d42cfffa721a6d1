//! Telling from a program's output that the sandbox stood in its way.

use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;

use forge_config::Permit;
use forge_sandbox::{Access, Network, Strength};
use regex::Regex;

use super::{Role, Sandbox};

static NO_ROUTE: LazyLock<Regex> = LazyLock::new(|| {
    let lookup = if cfg!(target_os = "linux") { "EAI_AGAIN" } else { "ENOTFOUND" };
    let pattern = format!(
        r"getaddrinfo {lookup} \w|(?:connect|send) (?:ENETUNREACH|EPERM) [\d:]|Network is unreachable|Temporary failure in name resolution|Could not resolve host"
    );
    Regex::new(&pattern).expect("a valid pattern")
});
/// As runtimes put it, then as a tool and as a shell do.
static FILE_ERROR: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x) (?<code> EROFS | EACCES | EPERM | ENOENT ): [^,\n]+ ,\ (?<call> \w+ )\ (?: '[^'\n]+'\ ->\ )? '(?<path> [^'\n]+ )'
        | (?: ['‘](?<quoted> [^'’\n]+ )['’] | (?<bare> [^\s:]+ ) ):\ (?: Read-only\ file\ system | Permission\ denied | Operation\ not\ permitted )";
    Regex::new(pattern).expect("a valid pattern")
});

impl Sandbox {
    /// What a child would have needed, if `output` shows that it was refused something that the sandbox withholds.
    pub fn missing_permit(&self, role: Role, output: &str) -> Option<Permit> {
        let hints = [
            "EAI_",
            "ENO",
            "ENET",
            "EROFS",
            "EACCES",
            "EPERM",
            "unreachable",
            "resol",
            "Read-only",
            "denied",
            "permitted",
        ];
        let policy = hints.iter().any(|hint| output.contains(hint)).then(|| self.policy(role, None).ok())??;
        if policy.network != Network::Open && self.strength == Strength::Full && NO_ROUTE.is_match(output) {
            return Some(Permit::Network);
        }
        FILE_ERROR.captures_iter(output).find_map(|found| {
            let named = ["path", "quoted", "bare"].iter().find_map(|name| found.name(name))?;
            let path = normal(&self.workspace.root().join(named.as_str()));
            let makes_a_folder = found.name("call").is_some_and(|call| call.as_str() == "mkdir");
            // Making a folder with its parents, some runtimes report a read-only one as missing.
            let is_missing = found.name("code").is_some_and(|code| code.as_str() == "ENOENT") && !makes_a_folder;
            let is_itself = path.exists() || makes_a_folder;
            let to_write = || Permit::Write(if is_itself { &path } else { path.parent().unwrap_or(&path) }.to_owned());
            match policy.access(&path) {
                Access::Hidden | Access::Redirected(_)
                    if self.strength == Strength::Full && is_missing && path.exists() =>
                {
                    Some(Permit::Read(path))
                }
                // Seatbelt refuses what Linux hides.
                Access::Hidden if cfg!(target_os = "macos") && path.exists() => Some(Permit::Read(path)),
                // Another user's file is refused outside the sandbox too.
                Access::ReadOnly | Access::Ephemeral | Access::Hidden if !is_missing && is_ours(&path) => {
                    Some(to_write())
                }
                _ => None,
            }
        })
    }
}

fn is_ours(path: &Path) -> bool {
    let nearest = path.ancestors().find(|path| path.exists());
    nearest.is_some_and(|path| nix::unistd::access(path, nix::unistd::AccessFlags::W_OK).is_ok())
}

fn normal(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut path, component| {
        if component == Component::ParentDir {
            path.pop();
        } else {
            path.push(component);
        }
        path
    })
}
