//! A policy as a profile for macOS's `sandbox-exec`.

use std::io;
use std::path::Path;

use crate::{Access, Network, Policy, Strength};

#[cfg(not(target_os = "linux"))]
pub fn act_as_helper() {}

/// What to put before a command line to run it under `policy`. Nothing can be redirected here, so a cache is written in place.
pub fn command_prefix(
    policy: &Policy,
    _: Strength,
    _: impl FnOnce(&[u8]) -> io::Result<String>,
) -> io::Result<Vec<String>> {
    let mut rules = vec![
        "(version 1) (allow default) (deny file-write*) (deny appleevent-send) (deny lsopen) (deny job-creation)"
            .into(),
        "(deny signal) (allow signal (target same-sandbox))".into(),
        r#"(deny mach-lookup (global-name "com.apple.SecurityServer"))"#.into(),
        r#"(allow file-write* (literal "/dev/null" "/dev/zero" "/dev/ptmx" "/dev/dtracehelper") (subpath "/dev/fd"))"#
            .to_owned(),
    ];
    let mut arguments = vec!["/usr/bin/sandbox-exec".to_owned()];
    // Later rules win, and a folder sorts before what is in it. Paths go in as parameters, so none is ever parsed.
    for (index, (path, access)) in policy.paths.iter().enumerate() {
        arguments.push(format!("-DP{index}={}", path.display()));
        let place = format!("(subpath (param \"P{index}\"))");
        let is_temporary = Path::new("/private/tmp") == path;
        rules.push(match access {
            Access::Hidden => format!("(deny file-read-data file-write* {place})"),
            Access::Redirected(_) if is_temporary => continue,
            Access::Writable | Access::Redirected(_) => format!("(allow file-read-data file-write* {place})"),
            Access::ReadOnly | Access::Ephemeral => {
                format!("(allow file-read-data {place}) (deny file-write* {place})")
            }
        });
    }
    if policy.network != Network::Open {
        rules.push("(deny network-outbound)".into());
    }
    if let Network::Local { barred, .. } = &policy.network {
        rules.push(r#"(allow network-outbound (remote ip "localhost:*"))"#.into());
        rules.extend(barred.iter().map(|port| format!("(deny network-outbound (remote ip \"localhost:{port}\"))")));
        for (index, _) in policy.paths.values().enumerate().filter(|(_, access)| **access == Access::Writable) {
            rules.push(format!("(allow network-outbound (remote unix-socket (subpath (param \"P{index}\"))))"));
        }
    }
    arguments.extend(["-p".into(), rules.join("\n"), "--".into()]);
    Ok(arguments)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_protected_path_follows_the_writable_one_and_no_name_enters_the_profile() {
        let paths = [("/a \") b/.git".into(), Access::ReadOnly), ("/a \") b".into(), Access::Writable)];
        let policy = Policy {
            paths: paths.into(),
            network: Network::Closed,
            stage: "/s".into(),
            journals: Vec::new(),
            background: None,
        };
        let prefix = command_prefix(&policy, Strength::Full, |_| unreachable!()).unwrap();
        assert_eq!(prefix[1..3], ["-DP0=/a \") b", "-DP1=/a \") b/.git"]);
        let place = |rule| prefix[4].find(rule).unwrap();
        assert!(place("file-write* (subpath (param \"P0\"") < place("(deny file-write* (subpath (param \"P1\""));
        assert!(!prefix[4].contains("/a ") && prefix[4].ends_with("(deny network-outbound)"));
    }
}
