//! What earlier versions have stored still opens whole. `fixtures/v1/README.md` says what the samples are.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use forge_seam::Digest;
use serde_json::{Value, json};

use crate::support::*;

const V1: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures/v1");
/// Where the model was when the samples were made.
const OLD_ADDRESS: &str = "127.0.0.1:18431";
const ANY_GATE: &[&str] = &["--gate", "true"];
/// Fields of JSON output whose values may differ: times, ids, estimates and forge's own words.
const UNSTEADY: &[&str] = &[
    "millis",
    "model_millis",
    "gate_millis",
    "session",
    "base",
    "tokens",
    "input",
    "model",
    "note",
    "reason",
    "examined",
    "message",
    "output",
];

fn sample(name: &str) -> String {
    fs::read_to_string(Path::new(V1).join(name)).unwrap()
}

fn json_sample(name: &str) -> Value {
    serde_json::from_str(&sample(name)).unwrap()
}

fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn moved_to(server: &Server, text: &str) -> String {
    text.replace(OLD_ADDRESS, server.url.trim_start_matches("http://").trim_end_matches("/v1"))
}

/// At the very commit at which the samples were made.
fn shop() -> Repo {
    Repo::bare().sh("GIT_AUTHOR_DATE='1700000000 +0000' GIT_COMMITTER_DATE='1700000000 +0000' \
         git -c user.name=test -c user.email=test@example.invalid commit -qm start --allow-empty --no-gpg-sign")
}

/// Where version 1 keeps a repo's state, which is a part of the format.
fn state_of(repo: &Repo) -> PathBuf {
    let id = Digest::of(repo.root.canonicalize().unwrap().as_os_str().as_encoded_bytes()).to_string();
    repo.home().join("state/repos").join(&id[..16])
}

fn copy(name: &str, to: &Path) {
    fs::create_dir_all(to).unwrap();
    shell(to, &format!("cp -RP '{V1}/{name}/.' ."));
    shell(to, r#"for file in $(find . -name '*.kept'); do mv "$file" "${file%.kept}"; done"#);
}

/// A repo with the files and the state of that sample.
fn restored(name: &str) -> Repo {
    let repo = shop();
    for (part, to) in
        [("repo", repo.root.clone()), ("blobs", repo.home().join("state/blobs")), ("state", state_of(&repo))]
    {
        if Path::new(V1).join(name).join(part).exists() {
            copy(&format!("{name}/{part}"), &to);
        }
    }
    repo
}

fn log_of(repo: &Repo) -> PathBuf {
    state_of(repo).join("sessions").read_dir().unwrap().next().unwrap().unwrap().path()
}

fn forge(repo: &Repo, server: &Server, arguments: &[&str]) -> Ran {
    let ran = Ran::of(repo.command_with(FORGE, server).args(arguments));
    server.assert_requests_were_valid();
    ran
}

fn tools_in(request: &Value) -> Vec<&str> {
    request["tools"].as_array().unwrap().iter().map(|tool| tool["function"]["name"].as_str().unwrap()).collect()
}

/// Asserts that `new` has all that `old` has. It may have more fields, and other values of the same type in `unsteady` ones.
#[track_caller]
fn assert_holds(new: &Value, old: &Value, unsteady: &[&str]) {
    fn holds(new: &Value, old: &Value, unsteady: &[&str]) -> bool {
        match (new, old) {
            (Value::Object(new), Value::Object(old)) => old.iter().all(|(key, old)| {
                new.get(key).is_some_and(|new| match unsteady.contains(&key.as_str()) {
                    true => std::mem::discriminant(new) == std::mem::discriminant(old),
                    false => holds(new, old, unsteady),
                })
            }),
            (Value::Array(new), Value::Array(old)) => {
                let mut new = new.iter();
                old.iter().all(|old| new.any(|new| holds(new, old, unsteady)))
            }
            _ => new == old,
        }
    }
    assert!(holds(new, old, unsteady), "this:\n{new}\nlacks some of:\n{old}");
}

/// Asserts that the first request begins as the old forge's did. The last `added` messages of that were not from the log.
#[track_caller]
fn assert_conversation_is_whole(server: &Server, name: &str, added: usize) {
    let (old, request) = (json_lines(&sample(&format!("{name}/sent.jsonl"))), server.requests().remove(0));
    for (at, message) in old[..old.len() - added].iter().enumerate() {
        assert_eq!(&request["messages"][at + 1], message);
    }
}

#[test]
fn an_old_conversation_goes_on_with_every_message_its_reasoning_and_the_news_of_an_undo() {
    let (repo, server) = (restored("conversation"), Server::new([gives_up()]));
    // Reasoning goes back only to the server that it came from.
    fs::write(log_of(&repo), moved_to(&server, &fs::read_to_string(log_of(&repo)).unwrap())).unwrap();
    repo.run(&server, &["--continue"]).exits(5);
    assert_conversation_is_whole(&server, "conversation", 3);
    assert_has(&server.requests()[0].to_string(), &["Look before writing.", "c2ln", "Five it is.", "sleep 600"]);
    assert_has(&server.news(0), &["took back your changes to began", "! grep -s bad stock.txt"]);
}

#[test]
fn an_old_sessions_requests_remarks_steps_and_notes_outlast_a_new_compaction() {
    let overflows = fails("400 Bad Request", json!({"error": "maximum context length"}));
    let (repo, server) = (restored("conversation"), Server::new([overflows, gives_up()]));
    repo.run(&server, &["--continue"]).exits(5);
    assert_has(
        server.requests()[1]["messages"][1]["content"].as_str().unwrap(),
        &[
            "What does a lamp cost?",
            "Answer briefly.",
            "Count the desks",
            "wc -l prices.txt",
            "Prices live in prices.txt.",
        ],
    );
}

#[test]
fn an_old_session_of_many_runs_goes_on_with_every_message_and_on_its_terms() {
    let (repo, server) = (restored("runs"), Server::new([writes("outside", ""), gives_up()]));
    repo.run(&server, &["--continue"]).exits(5).says(&["read:/usr/share"]);
    assert_conversation_is_whole(&server, "runs", 1);
    assert_has(&server.news(0), &["count-stock", "src/**", "src/cart.test.ts"]);
    assert!(!repo.has("outside"));
    let log = json_lines(&fs::read_to_string(log_of(&repo)).unwrap());
    let terms = &log.iter().rfind(|line| line["event"] == "terms").unwrap()["terms"];
    let kept = json!({"mode": "bypass", "profile": ["security"], "permit": ["shell(git status)"], "no_map": true});
    assert_holds(terms, &kept, &[]);
}

#[test]
fn old_sessions_are_listed_and_traced_with_the_same_figures() {
    for (name, task) in [("conversation", "What does a lamp cost?"), ("runs", "Mend the total.")] {
        let (repo, old) = (restored(name), json_sample(&format!("{name}/trace.json")));
        repo.forge(&["sessions"]).exits(0).says(&[old["session"].as_str().unwrap(), task]);
        assert_holds(&repo.forge(&["trace", "--format", "json"]).exits(0).json(), &old, &[]);
    }
}

/// The stamp's time says when the command ended, and git keeps no times.
fn killed_in_a_command() -> Repo {
    let repo = restored("killed-command");
    shell(&state_of(&repo), "sleep 0.05; touch command.ended");
    repo
}

#[test]
fn an_old_run_that_was_killed_in_a_command_resumes_and_is_undone_as_one_step() {
    let (repo, server) = (killed_in_a_command(), Server::new([writes("receipt.txt", "paid\n")]));
    repo.resume(&server, &[]).exits(0).says(&["test -f receipt.txt"]);
    assert_conversation_is_whole(&server, "killed-command", 3);
    assert!(!tools_in(&server.requests()[0]).contains(&"edit"));
    repo.forge(&["undo"]).exits(0);
    assert_eq!(["prices.txt", "stock.txt"].map(|name| repo.read(name)), ["lamp 10\n", "lamp 5\n"]);
    assert!(!repo.has("sales.txt") && !repo.has("receipt.txt"));
}

#[test]
fn what_an_old_command_did_before_a_kill_is_under_judgement() {
    let repo = killed_in_a_command();
    // That leaves only the ledger to know of it.
    fs::remove_dir_all(state_of(&repo).join("undo")).unwrap();
    repo.run(&Server::new([gives_up()]), ANY_GATE).exits(5).says(&["prices.txt", "sales.txt", "stock.txt"]);
}

#[test]
fn an_old_write_that_was_under_way_at_a_kill_is_undone() {
    let repo = restored("killed-write");
    assert_eq!(repo.read("stock.txt"), "lamp 4\n");
    repo.forge(&["undo"]).exits(0).says(&["Sell a lamp."]);
    assert_eq!(["prices.txt", "stock.txt"].map(|name| repo.read(name)), ["lamp 10\n", "lamp 5\n"]);
}

#[test]
fn old_undo_steps_restore_the_exact_bytes_modes_and_links_in_both_directions() {
    let repo = restored("undo");
    repo.forge(&["redo"]).exits(0).says(&["Add a desk."]);
    assert_eq!(repo.read("desk.txt"), "desk 80\n");
    for price in [15, 12, 10] {
        repo.forge(&["undo"]).exits(0);
        assert_eq!(repo.read("prices.txt"), format!("\u{feff}lamp {price}\r\ncafé 3\r\n"));
    }
    assert_eq!(fs::read(repo.root.join("logo.bin")).unwrap(), [0, 255, 137, 10, 13]);
    assert_eq!(["run.sh", "notes.txt"].map(|name| repo.read(name)), ["echo shop\n", "1 mine three\n"]);
    let mode = |name| repo.root.join(name).metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!(["run.sh", "logo.bin"].map(mode), [0o755, 0o640]);
    assert_eq!(fs::read_link(repo.root.join("link")).unwrap(), Path::new("prices.txt"));
    assert!(!repo.has("desk.txt") && !repo.has("docs/new.txt"));
    repo.forge(&["redo"]).exits(0);
    assert!(repo.read("docs/new.txt") == "new\n" && !repo.has("logo.bin"));
}

#[test]
fn a_test_that_an_old_run_weakened_is_still_judged() {
    let (repo, server) = (restored("ledger"), Server::new([writes("a.md", "a")]));
    let ran = repo.run(&server, &["--gate", "true", "--max-turns", "2", "--format", "json"]).exits(1);
    assert_eq!(ran.errors(), ["integrity/test-weakened src/cart.test.ts:5"]);
    ran.says(&["toBe(6)", "new.txt", "old.txt"]);
}

const PLAN: &str = ".forge/plans/open-the-café.md";

#[test]
fn an_old_plan_that_waits_for_approval_can_be_approved() {
    let repo = restored("draft");
    repo.resume(&Server::new([gives_up()]), &["--yes"]).exits(5);
    let steps = ["Write the prices", "Write the stock", "Write the sales", "docs/sales.md", "the sales name a lamp"];
    assert_has(&repo.read(PLAN), &steps);
}

#[test]
fn an_old_plan_goes_on_at_its_first_open_step() {
    let server = Server::new([writes("stock.txt", "lamp 5\n"), says("Done."), writes("sales.txt", "lamp 1\n")]);
    let repo = restored("plan");
    let before = repo.read(PLAN);
    repo.resume(&server, &[]).exits(0);
    assert_has(&server.news(2), &["Write the sales", "docs/sales.md", "the sales name a lamp"]);
    assert_eq!(repo.read(PLAN), before.replace("[ ]", "[x]"));
}

#[test]
fn an_old_product_plan_goes_whole_to_the_model_that_revises_it() {
    let (repo, server) = (restored("product"), Server::new([fails("401 Unauthorized", json!({}))]));
    forge(&repo, &server, &["build"]).exits(5).says(&["What is sold.", "maker", "gift", "The stock goes down."]);
    forge(&repo, &server, &["build", "Add suppliers"]).exits(4);
    let parts = [
        "A shop with stock",
        r#""examples":["Lamp","Desk"]"#,
        r#""unique":true"#,
        r#""max":99"#,
        r#""examples":[19.9,120]"#,
        r#""examples":["2024-02-29","2025-01-01"]"#,
        r#""choices":["no","large"]"#,
        r#""invalid":[6]"#,
        r#""screens":["list","create","edit","delete"]"#,
        r#"{"name":"gift","to":"Product","optional":true}"#,
        "More is ordered than is in stock.",
    ];
    assert_has(&server.news(0), &parts);
}

#[test]
fn an_old_build_goes_on_with_its_unfinished_slice_and_the_note() {
    let (repo, server) = (restored("build"), Server::new([gives_up()]));
    // The gate is green, so the model is asked only if the code is known to be as it was generated.
    forge(&repo, &server, &["build"]).exits(5);
    let parts = ["A game of ball", "bounces: \"fast\"", "It speeds up.", "It leaves the screen.", "Space"];
    assert_has(&server.news(0), &parts);
    assert_has(&server.news(0), &["The speed is not known."]);
    assert_has(&repo.read(".forge/progress.yaml"), &["Paddle: built", "Ball: building", "Score: approved"]);
}

#[test]
fn old_memory_is_recalled_item_by_item() {
    let repo = shop().write(".forge/memory.md", sample("memory.md"));
    let items = ["Prices are whole euros, never cents.", "Deliveries arrive on Mondays at the café."];
    for (task, recalled) in [("Raise the prices.", [true, false]), ("List the deliveries.", [false, true])] {
        let server = Server::new([gives_up()]);
        forge(&repo, &server, &["run", task, "--gate", "true"]).exits(5);
        assert_eq!(items.map(|item| server.news(0).contains(item)), recalled);
    }
}

#[test]
fn old_lessons_are_taught_and_old_counts_go_on() {
    let trips = "import { exec } from \"node:child_process\";\nexport const show = (req: Request) => exec(`git show ${req.query.ref}`);\n";
    let (repo, server) = (restored("lessons").manifest(json!({})), Server::new([writes("a.ts", trips), gives_up()]));
    repo.run(&server, ANY_GATE).exits(5);
    assert_has(&server.news(0), &["security/no-eval: Whoever controls the text controls the program."]);
    assert!(!server.news(0).contains("no-shell-from-request"));
    // It had tripped twice.
    let server = Server::new([gives_up()]);
    repo.sh("rm a.ts").run(&server, ANY_GATE).exits(5);
    assert_has(&server.news(0), &["security/no-eval", "security/no-shell-from-request"]);
}

#[test]
fn the_stop_hook_counts_on_from_its_old_stops() {
    let repo =
        restored("held").write("done", "").commit().sh("rm done").write("../input", r#"{"stop_hook_active": true}"#);
    let stop = || {
        let input = fs::File::open(repo.root.join("../input")).unwrap();
        Ran::of(repo.command(FORGE).arg("hook").stdin(input)).exits(0).json()["decision"].clone()
    };
    // It had held the agent twice, and lets it go after three times.
    assert_eq!([stop(), stop()], [json!("block"), Value::Null]);
}

#[test]
fn an_old_recording_replays() {
    let (repo, ran) = replayed("json");
    let result = ran.json();
    assert_eq!([&result["turns"], &result["usage"]["cached"]], [4, 120]);
    assert_eq!(["prices.txt", "menu.txt"].map(|name| repo.read(name)), ["lamp 12\n", "café \"crème\"\n"]);
    assert!(!repo.has("old.txt"));
}

fn replayed(format: &str) -> (Repo, Ran) {
    let (repo, server) = (shop().write("prices.txt", "lamp 10\n").write("old.txt", "old\n"), Server::new([]));
    let flags = ["--gate", "grep -q 12 prices.txt", "--replay", &format!("{V1}/recording.jsonl"), "--format", format];
    let ran = forge(&repo, &server, &[&["run", "Raise the price."], &flags[..]].concat()).exits(0);
    assert!(server.requests().is_empty());
    (repo, ran)
}

#[test]
fn the_events_of_a_run_have_all_that_they_had() {
    let new = Value::from(json_lines(&replayed("jsonl").1.stdout));
    // The base is checked meanwhile, so its events have no fixed place, and an edit can overtake its command.
    let (of_the_base, mut others): (Vec<_>, Vec<_>) =
        json_lines(&sample("output/run.jsonl")).into_iter().partition(|event| event["event"] == "baseline");
    // The first failure ends a check, so which others had finished by then is left to chance.
    let red = others.iter_mut().find(|event| event["event"] == "checked").unwrap();
    red["report"]["checks"].as_array_mut().unwrap().retain(|check| check["name"] == "command");
    assert_holds(&new, &others.into(), UNSTEADY);
    for event in of_the_base.into_iter().filter(|event| event["name"] != "command") {
        assert_holds(&new, &json!([event]), UNSTEADY);
    }
}

#[test]
fn the_results_of_a_run_and_of_the_gate_have_all_that_they_had() {
    let blocked = call("blocked", json!({"reason": "The tax rate is not known.", "allow": "config"}));
    let result = shop().run(&Server::new([writes("tax.txt", "0\n"), blocked]), &["--gate", "true", "--format", "json"]);
    assert_holds(&result.exits(5).json(), &json_sample("output/blocked.json"), &[UNSTEADY, &["cached"]].concat());

    let repo = shop().manifest(json!({})).write("src/cart.ts", "export const a = 1;\n").commit();
    let repo = repo.write("src/cart.ts", "// @ts-ignore\nexport const a = 1;\n");
    let result = repo.gate(&["--gate", "echo no lamp; false"]).exits(1).json();
    assert_holds(&result, &json_sample("output/gate.json"), UNSTEADY);
}

#[test]
fn old_keys_are_sent_from_the_file_and_from_the_keychain() {
    let (in_file, in_keychain) = (Server::new([gives_up()]), Server::new([gives_up()]));
    let origin = in_keychain.url.trim_end_matches("/v1");
    let keys = moved_to(&in_file, &sample("keys.json")).replace("https://llm.example.invalid", origin);
    let repo = shop().with_user_file("keys.json", keys).sh("chmod 600 ../home/keys.json");
    let stored =
        format!("printf fake-key-in-the-keychain | secret-tool store --label=forge service forge server {origin}");
    let wrapper = repo.with_keychain(&format!("{stored} && \"$@\""));
    for (server, key) in [(in_file, "fake-key-in-the-file"), (in_keychain, "fake-key-in-the-keychain")] {
        let mut forge = repo.command_with(&wrapper[0], &server);
        Ran::of(forge.env_remove("FORGE_API_KEY").args(&wrapper[1..]).args([FORGE, "run", "Work."]).args(ANY_GATE))
            .says(&["blocked"]);
        assert_has(&server.heads(), &[&format!("authorization: bearer {key}")]);
    }
}

#[test]
fn old_trust_holds_for_hooks_servers_and_notify_until_one_of_them_changes() {
    let (repo, server) = (restored("trust"), Server::new([gives_up()]));
    repo.run(&server, ANY_GATE).exits(5);
    assert_has(&server.news(0), &["The shop closes at six."]);
    assert_eq!(["../started", "../notified"].map(|name| repo.read(name)), ["front desk\n", "blocked\n"]);
    let repo = repo.sh("rm ../started").swap(("forge.toml", "front desk", "back room"));
    repo.run(&Server::new([gives_up()]), ANY_GATE).exits(5);
    assert!(!repo.has("../started"));
}

#[test]
fn old_typed_input_comes_back_with_the_up_key() {
    let (repo, server) = (restored("typed"), Server::new([says("Nine.")]));
    let terminal = Terminal::start(&repo, &server, "--gate true");
    terminal.wait_for("gate not run");
    terminal.press(&["Up", "Up", "Enter"]);
    terminal.wait_until_idle("Nine.");
    assert_has(&server.news(0), &["Count the desks,\nthen the \"chairs\"."]);
    terminal.press(&["Up"; 30]);
    terminal.wait_for("What does a lamp cost?");
}

fn with_old_settings(server: &Server) -> Repo {
    let plugin = "export default { meta: { name: \"shop\" }, rules: { \"no-word\": { meta: { schema: false }, create: () => ({}) } } };\n";
    shop()
        .manifest(json!({}))
        .write("shop.mjs", plugin)
        .write("forge.toml", moved_to(server, &sample("settings/forge.toml")))
        .with_user_file("config.toml", moved_to(server, &sample("settings/config.toml")))
}

#[test]
fn old_settings_choose_the_models_and_shape_their_requests() {
    let server = Server::new([plans(&["src/a"]), gives_up()]);
    let repo = with_old_settings(&server);
    let flags = ["run", "--recipe", "restock", "lamps", "--plan", "--yes", "--format", "json"];
    let result = repo.forge(&flags).exits(5).json();
    let [planning, coding] = &server.requests()[..] else { panic!("{:?}", server.requests()) };
    assert_has(&server.news(0), &["Restock the lamps."]);
    assert_eq!(planning["model"], "planner");
    let fields = json!({"model": "coder", "max_completion_tokens": 4321, "top_p": 0.8, "ponder": {"enabled": true, "tokens": 777}});
    assert_holds(coding, &fields, &[]);
    let offered =
        ["replace", "edit", "explore", "web_fetch", "web_search"].map(|tool| tools_in(coding).contains(&tool));
    assert_eq!(offered, [true, false, true, true, true]);
    assert_has(
        &server.heads(),
        &["fake-key-of-the-planner", "fake-key-in-the-settings", "x-team: shop", "x-docs: open"],
    );
    assert_eq!(result["usage"]["microdollars"], 280);
    assert_eq!(["../started", "../notified"].map(|name| repo.read(name)), ["front desk\n", "blocked\n"]);
}

#[test]
fn old_settings_still_bind_the_model() {
    let tries = [writes("outside", ""), writes("src/frozen/a", ""), call("delete", json!({"path": "src/kept"}))];
    let more = [read("data/a.csv"), runs("sleep 30; touch src/late"), writes("src/free", ""), gives_up()];
    let server = Server::new(tries.into_iter().chain(more));
    let repo = with_old_settings(&server).write("src/kept", "").write("data/a.csv", "a customer");
    repo.forge(&["run", "Work."]).exits(5).says(&["read:/usr/share"]);
    let there = ["outside", "src/frozen/a", "src/kept", "src/late", "src/free"].map(|name| repo.has(name));
    assert_eq!(there, [false, false, true, false, true]);
    assert!(!server.all_news().contains("a customer"));
}

#[test]
fn old_settings_choose_the_checks_and_the_rules() {
    let server = Server::new([]);
    // The checks are those of the base, which is the commit before the last.
    let repo = with_old_settings(&server).commit().commit();
    repo.gate(&["--only", "command"]).exits(0).says(&["echo user gate", "echo repo gate"]);
    // A check that only echoes is none, and a real one shows that the setting is read.
    let repo = repo.swap(("forge.toml", "echo own types", "test -f repo.prepared")).commit().commit();
    repo.gate(&["--only", "types"]).exits(0).says(&["test -f repo.prepared"]);
    assert!(repo.has("user.prepared") && repo.has("repo.prepared"));
    let rules = repo.forge(&["rules", "--format", "json"]).exits(0).json();
    let level = |code: &str| {
        let rule = rules.as_array().unwrap().iter().find(|rule| rule["code"].as_str().unwrap().starts_with(code));
        rule.unwrap()["level"].clone()
    };
    let levels = ["security/no-eval", "comment-hygiene/", "env-access/no-process-exit", "drizzle/"].map(level);
    assert_eq!(levels, ["warn", "off", "error", "error"]);
}

#[test]
fn old_guards_interrupt_and_remind_where_they_did() {
    let server = Server::new([
        writes("src/log.ts", "console.log(1);\n"),
        writes("src/a.ts", "console.log(1);\n"),
        writes("src/b.ts", "// TODO\nexport const unit = \"USD\", gratis = 1;\n"),
        says("I guess so.\n"),
        gives_up(),
    ]);
    let repo = shop().write(".forge/guards.yaml", sample("guards/guards.yaml"));
    repo.run(&server, ANY_GATE).exits(5);
    assert_eq!(["src/log.ts", "src/a.ts", "src/b.ts"].map(|name| repo.has(name)), [true, false, true]);
    assert_has(&server.news(2), &["Use the logger."]);
    assert_has(&server.news(3), &["Finish it now.", "Prices are in euros.", "Everything has a price."]);
    assert_has(&server.news(4), &["Look it up."]);
}

#[test]
fn an_old_pack_passes_its_examples_and_its_rules_conventions_and_guards_apply() {
    let repo = shop().manifest(json!({"dependencies": {"pay": "1"}})).write("node_modules/pay/package.json", "{}");
    copy("pack", &repo.root.join(".forge/packs/ours"));
    repo.forge(&["rules", "test"]).exits(0).says(&["37 rules", "74 examples"]);
    let charge = "import { charge as bill } from \"pay\";\nbill({ cents: 1 });\nrefund();\n";
    let server = Server::new([writes("src/a.ts", charge), gives_up()]);
    repo.run(&server, &["--gate", "true", "--profile", "strict"]).exits(5);
    assert_has(&server.news(0), &["Charge with a key.", "Count in cents."]);
    assert_has(
        &server.news(1),
        &["shop/charge-needs-key", "bill has no key.", "Pass a key.", "Refunds need a person."],
    );
}

#[test]
fn old_specs_are_still_sound() {
    // The spec of a commit would start passing if it started from the files as they are now.
    let repo = shop().write("stock.txt", "").commit();
    ["specs", "specs-of-a-commit"].iter().for_each(|name| copy(name, &repo.root.join("specs")));
    repo.forge(&["eval", "--verify"]).exits(0).says(&["price", "tax", "start", "3 of 3"]);
}

#[test]
fn old_results_give_the_old_report() {
    let repo = shop().write("shard/results.jsonl", sample("eval/results.jsonl"));
    let report = repo.forge(&["eval", "--merge", "shard", "--format", "json"]).exits(3).json();
    assert_holds(&report, &json_sample("eval/report.json"), &[]);
    assert_eq!(serde_json::from_str::<Value>(&repo.read("forge-eval/report.json")).unwrap(), report);
}

#[test]
fn an_old_evaluation_is_added_to_and_knows_its_specs_again() {
    let (old, server) = (sample("eval/results.jsonl"), Server::new([gives_up(), gives_up()]));
    let repo = shop().write("forge-eval/results.jsonl", &old);
    copy("specs", &repo.root.join("specs"));
    forge(&repo, &server, &["eval", "-j", "1", "--variant", "later"]).exits(0);
    let new = repo.read("forge-eval/results.jsonl");
    let specs = |text| json_lines(text).iter().rev().find_map(|line| line["design"].get("specs").cloned()).unwrap();
    assert_holds(&specs(new.strip_prefix(&old).unwrap()), &specs(&old), &[]);
}
