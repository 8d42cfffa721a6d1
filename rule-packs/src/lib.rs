//! The rule packs: one folder of YAML for each. `docs/rules.md` describes the format.

/// Each pack's name, with the name and the text of each of its files.
pub const PACKS: &[(&str, &[(&str, &str)])] = include!(concat!(env!("OUT_DIR"), "/packs.rs"));
