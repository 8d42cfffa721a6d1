//! Enforces the architecture: the direction of imports, the size of crates, and that only adapters know a stack.

mod cycles;
mod layers;
mod words;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Result, bail};

const MOST_LINES: usize = 7000;
const MOST_LINES_OF_THE_CLI: usize = 4499;

pub fn run(root: &Path) -> Result<()> {
    let mut files = BTreeMap::new();
    for entry in ignore::Walk::new(root) {
        let entry = entry?;
        if let Ok(text) = fs::read_to_string(entry.path()) {
            files.insert(entry.path().strip_prefix(root)?.to_string_lossy().into_owned(), text);
        }
    }
    let faults = faults_in(&files)?;
    if !faults.is_empty() {
        bail!("{}\nSee docs/architecture.md.", faults.join("\n"));
    }
    println!("tidy: no fault");
    Ok(())
}

fn faults_in(files: &BTreeMap<String, String>) -> Result<Vec<String>> {
    let mut faults: Vec<String> = files.iter().flat_map(|(path, text)| words::faults_in(path, text)).collect();
    for (folder, manifest) in files.iter().filter_map(|(path, text)| Some((path.strip_suffix("/Cargo.toml")?, text))) {
        let own = files.iter().filter_map(|(path, text)| {
            Some((path.strip_prefix(folder)?.strip_prefix('/')?.strip_suffix(".rs")?, text.as_str()))
        });
        let lines: usize = own.clone().map(|(_, text)| text.lines().count()).sum();
        let most = if folder == "crates/cli" { MOST_LINES_OF_THE_CLI } else { MOST_LINES };
        faults.extend((lines > most).then(|| format!("{folder}: has {lines} lines of Rust, and may have {most}")));
        faults
            .extend(layers::barred(folder, manifest)?.iter().map(|name| format!("{folder}: may not depend on {name}")));
        let cycles = cycles::among(own.filter_map(|(path, text)| Some((path.strip_prefix("src/")?, text))))?;
        faults.extend(cycles.iter().map(|cycle| format!("{folder}: modules import each other: {cycle}")));
    }
    Ok(faults)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn faults(files: &[(&str, &str)]) -> Vec<String> {
        faults_in(&files.iter().map(|(path, text)| (path.to_string(), text.to_string())).collect()).unwrap()
    }

    fn depending(folder: &str, on: &str) -> usize {
        faults(&[(&format!("{folder}/Cargo.toml"), &format!("[dependencies]\n{on}.workspace = true\n"))]).len()
    }

    #[test]
    fn dependencies_run_one_way_and_the_gate_knows_no_model() {
        let barred = [
            ("crates/gate", "forge-agent"),
            ("crates/gate", "forge-model"),
            ("crates/agent", "forge-fullstack"),
            ("crates/agent", "oxc_parser"),
            ("crates/new", "forge-seam"),
            ("adapters/x", "forge-gate"),
        ];
        assert_eq!(barred.map(|(folder, on)| depending(folder, on)), [1; 6]);
        let allowed =
            [("crates/agent", "forge-gate"), ("crates/cli", "forge-typescript"), ("adapters/x", "forge-host")];
        assert_eq!(allowed.map(|(folder, on)| depending(folder, on)), [0; 3]);
    }

    #[test]
    fn only_the_list_of_adapters_names_a_stack() {
        assert_eq!(faults(&[("crates/agent/src/a.md", "Run ESLint."), ("crates/cli/src/a.rs", "// On Node")]).len(), 2);
        assert_eq!(faults(&[("crates/seam/src/a.rs", "use std::fs;")]).len(), 1);
        assert_eq!(faults(&[("crates/cli/src/adapters.rs", "// TypeScript")]).len(), 0);
    }

    #[test]
    fn a_crate_may_not_outgrow_its_limit() {
        let of = |lines| faults(&[("crates/cli/Cargo.toml", ""), ("crates/cli/tests/a.rs", &"\n".repeat(lines))]).len();
        assert_eq!([of(4499), of(4500)], [0, 1]);
    }
}
