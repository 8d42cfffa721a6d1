//! From an import's text to a file of the repo, in any tree.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use forge_seam::{EntryKind, RepoPath, Tree};
use oxc_resolver::{
    FileMetadata, FileSystem, FileSystemOs, ResolveError, ResolveOptions, ResolverGeneric, TsconfigDiscovery,
};

pub struct Resolver {
    root: PathBuf,
    tree: Arc<Tree>,
    with_paths: ResolverGeneric<TreeFiles>,
    /// For when a tsconfig cannot be read.
    plain: ResolverGeneric<TreeFiles>,
}

impl Resolver {
    pub fn new(root: &Path, tree: &Arc<Tree>) -> Self {
        let strings = |items: &[&str]| items.iter().map(ToString::to_string).collect::<Vec<_>>();
        let sources_of = [
            (".js", &[".ts", ".tsx", ".js", ".d.ts"][..]),
            (".jsx", &[".tsx", ".jsx"]),
            (".mjs", &[".mts", ".mjs", ".d.mts"]),
            (".cjs", &[".cts", ".cjs", ".d.cts"]),
        ];
        let options = ResolveOptions {
            extensions: strings(&[".ts", ".tsx", ".d.ts", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".json"]),
            extension_alias: sources_of.map(|(written, sources)| (written.to_owned(), strings(sources))).to_vec(),
            condition_names: strings(&["source", "development", "types", "import", "require", "node"]),
            main_fields: strings(&["source", "types", "module", "main"]),
            builtin_modules: true,
            ..ResolveOptions::default()
        };
        let folders = tree.entries().keys().flat_map(|path| path.parent().ancestors()).collect();
        let files = TreeFiles(Some((root.to_owned(), tree.clone(), folders)));
        let plain = ResolverGeneric::new_with_file_system(files, options.clone());
        let with_paths =
            plain.clone_with_options(ResolveOptions { tsconfig: Some(TsconfigDiscovery::Auto), ..options });
        Self { root: root.to_owned(), tree: tree.clone(), with_paths, plain }
    }

    /// `None` for an installed package, for a built-in module and for what leads nowhere.
    pub fn resolve(&self, from: &RepoPath, specifier: &str) -> Option<RepoPath> {
        self.locate(from, specifier).filter(|path| self.tree.contains(path))
    }

    /// The same, but it also finds a file in an ignored folder.
    pub fn locate(&self, from: &RepoPath, specifier: &str) -> Option<RepoPath> {
        let found = self.with_paths.resolve_file(from.on_disk(&self.root), specifier);
        let found = found.or_else(|_| self.plain.resolve(from.parent().on_disk(&self.root), specifier)).ok()?;
        RepoPath::below(&self.root, found.path())
            .filter(|path| self.tree.contains(path) || path.parts().all(|part| part != "node_modules"))
    }
}

/// The repo's files as a tree has them, and all others as they are on disk.
struct TreeFiles(Option<(PathBuf, Arc<Tree>, HashSet<RepoPath>)>);

impl TreeFiles {
    /// `None` for a path that the tree knows nothing about.
    fn own(&self, path: &Path) -> Option<(&Tree, RepoPath, bool)> {
        let (root, tree, folders) = self.0.as_ref()?;
        let path = RepoPath::below(root, path)?;
        let is_link = |path: &RepoPath| tree.entries().get(path).is_some_and(|entry| entry.kind == EntryKind::Symlink);
        let is_on_disk = tree.is_opaque(&path) || path.ancestors().any(|above| is_link(&above));
        let is_folder = folders.contains(&path);
        (!is_on_disk).then_some((tree, path, is_folder))
    }

    fn metadata_or(&self, path: &Path, on_disk: fn(&Path) -> io::Result<FileMetadata>) -> io::Result<FileMetadata> {
        match self.own(path) {
            Some((tree, path, is_folder)) if is_folder || tree.contains(&path) => {
                Ok(FileMetadata::new(!is_folder, is_folder, false))
            }
            Some(_) => Err(io::ErrorKind::NotFound.into()),
            None => on_disk(path),
        }
    }
}

impl FileSystem for TreeFiles {
    fn new() -> Self {
        Self(None)
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.own(path).map_or_else(
            || std::fs::read(path),
            |(tree, path, _)| tree.read(&path).ok_or(io::ErrorKind::NotFound.into()),
        )
    }

    fn read_to_string(&self, path: &Path) -> io::Result<String> {
        Ok(String::from_utf8_lossy(&self.read(path)?).into_owned())
    }

    fn metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        self.metadata_or(path, FileSystemOs::metadata)
    }

    fn symlink_metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        self.metadata_or(path, FileSystemOs::symlink_metadata)
    }

    fn read_link(&self, path: &Path) -> Result<PathBuf, ResolveError> {
        FileSystemOs::read_link(path)
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        self.own(path).map_or_else(|| path.canonicalize(), |_| Ok(path.to_owned()))
    }
}
