//! What `cargo xtask dist` builds, used as it would be after a download.

use std::path::Path;

use crate::support::*;

const CHECKOUT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

#[test]
fn a_release_installs_from_its_archive_through_npx_and_in_the_action() {
    let repo = Repo::new();
    let release = repo.home().join("forge/releases/download/v1.2.3");
    // Packing takes far longer with the symbols.
    let binary = repo.home().join("stripped");
    shell(&repo.root, &format!("strip -o '{}' '{FORGE}'", binary.display()));
    let mut dist = std::process::Command::new(env!("CARGO"));
    Ran::of(dist.args(["xtask", "dist", "--binary"]).arg(&binary).arg("--out").arg(&release).current_dir(CHECKOUT))
        .exits(0);
    let bash = |script: &str| {
        let mut command = repo.command("bash");
        command.args(["-euo", "pipefail", "-c", script]).env("RELEASE", &release).env("GITHUB_ACTION_PATH", CHECKOUT);
        command.env("npm_config_cache", repo.home().join("npm")).env("RUNNER_TEMP", repo.home());
        command
    };

    Ran::of(&mut bash("npx --yes --offline --package \"$RELEASE\"/*.tgz forge-gate gate --only types"))
        .exits(0)
        .says(&["types"]);

    let action: serde_json::Value =
        serde_saphyr::from_str(&std::fs::read_to_string(Path::new(CHECKOUT).join("action.yml")).unwrap()).unwrap();
    let step = |place: usize| {
        let mut command = bash(action["runs"]["steps"][place]["run"].as_str().unwrap());
        command.env("GITHUB_SERVER_URL", format!("file://{}", repo.home().display()));
        Ran::of(command.env("REPOSITORY", "forge").env("REF", "v1.2.3").env("ARGUMENTS", "--only\ntypes"))
    };
    step(0).exits(0);
    let old_node = format!("node() {{ echo v24.1.0; }}; {}", action["runs"]["steps"][0]["run"].as_str().unwrap());
    Ran::of(&mut bash(&old_node)).exits(3).says(&["::error::forge needs Node 26"]);
    shell(&repo.root, "echo 'export const n: string = 1;' > src/n.ts");
    step(2).exits(1).says(&["::error file=src/n.ts,line=1"]);

    Ran::of(&mut bash("rm \"$RUNNER_TEMP/forge/bin/forge\"; echo >> \"$RELEASE\"/*.tar.gz")).exits(0);
    step(0).exits(1).says(&["FAILED"]);
    assert!(!repo.home().join("forge/bin/forge").exists());
}

#[test]
fn completions_and_the_man_page_follow_the_name_that_forge_is_installed_under() {
    let repo = Repo::bare().sh(&format!("ln -s '{FORGE}' tsgate"));
    let completes = "source <(./tsgate completions bash); COMP_WORDS=(tsgate gate --prov); COMP_CWORD=2; \
                     $(complete -p tsgate | grep -o '_[a-z_]*') tsgate --prov gate; echo \"${COMPREPLY[@]}\"";
    assert_eq!(Ran::of(repo.command("bash").args(["-c", completes])).exits(0).stdout, "--prove\n");
    let page = Ran::of(repo.command("sh").args(["-c", "./tsgate man | groff -man -ww -Tutf8 -P-cbou"])).exits(0);
    assert_eq!(page.stderr, "");
    page.says(&["tsgate eval", "--from-commit"]);
    Ran::of(repo.command(repo.root.join("tsgate").to_str().unwrap()).args(["resume", "zzz"]))
        .exits(2)
        .says(&["`tsgate sessions`"]);
}
