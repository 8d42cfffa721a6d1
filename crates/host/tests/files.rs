use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::sync::Arc;

use forge_host::*;
use forge_seam::{ChangeKind, Layout, RepoPath, Scope};
use tempfile::TempDir;

const LAYOUT: Layout = Layout {
    dependency_folders: &["deps"],
    namespace_prefixes: &["@"],
    registry_files: &[".registryrc"],
    ..Layout::PLAIN
};

struct Fixture {
    scratch: TempDir,
    workspace: Arc<Workspace>,
}

fn path(text: &str) -> RepoPath {
    RepoPath::new(text).unwrap()
}

impl Fixture {
    fn new(files: &[(&str, &str)]) -> Self {
        let scratch = TempDir::new().unwrap();
        fs::create_dir(scratch.path().join("repo")).unwrap();
        let store = Store::open(scratch.path().join("store")).unwrap();
        let workspace = Arc::new(Workspace::open(&scratch.path().join("repo"), &LAYOUT, Some(store)).unwrap());
        let fixture = Self { scratch, workspace };
        files.iter().for_each(|(name, text)| fixture.put(name, text));
        fixture
    }

    fn at(&self, name: &str) -> std::path::PathBuf {
        self.workspace.root().join(name)
    }

    fn put(&self, name: &str, text: &str) {
        fs::create_dir_all(self.at(name).parent().unwrap()).unwrap();
        fs::write(self.at(name), text).unwrap();
    }

    fn text(&self, name: &str) -> String {
        fs::read_to_string(self.at(name)).unwrap()
    }
}

#[test]
fn paths_out_of_reach_are_refused_by_any_spelling() {
    let repo = Fixture::new(&[(".env", "A=1"), ("src/a.ts", "")]);
    symlink(repo.scratch.path(), repo.at("up")).unwrap();
    symlink("../not-there-yet", repo.at("dangling")).unwrap();
    symlink(".env", repo.at("innocent.ts")).unwrap();
    symlink("loop", repo.at("loop")).unwrap();
    for asked in ["../x", "src/../../x", "up/x", "dangling", "loop", repo.scratch.path().to_str().unwrap()] {
        assert!(matches!(repo.workspace.resolve(asked), Err(Refusal::Outside(_))), "{asked}");
    }
    for asked in [".git/config", "src/../.GIT/hooks/x", "a/deps/x/index.js"] {
        assert!(matches!(repo.workspace.resolve(asked), Err(Refusal::Closed(..))), "{asked}");
    }
    for asked in [".env", "api/.ENV.local", "innocent.ts", ".registryrc", "tls/server.key", "id_rsa"] {
        assert!(matches!(repo.workspace.resolve(asked), Err(Refusal::Secret(_))), "{asked}");
    }
    for asked in [".env.example", "src/env.ts", "src/key.ts", "./src/new/b.ts", repo.at("src/a.ts").to_str().unwrap()] {
        assert!(repo.workspace.resolve(asked).is_ok(), "{asked}");
    }
}

#[test]
fn a_write_keeps_mode_symlinks_and_hard_links() {
    let repo = Fixture::new(&[("lib/a.ts", "old"), ("b.ts", "longer")]);
    fs::set_permissions(repo.at("lib/a.ts"), Permissions::from_mode(0o750)).unwrap();
    symlink("lib/a.ts", repo.at("a.ts")).unwrap();
    fs::hard_link(repo.at("b.ts"), repo.at("twin.ts")).unwrap();
    repo.workspace.swap(&repo.workspace.resolve("a.ts").unwrap(), Some(b"old"), Some(b"new")).unwrap();
    repo.workspace.swap(&path("b.ts"), Some(b"longer"), Some(b"new")).unwrap();
    assert!(repo.at("a.ts").is_symlink());
    assert_eq!(fs::metadata(repo.at("a.ts")).unwrap().permissions().mode() & 0o777, 0o750);
    assert_eq!((repo.text("lib/a.ts"), repo.text("twin.ts")), ("new".into(), "new".into()));
}

#[test]
fn a_read_only_or_meanwhile_changed_file_is_left_alone() {
    let repo = Fixture::new(&[("locked", "x"), ("moved", "theirs")]);
    fs::set_permissions(repo.at("locked"), Permissions::from_mode(0o444)).unwrap();
    let swap = |name, expected| repo.workspace.swap(&path(name), expected, Some(b"mine"));
    assert!(matches!(swap("locked", Some(b"x")), Err(WriteError::ReadOnly)));
    assert!(matches!(swap("moved", Some(b"old")), Err(WriteError::ChangedMeanwhile)));
    assert!(matches!(swap("moved", None), Err(WriteError::ChangedMeanwhile)));
    assert_eq!(repo.text("moved"), "theirs");
    assert_eq!(fs::read_dir(repo.at("")).unwrap().count(), 2, "a draft was left behind");
}

#[tokio::test]
async fn a_scan_follows_ignore_files_and_keeps_what_it_read() {
    let rules = "\u{feff}*.log\r\nout/\r\n!keep.log\r\n";
    let repo = Fixture::new(&[(".gitignore", rules), ("a.log", ""), ("keep.log", ""), ("out/x", ""), ("src/a", "1")]);
    let before = repo.workspace.scan().await.unwrap();
    assert_eq!(before.paths().map(RepoPath::as_str).collect::<Vec<_>>(), [".gitignore", "keep.log", "src/a"]);
    assert_eq!(before.opaque(), [path("out")]);

    repo.put("src/a", "2");
    repo.put("a.log", "noise");
    let after = repo.workspace.scan().await.unwrap();
    let changes = after.visible_changes_since(&before);
    assert_eq!(
        changes.iter().map(|c| (c.path.as_str(), c.kind)).collect::<Vec<_>>(),
        [("src/a", ChangeKind::Modified)]
    );
    assert_eq!(before.text(&path("src/a")).unwrap(), "1");
    repo.workspace.restore(&path("src/a"), &before).unwrap();
    assert_eq!(repo.workspace.scan().await.unwrap().id(), before.id());
}

#[tokio::test]
async fn a_file_in_an_ignored_folder_is_scanned_once_a_check_depends_on_it() {
    let repo = Fixture::new(&[(".gitignore", "out\n"), ("out/read", "1"), ("out/other", "1"), ("out/listed/a", "1")]);
    let inputs = [("out/read", false), ("out/missing", false), ("out/listed", true)];
    let inputs = inputs.map(|(name, is_listed)| forge_seam::Input { path: path(name), is_listed });
    repo.workspace.reveal(&repo.workspace.scan().await.unwrap(), inputs);
    let before = repo.workspace.scan().await.unwrap();
    ["out/read", "out/other", "out/missing", "out/listed/b"].iter().for_each(|name| repo.put(name, "2"));
    let changes = repo.workspace.scan().await.unwrap().changes_since(&before);
    assert_eq!(
        Vec::from_iter(changes.iter().map(|change| change.path.as_str())),
        ["out/listed/b", "out/missing", "out/read"]
    );
}

#[test]
fn a_change_to_an_installed_package_is_noticed_and_one_to_a_cache_is_not() {
    let repo = Fixture::new(&[("deps/a/index", "1"), ("deps/b/index", "1")]);
    assert!(!repo.workspace.notice_installs());
    repo.put("deps/.cache/x", "1");
    assert!(!repo.workspace.notice_installs());
    repo.put("deps/a/index", "22");
    assert!(repo.workspace.notice_installs());
    fs::remove_dir_all(repo.at("deps/b")).unwrap();
    assert!(repo.workspace.notice_installs());
}

#[tokio::test]
async fn a_tracked_file_cannot_be_hidden_by_ignoring_it() {
    let repo = Fixture::new(&[(".gitignore", "src/\nb\n"), ("src/a", ""), ("b", "")]);
    repo.workspace.track([path("src/a"), path("b")]);
    assert_eq!(repo.workspace.scan().await.unwrap().paths().count(), 3);
}

#[tokio::test]
async fn a_copy_has_the_earlier_files_and_its_own_workspace_links() {
    let repo = Fixture::new(&[("packages/a/x", "base"), ("deps/lib/index", "installed")]);
    fs::create_dir(repo.at("deps/@own")).unwrap();
    symlink("../../packages/a", repo.at("deps/@own/a")).unwrap();
    let base = repo.workspace.scan().await.unwrap();
    repo.put("packages/a/x", "edited");
    let copy = repo.workspace.copy_of(&base).unwrap();
    assert_eq!(fs::read_to_string(copy.root().join("deps/@own/a/x")).unwrap(), "base");
    assert_eq!(fs::read_to_string(copy.root().join("deps/lib/index")).unwrap(), "installed");
}

#[tokio::test]
async fn secret_values_are_masked_and_ordinary_words_are_not() {
    let env = "DB_PASSWORD=hunter2-7f3a9c\r\nPGPASS=postgres\nMODE=development\n# OLD_TOKEN=retired-4c1d\nURL=\"pg://me:s3cret@db/x\"\n";
    let repo = Fixture::new(&[(".env", env)]);
    let masker = repo.workspace.masker();
    let masked = masker.mask(format!("{env} hunter2-7f3a9c"));
    assert!(["hunter2", "retired", "postgres", "s3cret"].iter().all(|secret| !masked.contains(secret)), "{masked}");
    assert_eq!(masker.mask("import postgres; development".into()), "import postgres; development");
}

#[test]
fn a_scope_reads_globs_as_people_write_them() {
    let holds = |glob: &str, file| Scope::new(&[glob.to_owned()]).unwrap().contains(&path(file));
    assert!(holds("src", "src/a/b.ts") && holds("./src/", "src/a.ts") && holds("*.ts", "src/a.ts"));
    assert!(holds("src/**/*.{ts,tsx}", "src/a.tsx") && holds("app/[id]/page.tsx", "app/[id]/page.tsx"));
    assert!(!holds("src/*.ts", "src/a/b.ts") && !holds("./a.ts", "src/a.ts"));
}
