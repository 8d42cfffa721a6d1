//! forge inside other tools: as an MCP server, as Claude Code's hook, and under an editor.

use serde_json::{Value, json};

use crate::support::*;

#[test]
fn an_mcp_client_gets_verdicts_from_checkers_that_stay_warm() {
    let (sdks, repo) = (Sdks::new(), Repo::with_older_tools());
    let tool = |name: &str, arguments: Value| json!({"name": name, "arguments": arguments});
    let (gate, worker) = (tool("gate", json!({})), "pgrep -P $SERVER -f types-worker");
    let steps = json!([
        gate,
        worker,
        "sed -i 's/client: string): number/client: string): string/' src/invoice.ts",
        gate,
        worker,
        "git checkout -q . && rm src/invoice.test.ts",
        tool("gate", json!({"full": true})),
        tool("gate", json!({"allow": "test-edits"})),
        tool("explain", json!({"code": "TS2532"})),
        tool("map", json!({"task": "parse a duration"})),
        tool("navigate", json!({"path": "src/invoice.ts"})),
        tool("navigate", json!({"symbol": "nothing"})),
    ]);
    let results =
        Ran::of(repo.command("node").args([&sdks.script("mcp-client.mjs"), FORGE, &steps.to_string()])).exits(0).json();
    let text = |at: usize| results[at]["content"][0]["text"].as_str().unwrap();
    assert_eq!(results[0], json!(["gate", "explain", "map", "navigate"]));
    assert_eq!([1, 4, 7].map(|at| &results[at]["structuredContent"]["verdict"]), ["green", "red", "red"]);
    assert_eq!(results[2], results[5]);
    for (at, part) in [
        (4, "TS2322"),
        (7, "integrity/"),
        (9, "may be undefined"),
        (10, "src/duration.ts\n  "),
        (11, "export function"),
    ] {
        assert_has(text(at), &[part]);
    }
    assert_eq!([8, 12].map(|at| &results[at]["isError"]), [true, true]);
    wait_for("the checkers to end", || repo.processes().is_empty());
}

#[test]
fn claude_codes_stop_hook_holds_it_until_green_or_until_it_has_given_up() {
    let settings = "\u{feff}{\r\n\t// Ours\r\n\t\"model\": \"x\"\r\n}\r\n";
    let repo = Repo::bare().write(".claude/settings.json", settings).write("forge.toml", "gate = [\"test -f done\"]\n");
    repo.forge(&["init", "--hook", "claude"]).exits(0);
    repo.forge(&["init", "--hook", "claude"]).exits(0).says(&["already has"]);
    let written = repo.read(".claude/settings.json");
    let written: Value =
        serde_json::from_str(written.strip_prefix("\u{feff}").unwrap().replace("\t// Ours\r\n", "").as_str()).unwrap();
    let ([hook], model) = (&written["hooks"]["Stop"].as_array().unwrap()[..], &written["model"]) else {
        panic!("{written}")
    };
    assert_eq!(model, "x");
    let stop = |is_active: bool| {
        let path = format!("{}:{}", FORGE.trim_end_matches("/forge"), std::env::var("PATH").unwrap());
        let line = format!(
            "cd /; echo '{}' | {}",
            json!({"stop_hook_active": is_active}),
            hook["hooks"][0]["command"].as_str().unwrap()
        );
        Ran::of(repo.command("sh").args(["-c", &line]).env("PATH", path).env("CLAUDE_PROJECT_DIR", &repo.root)).exits(0)
    };
    assert_has(stop(false).json()["reason"].as_str().unwrap(), &["The gate is red", "test -f done"]);
    assert_eq!(
        [true, true, true, false].map(|is_active| stop(is_active).json()["decision"] == "block"),
        [true, true, false, true]
    );
    shell(&repo.root, "touch done");
    assert_eq!(stop(true).stdout, "");
}

#[test]
fn the_hook_holds_an_agent_only_for_what_its_turn_made_worse_and_where_it_works() {
    let test =
        |name: &str| format!("test(\"{name}\", () => require(\"node:assert\").equal(require(\"./{name}.cjs\"), 1));\n");
    let repo = Repo::bare()
        .manifest(json!({"scripts": {"test": "node --test"}}))
        .write("a.test.cjs", format!("const {{ test }} = require(\"node:test\");\n{}{}", test("a"), test("b")))
        .sh("echo 'module.exports = 1;' | tee a.cjs > b.cjs")
        .commit()
        .sh("git worktree add -q -b side ../side")
        .swap(("a.cjs", "1", "2"));
    let fire = |event: &str, mut input: Value| {
        (input["hook_event_name"], input["session_id"]) = (event.into(), "one".into());
        std::fs::write(repo.home().join("input"), input.to_string()).unwrap();
        let input = std::fs::File::open(repo.home().join("input")).unwrap();
        let answer = Ran::of(repo.command(FORGE).arg("hook").stdin(input)).exits(0).stdout;
        serde_json::from_str::<Value>(&answer).unwrap_or_default()["reason"].as_str().map(str::to_owned)
    };
    let turn = |edit: &str, input: Value| {
        assert_eq!(fire("UserPromptSubmit", input.clone()), None);
        shell(&repo.root, edit);
        fire("Stop", input)
    };
    assert_eq!(turn("true", json!({})), None);
    assert_eq!(turn("echo 'exports.c = 1;' > c.cjs", json!({})), None);
    assert_eq!(turn("sed -i s/1/2/ b.cjs", json!({"permission_mode": "plan"})), None);
    let reason = turn("true", json!({})).unwrap();
    assert!(reason.contains("a.test.cjs:3") && !reason.contains("a.test.cjs:2"), "{reason}");

    let reason = turn("sed -i '3s/1)/2)/' a.test.cjs", json!({})).unwrap();
    assert!(reason.contains("ask them") && !reason.contains("`blocked`"), "{reason}");
    assert_eq!(fire("Stop", json!({"stop_hook_active": true})), None);
    assert_has(
        &turn("sed -i s/1/2/ ../side/a.cjs", json!({"cwd": repo.root.join("../side")})).unwrap(),
        &["a.test.cjs:2"],
    );
}

fn hosted(repo: &Repo, server: &Server, sdks: &Sdks, script: Value) -> Vec<Value> {
    let ran =
        Ran::of(repo.command_with("node", server).args([&sdks.script("acp-client.mjs"), FORGE, &script.to_string()]))
            .exits(0);
    server.assert_requests_were_valid();
    assert!(!ran.stderr.contains("Error"), "{}", ran.stderr);
    ran.json().as_array().unwrap().clone()
}

fn each<'a>(heard: &'a [Value], field: &str) -> Vec<&'a Value> {
    heard.iter().filter_map(|one| one.get(field)).collect()
}

#[test]
fn an_editor_gets_the_plan_the_approvals_and_the_diffs() {
    let (sdks, repo) = (
        Sdks::new(),
        Repo::bare().write("forge.toml", "gate = [\"true\"]\n").write("my notes.md", "Use tabs.\n").commit(),
    );
    let link = format!("file://{}/my notes.md", repo.root.display()).replace(' ', "%20");
    let server = Server::new([
        call("ask", json!({"question": "Which name?"})),
        plans(&["a.txt"]),
        writes("a.txt", "one\n"),
        says("Written."),
        makes(("a.txt", "one", "refused")),
        makes(("a.txt", "one", "two")),
        makes(("a.txt", "two", "three")),
    ]);
    let first = json!([{"type": "text", "text": "Follow"}, {"type": "resource_link", "name": "notes", "uri": link}]);
    let steps = json!([{"modeId": "plan"}, first, "Call it a.", {"modeId": "ask"}, "Change it.", "/undo"]);
    let heard = hosted(
        &repo,
        &server,
        &sdks,
        json!({"steps": steps, "choices": ["allow_once", "reject_once", "allow_always"]}),
    );
    assert_has(&server.all_news(), &["1:Use tabs.", "Call it a.", "the user declined"]);
    assert_eq!(each(&heard, "stopReason"), ["end_turn"; 4]);
    assert_eq!(
        each(&heard, "entries").iter().map(|steps| &steps[0]["status"]).collect::<Vec<_>>(),
        ["pending", "in_progress", "completed"]
    );
    let file = repo.root.join("a.txt");
    assert_eq!(
        each(&heard, "asked")[2][0],
        json!({"type": "diff", "path": file, "oldText": "one\n", "newText": "two\n"})
    );
    let diffs = each(&heard, "content").into_iter().filter_map(|content| content[0]["newText"].as_str());
    assert_eq!(diffs.collect::<Vec<_>>(), ["one\n", "two\n", "three\n"]);
    assert_has(
        &json!(heard).to_string(),
        &["Which name?", "Written.", "Run the gate", "\"currentModeId\":\"default\"", "{\"code\":0}"],
    );
    assert_eq!(repo.read("a.txt"), "one\n");
}

#[test]
fn an_editor_can_cancel_lend_its_mcp_servers_and_hears_of_a_failed_model() {
    let (sdks, repo) = (Sdks::new(), Repo::bare().write("forge.toml", "gate = [\"true\"]\n"));
    let desk = json!({"name": "desk", "command": "node", "args": [sdks.script("mcp-server.mjs")], "env": [{"name": "TEAM", "value": "us"}]});
    let refusal = fails("401 Unauthorized", json!({"error": {"message": "bad key"}}));
    let server =
        Server::new([runs("sleep 600"), call("mcp__desk__look_up", json!({"id": 1})), says("It is ours."), refusal]);
    let heard =
        hosted(&repo, &server, &sdks, json!({"steps": ["Wait.", "Whose is 1?", "And 2?"], "mcpServers": [desk]}));
    assert_eq!(each(&heard, "stopReason"), ["cancelled", "end_turn"]);
    assert_has(&server.news(2), &["Ticket 1 for us"]);
    assert_has(each(&heard, "error")[0].as_str().unwrap(), &["bad key"]);
    wait_for("the children to end", || repo.processes().is_empty());
}

#[test]
fn a_secret_of_the_environment_does_not_reach_the_other_tool() {
    let repo = Repo::bare().write("forge.toml", "gate = ['echo \"is $MY_TOKEN\"; false']\n");
    let mut hook = repo.command("sh");
    hook.args(["-c", &format!("echo '{{}}' | '{FORGE}' hook")]).env("MY_TOKEN", "q8Zr2LmX9vTb4Kc7");
    assert!(!Ran::of(&mut hook).exits(0).says(&["The gate is red"]).stdout.contains("q8Zr2"));
}
