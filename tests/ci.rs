//! The gate in CI: its formats, its base and its shards.

use serde_json::json;

use crate::support::*;

const HOSTILE: &str = "a,b: 100%\n::error::<&>\"|[x](y)\u{7}";

fn failing_with_hostile_text() -> Repo {
    let test = format!("require(\"node:test\")({}, () => {{\n  throw new Error(\"no\");\n}});\n", json!(HOSTILE));
    Repo::bare()
        .write("web/package.json", r#"{"scripts": {"test": "node --test"}}"#)
        .write("web/a, b.test.cjs", test)
        .commit()
}

#[test]
fn each_format_carries_the_finding_and_keeps_its_text_inert() {
    let repo = failing_with_hostile_text();
    let gate = |format| {
        Ran::of(
            repo.command(FORGE)
                .env("GITHUB_STEP_SUMMARY", "../summary.md")
                .args(["-C", "web", "gate", "--format", format]),
        )
        .exits(1)
    };
    let github = gate("github").stdout;
    let commands: Vec<&str> = github.lines().filter(|line| line.trim_start().starts_with("::")).collect();
    assert_eq!(
        commands,
        [
            "::error file=web/a%2C b.test.cjs,line=2,col=9,title=tests test-failed::a,b: 100%25%0A::error::<&>\"|[x](y): no"
        ]
    );
    let summary = repo.read("../summary.md");
    assert!(summary.starts_with("## forge: red") && !summary.contains("[x]") && !summary.contains("<&>"), "{summary}");

    let sarif = gate("sarif").json();
    let result = &sarif["runs"][0]["results"][0];
    assert_eq!(
        (&sarif["version"], &result["ruleId"], &result["level"]),
        (&json!("2.1.0"), &json!("test-failed"), &json!("error"))
    );
    assert_eq!(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], "web/a%2C%20b.test.cjs");
    assert_eq!(gate("gitlab").json()[0]["location"], json!({"path": "web/a, b.test.cjs", "lines": {"begin": 2}}));

    let junit = gate("junit").stdout;
    let junit = roxmltree::Document::parse(&junit).unwrap();
    assert_has(junit.descendants().find(|node| node.has_tag_name("failure")).unwrap().text().unwrap(), &["<&>\"|"]);
}

#[test]
fn no_verdict_shows_in_every_format() {
    let repo = Repo::bare().with_project_files();
    for format in ["json", "sarif", "github", "junit", "gitlab"] {
        assert_has(&repo.forge(&["gate", "--format", format]).exits(3).stdout, &["not installed"]);
    }
}

#[test]
fn the_base_is_the_pull_requests_target_the_previous_push_or_the_default_branch() {
    let repo = Repo::bare()
        .write("forge.toml", "gate = [\"true\"]\n")
        .commit()
        .sh("git checkout -qb release")
        .commit()
        .sh("git checkout -qb topic")
        .commit()
        .commit();
    let commit = |name: &str| json!(shell(&repo.root, &format!("git rev-parse {name}")).trim());
    let base = |variables: &[(&str, &str)]| {
        Ran::of(repo.command(FORGE).envs(variables.iter().copied()).args(["gate", "--format", "json"])).exits(0).json()
            ["base"]
            .clone()
    };
    assert_eq!(base(&[]), commit("main"));
    assert_eq!(base(&[("GITHUB_BASE_REF", "release")]), commit("release"));
    assert_eq!(base(&[("CI_COMMIT_BEFORE_SHA", commit("HEAD~").as_str().unwrap())]), commit("HEAD~"));
    assert_eq!(base(&[("CI_COMMIT_BEFORE_SHA", &"0".repeat(40))]), commit("main"));
    repo.gate(&["--base", "nowhere"]).exits(2).says(&["nowhere"]);

    let repo = repo.sh("git clone -q --depth 1 --no-local . ../shallow");
    let in_shallow = Ran::of(repo.command(FORGE).env("GITHUB_BASE_REF", "main").args(["-C", "../shallow", "gate"]));
    in_shallow.exits(3).says(&["shallow clone", "fetch-depth: 0"]);
}

#[test]
fn shards_together_do_each_piece_of_work_once() {
    let repo = Repo::new().swap(BUG).swap(TYPE_ERROR).swap(LINT_ERROR).commit().swap((
        "src/duration.test.ts",
        "toBe(90)",
        "toBeDefined()",
    ));
    let mut errors: Vec<String> =
        ["1/3", "2/3", "3/3"].iter().flat_map(|shard| repo.gate(&["--shard", shard]).errors()).collect();
    let mut whole = repo.gate(&[]).errors();
    errors.sort();
    whole.sort();
    assert_eq!((whole.len(), &errors), (4, &whole));
    Repo::new().gate(&["--shard", "9/9"]).exits(0);
    repo.gate(&["--shard", "0/3"]).exits(2);
}

#[test]
fn init_writes_valid_settings_and_a_hook_that_stops_a_red_push() {
    let repo = Repo::new().sh("git init -q --bare ../remote && git remote add origin ../remote");
    repo.forge(&["init", "--workflow", "--hook", "pre-push"])
        .exits(0)
        .says(&["Wrote forge.toml", "Wrote .github/workflows/forge.yml"]);
    assert_has(
        &repo.read(".github/workflows/forge.yml"),
        &["fetch-depth: 0", "run: npm install", "forge gate --format github"],
    );
    let path =
        format!("{}:{}", std::path::Path::new(FORGE).parent().unwrap().display(), std::env::var("PATH").unwrap());
    let push = |repo: &Repo| Ran::of(repo.command("git").env("PATH", &path).args(["push", "origin", "main"]));
    push(&repo).exits(0);
    let repo = repo.swap(TYPE_ERROR).commit();
    push(&repo).exits(1).says(&["TS2322"]);

    let every_example = repo.read("forge.toml").replace("\n# ", "\n");
    let repo = repo.write("forge.toml", &every_example);
    repo.forge(&["init"]).exits(0).says(&["Left forge.toml"]);
    assert_eq!(repo.read("forge.toml"), every_example);
}
