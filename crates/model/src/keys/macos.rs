//! The keychain of macOS. It ties an item to the program that stored it, and would ask for the password
//! after each upgrade of forge, so the system's own tool does the storing.

use super::command::output_of;

const TOOL: &str = "/usr/bin/security";

/// The key goes in through standard input, since anyone can read a command line.
pub fn store(origin: &str, key: &str) -> Result<(), String> {
    let hex: String = key.bytes().map(|byte| format!("{byte:02x}")).collect();
    output_of(&duct::cmd!(TOOL, "-i").stdin_bytes(format!("add-generic-password -U -s forge -a {origin} -X {hex}\n")))
        .map(drop)
}

pub fn find(origin: &str) -> Result<String, String> {
    output_of(&duct::cmd!(TOOL, "find-generic-password", "-s", "forge", "-a", origin, "-w"))
}

pub fn remove(origin: &str) -> Result<(), String> {
    output_of(&duct::cmd!(TOOL, "delete-generic-password", "-s", "forge", "-a", origin)).map(drop)
}
