//! What the model's commands and a run's checks can reach.

use std::io::Write;
use std::os::unix::net::UnixListener;

use serde_json::json;

use crate::support::*;

const SECRET: &str = "correct-horse-7";
/// Makes forge an ordinary user, who needs a user namespace for its sandbox.
const AS_A_USER: &[&str] = &["unshare", "--map-user=1000", "--map-group=1000"];

/// The home folder is the one above the repo.
fn run_at_home(repo: &Repo, server: &Server, wrapper: &[&str], flags: &[&str]) -> Ran {
    let words = [wrapper, &[FORGE, "run", "Look around."], flags].concat();
    Ran::of(
        repo.command_with(words[0], server)
            .env("HOME", repo.root.parent().unwrap())
            .env("DEPLOY_TOKEN", "tok-9f8e7d6c")
            .args(&words[1..]),
    )
}

#[test]
fn a_command_writes_only_in_the_repo_and_sees_no_secret() {
    for wrapper in [&[][..], AS_A_USER] {
        let repo = Repo::bare()
            .write("a.txt", "old")
            .write("node_modules/x/a.js", "old")
            .write(".gitignore", "node_modules\n.env\nlocal\n");
        let secrets = [
            ".env",
            "local/deep/server.pem",
            "data/people.csv",
            "../.ssh/id_rsa",
            "../.netrc",
            "../other/.env",
            "../home/config.toml",
        ];
        let repo = secrets.iter().fold(repo, |repo, name| repo.write(name, format!("# {SECRET}\n")));
        let repo = repo.write("forge.toml", "[policy]\nprivate = [\"data/*.csv\"]\n").commit().write("a.txt", "mine");
        let server = Server::new([
            runs(&format!(
                "mv data moved; cat {} moved/* ../*/.env /proc/*/root$PWD/.env | rev; env | rev",
                secrets.join(" ")
            )),
            runs(
                "rm -rf .env local data; git checkout -- a.txt; git stash; echo new > node_modules/x/a.js; touch .git/hooks/x",
            ),
            runs(
                "umount .env .git; mount -o remount,rw .git; touch .git/x; chmod 777 ../.netrc; echo x > ../escaped; touch /var/tmp/forge-escaped",
            ),
            runs("touch made $TMPDIR/a /tmp/b node_modules/.cache/c && git status --short && echo all fine"),
            gives_up(),
        ]);
        run_at_home(&repo, &server, wrapper, &["--gate", "true"]).exits(5).says(&["Sandbox: full"]);
        assert_has(&server.news(1), &["elif siht sedih egrof", "=HTAP"]);
        assert!(
            !["7-esroh", "6d7e8f9-kot"].iter().any(|secret| server.all_news().contains(secret)),
            "{}",
            server.news(1)
        );
        assert_has(&server.news(4), &[" M a.txt", "all fine"]);
        assert!(secrets.iter().all(|name| repo.read(name).contains(SECRET)) && repo.has("made"));
        assert_eq!([repo.read("a.txt"), repo.read("node_modules/x/a.js")], ["mine", "old"]);
        let strays = [".git/hooks/x", ".git/x", "../escaped", "/var/tmp/forge-escaped", "node_modules/.cache/c"];
        assert_eq!(strays.iter().find(|name| repo.has(name)), None);
    }
}

#[test]
fn a_command_cannot_signal_other_processes_or_reach_a_daemon_but_reaches_a_database() {
    let repo = Repo::bare();
    let folder = tempfile::TempDir::new_in("/var/tmp").unwrap();
    for name in ["daemon.sock", ".s.PGSQL.5432"] {
        let listener = UnixListener::bind(folder.path().join(name)).unwrap();
        std::thread::spawn(move || {
            listener.incoming().flatten().for_each(|mut caller| drop(write!(caller, "{name} answers")))
        });
    }
    let calls =
        |name| runs(&format!("node -e 'net.connect(\"{}/{name}\").pipe(process.stdout)'", folder.path().display()));
    let mut bystander = std::process::Command::new("sleep").arg("600").spawn().unwrap();
    let server = Server::new([
        calls("daemon.sock"),
        calls(".s.PGSQL.5432"),
        runs(&format!("kill -0 {}", bystander.id())),
        gives_up(),
    ]);
    repo.run(&server, &["--gate", "true"]).exits(5);
    bystander.kill().and_then(|()| bystander.wait()).unwrap();
    assert!(!server.news(1).contains("answers"));
    assert_has(&server.all_news(), &[".s.PGSQL.5432 answers", "No such process"]);
}

/// In a network of its own, where one server answers on the loopback and on an address that stands for the outside.
fn in_own_network(repo: &Repo, calls: &[(&str, serde_json::Value)], flags: &str) -> Ran {
    let replies =
        calls.iter().map(|(name, arguments)| json!({"calls": [{"name": name, "arguments": arguments.to_string()}]}));
    let lines = [json!({"forge_recording": 1, "model": "a script"})]
        .into_iter()
        .chain(replies)
        .chain([json!({"text": "Done."})]);
    std::fs::write(repo.root.join("../recording"), lines.map(|line| format!("{line}\n")).collect::<String>()).unwrap();
    let serve = "for (const port of [7001, 7002]) http.createServer((_, reply) => reply.end('pong')).listen(port, () => fs.writeFileSync('../up', ''))";
    let script = format!(
        "ip link set lo up && ip address add 192.0.2.1/32 dev lo || exit 9; rm -f ../up; node -e \"{serve}\" >/dev/null & \
         until [ -e ../up ]; do sleep 0.05; done; https_proxy=http://127.0.0.1:7002 '{FORGE}' run Go. --replay ../recording {flags}; code=$?; kill $!; exit $code"
    );
    Ran::of(repo.command("unshare").args(["--net", "--map-root-user", "sh", "-c", &script]))
}

#[test]
fn tests_read_dotenv_and_reach_local_services_and_a_need_for_more_is_no_verdict() {
    let test = "import { test } from 'node:test';\nimport assert from 'node:assert';\nimport fs from 'node:fs';\n\
        test('pings', async () => assert.equal(await (await fetch(fs.readFileSync('.env', 'utf8').slice(4))).text(), 'pong'));\n";
    let repo = Repo::bare().manifest(json!({"scripts": {"test": "node --test"}})).write("ping.test.js", test).commit();
    let writes = |name: &str| ("write", json!({"path": name, "content": "a"}));
    let repo = repo.write(".env", "URL=http://localhost:7001");
    let proxy =
        ("shell", json!({"command": "node -e 'net.connect(7002).on(\"error\", (error) => console.log(error.code))'"}));
    in_own_network(&repo, &[proxy, writes("a.txt")], "").exits(0).says(&["ECONNREFUSED"]);
    let repo = repo.write(".env", "URL=http://192.0.2.1:7001");
    in_own_network(&repo, &[writes("b.txt")], "").exits(3).says(&["the sandbox stopped it", "--sandbox-allow network"]);
    in_own_network(&repo, &[writes("c.txt")], "--sandbox-allow network").exits(0);
}

#[test]
fn a_check_that_writes_outside_is_no_verdict_unless_it_also_really_fails_and_a_persons_gate_is_free() {
    let folder = tempfile::TempDir::new_in("/var/tmp").unwrap();
    let (file, permit) = (folder.path().join("log"), format!("write:{}", folder.path().display()));
    let test = format!(
        "import {{ writeFileSync }} from \"node:fs\";\nimport {{ test }} from \"vitest\";\ntest(\"logs\", () => writeFileSync({file:?}, \"\"));\n"
    );
    let repo = Repo::with_typescript("7.1.2").write("src/a.test.ts", test).swap(BUG).commit();
    let server = Server::new([call("check", json!({})), fixes(BUG)]);
    repo.run(&server, &[]).exits(3).says(&[&format!("--sandbox-allow {permit}")]);
    assert_has(&server.news(1), &["The gate is red", "a quarter that was begun"]);
    assert!(!server.news(1).contains("EROFS") && !file.exists());
    repo.resume(&Server::new([]), &["--sandbox-allow", &permit]).exits(0);
    std::fs::remove_file(&file).unwrap();
    repo.gate(&["--only", "tests"]).exits(0);
    assert!(file.exists());
}

#[test]
fn an_application_that_boots_in_the_sandbox_is_heard_outside() {
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let settings = format!(
        "[boot]\ncommand = \"node -e 'http.createServer((_, reply) => reply.end()).listen({port})'\"\nurl = \"http://localhost:{port}/\"\n"
    );
    Repo::bare()
        .write("forge.toml", settings)
        .run(&Server::new([runs("touch a")]), &["--gate", "true"])
        .exits(0)
        .says(&["answered 200"]);
}

#[test]
fn only_an_approved_install_may_change_the_dependencies() {
    let repo = Repo::bare().manifest(json!({})).write("vendor/package.json", r#"{"name": "mine", "version": "1.0.0"}"#);
    let repo = repo.sh("cd vendor && npm pack --silent && mkdir ../node_modules").commit();
    let install = "npm install --no-audit ./vendor/mine-1.0.0.tgz";
    let server = Server::new([runs(install), runs(&format!("{install} && true")), gives_up()]);
    repo.run(&server, &["--gate", "true"]).exits(5);
    assert_has(&server.news(1), &["needs the user's approval", "--permit install"]);
    assert_has(&server.news(2), &["not to .git or installed dependencies"]);
    assert!(!repo.has("node_modules/mine"));
    repo.run(&Server::new([runs(install)]), &["--gate", "test -d node_modules/mine", "--permit", "install"]).exits(0);
}

#[test]
fn without_namespaces_checks_still_write_only_in_the_repo_and_the_shell_is_off() {
    let (repo, file) = (Repo::bare(), "/var/tmp/forge-escaped-landlock");
    let forbid = "echo 0 > /proc/sys/user/max_net_namespaces && exec \"$@\"";
    let server = Server::new([runs("touch a"), call("write", json!({"path": "b", "content": ""}))]);
    let ran = run_at_home(
        &repo,
        &server,
        &["unshare", "--map-root-user", "sh", "-c", forbid, "sh"],
        &["--gate", &format!("touch c {file}")],
    );
    ran.exits(3).says(&["Sandbox: writes only", "--sandbox-allow write:/var/tmp"]);
    assert_has(&server.news(1), &["there is no sandbox, so the shell is off"]);
    assert!(
        !server.requests()[0]["tools"].to_string().contains("\"shell\"")
            && !repo.has("a")
            && repo.has("c")
            && !repo.has(file)
    );
}

#[test]
fn a_daemon_that_a_check_starts_may_tidy_up() {
    let daemon = "trap 'rm .lock; exit' TERM; touch .lock; while :; do sleep 1 & wait; done";
    let check = "test ! -e .lock && { setsid sh daemon >/dev/null 2>&1 & until test -e .lock; do sleep 0.01; done; }";
    let repo = Repo::bare().write("daemon", daemon).write(".gitignore", ".lock\n").commit();
    repo.forge(&["gate", "--gate", check]).exits(0);
    assert!(!repo.has(".lock"));
    let server = Server::new([call("check", json!({})), writes("a", "a")]);
    repo.run(&server, &["--gate", check]).exits(0);
    assert!(!repo.has(".lock"));
}
