//! `forge new` and `forge build`, with real installs and real Chromium.

use serde_json::{Value, json};

use crate::support::*;

/// An empty folder.
fn folder() -> Repo {
    Repo::bare().sh("rm -rf .git .gitignore")
}

fn forge(repo: &Repo, server: &Server, arguments: &[&str]) -> Ran {
    let ran = Ran::of(repo.command_with(FORGE, server).args(arguments));
    server.assert_requests_were_valid();
    ran
}

fn proposes(slices: Value) -> Step {
    call("propose", json!({"slices": slices}))
}

fn subjects(repo: &Repo) -> String {
    shell(&repo.root, "git log --reverse --format=%s")
}

fn scaffolded(template: &str) -> Repo {
    let repo = folder();
    repo.forge(&["new", "--template", template, "."]).exits(0);
    assert_eq!((subjects(&repo), repo.git_status()), (format!("Start from the {template} template\n"), String::new()));
    // With no base, all of it is judged.
    let repo = repo.sh("mv .git ../git");
    assert_eq!(repo.gate(&[]).exits(0).json()["findings"], json!([]));
    repo.sh("mv ../git .git")
}

#[test]
fn the_library_is_green_under_strict_and_can_be_packed() {
    let repo = scaffolded("library");
    assert_has(&repo.read("package.json"), &["\"name\": \"my-caf-v2\""]);
    assert_has(&shell(&repo.root, "npm pack --dry-run --json"), &["dist/index.js", "dist/index.d.ts"]);
    repo.forge(&["rules"]).exits(0).says(&["error typescript-core/"]);
}

#[test]
fn a_folder_with_files_is_left_alone_and_a_failed_install_leaves_none() {
    let repo = folder().write("app/.notes", "mine");
    repo.forge(&["new", "--template", "library", "app"]).exits(2).says(&["not an empty folder"]);
    repo.forge(&["new", "--template", "rails", "other"]).exits(2).says(&["fullstack, phaser, library"]);
    let repo =
        repo.write("bin/npm", "#!/bin/sh\ntouch package-lock.json; echo offline; exit 1\n").sh("chmod +x bin/npm");
    let path = format!("{}/bin:{}", repo.root.display(), std::env::var("PATH").unwrap());
    Ran::of(repo.command(FORGE).args(["new", "--template", "phaser", "game"]).env("PATH", path))
        .exits(3)
        .says(&["offline"]);
    assert_eq!(shell(&repo.root, "find app game"), "app\napp/.notes\ngame\n");
}

fn shop() -> Value {
    json!([
        {"id": "Order", "plural": "Orders", "description": "A \"sale\" */ ${x}", "must_not": ["More is ordered than is in stock."],
         "fields": [{"name": "quantity", "type": "integer", "min": 1, "examples": [1, 2], "invalid": [6]}], "relations": [{"name": "product", "to": "Product"}]},
        {"id": "Product", "plural": "Products", "description": "What is sold.", "fields": [
            {"name": "name", "type": "text", "unique": true, "examples": ["Lamp", "Desk"]},
            {"name": "stock", "type": "integer", "min": 0, "examples": [5, 9]},
            {"name": "unitPrice", "type": "decimal", "examples": [19.9, 120]},
            {"name": "size", "type": "choice", "choices": ["it's small", "large"], "examples": ["it's small", "large"]},
            {"name": "since", "type": "date", "optional": true, "examples": ["2024-02-29", "2025-01-01"]},
            {"name": "active", "type": "boolean", "examples": [true, false]}]},
    ])
}

const STOCK_RULE: &str = "const [product] = await db.select().from(productTable).where(eq(productTable.id, input.productId));\n\
    if (product && input.quantity > product.stock) refuse(\"quantity\", \"Not in stock.\");";

#[test]
fn a_shop_is_planned_approved_stopped_resumed_and_held_to_its_plan() {
    let (repo, mut wrong) = (scaffolded("fullstack"), shop());
    wrong[1]["fields"][1]["examples"][0] = (-1).into();
    let server = Server::new([proposes(wrong), proposes(shop())]);
    forge(&repo, &server, &["build", "a small shop"]).exits(5).says(&[
        "Order: A \"sale\"",
        "relations: product: Product",
        "forge build --yes",
    ]);
    assert_has(&server.news(1), &["Product: the field `stock` has the example -1"]);
    assert!(repo.read(".forge/product.yaml").contains("template: fullstack\n") && !repo.has("src/features"));

    // Product has no rules, so it needs no model.
    let server = Server::new([call("check", json!({})), gives_up()]);
    forge(&repo, &server, &["build", "--yes"]).exits(5).says(&["Order is not finished"]);
    assert_has(&server.news(0), &["This must not happen: More is ordered", "src/features/order/rules.ts"]);
    assert_has(&server.news(1), &["acceptance/invalid-accepted", "quantity = 6"]);
    assert_has(&repo.read(".forge/progress.yaml"), &["Product: built", "Order: building", "I cannot tell."]);

    let verdict = |missing: Value| call("verdict", json!({"missing": missing}));
    let judge = Server::new([verdict(json!(["The refusal does not say how many are left."])), verdict(json!([]))]);
    let repo = repo
        .with_user_file("config.toml", format!("[model]\njudge = \"j\"\nprofiles.j.base_url = \"{}\"\n", judge.url));
    let rules = "src/features/order/rules.ts";
    let server = Server::new([
        makes((rules, "// Rules for saving go here.", STOCK_RULE)),
        makes((rules, "import type { OrderInput }", "import { eq } from \"drizzle-orm\";\nimport type { OrderInput }")),
        says("Done."),
        makes((rules, "\"Not in stock.\"", "`Only ${product.stock} are left.`")),
    ]);
    forge(&repo, &server, &["new", "--template", "fullstack", ".", "a small shop"])
        .exits(0)
        .says(&["All is built: 2 slices"]);
    assert_has(&server.all_news(), &["An earlier attempt stopped at: I cannot tell.", "how many are left"]);
    assert_eq!(
        (subjects(&repo), repo.git_status()),
        ("Start from the fullstack template\nAdd Product\nAdd Order\n".into(), String::new())
    );

    let report = repo.gate(&["--only", "acceptance"]).exits(0).json();
    let album = report["checks"][0]["note"].as_str().unwrap().split("screenshots in ").nth(1).unwrap();
    assert!(std::fs::read(format!("{album}/order.png")).unwrap().starts_with(b"\x89PNG"));
    std::fs::remove_dir_all(album).unwrap();
    let faults = [
        ("acceptance/unreachable", "sed -i 's/sections.map/sections.slice(1).map/' src/ui/Shell.tsx"),
        (
            "acceptance/not-persisted",
            "sed -i 's/.set(body)/.set({ ...body, stock: 5 })/' src/features/product/routes.ts",
        ),
        ("acceptance/console", "echo 'console.error(\"oops\");' >> src/ui/main.tsx"),
        ("acceptance/no-start", "echo 'throw new Error(\"no database\");' >> src/server/config.ts"),
    ];
    for (code, plant) in faults {
        shell(&repo.root, &format!("{plant} && ! git diff --quiet"));
        assert_eq!(repo.gate(&["--only", "acceptance"]).exits(1).json()["findings"][0]["code"], code);
        shell(&repo.root, "git checkout -q .");
    }
    let postgres = "pg_virtualenv -t sh -c 'DATABASE_URL=postgres://$PGUSER:$PGPASSWORD@127.0.0.1:$PGPORT/postgres npm test && ! DATABASE_URL=postgres://nobody@127.0.0.1:$PGPORT/postgres npm test'";
    Ran::of(repo.command("sh").args(["-c", postgres])).exits(0).says(&[" 0 fail"]);
    let repo = repo.sh("sed -i '/Order: built/d' .forge/progress.yaml");
    assert_eq!(
        repo.gate(&["--only", "integrity"]).exits(1).errors(),
        ["integrity/product-plan .forge/product.yaml:null"]
    );
}

#[test]
fn a_conversation_in_an_empty_folder_builds_a_game_that_must_respond_to_its_controls() {
    let slice = |left: &str| json!([{"id": "Catcher", "description": "Catch stars.", "scene": "Play", "controls": [{"action": "left", "input": left}, {"action": "right", "input": "ArrowRight"}]}]);
    let (logic, scene) = ("src/logic/catcher.ts", "src/scenes/play-scene.ts");
    let server = Server::new([
        proposes(slice("KeyA")),
        proposes(slice("ArrowLeft")),
        calls(&[("read", json!({"path": logic})), ("read", json!({"path": scene})), ("check", json!({}))]),
        writes(logic, include_str!("support/game/logic.txt")),
        writes(scene, include_str!("support/game/scene.txt")),
    ]);
    let repo = folder();
    let terminal = Terminal::start(&repo, &server, "");
    for (question, answer) in [
        ("Which one?", "2"),
        ("What should it do?", "catch stars"),
        ("left: KeyA", "use the arrows"),
        ("left: ArrowLeft", "y"),
    ] {
        terminal.wait_for(question);
        terminal.say(answer);
    }
    terminal.wait_for("Type a task");

    assert_has(&server.news(1), &["KeyA", "use the arrows"]);
    assert_has(&server.news(3), &["ArrowLeft (left) does not change the picture"]);
    assert_eq!(
        (subjects(&repo), repo.git_status()),
        ("Start from the phaser template\nAdd Catcher\n".into(), String::new()),
        "{}",
        server.all_news()
    );
    assert_eq!(repo.gate(&["--all", "--only", "rules"]).exits(0).json()["findings"], json!([]));

    let tools = "mkdir ../bin && for tool in git node npm sh; do ln -s $(command -v $tool) ../bin; done";
    let repo = repo.sh(tools);
    let without_a_browser = Ran::of(
        repo.command(FORGE).args(["gate", "--only", "acceptance"]).env("PATH", repo.root.with_file_name("bin")),
    );
    without_a_browser.exits(3).says(&["no browser is on the PATH"]);
}
