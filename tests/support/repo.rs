//! A scratch copy of a small project, with real dependencies.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use forge_seam::Digest;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::{NODE_TYPES_22, OLDER_TOOLS, Server, USUAL_TOOLS, VITEST_4};

pub const FORGE: &str = env!("CARGO_BIN_EXE_forge");
pub const KEY: &str = "sk-test-4f9a2c7e1b5d8036";
const PROJECT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/support/project");

const ESLINT_CONFIG: &str = r#"import typescript from "typescript-eslint";

export default [typescript.configs.base, { files: ["**/*.ts"], rules: { eqeqeq: "error", "no-debugger": "error" } }];
"#;

/// A file, some text in it, and what takes that text's place.
pub type Swap = (&'static str, &'static str, &'static str);
pub const BUG: Swap = ("src/invoice.ts", "Math.ceil(", "Math.floor(");
pub const TYPE_ERROR: Swap = ("src/invoice.ts", "client: string): number", "client: string): string");
pub const LINT_ERROR: Swap = ("src/invoice.ts", "=== client", "== client");

pub struct Repo {
    pub root: PathBuf,
    scratch: TempDir,
}

impl Repo {
    /// The tests' project, green, installed and committed.
    pub fn new() -> Self {
        Self::bare().with_project_files().install().commit()
    }

    /// The same with TypeScript 6, ESLint 9 and Vitest 4.
    pub fn with_older_tools() -> Self {
        Self::bare().with_project_files().pinning(OLDER_TOOLS).with_eslint(ESLINT_CONFIG).install().commit()
    }

    /// The same with another compiler, and no linter.
    pub fn with_typescript(version: &str) -> Self {
        let repo = Self::bare().with_project_files().manifest(json!({"scripts": {"test": "vitest run"}})).pinning(&[
            ("typescript", version),
            VITEST_4,
            NODE_TYPES_22,
        ]);
        repo.sh("rm .oxlintrc.json").install().commit()
    }

    /// A repo with these tools installed, and these scripts.
    pub fn with_tools(tools: Value, scripts: Value) -> Self {
        Self::bare().manifest(json!({"devDependencies": tools, "scripts": scripts})).install()
    }

    /// An empty git repo.
    pub fn bare() -> Self {
        let scratch = TempDir::new_in(cache()).unwrap();
        let root = scratch.path().join("my café (v2)");
        fs::create_dir(&root).unwrap();
        // One cache for all tests, so that forge installs its own tools once.
        let shared = format!("mkdir -p ../home '{0}' && ln -s '{0}' ../home/cache", cache().join("cache").display());
        Self { root, scratch }.sh(&shared).sh("git init -q -b main").write(".gitignore", "node_modules\n.env\n")
    }

    pub fn with_project_files(self) -> Self {
        self.sh(&format!("cp -R '{PROJECT}/.' .")).pinning(USUAL_TOOLS)
    }

    /// Lints with ESLint in the place of oxlint.
    pub fn with_eslint(self, config: &str) -> Self {
        let script = ("package.json", "\"lint\": \"oxlint\"", "\"lint\": \"eslint .\"");
        self.swap(script).sh("rm .oxlintrc.json").write("eslint.config.js", config)
    }

    /// Makes these the only devDependencies in package.json.
    pub fn pinning(self, tools: &[(&str, &str)]) -> Self {
        let mut manifest: Value = serde_json::from_str(&self.read("package.json")).unwrap();
        manifest["devDependencies"] = tools.iter().copied().collect();
        self.manifest(manifest)
    }

    /// Writes a package.json with these fields.
    pub fn manifest(self, mut fields: Value) -> Self {
        fields["type"] = "module".into();
        self.write("package.json", format!("{fields:#}\n"))
    }

    /// Links in the packages that package.json asks for. Each set is downloaded once.
    pub fn install(self) -> Self {
        let manifest: Value = serde_json::from_str(&self.read("package.json")).unwrap();
        let wanted = json!({"devDependencies": manifest["devDependencies"]}).to_string();
        let folder = cache().join(format!("modules-{:.12}", Digest::of(wanted.as_bytes()).to_string()));
        fs::create_dir_all(&folder).unwrap();
        let lock = File::create(folder.join("lock")).unwrap();
        lock.lock().unwrap();
        if !folder.join("installed").exists() {
            fs::write(folder.join("package.json"), wanted).unwrap();
            shell(&folder, "npm install --no-audit --no-fund && touch installed");
        }
        drop(lock);
        self.sh(&format!("rm -rf node_modules && cp -al '{}/node_modules' .", folder.display()))
    }

    pub fn commit(self) -> Self {
        self.sh(
            "git add -A && git -c user.name=test -c user.email=test@example.invalid commit -qm change --allow-empty",
        )
    }

    pub fn write(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        fs::create_dir_all(self.root.join(name).parent().unwrap()).unwrap();
        fs::write(self.root.join(name), content).unwrap();
        self
    }

    #[track_caller]
    pub fn swap(self, (name, old, new): (&str, &str, &str)) -> Self {
        let text = self.read(name);
        assert!(text.contains(old), "{name} lacks {old:?}");
        self.write(name, text.replace(old, new))
    }

    #[track_caller]
    pub fn sh(self, line: &str) -> Self {
        shell(&self.root, line);
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.root.join(name)).unwrap()
    }

    pub fn has(&self, name: &str) -> bool {
        self.root.join(name).exists()
    }

    pub fn git_status(&self) -> String {
        shell(&self.root, "git status --porcelain")
    }

    /// Writes a file among the user's own settings.
    pub fn with_user_file(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        std::fs::create_dir_all(self.home()).unwrap();
        std::fs::write(self.home().join(name), content).unwrap();
        self
    }

    pub fn home(&self) -> PathBuf {
        self.scratch.path().join("home")
    }

    /// `program` in a sealed environment: nothing from CI, no key and a home of its own.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        let is_foreign = |name: &str| {
            name == "CI"
                || name.ends_with("_API_KEY")
                || ["CI_", "FORGE_", "GITHUB_", "GITLAB_"].iter().any(|p| name.starts_with(p))
        };
        command.env_clear().envs(std::env::vars().filter(|(name, _)| !is_foreign(name)));
        command.env("FORGE_HOME", self.home()).current_dir(&self.root).stdin(Stdio::null());
        command
    }

    pub fn command_with(&self, program: &str, server: &Server) -> Command {
        let mut command = self.command(program);
        command.env("FORGE_BASE_URL", &server.url).env("FORGE_MODEL", "scripted").env("FORGE_API_KEY", KEY);
        command
    }

    pub fn forge(&self, arguments: &[&str]) -> Ran {
        Ran::of(self.command(FORGE).args(arguments))
    }

    /// `forge gate --format json`.
    pub fn gate(&self, flags: &[&str]) -> Ran {
        self.forge(&[&["gate", "--format", "json"], flags].concat())
    }

    pub fn run(&self, server: &Server, flags: &[&str]) -> Ran {
        self.work(server, &["run", "Make the checks pass."], flags)
    }

    pub fn resume(&self, server: &Server, flags: &[&str]) -> Ran {
        self.work(server, &["resume"], flags)
    }

    fn work(&self, server: &Server, command: &[&str], flags: &[&str]) -> Ran {
        let ran = Ran::of(self.command_with(FORGE, server).args(command).args(flags));
        server.assert_requests_were_valid();
        ran
    }

    /// A command that runs `script` with a D-Bus session and an unlocked keychain of its own.
    pub fn with_keychain(&self, script: &str) -> Vec<String> {
        let script = format!(
            "echo pass | gnome-keyring-daemon --foreground --unlock --components=secrets >/dev/null 2>&1 & \
             until dbus-send --print-reply --dest=org.freedesktop.DBus / org.freedesktop.DBus.GetNameOwner string:org.freedesktop.secrets >/dev/null 2>&1; do sleep 0.05; done; \
             {script}; kill $!"
        );
        let home = format!("HOME={}", self.home().display());
        ["env", "-u", "XDG_RUNTIME_DIR", "-u", "XDG_DATA_HOME", &home, "dbus-run-session", "sh", "-c", &script, "sh"]
            .map(String::from)
            .into()
    }

    /// The command lines of the processes that work in this repo.
    pub fn processes(&self) -> Vec<String> {
        processes_in(&self.root)
    }
}

pub fn processes_in(root: &Path) -> Vec<String> {
    let all = fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.path());
    let here = all.filter(|process| fs::read_link(process.join("cwd")).is_ok_and(|cwd| cwd.starts_with(root)));
    here.filter_map(|process| Some(fs::read_to_string(process.join("cmdline")).ok()?.replace('\0', " "))).collect()
}

/// Outside the checkout, whose own packages Node would otherwise find.
fn cache() -> PathBuf {
    let folder = std::env::temp_dir().join(format!("forge-tests-{}", std::env::var("USER").unwrap_or_default()));
    fs::create_dir_all(&folder).unwrap();
    folder
}

#[track_caller]
pub fn shell(folder: &Path, line: &str) -> String {
    Ran::of(Command::new("sh").args(["-c", line]).current_dir(folder)).exits(0).stdout
}

pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        let compact = serde_json::from_str::<Value>(&self.stdout).map_or(self.stdout.clone(), |json| json.to_string());
        assert_eq!(self.code, Some(code), "\n{}\n{compact}", self.stderr);
        self
    }

    #[track_caller]
    pub fn says(self, parts: &[&str]) -> Self {
        super::assert_has(&format!("{}\n{}", self.stderr, self.stdout), parts);
        self
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}:\n{}\n{}", self.stderr, self.stdout))
    }

    /// Each error as `code path:line`.
    pub fn errors(&self) -> Vec<String> {
        let report = self.json();
        let errors = report["findings"].as_array().unwrap().iter().filter(|finding| finding["severity"] == "error");
        errors
            .map(|f| format!("{} {}:{}", f["code"].as_str().unwrap(), f["path"].as_str().unwrap_or(""), f["line"]))
            .collect()
    }
}
