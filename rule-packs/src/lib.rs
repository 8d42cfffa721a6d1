//! The rule packs: one folder of YAML for each.

pub const TYPESCRIPT_GUARDS: &str = include_str!("../typescript/guards.yaml");
