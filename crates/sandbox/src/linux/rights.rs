//! Gaining the rights that building a sandbox takes, and giving up all that the program in it must not have.

use std::io;
use std::path::Path;

use landlock::{ABI, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr, path_beneath_rules};
use nix::sched::{CloneFlags, unshare};
use nix::unistd::{getegid, geteuid};
use rustix::thread::{self, CapabilitySet, CapabilitySets};

use super::doing;
use crate::{Access, Policy, Strength};

/// What root needs to work on files that belong to another user, as it often does in a container.
const ROOT_KEEPS: CapabilitySet = CapabilitySet::CHOWN
    .union(CapabilitySet::DAC_OVERRIDE)
    .union(CapabilitySet::FOWNER)
    .union(CapabilitySet::KILL)
    .union(CapabilitySet::SETUID)
    .union(CapabilitySet::SETGID)
    .union(CapabilitySet::NET_BIND_SERVICE);

pub fn become_able_to_mount() -> io::Result<()> {
    if !thread::capabilities(None)?.effective.contains(CapabilitySet::SYS_ADMIN | CapabilitySet::NET_ADMIN) {
        let (user, group) = (geteuid(), getegid());
        unshare(CloneFlags::CLONE_NEWUSER).map_err(doing("make a user namespace"))?;
        let maps = [
            ("setgroups", "deny".into()),
            ("uid_map", format!("{user} {user} 1")),
            ("gid_map", format!("{group} {group} 1")),
        ];
        for (file, text) in maps {
            std::fs::write(Path::new("/proc/self").join(file), text).map_err(doing("set up a user namespace"))?;
        }
    }
    // The sandbox's first process has to mount `/proc`, and would lose the right as it starts.
    let held = thread::capabilities(None)?;
    thread::set_capabilities(None, CapabilitySets { inheritable: CapabilitySet::SYS_ADMIN, ..held })?;
    Ok(thread::configure_capability_in_ambient_set(CapabilitySet::SYS_ADMIN, true)?)
}

pub fn give_up_privileges() -> io::Result<()> {
    let held = thread::capabilities(None)?;
    let kept = if geteuid().is_root() { ROOT_KEEPS & held.permitted } else { CapabilitySet::empty() };
    // Under this flag, no program that is started gets a right that its starter lacks.
    thread::set_no_new_privs(true)?;
    let sets = CapabilitySets { effective: kept, permitted: kept, inheritable: CapabilitySet::empty() };
    Ok(thread::set_capabilities(None, sets)?)
}

pub fn limit_writes(policy: &Policy, strength: Strength) -> io::Result<()> {
    let is_writable = |access: &Access| match access {
        Access::Writable | Access::Redirected(_) => true,
        Access::Ephemeral => strength == Strength::Full,
        Access::Hidden | Access::ReadOnly => false,
    };
    let devices: &[&str] = match strength {
        Strength::Full => &["/dev"],
        Strength::WritesOnly | Strength::JournalsOnly => {
            &["/dev/null", "/dev/zero", "/dev/full", "/dev/shm", "/dev/ptmx", "/dev/pts"]
        }
    };
    let paths = policy.paths.iter().filter(|(_, access)| is_writable(access)).map(|(path, _)| path.as_path());
    let writes = AccessFs::from_write(ABI::V3);
    let restrict = || {
        Ruleset::default()
            // A Landlock that does not know this right lets no file move to another folder.
            .set_compatibility(CompatLevel::HardRequirement)
            .handle_access(AccessFs::Refer)?
            .set_compatibility(CompatLevel::BestEffort)
            .handle_access(writes)?
            .create()?
            .add_rules(path_beneath_rules(paths.chain(devices.iter().map(Path::new)), writes))?
            .restrict_self()
    };
    restrict().map(drop).map_err(doing("use Landlock"))
}
