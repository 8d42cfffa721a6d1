use std::fs;
use std::os::unix::fs::symlink;
use std::os::unix::net::UnixListener;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

use super::*;

const LOCAL: Network = Network::Local { barred: Vec::new(), exposed: None };

/// As for a model's command, in a repo among the user's other projects.
fn policy_in(top: &Path, network: Network) -> Policy {
    let paths = [
        (SYSTEM_TEMP, Access::Redirected(top.join("temp"))),
        ("temp", Access::Writable),
        ("me/Library", Access::Hidden),
        ("me/Library/Application Support/tool/v1", Access::ReadOnly),
        ("me/Library/Caches", Access::Ephemeral),
        ("me/code", Access::Hidden),
        ("me/code/work/shop", Access::Writable),
        ("me/code/work/shop/.env", Access::Hidden),
        ("me/code/work/shop/.git", Access::ReadOnly),
        ("me/code/work/shop/apps/web/.env", Access::Hidden),
    ];
    let paths = paths.map(|(name, access)| (top.join(name), access)).into();
    Policy { paths, network, stage: top.join("stage"), journals: Vec::new(), background: None }
}

fn prefix(policy: &Policy) -> Vec<String> {
    command_prefix(policy, Strength::Full, |_| unreachable!()).unwrap()
}

/// The profile, with each path in place of its parameter.
fn text(network: Network) -> String {
    let words = prefix(&policy_in("/Users".as_ref(), network));
    let parameters = words.iter().filter_map(|word| word.strip_prefix("-D")?.split_once('='));
    parameters.fold(words[words.len() - 2].clone(), |text, (name, path)| {
        text.replace(&format!("(param \"{name}\")"), &format!("{path:?}"))
    })
}

/// The first string of each rule that starts with `start`.
fn named_by(start: &str, network: Network) -> Vec<String> {
    text(network).lines().filter_map(|rule| Some(rule.strip_prefix(start)?.split('"').nth(1)?.to_owned())).collect()
}

#[test]
fn a_command_gets_this_profile() {
    insta::assert_snapshot!(text(Network::Local { barred: vec![3128], exposed: None }));
}

#[test]
fn every_rule_is_whole_and_every_parameter_is_given() {
    assert!(BASE.lines().all(|line| line.is_empty() || line.starts_with(['(', ';'])));
    for text in [Network::Closed, LOCAL, Network::Open].map(text) {
        assert!(text.lines().all(|rule| rule.matches('(').count() == rule.matches(')').count()), "{text}");
        assert!(!text.contains("(param"), "{text}");
    }
}

#[test]
fn no_path_enters_the_profile() {
    let words = prefix(&policy_in("/odd \") name".as_ref(), LOCAL));
    assert!(words.iter().any(|word| word.starts_with("-DP") && word.ends_with("=/odd \") name/me/code")));
    assert!(!words[words.len() - 2].contains("odd"));
}

#[test]
fn a_secret_file_seems_not_to_be_there() {
    let secrets = ["/Users/me/code/work/shop/.env", "/Users/me/code/work/shop/apps/web/.env"];
    assert_eq!(named_by("(deny file-test-existence", LOCAL), secrets);
    assert_eq!(named_by("(deny file-read* ", LOCAL)[2..], secrets);
}

#[test]
fn only_the_hidden_folders_above_something_readable_can_be_listed() {
    let folders = ["Library", "Library/Application Support", "Library/Application Support/tool", "code", "code/work"];
    assert_eq!(named_by("(allow file-read* (literal", LOCAL), folders.map(|name| format!("/Users/me/{name}")));
}

#[test]
fn no_folder_above_a_secret_can_be_renamed() {
    let folders = ["", "/apps", "/apps/web"].map(|name| format!("/Users/me/code/work/shop{name}"));
    assert_eq!(named_by("(deny file-write-unlink", LOCAL)[..3], folders);
}

#[test]
fn the_system_temp_folder_is_writable_but_its_sockets_cannot_be_called() {
    assert!(named_by("(allow file-read* file-write*", LOCAL).contains(&SYSTEM_TEMP.into()));
    for network in [Network::Closed, LOCAL, Network::Open] {
        let folders = named_by("(allow network-outbound (remote unix-socket (subpath", network);
        assert_eq!(folders, ["/Users/me/code/work/shop", "/Users/temp"]);
    }
}

#[test]
fn an_open_network_has_the_resolver_but_no_daemon_and_a_closed_one_has_no_database() {
    let (open, closed) = (text(Network::Open), text(Network::Closed));
    assert!(open.find("(deny network-outbound (remote unix-socket))").unwrap() < open.find("mDNSResponder").unwrap());
    assert!(!open.contains("(deny network-outbound)") && closed.contains("(deny network-outbound)"));
    assert!(!["PGSQL", "localhost", "mDNSResponder"].iter().any(|word| closed.contains(word)));
}

#[test]
fn tools_that_ignore_tmpdir_are_sent_to_it() {
    let words = prefix(&policy_in("/Users".as_ref(), LOCAL));
    assert_eq!(words[..3], ["/usr/bin/env", "MAC_CHROMIUM_TMPDIR=/Users/temp", "NX_SOCKET_DIR=/Users/temp/nx"]);
}

/// The files of `policy_in`, for tests of the real `sandbox-exec`.
struct Machine {
    top: PathBuf,
    _folder: TempDir,
}

impl Machine {
    fn new() -> Self {
        let folder = TempDir::new_in("/var/tmp").unwrap();
        let top = folder.path().canonicalize().unwrap();
        for name in [
            "temp/file",
            "me/Library/Mail/file",
            "me/Library/Application Support/tool/v1/file",
            "me/code/work/other/file",
            "me/code/work/shop/.env",
            "me/code/work/shop/.git/file",
            "me/code/work/shop/apps/web/.env",
        ] {
            fs::create_dir_all(top.join(name).parent().unwrap()).unwrap();
            fs::write(top.join(name), "text").unwrap();
        }
        symlink("v1", top.join("me/Library/Application Support/tool/default")).unwrap();
        Self { top, _folder: folder }
    }

    /// Every line has to succeed.
    fn check(&self, network: Network, lines: &[&str]) {
        let words = prefix(&policy_in(&self.top, network));
        for line in lines {
            let mut command = Command::new(&words[0]);
            command.args(&words[1..]).args(["/bin/sh", "-c", line]).current_dir(self.top.join("me/code/work/shop"));
            let done = command.env("HOME", self.top.join("me")).env("TMPDIR", self.top.join("temp")).output().unwrap();
            assert!(done.status.success(), "{line}: {}", String::from_utf8_lossy(&done.stderr));
        }
    }
}

#[test]
#[cfg_attr(not(target_os = "macos"), ignore = "needs macOS")]
fn a_confined_program_can_do_ordinary_work() {
    let lines = [
        "touch new $TMPDIR/new && cat .git/file",
        "ls .. ../.. && /bin/pwd -P",
        "cat ~/Library/Application\\ Support/tool/default/file",
        "rm $(mktemp /tmp/forge-test.XXXXXX) $(mktemp)",
        "script -q /dev/null true",
    ];
    for network in [Network::Closed, LOCAL, Network::Open] {
        Machine::new().check(network, &lines);
    }
}

#[test]
#[cfg_attr(not(target_os = "macos"), ignore = "needs macOS")]
fn a_confined_program_sees_no_secret_and_writes_nothing_protected() {
    let reads = ["! stat .env", "! cat .env", "! cat ../other/file", "! cat ~/Library/Mail/file"];
    let writes = ["! rm .env", "! mv apps moved", "! touch .git/new", "! touch ~/new"];
    Machine::new().check(LOCAL, &[reads, writes].concat());
}

#[test]
#[cfg_attr(not(target_os = "macos"), ignore = "needs macOS")]
fn a_confined_program_calls_its_own_sockets_and_databases_but_no_daemon() {
    let machine = Machine::new();
    for name in ["temp/own.sock", "me/.s.PGSQL.5432", "me/daemon.sock"] {
        let listener = UnixListener::bind(machine.top.join(name)).unwrap();
        std::thread::spawn(move || listener.incoming().for_each(drop));
    }
    for network in [LOCAL, Network::Open] {
        machine.check(network, &["nc -U $TMPDIR/own.sock", "nc -U ~/.s.PGSQL.5432", "! nc -U ~/daemon.sock"]);
    }
}
