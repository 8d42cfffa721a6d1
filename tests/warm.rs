//! Warm checkers must say what cold ones would, whatever has happened since they started.

use std::io::{BufRead, BufReader, Lines};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::support::*;

/// `forge gate --watch`, which ends when this is dropped.
struct Watcher {
    child: Child,
    verdicts: Lines<BufReader<ChildStdout>>,
}

impl Watcher {
    fn start(repo: &Repo, flags: &[&str]) -> Self {
        let mut child = repo
            .command(FORGE)
            .args(["gate", "--watch", "--format", "json"])
            .args(flags)
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        Self { verdicts: BufReader::new(child.stdout.take().unwrap()).lines(), child }
    }

    fn next(&mut self) -> Value {
        serde_json::from_str(&self.verdicts.next().unwrap().unwrap()).unwrap()
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).unwrap();
    }
}

/// Each file with the contents that it may have. The first is green, and `None` is no file.
const STATES: &[(&str, &[Option<&str>])] = &[
    (
        "src/rate.ts",
        &[
            Some("export function rate(): number {\n  return 2;\n}\n"),
            Some("export function rate(): number {\n  return 1 + 1;\n}\n"),
            Some("export function rate(): number {\n  return 3;\n}\n"),
            Some("export function rate() {\n  return \"2\";\n}\n"),
            Some("export function rate(): number {\n  debugger;\n  return 2;\n}\n"),
            None,
        ],
    ),
    (
        "src/rate/index.ts",
        &[None, Some("export const rate = (): number => 2;\n"), Some("export const rate = (): number => 4;\n")],
    ),
    (
        "src/price.ts",
        &[
            Some("import { rate } from \"./barrel\";\nexport const price = (n: number) => n * rate();\n"),
            Some("import * as all from \"./barrel\";\nexport const price = (n: number) => n * all.rate() + OFFSET;\n"),
            Some(
                "import { rate } from \"./barrel\";\nconst idle = 1;\nexport const price = (n: number) => n * rate();\n",
            ),
        ],
    ),
    ("src/globals.ts", &[None, Some("declare const OFFSET: number;\n"), Some("declare const OFFSET: string;\n")]),
    (
        "src/more.test.ts",
        &[None, Some("import { test } from \"vitest\";\ntest(\"fails\", () => {\n  throw new Error();\n});\n")],
    ),
    (
        "tsconfig.json",
        &[
            Some(
                r#"{"compilerOptions": {"strict": true, "module": "preserve", "target": "es2023", "skipLibCheck": true}, "include": ["src"]}"#,
            ),
            Some(
                r#"{"compilerOptions": {"strict": true, "module": "preserve", "target": "es2023", "skipLibCheck": true, "noUnusedLocals": true}, "include": ["src"]}"#,
            ),
        ],
    ),
    ("vitest.config.js", &[None, Some("export default { test: { exclude: [\"**/more.*\", \"node_modules\"] } };\n")]),
];

#[test]
fn random_changes_give_the_same_verdict_warm_as_cold() {
    const STEPS: usize = 10;
    const OWN: [&str; 2] = ["--only", "types,lint,tests"];
    let test = "import { expect, test } from \"vitest\";\nimport { price } from \"./price\";\ntest(\"doubles\", () => {\n  expect(price(2)).toBe(4);\n});\n";
    let seed = std::env::var("FORGE_TEST_SEED").map_or(7, |seed| seed.parse().unwrap());
    for (repo, mut random) in
        [(Repo::with_older_tools(), fastrand::Rng::with_seed(seed)), (Repo::new(), fastrand::Rng::with_seed(seed + 1))]
    {
        let mut repo =
            repo.sh("rm src/*").write("src/barrel.ts", "export * from \"./rate\";\n").write("src/price.test.ts", test);
        let set = |repo: Repo, file: usize, state: usize| match STATES[file] {
            (name, states) if let Some(text) = states[state] => {
                repo.write("../draft", text).sh(&format!("mkdir -p src/rate && mv ../draft {name}"))
            }
            (name, _) => repo.sh(&format!("rm -f {name}")),
        };
        repo = (0..STATES.len()).fold(repo, |repo, file| set(repo, file, 0)).commit();
        let mut watcher = Watcher::start(&repo, &OWN);
        assert_eq!(watcher.next()["verdict"], "green");
        let (mut states, mut verdicts) = (vec![0; STATES.len()], Vec::new());
        for _ in 0..STEPS {
            // Going back towards green keeps the walk where a stale answer would show.
            let astray: Vec<usize> = (0..states.len()).filter(|&file| states[file] != 0).collect();
            let back = random
                .choice(&astray)
                .filter(|_| verdicts.last() == Some(&json!("red")) && random.u8(..4) > 0)
                .copied();
            let file = back
                .unwrap_or_else(|| random.usize(..STATES.len() + 2) % STATES.len() * usize::from(random.u8(..4) > 0));
            states[file] = if back.is_some() {
                0
            } else {
                (states[file] + random.usize(1..STATES[file].1.len())) % STATES[file].1.len()
            };
            repo = set(repo, file, states[file]);
            let (warm, cold) = (watcher.next(), repo.gate(&OWN).json());
            assert_eq!(warm["verdict"], cold["verdict"], "{states:?}\nwarm: {warm}\ncold: {cold}");
            verdicts.push(warm["verdict"].clone());
        }
        assert!(verdicts.contains(&json!("green")) && verdicts.contains(&json!("red")), "{verdicts:?}");
    }
}

#[test]
fn workers_that_were_killed_or_whose_settings_changed_are_started_again() {
    let repo = Repo::with_older_tools();
    let mut watcher = Watcher::start(&repo, &[]);
    assert_eq!(watcher.next()["verdict"], "green");
    let mut repo = repo.sh(&format!("pkill -KILL -P {} -f worker.mjs", watcher.child.id()));
    for (swap, code) in [
        (TYPE_ERROR, "TS2322"),
        (LINT_ERROR, "eqeqeq"),
        (BUG, "test-failed"),
        (("eslint.config.js", "eqeqeq:", "\"no-plusplus\": 2, \"no-magic-numbers\": 2, eqeqeq:"), "no-magic-numbers"),
    ] {
        repo = repo.swap(swap);
        assert_eq!(watcher.next()["findings"][0]["code"], code);
        repo = repo.swap((swap.0, swap.2, swap.1));
        assert_eq!(watcher.next()["verdict"], "green");
    }
}

/// A project in which each of many test files notes that it ran, and only the last one uses `src/last.ts`.
fn with_many_tests() -> Repo {
    let test = |n: usize, uses: &str| {
        format!(
            "import {{ appendFileSync }} from \"node:fs\";\nimport {{ expect, test }} from \"vitest\";\nimport * as all from \"./barrel\";\ntest(\"{n}\", () => {{\n  appendFileSync(\"../ran\", \"{n} \");\n  expect(all.{uses}()).toBe(1);\n}});\n"
        )
    };
    let count = 3 * std::thread::available_parallelism().unwrap().get() + 2;
    let repo = Repo::with_typescript("7.1.2")
        .sh("rm src/*")
        .write("src/barrel.ts", "export * from \"./first\";\nexport * from \"./last\";\n");
    let repo = ["first", "last"].iter().fold(repo, |repo, name| {
        repo.write(&format!("src/{name}.ts"), format!("export function {name}(): number {{\n  return 1;\n}}\n"))
    });
    (1..count)
        .fold(repo, |repo, n| repo.write(&format!("src/t{n}.test.ts"), test(n, "first")))
        .write("src/z.test.ts", test(0, "last"))
        .commit()
}

#[test]
fn the_nearest_test_runs_first_and_a_green_runs_each_test_once() {
    let repo = with_many_tests();
    let mut watcher = Watcher::start(&repo, &[]);
    assert_eq!(watcher.next()["verdict"], "green");
    let all = repo.read("../ran").split_whitespace().count();

    let repo = repo.write("../ran", "").swap(("src/last.ts", "return 1", "return 2"));
    assert_eq!((&watcher.next()["findings"][0]["path"], repo.read("../ran").as_str()), (&json!("src/z.test.ts"), "0 "));

    let repo = repo.write("../ran", "").swap(("src/last.ts", "return 2", "return 2 - 1"));
    assert_eq!((&watcher.next()["verdict"], repo.read("../ran").split_whitespace().count()), (&json!("green"), all));

    let repo = repo.write("../ran", "").swap(("src/last.ts", "return 2 - 1", "return 1"));
    assert_eq!(
        (&watcher.next()["verdict"], repo.read("../ran").as_str()),
        (&json!("green"), ""),
        "that tree was known"
    );
}

#[test]
fn the_gate_starts_while_the_model_is_still_writing() {
    let repo = with_many_tests();
    let (ran, again) = (repo.root.with_file_name("ran"), repo.root.with_file_name("ran"));
    let edits =
        later(move |_| std::fs::write(ran, "").map(|()| makes(("src/last.ts", "return 1", "return 2 - 1"))).unwrap());
    let dawdles = later(move |_| {
        wait_for("a test to run unasked", || std::fs::read_to_string(&again).unwrap().contains("0 "));
        says("Done.")
    });
    repo.run(&Server::new([call("check", json!({})), edits, dawdles]), &["--sandbox-allow", "write:.."]).exits(0);
    assert_eq!(repo.read("../ran").split_whitespace().filter(|name| *name == "0").count(), 1);
}

#[test]
fn a_test_that_fails_and_then_passes_on_the_same_tree_is_called_flaky() {
    let test = "import { existsSync } from \"node:fs\";\nimport { expect, test } from \"vitest\";\ntest(\"by luck\", () => {\n  expect(existsSync(\"../luck\")).toBe(true);\n});\n";
    let repo = Repo::with_typescript("7.1.2");
    let luck = repo.root.with_file_name("luck");
    let writes = call("write", json!({"path": "src/luck.test.ts", "content": test}));
    let server =
        Server::new([writes, says("Done."), later(move |_| std::fs::write(luck, "").map(|()| says("Done.")).unwrap())]);
    repo.run(&server, &["--sandbox-allow", "read:.."]).exits(0).says(&["warning[flaky]", "by luck"]);
}

#[test]
fn a_test_that_never_ends_is_a_finding_and_the_runner_recovers() {
    let repo = Repo::with_typescript("7.1.2").write("forge.toml", "[limits]\ncheck_seconds = 12\n").commit();
    let spins = ("src/duration.ts", "  return minutes;", "  while (minutes > 0) minutes += 0;\n  return minutes;");
    let server = Server::new([
        call("check", json!({})),
        makes(spins),
        says("Done."),
        makes(("src/duration.ts", "minutes > 0", "minutes < 0")),
    ]);
    repo.run(&server, &[]).exits(0);
    assert_has(&server.news(3), &["did not end within 12 s"]);
    assert_eq!(repo.processes(), [""; 0]);
}

#[test]
fn a_test_that_loops_is_named_long_before_the_deadline() {
    let test = "import { test } from \"vitest\";\ntest(\"spins\", () => { for (;;); });\n";
    let repo = Repo::with_typescript("7.1.2").write("src/loop.test.ts", test);
    let ran = repo.gate(&["--only", "tests"]).exits(1).says(&["never ends", "endless loop"]);
    assert_eq!(ran.errors(), ["suite-failed src/loop.test.ts:null"]);
    wait_for("the runner to end", || repo.processes().is_empty());
}
