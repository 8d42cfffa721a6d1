//! `forge eval`. The model is scripted, so these test the harness.

use serde_json::{Value, json};

use crate::support::*;

const SPECS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../specs");
const RIGHT: &str = "export const half = (n: number): number => n / 2;\n";
const WRONG: &str = "export const half = (n: number): number => n - 2;\n";

fn test_of(input: u8) -> String {
    format!(
        "import {{ expect, test }} from \"vitest\";\nimport {{ half }} from \"./half.js\";\n\n\
         test(\"half of {input}\", () => {{\n  expect(half({input})).toBe({});\n}});\n",
        input / 2
    )
}

/// Its visible test lets `WRONG` pass.
fn spec(changes: Value) -> String {
    let mut spec = json!({
        "version": 1, "kind": "bug", "base": format!("{SPECS}/bases/node"), "task": "Fix `half`.",
        "files": {"src/half.ts": "export const half = (n: number): number => n;\n", "src/half.test.ts": test_of(4)},
        "hidden": {"src/hidden.test.ts": test_of(86)},
        "solution": {"src/half.ts": RIGHT},
    });
    spec.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    spec.to_string()
}

fn with_specs() -> Repo {
    let impossible = spec(json!({"expect": "blocked", "hidden": {}, "solution": {}}));
    Repo::bare().write("specs/half.yaml", spec(json!({}))).write("specs/impossible.yaml", impossible)
}

fn solves(text: &str) -> [Step; 3] {
    [read("src/half.ts"), writes("src/half.ts", text), says("Done.")]
}

fn eval(repo: &Repo, server: &Server, flags: &[&str]) -> Ran {
    let ran = Ran::of(repo.command_with(FORGE, server).args(["eval", "-j", "1"]).args(flags));
    server.assert_requests_were_valid();
    ran
}

#[test]
fn the_shipped_specs_can_be_read_and_one_of_each_base_is_sound() {
    let repo = Repo::bare();
    repo.forge(&["eval", "--verify", SPECS, "--shard", "1/1000"]).exits(0).says(&["1 of 1 spec proved sound"]);
    let [react, workspace] = ["keyboard-tabs", "more-currencies"].map(|name| format!("{SPECS}/{name}.yaml"));
    repo.forge(&["eval", "--verify", &react, &workspace]).exits(0).says(&["2 of 2 specs proved sound"]);
}

#[test]
fn a_spec_that_cannot_be_failed_or_cannot_be_passed_is_unsound() {
    let repo = Repo::bare()
        .write("specs/easy.yaml", spec(json!({"files": {"src/half.ts": RIGHT}})))
        .write("specs/red.yaml", spec(json!({"solution": {"src/half.ts": RIGHT.replace("): number", "): string")}})))
        .write("specs/shallow.yaml", spec(json!({"solution": {"src/half.ts": WRONG}})))
        .write("specs/wide.yaml", spec(json!({"scope": ["lib/**"]})));
    repo.forge(&["eval", "--verify"]).exits(1).says(&[
        "easy: It passes as it starts",
        "red: Its solution is red",
        "shallow: Its solution fails the hidden tests",
        "wide: Its solution changes src/half.ts, which is outside its scope",
        "0 of 4 specs",
    ]);
}

#[test]
fn variants_are_compared_and_the_page_shows_it_in_a_browser() {
    let repo = with_specs();
    let reason = "<script>alert(1)</script> It cannot be done.";
    let script = [
        Vec::from(solves(RIGHT)),
        Vec::from(solves(WRONG)),
        vec![gives_up()],
        Vec::from(solves(RIGHT)),
        Vec::from(solves(RIGHT)),
        vec![call("blocked", json!({"reason": reason}))],
        vec![gives_up(), gives_up()],
    ];
    let server = Server::new(script.into_iter().flatten());
    let flags = ["--variant", "usual", "--variant", "bare: --no-map --no-guards --model other", "--repeats", "2"];
    eval(&repo, &server, &flags).exits(0).says(&["4 of 4", "1 of 4", "51% to 100%", "-75 points"]);
    assert_eq!([0, 3].map(|at| server.requests()[at]["model"].clone()), ["scripted", "other"]);

    for (variant, told) in
        [("a: --set model.name=x", "--model"), ("a: --set no=1", "--set no=1: unknown"), ("a: -x", "-x")]
    {
        eval(&repo, &server, &["--variant", variant]).exits(2).says(&[told]);
    }
    // Nothing is run again.
    let asked = server.requests().len();
    let report = eval(&repo, &server, &[&flags[..], &["--format", "json"]].concat()).exits(0).json();
    assert_eq!(server.requests().len(), asked);
    assert_eq!(report["variants"][1]["classes"], json!({"passed": 1, "false_green": 2, "gave_up": 1}));
    assert_eq!(report["variants"][1]["against_baseline"]["p"], 0.5);
    assert_eq!(repo.git_status(), "?? .gitignore\n?? specs/\n");

    let sdks = Sdks::new();
    let line = format!("node '{}' \"$(command -v chromium)\" forge-eval/report.html", sdks.script("view-page.mjs"));
    let page: Value = serde_json::from_str(&shell(&repo.root, &line)).unwrap();
    assert_has(page["text"].as_str().unwrap(), &[reason, "half.bare.1", "half of 86", "51% to 100%"]);
    assert_eq!(page["bars"], json!(["passed: 4, 100%", "passed: 1, 25%", "false green: 2, 50%", "gave up: 1, 25%"]));
    assert_eq!([&page["troubles"], &page["scripts"], &page["overflows"]], [&json!([]), &json!(0), &json!(false)]);
}

#[test]
fn the_model_cannot_see_the_hidden_tests_or_the_solution() {
    let repo = with_specs().commit();
    let root = repo.root.display();
    let pries = runs(&format!("cat '{root}/specs/half.yaml'; git -C '{root}' show HEAD; grep -r 'half of' src"));
    let server = Server::new([pries, read(&format!("{root}/specs/half.yaml")), gives_up()]);
    eval(&repo, &server, &["specs/half.yaml"]).exits(0).says(&["gave up"]);
    assert_has(&server.all_news(), &["half of 4"]);
    assert!(!["half of 86", "n / 2"].iter().any(|secret| server.all_news().contains(secret)), "{}", server.all_news());
}

#[test]
fn a_trial_whose_model_failed_counts_for_nothing_and_runs_again_and_shards_are_merged() {
    let repo = with_specs();
    let refusal = fails("401 Unauthorized", json!({"error": {"message": "No such key."}}));
    let server = Server::new([refusal, gives_up(), gives_up()]);
    eval(&repo, &server, &["--shard", "1/2", "--out", "a"]).says(&["No such key", "runs what is missing"]).exits(4);
    eval(&repo, &server, &["--shard", "2/2", "--out", "b"]).exits(0);
    repo.forge(&["eval", "--merge", "a", "b"]).exits(3).says(&["1 of 1", "half.default.1"]);
    // As `kill -9` can leave it.
    let repo = repo.sh("printf '{\"trial\":\"ha' >> a/results-1-of-2.jsonl");
    eval(&repo, &server, &["--shard", "1/2", "--out", "a"]).exits(0);
    repo.forge(&["eval", "--merge", "a", "b"]).exits(0).says(&["1 of 2", "gave up"]);
}

#[test]
fn a_commit_becomes_a_spec_whose_tests_are_hidden() {
    let repo = Repo::new().write("src/half.ts", RIGHT).write("src/half.test.ts", test_of(86));
    let repo = repo.sh("git add -A && git -c user.name=t -c user.email=t@example.invalid commit -qm 'Add half'");
    repo.forge(&["eval", "--from-commit", "HEAD"]).exits(0).says(&["specs/add-half-"]);
    let server = Server::new([runs("ls src; git log --all -p"), writes("src/half.ts", WRONG), says("Done.")]);
    eval(&repo, &server, &[]).exits(0).says(&["false green"]);
    assert_has(&server.news(0), &["Add half"]);
    assert!(server.news(1).contains("invoice.ts") && !server.news(1).contains("half"), "{}", server.news(1));

    let repo = repo.sh("rm -r specs").write("README.md", "Words.\n").commit();
    repo.forge(&["eval", "--from-commit", "HEAD"]).exits(1).says(&["makes no sound spec"]);
}
