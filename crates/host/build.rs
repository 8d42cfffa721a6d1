//! Turns gitleaks' rules, as the `secrets_scanner` crate bundles them, into a table that costs nothing to load.

use std::path::Path;

fn main() {
    let rules: toml::Table = secrets_scanner::rules::BUNDLED_RULES.parse().expect("the rules are TOML");
    let row = |rule: &toml::Value| {
        let (id, keywords) = (rule.get("id")?.as_str()?, rule.get("keywords")?.as_array()?);
        // The others go by a variable's name or by a path, and would mask ordinary code.
        let is_precise = !id.contains('.') && !id.starts_with("generic") && !rule.as_table()?.contains_key("path");
        let keywords: Vec<&str> = keywords.iter().filter_map(toml::Value::as_str).collect();
        let entropy = rule.get("entropy").and_then(|least| least.as_float().or(Some(least.as_integer()? as f64)));
        let pattern = rule.get("regex")?.as_str()?;
        is_precise.then(|| {
            format!(
                "Rule {{ keywords: &{keywords:?}, pattern: {pattern:?}, entropy: {:?} }},\n",
                entropy.unwrap_or(0.0)
            )
        })
    };
    let rows: String = rules["rules"].as_array().into_iter().flatten().filter_map(row).collect();
    let file = Path::new(&std::env::var_os("OUT_DIR").expect("Cargo sets it")).join("rules.rs");
    std::fs::write(file, format!("&[{rows}]")).expect("OUT_DIR is writable");
    println!("cargo::rerun-if-changed=build.rs");
}
