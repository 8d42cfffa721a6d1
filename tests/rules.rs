//! Rule packs: the built-in ones, the user's own, and ESLint plugins.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::json;

use crate::support::*;

const EXEC: &str = "import { exec } from \"node:child_process\";\nexport const show = (req: Request) => exec(`git show ${req.query.ref}`);\n";
const ONLY_RULES: &[&str] = &["--only", "rules"];
const PACK: &str =
    "version: 1\ndescription: Ours.\ndependencies: pay\nconventions: { recommended: [Charge with a key.] }\n";
const RULES: &str = r#"rules:
  - name: needs-key
    message: "{subject} has no key."
    why: It may run twice.
    fix: Pass one.
    code: { call: "pay#charge", lacks_option: key }
    bad: 'import { charge } from "pay"; charge({});'
    good: 'import { charge } from "pay"; charge({ key });'
"#;
const CHARGE: &str = "import { charge as bill } from \"pay\";\nbill({ cents: 1 });\n";

fn project() -> Repo {
    Repo::bare().manifest(json!({"dependencies": {"pay": "1"}})).write("node_modules/pay/package.json", "{}")
}

/// The findings of a green gate.
fn warnings(repo: &Repo) -> Vec<String> {
    let report = repo.gate(ONLY_RULES).exits(0).json();
    let findings = report["findings"].as_array().unwrap().iter();
    findings.map(|one| format!("{} {}", one["code"].as_str().unwrap(), one["path"].as_str().unwrap())).collect()
}

#[test]
fn every_rule_finds_its_bad_examples_and_spares_its_good_ones() {
    Repo::bare().forge(&["rules", "test"]).exits(0).says(&[" 0 failed"]);
}

#[test]
fn each_pack_has_its_page_in_the_docs() {
    let (repo, docs) = (Repo::bare(), Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/rules"));
    let rules = repo.forge(&["rules", "--format", "json"]).exits(0).json();
    let packs: BTreeSet<&str> =
        rules.as_array().unwrap().iter().filter_map(|rule| rule["code"].as_str()?.split('/').next()).collect();
    for pack in &packs {
        let (page, file) = (repo.forge(&["explain", pack]).exits(0).stdout, docs.join(format!("{pack}.md")));
        if std::env::var_os("UPDATE_DOCS").is_some() {
            std::fs::create_dir_all(&docs).and_then(|()| std::fs::write(&file, &page)).unwrap();
        }
        assert!(
            std::fs::read_to_string(file).is_ok_and(|saved| saved == page),
            "{pack}: run this test with UPDATE_DOCS=1"
        );
    }
    assert_eq!(docs.read_dir().unwrap().count(), packs.len());
    repo.forge(&["explain", "ts2532"]).exits(0).says(&["may be undefined"]);
    repo.forge(&["explain", "security/no-evil"]).exits(2).says(&["Did you mean `security/no-eval`"]);
}

#[test]
fn only_new_findings_count_and_all_shows_the_old() {
    let repo =
        project().write("src/old.ts", format!("{EXEC}export const run = (text: string) => eval(text);\n")).commit();
    let repo = repo.sh("git mv src/old.ts src/moved.ts");
    assert_eq!(repo.gate(ONLY_RULES).exits(0).json()["findings"], json!([]));
    let all = repo.gate(&["--only", "rules", "--all"]).exits(0).json();
    assert_eq!([&all["findings"][0]["excuse"], &all["findings"][1]["code"]], ["existing", "security/no-eval"]);
    let repo =
        repo.write("src/new.ts", format!("\u{feff}{}", EXEC.replace('\n', "\r\n").replace("git show", "git log")));
    assert_eq!(repo.gate(ONLY_RULES).exits(1).errors(), ["security/no-shell-from-request src/new.ts:2"]);
    repo.gate(&["--only", "rules", "--allow", "rules:src/new.ts"]).exits(0);
}

#[test]
fn a_pack_is_on_only_in_the_packages_that_use_its_library() {
    let repo = Repo::bare()
        .manifest(json!({"workspaces": ["packages/*"]}))
        .write(".forge/packs/ours/pack.yaml", PACK)
        .write(".forge/packs/ours/rules.yaml", RULES);
    let repo = repo
        .write("packages/a/package.json", r#"{"dependencies": {"pay": "1"}}"#)
        .write("packages/b/package.json", "{}")
        .commit();
    let repo = repo.write("packages/a/x.ts", CHARGE).write("packages/b/x.ts", CHARGE);
    assert_eq!(repo.gate(ONLY_RULES).exits(1).errors(), ["ours/needs-key packages/a/x.ts:2"]);
    repo.forge(&["rules"])
        .exits(0)
        .says(&["error ours/needs-key  (in packages/a, it depends on pay)", "off   drizzle/*  (it needs drizzle-orm"]);
}

#[test]
fn the_model_hears_the_conventions_first_gets_help_once_and_a_repeated_fault_is_learnt() {
    let repo =
        project().write("node_modules/@us/pack/package.json", "{}").write("forge.toml", "packs = [\"@us/pack\"]\n");
    let repo = repo
        .write("node_modules/@us/pack/pack.yaml", format!("{PACK}name: ours\n"))
        .write("node_modules/@us/pack/rules.yaml", RULES);
    let run = |name: &str| {
        let fix = |name: &str| writes(name, &CHARGE.replace("cents", "key"));
        let server = Server::new([
            writes(name, CHARGE),
            writes("other.ts", CHARGE),
            fix(name),
            call("delete", json!({"path": "other.ts"})),
        ]);
        (repo.run(&server, &["--gate", "true"]).exits(0), server)
    };
    let (_, server) = run("a.ts");
    assert_has(&server.news(0), &["Charge with a key."]);
    assert_has(
        &server.news(1),
        &["a.ts:2:1 ours/needs-key: bill has no key.", "It may run twice. Pass one.", "charge({ key })"],
    );
    assert!(server.news(2).contains("other.ts:2:1") && !server.news(2).contains("twice"));
    run("b.ts");
    run("c.ts").0.says(&["ours/needs-key keeps tripping", "lessons.md"]);
    assert_has(&run("d.ts").1.news(0), &["- ours/needs-key: It may run twice."]);
    shell(&repo.root, "sed -i /needs-key/d ../home/state/repos/*/lessons.md");
    assert!(["e.ts", "f.ts"].iter().all(|name| !run(name).1.news(0).contains("twice")));
}

#[test]
fn profiles_and_overrides_choose_rules_and_a_change_cannot_loosen_them() {
    let repo = project()
        .write("rules/pack.yaml", PACK)
        .write("rules/rules.yaml", RULES.replace("    why:", "    profile: strict\n    why:"));
    let repo = repo.write("forge.toml", "packs = [\"./rules\"]\n").commit().write("a.ts", CHARGE);
    repo.gate(ONLY_RULES).exits(0);
    assert!(
        repo.gate(&["--only", "rules", "--profile", "opinionated"])
            .exits(1)
            .errors()
            .contains(&"rules/needs-key a.ts:2".into())
    );
    let with = |more: &str| format!("packs = [\"./rules\"]\n[rules]\n\"rules/needs-key\" = {more}\n");
    let repo = repo.sh("rm a.ts").write("forge.toml", with("\"ERROR\"")).commit().write("a.ts", CHARGE);
    for looser in ["\"off\"", "\"warn\"", "{ level = \"error\", except = [\"a.ts\"] }"] {
        std::fs::write(repo.root.join("forge.toml"), with(looser)).unwrap();
        let errors = repo.gate(&["--only", "rules,integrity"]).exits(1).errors();
        assert_eq!(errors, ["rules/needs-key a.ts:2", "integrity/forge-settings forge.toml:null"]);
        repo.gate(&["--only", "rules,integrity", "--allow", "config:forge.toml"]).exits(0);
    }
    let repo = repo.sh("git checkout -q forge.toml").swap(("rules/rules.yaml", "pay#charge", "pay#other"));
    assert_eq!(repo.gate(ONLY_RULES).exits(1).errors(), ["integrity/rule-pack rules/rules.yaml:null"]);
    repo.forge(&["rules", "test"]).exits(1).says(&["rules/needs-key: bad example 1 does not match"]);
}

#[test]
fn an_unknown_pack_or_rule_and_a_faulty_pack_are_errors() {
    let faults = [
        ("packs = [\"nowhere\"]", RULES.into(), "no pack `nowhere`"),
        ("[rules]\n\"no-eval\" = \"off\"", RULES.into(), "Did you mean `security/no-eval`"),
        ("profile = \"stritc\"", RULES.into(), "expected one of `recommended`"),
        ("plugins = [\"eslint-plugin-x\"]", RULES.into(), "no rule of the plugin"),
        ("", RULES.replace("lacks_option", "lacks_opton"), "unknown field `lacks_opton`"),
        ("", RULES.replace("lacks_option: key", "text: '('"), "unclosed group"),
    ];
    for (settings, rules, told) in faults {
        let repo = project()
            .write("forge.toml", settings)
            .write(".forge/packs/ours/pack.yaml", PACK)
            .write(".forge/packs/ours/rules.yaml", rules);
        repo.gate(ONLY_RULES).exits(2).says(&[told]);
        repo.run(&Server::new([]), &["--gate", "true"]).exits(2);
    }
}

#[test]
fn an_eslint_plugin_runs_in_the_gate_and_one_that_fails_is_no_verdict() {
    let plugin = "export default { rules: { ban: { meta: { schema: false }, create: (context) => ({ Identifier(node) {\n\
        if (node.name === context.options[0]) context.report({ node, message: 'Banned.' });\n} }) } } };\n";
    let repo = project()
        .write("node_modules/eslint-plugin-react/package.json", r#"{"type": "module", "exports": "./main.js"}"#);
    let repo =
        repo.write("node_modules/eslint-plugin-react/main.js", plugin).write("old.ts", "export const foo = 1;\n");
    let repo = repo
        .write("forge.toml", "plugins = [\"eslint-plugin-react\"]\n[rules]\n\"react/ban\" = { options = [\"foo\"] }\n")
        .commit();
    let repo = repo.write("old.ts", "export const foo = 1;\nexport const bar: number = foo;\n");
    assert_eq!(repo.gate(ONLY_RULES).exits(1).errors(), ["react/ban old.ts:2"]);
    for broken in [
        plugin.replace("ban:", "other:"),
        plugin.replace("context.report", "context.none"),
        "throw new Error('no');".into(),
    ] {
        std::fs::write(repo.root.join("node_modules/eslint-plugin-react/main.js"), broken).unwrap();
        repo.gate(ONLY_RULES).exits(3).says(&["Fix the plugin"]);
    }
    repo.commit().gate(ONLY_RULES).exits(3);
}

#[test]
fn taking_a_dependency_out_of_the_manifest_puts_its_importers_in_the_wrong() {
    let repo = project().write("src/a.ts", CHARGE).commit().manifest(json!({}));
    assert_eq!(warnings(&repo), ["supply-chain/no-undeclared-dependencies src/a.ts"]);
}

#[test]
fn each_matcher_follows_an_alias_and_spares_a_local_of_the_same_name() {
    let matchers = [
        (json!({"call": "pay#Thing"}), "NAME();"),
        (json!({"call": "pay#Thing().go"}), "const made = new NAME(); made.go();"),
        (json!({"name": "pay#Thing.key"}), "use(NAME.key);"),
        (json!({"element": "pay#Thing"}), "use(<NAME />);"),
        (json!({"assign": "pay#Thing.key"}), "NAME.key = 1;"),
        (json!({"extends": "pay#Thing"}), "class Own extends NAME {}"),
        (json!({"call": "pay#Thing", "lacks_option": "key"}), "NAME({});"),
        (json!({"call": "pay#Thing", "option": {"key": {}}}), "NAME({ key });"),
        (json!({"call": "pay#Thing", "lacks_method": "where"}), "NAME().set();"),
        (json!({"call": "pay#Thing", "not": {"file": {"call": "close"}}}), "NAME();"),
        (json!({"call": "use", "arg": {"first": {"from": {"name": "pay#Thing"}}}}), "const a = `${NAME}`; use(a);"),
        (json!({"kind": "function", "callback_of": {"call": "pay#Thing"}}), "NAME(() => 1);"),
        (json!({"kind": "Class", "decorator": {"name": "pay#Thing"}}), "@NAME class Own {}"),
    ];
    let rule = |(at, (code, usage)): (usize, &(serde_json::Value, &str))| {
        let using = |head: &str, name: &str| format!("{head}\n{}", usage.replace("NAME", name));
        let bad = [
            using("import { Thing as Other } from 'pay';", "Other"),
            using("import * as all from 'pay';", "all.Thing"),
            using("const { Thing: Other } = require('pay');", "Other"),
        ];
        let good = [
            using("class Thing {}", "Thing"),
            format!("import {{ Thing }} from 'pay'; {{ {} }}", using("class Thing {}", "Thing")),
        ];
        json!({"name": format!("r{at}"), "message": "m", "why": "w", "fix": "f", "code": code, "bad": bad, "good": good})
    };
    let rules = json!({"rules": matchers.iter().enumerate().map(rule).collect::<Vec<_>>()});
    let repo =
        project().write(".forge/packs/ours/pack.yaml", PACK).write(".forge/packs/ours/rules.yaml", rules.to_string());
    repo.forge(&["rules", "test"]).exits(0).says(&["13 rules, 65 examples, 0 failed"]);
}

#[test]
fn built_code_is_left_out_and_a_value_that_is_made_of_itself_is_no_constant() {
    let code = "import { exec } from \"node:child_process\";\nvar c: string = c! + \"x\";\nexec(`ls ${c}`);\n";
    let repo = Repo::bare().manifest(json!({})).commit().write("dist/a.ts", code).write("src/a.ts", code);
    assert_eq!(warnings(&repo), ["security/no-child-process-exec src/a.ts"]);
}

#[test]
fn a_hole_that_one_file_cannot_prove_is_a_warning_by_default() {
    let files = [
        ("a.ts", "import { execSync } from 'node:child_process';\nexport const run = (line) => execSync(line);\n"),
        ("b.tsx", "export const Bio = ({ html }) => <p dangerouslySetInnerHTML={{ __html: html }} />;\n"),
        ("c.ts", "import { jwtDecode } from 'jwt-decode';\nexport const role = (token) => jwtDecode(token).role;\n"),
        ("d.ts", "export const keep = (token) => localStorage.setItem('auth', token);\n"),
    ];
    let repo = Repo::bare().manifest(json!({"dependencies": {"react": "19", "jwt-decode": "4"}})).commit();
    let repo = files.into_iter().fold(repo, |repo, (name, code)| repo.write(name, code));
    let expected = [
        "security/no-child-process-exec a.ts",
        "react-component-architecture/dangerous-html-requires-sanitize b.tsx",
        "jwt-cookies/jwt-must-verify-not-decode c.ts",
        "security/no-auth-token-in-storage d.ts",
    ];
    assert_eq!(warnings(&repo), expected);
    assert_eq!(repo.gate(&["--only", "rules", "--profile", "security"]).exits(1).errors().len(), expected.len());

    let server = Server::new([writes("e.js", files[3].1), says("Done.")]);
    repo.sh("rm [a-d].ts*").manifest(json!({})).run(&server, &["--gate", "true"]).exits(0);
    assert_has(&server.news(1), &["Warnings, which do not fail the gate", "security/no-auth-token-in-storage"]);
}
