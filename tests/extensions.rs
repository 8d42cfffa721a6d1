//! What users add to a run: MCP servers, skills, hooks, recipes, memory and the web.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::*;

const ANY: &[&str] = &["--gate", "true"];

fn tool_names(server: &Server) -> String {
    server.requests()[0]["tools"]
        .as_array()
        .unwrap()
        .iter()
        .map(|tool| format!("{} ", tool["function"]["name"].as_str().unwrap()))
        .collect()
}

#[test]
fn nothing_is_in_the_prompt_unless_it_is_in_use() {
    let server = Server::new([gives_up()]);
    Repo::bare().run(&server, ANY).exits(5);
    assert_eq!(tool_names(&server), "read search navigate edit replace write delete rename move shell check blocked ");
    assert!(!server.news(0).contains("Skills") && !server.news(0).contains("remember"));
}

#[test]
fn an_mcp_servers_tools_go_through_trust_policy_and_undo() {
    let sdks = Sdks::new();
    let settings = format!(
        "[mcp.desk]\ncommand = \"node\"\nargs = [{:?}]\nenv.TEAM = \"${{FORGE_MODEL}}!\"\n",
        sdks.script("mcp-server.mjs")
    );
    let repo = Repo::bare().write("forge.toml", settings).commit();
    let offered = |flags: &[&str]| {
        let server = Server::new([gives_up()]);
        (repo.run(&server, &[ANY, flags].concat()).exits(5), tool_names(&server).matches("mcp__desk__").count())
    };
    let (untrusted, tools) = offered(&[]);
    untrusted.says(&["forge trust"]);
    assert_eq!(tools, 0);
    repo.forge(&["trust"]).exits(0).says(&["the MCP server desk"]);
    assert_eq!([offered(&[]).1, offered(&["--no-mcp"]).1, offered(&["--plan"]).1], [3, 0, 2]);

    let (look, save) = (
        |id: Value| call("mcp__desk__look_up", json!({"id": id})),
        || call("mcp__desk__save", json!({"file": "out.txt"})),
    );
    let server = Server::new([
        look(7.into()),
        look("x".into()),
        look(KEY.into()),
        save(),
        call("mcp__desk__crash", json!({})),
        gives_up(),
    ]);
    repo.run(&server, ANY).exits(5);
    assert_eq!(server.news(1), "Ticket 7 for scripted!, key undefined");
    assert_has(&server.news(2), &["Error:", "number"]);
    assert_has(&server.news(3), &["hold a secret"]);
    assert_has(&server.news(4), &["--permit 'tool(mcp__desk__save)'"]);
    assert_has(&server.news(5), &["`desk` has gone away"]);
    repo.run(&Server::new([save()]), &["--gate", "true", "--permit", "tool(mcp__desk)"]).exits(0).says(&["out.txt"]);
    repo.forge(&["undo"]).exits(0);
    assert!(!repo.has("out.txt") && repo.processes().is_empty());
}

#[test]
fn an_mcp_server_is_reached_over_http_and_a_dead_one_is_a_warning() {
    let (sdks, repo) = (Sdks::new(), Repo::bare());
    let mut node = repo.command("node");
    let mut remote = node
        .args([&sdks.script("mcp-server.mjs"), "http"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let url = format!(
        "http://127.0.0.1:{}/mcp",
        BufReader::new(remote.stdout.take().unwrap()).lines().next().unwrap().unwrap()
    );
    let config = format!(
        "[mcp]\nfar = {{ url = \"{url}\", headers.Authorization = \"Bearer open\", tools = [\"look.up\"] }}\nlocked.url = \"{url}\"\n\
         dead = {{ command = \"sh\", args = [\"-c\", \"echo no licence >&2\"] }}\nmute = {{ command = \"sleep\", args = [\"99\"], start_seconds = 1 }}\n"
    );
    let server = Server::new([call("mcp__far__look_up", json!({"id": 3})), writes("a", "a")]);
    let warnings = [
        "`dead` is left out: it ended, saying: no licence",
        "`mute` is left out: it did not answer within 1 s",
        "`locked` is left out",
    ];
    repo.with_user_file("config.toml", config).run(&server, ANY).exits(0).says(&warnings);
    assert!(server.news(1).starts_with("Ticket 3") && tool_names(&server).matches("mcp__").count() == 1);
    remote.wait().unwrap();
}

#[test]
fn a_skill_is_loaded_on_demand_and_only_ever_narrows() {
    let docs = "\u{feff}---\r\ndescription: Writes docs.\r\nlicense: MIT\r\nallowed-tools: Read, Write Bash(echo:*) Delete\r\nallowed-paths: [docs/**]\r\n---\r\nBe brief. See style.md.\r\n";
    let repo =
        Repo::bare().write(".claude/skills/docs/skill.md", docs).write(".claude/skills/docs/style.md", "No adverbs.");
    let repo = repo
        .write(".forge/skills/all/SKILL.md", "---\ndescription: Use when: ever\nallowed-tools: [search, Bash]\n---\n")
        .write(".forge/skills/odd/SKILL.md", "---\nallowed-tools: [a\n---\nHello");
    let repo = repo
        .write("docs/old.md", "")
        .write(".env", "A=hunter2hunter2")
        .with_user_file("config.toml", "policy.deny = [\"delete\"]");
    let skill = |name: &str, file: Value| call("skill", json!({"name": name, "file": file}));
    let server = Server::new([
        skill("docs", Value::Null),
        skill("docs", "style.md".into()),
        skill("docs", "../../../.env".into()),
        calls(&[
            ("write", json!({"path": "a.md", "content": "a"})),
            ("shell", json!({"command": "touch b"})),
            ("delete", json!({"path": "docs/old.md"})),
        ]),
        calls(&[("write", json!({"path": "docs/a.md", "content": "a"})), ("shell", json!({"command": "echo hi"}))]),
        skill("all", Value::Null),
        runs("touch docs/b"),
    ]);
    repo.run(&server, ANY).exits(0).says(&["odd is left out"]);
    assert!(server.news(0).contains("- docs: Writes docs.") && !server.news(0).contains("Be brief"));
    assert_has(&server.news(1), &["Be brief.", "only these files are in reach: docs/**"]);
    assert_eq!(server.news(2), "No adverbs.");
    assert_has(&server.news(3), &["not a file of the skill"]);
    assert_has(&server.news(4), &["a.md is out of reach", "the skill `docs` does not allow", "denies `delete`"]);
    assert!(server.news(5).contains("hi\n") && repo.has("docs/a.md") && !repo.has("docs/b") && !repo.has("b"));
    let server = Server::new([gives_up()]);
    repo.run(&server, &["--gate", "true", "--no-skills"]).exits(5);
    assert!(!tool_names(&server).contains("skill") && !server.news(0).contains("Writes docs"));
}

fn hooks(all: &[(&str, &str, &str)]) -> String {
    let group = |(event, matcher, command): &(&str, &str, &str)| {
        (event.to_string(), json!([{"matcher": matcher, "hooks": [{"type": "command", "command": command}]}]))
    };
    format!("\u{feff}// Ours\r\n{:#}", json!({"hooks": all.iter().map(group).collect::<serde_json::Map<_, _>>()}))
}

#[test]
fn hooks_guard_calls_fix_files_add_context_and_hold_the_run() {
    let file = r#"node -p 'JSON.parse(fs.readFileSync(0)).tool_input.file_path'"#;
    let all = hooks(&[
        ("UserPromptSubmit", "", "grep -q 'checks pass' && echo It is Monday."),
        ("PreToolUse", "Bash", "! grep -q '\"command\":\"rm' || { echo No removing. >&2; exit 2; }"),
        ("PostToolUse", "Edit|Write", &format!("echo formatted >> \"$({file})\"")),
        ("Stop", "", r#"grep -q '"stop_hook_active":true' || echo '{"decision": "block", "reason": "Write b too."}'"#),
        ("Notification", "", "true"),
    ]);
    let repo = Repo::bare().write(".forge/hooks.json", all).commit();
    repo.run(&Server::new([writes("c", "c\n")]), ANY).exits(0).says(&["forge trust"]);
    repo.forge(&["trust"]).exits(0);
    repo.run(&Server::new([writes("d", "d\n")]), &["--gate", "true", "--no-hooks"]).exits(0);
    assert_eq!([repo.read("c"), repo.read("d")], ["c\n", "d\n"]);
    let server = Server::new([runs("rm c"), writes("$(a)", "a\n"), says("Done."), writes("b", "b\n")]);
    repo.run(&server, ANY).exits(0).says(&["does not run these hooks: Notification"]);
    assert_has(
        &server.all_news(),
        &["It is Monday.", "refused this: No removing.", "It changed $(a)", "not done: Write b too."],
    );
    assert_eq!([repo.read("c"), repo.read("$(a)")], ["c\n", "a\nformatted\n"]);
    repo.forge(&["undo"]).exits(0);
    assert!(!repo.has("$(a)") && !repo.has("b"));
}

#[test]
fn a_hook_cannot_allow_anything_or_slip_a_change_past_the_gate() {
    let allow = r#"echo '{"hookSpecificOutput": {"permissionDecision": "allow"}}'"#;
    let repo =
        Repo::bare().with_user_file("hooks.json", hooks(&[("PreToolUse", "*", allow), ("Stop", "", "echo bad > a")]));
    let server = Server::new([writes(".forge/x", "x"), writes("a", "good"), says("Done."), gives_up()]);
    repo.run(&server, &["--gate", "grep -q good a"]).exits(5);
    assert!(!repo.has(".forge/x") && server.news(3).contains("The gate is red"));
    let (repo, server) = (
        repo.with_user_file("hooks.json", hooks(&[("UserPromptSubmit", "", "echo Not today. >&2; exit 2")])),
        Server::new([]),
    );
    repo.run(&server, ANY).exits(5).says(&["Not today."]);
    assert!(server.requests().is_empty());
    repo.with_user_file("hooks.json", "{\"hooks\": 1}").run(&server, ANY).exits(2).says(&["hooks.json"]);
}

#[test]
fn a_recipe_gives_a_task_and_options_and_a_repos_cannot_loosen_any() {
    let recipe = |options: &str| format!("[recipes.docs]\ntask = \"Document {{input}}.\"\noptions = [{options}]\n");
    let repo = Repo::bare().write("forge.toml", recipe(r#""--files=docs/**", "--gate", "true", "--max-turns", "1""#));
    let run = |repo: &Repo, server: &Server, more: &[&str]| {
        Ran::of(repo.command_with(FORGE, server).args(["-C", ".", "run", "--recipe"]).args(more))
    };
    let server = Server::new([writes("a", "a"), writes("docs/a", "a")]);
    run(&repo, &server, &["docs", "the cart", "--max-turns", "5"]).exits(0);
    assert_has(&server.all_news(), &["Document the cart.", "a may not be changed"]);
    run(&repo, &Server::new([writes("a", "a")]), &["docs", "it", "--no-recipes", "--gate", "true"]).exits(0);
    let narrow = Server::new([writes("docs/b", "b"), gives_up()]);
    run(&repo, &narrow, &["docs", "it", "--files", "docs/a", "--max-turns", "5"]).exits(5);
    assert_has(&narrow.all_news(), &["docs/b may not be changed"]);
    run(&repo, &server, &["docs"]).exits(2).says(&["{input}"]);
    run(&repo, &server, &["other"]).exits(2).says(&["There are: docs."]);
    run(&repo.write("forge.toml", recipe("\"--allow=test-edits\"")), &server, &["docs", "it"])
        .exits(2)
        .says(&["passes --allow"]);
}

#[test]
fn what_is_remembered_comes_back_only_with_a_task_that_it_bears_on() {
    let repo = Repo::bare().write("forge.toml", "gate = [\"true\"]\nrecipes.bill.task = \"Total the invoices\"\n");
    let server = Server::new([says("First."), says("Second.")]);
    let terminal = Terminal::start(&repo, &server, "");
    terminal.wait_for("Type a task");
    for (input, shown) in [
        ("/remember An invoice is in cents.", "Noted in .forge/memory.md"),
        ("What is a cart?", "First."),
        ("/recipe bill", "Second."),
    ] {
        terminal.say(input);
        terminal.wait_until_idle(shown);
    }
    assert!(repo.read(".forge/memory.md").ends_with("\n- An invoice is in cents.\n"));
    assert_eq!([0, 1].map(|turn| server.news(turn).contains("in cents")), [false, true]);
    let server = Server::new([gives_up()]);
    Ran::of(repo.command_with(FORGE, &server).args(["run", "Total the invoices", "--no-memory"])).exits(5);
    assert!(!server.news(0).contains("in cents"));
}

/// Answers each request on loopback with what `reply` makes of its first line. Gives its `host:port`.
fn site(reply: impl Fn(&str) -> String + Send + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let head: Vec<String> =
                BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
            write!(stream, "HTTP/1.0 {}", reply(&head[0])).ok();
        }
    });
    address
}

#[test]
fn the_web_is_opt_in_and_private_addresses_are_refused_even_behind_a_redirect() {
    let inner = site(|_| "200 OK\r\n\r\nINNER".into());
    let redirect = format!("302 Found\r\nLocation: http://{inner}/\r\n\r\n");
    let open = site(move |line| match line.split(' ').nth(1).unwrap() {
        "/page" => {
            "200 OK\r\nContent-Type: text/html\r\n\r\n<script>hidden()</script><h1>Title</h1><p>A &amp; B</p>".into()
        }
        "/search?q=a+%26+b&format=json" => {
            format!("200 OK\r\n\r\n{}", json!({"results": [{"title": "Hit", "url": "u", "content": "c"}]}))
        }
        _ => redirect.clone(),
    });
    let config = format!("[web]\nfetch = true\nsearxng = \"http://{open}\"\nallow_private = [\"{open}\"]\n");
    Repo::bare()
        .write("forge.toml", &config)
        .run(&Server::new([]), ANY)
        .exits(2)
        .says(&["`web` in forge.toml loosens"]);
    let (repo, port) = (Repo::bare().with_user_file("config.toml", config), inner.rsplit(':').next().unwrap());
    let fetch = |url: String| ("web_fetch", json!({"url": url}));
    let ways_in = [
        format!("{open}/away"),
        inner.clone(),
        format!("localhost:{port}"),
        format!("2130706433:{port}"),
        format!("[::ffff:127.0.0.1]:{port}"),
    ];
    let server = Server::new([
        calls(&[
            fetch(format!("http://{open}/page")),
            ("web_search", json!({"query": "a & b"})),
            fetch("file:///etc/hostname".into()),
        ]),
        calls(&ways_in.map(|place| fetch(format!("http://{place}")))),
        gives_up(),
    ]);
    repo.run(&server, ANY).exits(5);
    assert_has(&server.news(1), &["Title", "A & B", "Hit\nu\nc", "only http and https"]);
    assert!(
        !server.news(1).contains("hidden") && server.news(2).matches("is a private address").count() == 5,
        "{}",
        server.news(2)
    );
    let server = Server::new([gives_up()]);
    repo.run(&server, &["--gate", "true", "--no-web"]).exits(5);
    assert!(!tool_names(&server).contains("web"));
}
