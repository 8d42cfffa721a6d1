//! What lies around a repo: the tools and packages that its programs need, and the user's secrets.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use forge_seam::{Layout, RepoPath};

use crate::{Git, secrets};

/// In the home folder, beside what is a secret by its name.
const CREDENTIALS: &[&str] = &[
    ".azure",
    ".bash_history",
    ".cargo/credentials.toml",
    ".claude",
    ".claude.json",
    ".codex",
    ".config/BraveSoftware",
    ".config/chromium",
    ".config/doctl",
    ".config/gcloud",
    ".config/gh",
    ".config/git/credentials",
    ".config/glab-cli",
    ".config/google-chrome",
    ".config/op",
    ".config/rclone",
    ".config/sops",
    ".docker",
    ".gem/credentials",
    ".kube",
    ".local/share/fish",
    ".local/share/keyrings",
    ".local/share/opencode",
    ".m2/settings.xml",
    ".mozilla",
    ".my.cnf",
    ".mysql_history",
    ".password-store",
    ".psql_history",
    ".terraform.d",
    ".thunderbird",
    ".vault-token",
    ".zsh_history",
    ".cache/huggingface/token",
    "Library/Keychains",
    "Library/Cookies",
];
/// In macOS's `~/Library`: folders that all programs share, so none is one program's own.
const SHARED_IN_LIBRARY: [&str; 3] = ["", "Application Support", "Caches"];
/// What tools need there without being on the `PATH`.
const TOOLS_IN_LIBRARY: [&str; 3] = ["Application Support/fnm", "Application Support/turborepo", "Fonts"];
/// What is private among the caches and the tools' settings, which stay readable.
const PRIVATE_IN_LIBRARY: &[&str] = &[
    "Caches/BraveSoftware",
    "Caches/Firefox",
    "Caches/Google",
    "Caches/Microsoft Edge",
    "Caches/com.apple.Safari",
    "Preferences/.wrangler",
    "Preferences/ByHost",
    "Preferences/netlify",
];
const PROXY_VARIABLES: [&str; 3] = ["http_proxy", "https_proxy", "all_proxy"];

pub struct MachinePaths {
    pub home: Option<PathBuf>,
    pub home_secrets: Vec<PathBuf>,
    /// The folders in the home that hold the user's work, as opposed to programs' files.
    pub home_folders: Vec<PathBuf>,
    /// Where apps keep their data, on macOS.
    pub library: Option<PathBuf>,
    pub needed: BTreeSet<PathBuf>,
    /// A work tree inside another may have none of its own.
    pub dependencies_above: Vec<PathBuf>,
    /// A proxy on this machine leads outside.
    pub proxy_ports: Vec<u16>,
    root: PathBuf,
    layout: &'static Layout,
    /// The top of the git repo, which may lie above the project.
    top: PathBuf,
    secrets: OnceLock<Vec<PathBuf>>,
}

fn children(folder: &Path) -> impl Iterator<Item = fs::DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

fn has_a_secret_name(layout: &Layout, name: &std::ffi::OsStr) -> bool {
    RepoPath::new(name).is_some_and(|name| secrets::has_a_secret_name(layout, &name))
}

impl MachinePaths {
    pub fn of(root: &Path, layout: &'static Layout, dependencies: &[RepoPath]) -> Self {
        let home =
            std::env::home_dir().and_then(|home| home.canonicalize().ok()).filter(|home| home.parent().is_some());
        let library = home.as_ref().filter(|_| cfg!(target_os = "macos")).map(|home| home.join("Library"));
        let in_library = |names: &[&str]| -> Vec<PathBuf> {
            library.iter().flat_map(|library| names.iter().map(|name| library.join(name))).collect()
        };
        let shared = in_library(&SHARED_IN_LIBRARY);
        let is_shared = |folder: &Path| {
            Some(folder) == home.as_deref() || folder.components().count() < 3 || shared.iter().any(|it| it == folder)
        };
        let top = Git::top_of(root).filter(|top| !is_shared(top)).unwrap_or(root);

        let mut needed = BTreeSet::from([top.to_owned()]);
        let git = Git::at(root).filter(|_| top.join(".git").is_file());
        needed
            .extend(git.and_then(|git| git.text(&["rev-parse", "--git-common-dir"]).ok()).map(|path| root.join(path)));
        // A program's own files lie beside its `bin`.
        let programs = std::env::var_os("PATH").unwrap_or_default();
        for bin in std::env::split_paths(&programs).filter(|bin| bin.is_absolute()) {
            for bin in bin.canonicalize().into_iter().chain([bin.clone()]) {
                needed.insert(bin.parent().filter(|parent| !is_shared(parent)).unwrap_or(&bin).to_owned());
            }
        }
        needed.extend(in_library(&TOOLS_IN_LIBRARY));
        // An app's settings are a file there, and a command-line tool's a folder.
        for settings in in_library(&["Preferences"]) {
            let folders = children(&settings).filter(|child| child.file_type().is_ok_and(|kind| kind.is_dir()));
            needed.extend(folders.map(|folder| folder.path()));
        }
        let above =
            root.ancestors().skip(1).flat_map(|above| layout.dependency_folders.iter().map(|name| above.join(name)));
        let dependencies_above: Vec<PathBuf> = above.filter(|folder| folder.is_dir()).collect();
        needed.extend(dependencies_above.clone());
        for folder in dependencies {
            needed.extend(linked_from(layout, &folder.on_disk(root)).filter(|target| !target.starts_with(root)));
        }

        let in_home: Vec<fs::DirEntry> = home.iter().flat_map(|home| children(home)).collect();
        let named =
            in_home.iter().filter(|child| has_a_secret_name(layout, &child.file_name())).map(fs::DirEntry::path);
        let listed = home.iter().flat_map(|home| CREDENTIALS.iter().map(|name| home.join(name)));
        let listed = listed.chain(in_library(PRIVATE_IN_LIBRARY));
        let is_work = |child: &&fs::DirEntry| {
            let name = child.file_name();
            !name.as_encoded_bytes().starts_with(b".")
                && name != "Library"
                && child.file_type().is_ok_and(|kind| kind.is_dir())
        };
        let home_folders = in_home.iter().filter(is_work).map(fs::DirEntry::path);
        let proxies = std::env::vars_os()
            .filter(|(name, _)| PROXY_VARIABLES.iter().any(|proxy| name.eq_ignore_ascii_case(proxy)));
        Self {
            home_secrets: named.chain(listed).filter(|path| path.exists() && !root.starts_with(path)).collect(),
            home_folders: home_folders.filter(|folder| !folder.starts_with(root) && !needed.contains(folder)).collect(),
            proxy_ports: proxies
                .filter_map(|(_, url)| url.to_str()?.trim_end_matches('/').rsplit(':').next()?.parse().ok())
                .collect(),
            root: root.to_owned(),
            layout,
            top: top.to_owned(),
            secrets: OnceLock::new(),
            needed,
            dependencies_above,
            library,
            home,
        }
    }

    /// The secret files in the rest of the git repo.
    pub fn secrets(&self) -> &[PathBuf] {
        const DEPTH: usize = 3;
        self.secrets.get_or_init(|| {
            let (mut walk, root) = (ignore::WalkBuilder::new(&self.top), self.root.clone());
            walk.standard_filters(false).max_depth(Some(if self.top == root { 0 } else { DEPTH }));
            let found =
                walk.filter_entry(move |entry| entry.path() != root && entry.file_name() != ".git").build().flatten();
            found
                .skip(1)
                .filter(|entry| has_a_secret_name(self.layout, entry.file_name()))
                .map(ignore::DirEntry::into_path)
                .collect()
        })
    }
}

/// Where a folder of packages really is, and where those in it are that were linked in.
fn linked_from(layout: &Layout, folder: &Path) -> impl Iterator<Item = PathBuf> {
    let scoped = children(folder).filter(|child| layout.is_namespace(&child.file_name().to_string_lossy()));
    let packages = children(folder).chain(scoped.flat_map(|scope| children(&scope.path())));
    let links = packages.filter(|child| child.file_type().is_ok_and(|kind| kind.is_symlink())).map(|link| link.path());
    links.chain([folder.to_owned()]).filter_map(|link| link.canonicalize().ok())
}
