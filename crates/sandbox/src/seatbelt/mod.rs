//! A policy as a profile for macOS's `sandbox-exec`.
//!
//! Of two rules for one operation the later wins. But a rule for `file-read-data` beats one for `file-read*` wherever it
//! stands, so rules that are to undo each other name the same operations.

use std::collections::BTreeSet;
use std::io;
use std::path::Path;

use crate::{Access, Network, Policy, Strength};

const BASE: &str = include_str!("base.sbpl");
const SYSTEM_TEMP: &str = "/private/tmp";
/// A socket that could be moved to a writable folder could be called there. Nx also loads code from its folder.
const OTHERS_IN_TEMP: &str = r#"(regex #"^/private/tmp/(com\.apple\.launchd\.|ssh-|tmux-|\.nx)") (require-all (subpath "/private/tmp") (vnode-type SOCKET))"#;
const DATABASE_SOCKETS: &str = r#"(path-regex #"/(\.s\.PGSQL|mysql|mariadb|redis|valkey|mongodb|memcached)[^/]*$")"#;
const RESOLVER_SOCKET: &str = r#"(path-literal "/private/var/run/mDNSResponder")"#;

#[cfg(not(target_os = "linux"))]
pub fn act_as_helper() {}

/// What to put before a command line to run it under `policy`. Nothing can be redirected here, so a cache is written in place.
pub fn command_prefix(
    policy: &Policy,
    _: Strength,
    _: impl FnOnce(&[u8]) -> io::Result<String>,
) -> io::Result<Vec<String>> {
    let Profile { rules, paths } = Profile::of(policy);
    let mut words = temp_variables(policy);
    words.push("/usr/bin/sandbox-exec".into());
    words.extend(paths.iter().enumerate().map(|(index, path)| format!("-DP{index}={}", path.display())));
    words.extend(["-p".into(), rules.join("\n"), "--".into()]);
    Ok(words)
}

/// For tools that ignore TMPDIR, and would put a socket where it cannot be called.
fn temp_variables(policy: &Policy) -> Vec<String> {
    let Some(Access::Redirected(own)) = policy.paths.get(Path::new(SYSTEM_TEMP)) else { return Vec::new() };
    vec![
        "/usr/bin/env".into(),
        format!("MAC_CHROMIUM_TMPDIR={}", own.display()),
        format!("NX_SOCKET_DIR={}", own.join("nx").display()),
        // It would outlive the command, and serve the user's own shell from inside the sandbox.
        "NX_DAEMON=false".into(),
    ]
}

fn is_writable(access: &Access) -> bool {
    matches!(access, Access::Writable | Access::Redirected(_))
}

struct Profile<'a> {
    rules: Vec<String>,
    paths: Vec<&'a Path>,
}

impl<'a> Profile<'a> {
    fn of(policy: &'a Policy) -> Self {
        let base = BASE.lines().filter(|line| line.starts_with('(')).map(String::from);
        let mut profile = Self { rules: base.collect(), paths: Vec::new() };
        profile.rule_files(policy);
        profile.clear_the_way(policy);
        profile.pin_folders(policy);
        profile.rule_the_network(policy);
        profile
    }

    /// Paths go in as parameters, so none is ever parsed.
    fn parameter(&mut self, path: &'a Path) -> String {
        let index = self.paths.iter().position(|known| *known == path).unwrap_or_else(|| {
            self.paths.push(path);
            self.paths.len() - 1
        });
        format!("(param \"P{index}\")")
    }

    fn rule_files(&mut self, policy: &'a Policy) {
        // A folder sorts before what is in it.
        for (path, access) in &policy.paths {
            let name = self.parameter(path);
            self.rules.push(match access {
                // Vite reads a `.env` that it can `stat`, and crashes if it may not.
                Access::Hidden => format!("(deny file-read* file-write* (subpath {name}))"),
                Access::Writable | Access::Redirected(_) => format!("(allow file-read* file-write* (subpath {name}))"),
                Access::ReadOnly | Access::Ephemeral => {
                    format!("(allow file-read* (subpath {name})) (deny file-write* (subpath {name}))")
                }
            });
            if path == Path::new(SYSTEM_TEMP) {
                self.rules.push(format!("(deny file-write* {OTHERS_IN_TEMP})"));
            }
        }
    }

    /// Lets a program get through hidden folders to what it may read in them.
    fn clear_the_way(&mut self, policy: &'a Policy) {
        let visible = policy.paths.iter().filter(|(_, access)| **access != Access::Hidden);
        let on_the_way: BTreeSet<&Path> = visible.flat_map(|(path, _)| path.ancestors()).collect();
        // Some runtimes list every folder above the current one.
        for folder in on_the_way.iter().filter(|folder| *policy.access(folder) == Access::Hidden) {
            let name = self.parameter(folder);
            self.rules.push(format!("(allow file-read* (literal {name}))"));
        }
        // A version manager reaches its programs through a chain of links.
        self.rules.push("(allow file-read-metadata (vnode-type DIRECTORY) (vnode-type SYMLINK))".into());
        // `file-read*` leaves this out, and many tools take a file that exists for one that they can read.
        for path in policy.paths.keys().filter(|path| !on_the_way.contains(path.as_path())) {
            let name = self.parameter(path);
            self.rules.push(format!("(deny file-test-existence (literal {name}))"));
        }
    }

    /// A rule goes by name, so renaming a folder would take what is in it out of its rule.
    fn pin_folders(&mut self, policy: &'a Policy) {
        let folders: BTreeSet<&Path> = policy.paths.keys().flat_map(|path| path.ancestors()).collect();
        for folder in folders.into_iter().filter(|folder| is_writable(policy.access(folder))) {
            let name = self.parameter(folder);
            self.rules.push(format!("(deny file-write-unlink (require-all (literal {name}) (vnode-type DIRECTORY)))"));
        }
    }

    fn rule_the_network(&mut self, policy: &'a Policy) {
        let call = |socket: &str| format!("(allow network-outbound (remote unix-socket {socket}))");
        match &policy.network {
            Network::Closed => self.rules.push("(deny network-outbound)".into()),
            Network::Local { barred, .. } => {
                let port = |verb, port: &str| format!("({verb} network-outbound (remote ip \"localhost:{port}\"))");
                self.rules.extend(["(deny network-outbound)".into(), port("allow", "*"), call(DATABASE_SOCKETS)]);
                self.rules.extend(barred.iter().map(|number| port("deny", &number.to_string())));
            }
            // A daemon such as Docker's would do anything that it is asked.
            Network::Open => self.rules.extend([
                "(deny network-outbound (remote unix-socket))".into(),
                call(RESOLVER_SOCKET),
                call(DATABASE_SOCKETS),
            ]),
        }
        // What is redirected is shared with the rest of the machine here, so its sockets are not the sandbox's own.
        for (path, _) in policy.paths.iter().filter(|(_, access)| **access == Access::Writable) {
            let name = self.parameter(path);
            self.rules.push(call(&format!("(subpath {name})")));
        }
    }
}

#[cfg(test)]
mod tests;
