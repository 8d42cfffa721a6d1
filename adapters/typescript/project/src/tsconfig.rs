//! A tsconfig with everything that it extends, read from a tree.

use std::path::{Path, PathBuf};

use forge_seam::{RepoPath, Tree};
use forge_ts_syntax::parse_json;
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use serde_json::{Map, Value};

const LONGEST_CHAIN: usize = 16;
const PATH_OPTIONS: &[&str] = &["baseUrl", "outDir", "declarationDir", "typeRoots", "rootDirs"];
/// The options that `strict` switches on.
pub const STRICT_FAMILY: &[&str] = &[
    "noImplicitAny",
    "strictNullChecks",
    "strictFunctionTypes",
    "strictBindCallApply",
    "strictPropertyInitialization",
    "noImplicitThis",
    "useUnknownInCatchVariables",
];

/// All paths and globs in it are absolute.
#[derive(Clone, Default)]
pub struct TsConfig {
    pub path: RepoPath,
    pub options: Map<String, Value>,
    pub files: Option<Vec<String>>,
    pub include: Option<Vec<String>>,
    pub exclude: Option<Vec<String>>,
    pub references: Vec<RepoPath>,
    /// The files of the repo that it is made of, itself last.
    pub chain: Vec<RepoPath>,
    /// `references` lacks those that no tree holds, such as the ones that Nuxt generates.
    listed_references: usize,
    root: PathBuf,
    listed: Option<(GlobSet, GlobSet)>,
}

/// The config that a path names: the file itself, or the tsconfig.json in that folder.
pub fn config_at(path: RepoPath, tree: &Tree) -> Option<RepoPath> {
    [path.child("tsconfig.json"), path].into_iter().find(|config| tree.contains(config))
}

/// The config that an editor would take for a file that the project's checks leave out.
pub fn nearest_config(root: &Path, tree: &Tree, file: &RepoPath) -> Option<TsConfig> {
    let path =
        file.parent().ancestors().map(|folder| folder.child("tsconfig.json")).find(|path| tree.contains(path))?;
    let configs = TsConfig::with_references(root, tree, &path);
    configs
        .iter()
        .find(|config| config.lists(file))
        .or_else(|| configs.iter().find(|config| !config.only_refers()))
        .cloned()
}

/// `folder` joined with `relative`, with the dots resolved.
fn absolute(folder: &Path, relative: &str) -> PathBuf {
    folder.join(relative.replace('\\', "/")).components().fold(PathBuf::new(), |mut path, component| {
        match component {
            std::path::Component::ParentDir => drop(path.pop()),
            component => path.push(component),
        }
        path
    })
}

impl TsConfig {
    pub fn load(root: &Path, tree: &Tree, path: &RepoPath) -> Self {
        let mut config = Self { path: path.clone(), root: root.to_owned(), ..Self::default() };
        let json = config.merge(tree, &path.on_disk(root), 0);
        config.listed_references = json["references"].as_array().map_or(0, Vec::len);
        let referred = json["references"].as_array().into_iter().flatten();
        config.references = referred
            .filter_map(|reference| config_at(path.parent().join(reference["path"].as_str()?)?, tree))
            .collect();
        if let Some(Value::Object(paths)) = config.options.get("paths").cloned() {
            let from = ["baseUrl", "pathsBasePath"]
                .iter()
                .find_map(|name| config.options.get(*name)?.as_str())
                .unwrap_or_default()
                .to_owned();
            let resolved =
                paths.into_iter().map(|(alias, targets)| (alias, config.resolved(Path::new(&from), &targets)));
            config.options["paths"] = resolved.collect::<Map<_, _>>().into();
        }
        config.listed = config.compile();
        config
    }

    /// `path` and, after it, the projects that it refers to, however indirectly.
    pub fn with_references(root: &Path, tree: &Tree, path: &RepoPath) -> Vec<Self> {
        let mut configs = vec![Self::load(root, tree, path)];
        while let Some(next) = configs
            .iter()
            .flat_map(|config| &config.references)
            .find(|next| configs.iter().all(|config| config.path != **next))
        {
            configs.push(Self::load(root, tree, &next.clone()));
        }
        configs
    }

    /// Merges the config in `file`, after those that it extends.
    fn merge(&mut self, tree: &Tree, file: &Path, depth: usize) -> Value {
        let own = RepoPath::below(&self.root, file)
            .filter(|path| tree.contains(path) || path.parts().all(|part| part != "node_modules"));
        let known = own.as_ref().filter(|path| tree.contains(path) || tree.removed().contains(*path));
        let text = known.map_or_else(|| std::fs::read_to_string(file).ok(), |path| tree.text(path));
        let json = parse_json(&text.unwrap_or_default()).unwrap_or_default();
        let folder = file.parent().unwrap_or(file);
        let extended = json["extends"].as_array().map_or(std::slice::from_ref(&json["extends"]), Vec::as_slice);
        for name in extended
            .iter()
            .filter_map(Value::as_str)
            .filter(|_| depth < LONGEST_CHAIN && self.chain.len() < LONGEST_CHAIN)
            .collect::<Vec<_>>()
        {
            self.find_extended(tree, folder, name)
                .into_iter()
                .for_each(|parent| drop(self.merge(tree, &parent, depth + 1)));
        }
        for (name, value) in json["compilerOptions"].as_object().into_iter().flatten() {
            let value =
                if PATH_OPTIONS.contains(&name.as_str()) { self.resolved(folder, value) } else { value.clone() };
            self.options
                .extend((name == "paths").then(|| ("pathsBasePath".into(), folder.display().to_string().into())));
            self.options.insert(name.clone(), value);
        }
        let [files, include, exclude] =
            ["files", "include", "exclude"].map(|list| serde_json::from_value(self.resolved(folder, &json[list])).ok());
        (self.files, self.include, self.exclude) =
            (files.or(self.files.take()), include.or(self.include.take()), exclude.or(self.exclude.take()));
        self.chain.extend(own);
        json
    }

    fn resolved(&self, folder: &Path, value: &Value) -> Value {
        match value {
            Value::Array(items) => items.iter().map(|item| self.resolved(folder, item)).collect(),
            Value::String(text) => {
                absolute(folder, &text.replace("${configDir}", &self.folder())).display().to_string().into()
            }
            other => other.clone(),
        }
    }

    fn find_extended(&self, tree: &Tree, folder: &Path, name: &str) -> Option<PathBuf> {
        let exists = |file: &PathBuf| match RepoPath::below(&self.root, file) {
            Some(path) if !tree.is_opaque(&path) => tree.contains(&path),
            _ => file.is_file(),
        };
        let starts: Vec<PathBuf> = match name.starts_with(['.', '/']) {
            true => vec![absolute(folder, name)],
            // A package of the workspace is followed into the repo, so that it is read from the tree.
            false => folder.ancestors().map(|above| above.join("node_modules").join(name)).collect(),
        };
        let spellings = starts
            .iter()
            .flat_map(|start| [start.clone(), format!("{}.json", start.display()).into(), start.join("tsconfig.json")]);
        spellings
            .map(|file: PathBuf| if name.starts_with('.') { file } else { file.canonicalize().unwrap_or(file) })
            .find(exists)
    }

    fn folder(&self) -> String {
        self.path.parent().on_disk(&self.root).display().to_string()
    }

    /// The `include` list that is in force, whether it is written out or not.
    pub fn effective_include(&self) -> Vec<String> {
        self.include.clone().unwrap_or_else(|| if self.files.is_none() { vec![self.folder()] } else { Vec::new() })
    }

    fn compile(&self) -> Option<(GlobSet, GlobSet)> {
        let set = |patterns: Vec<String>| {
            let mut set = GlobSetBuilder::new();
            for pattern in patterns {
                // Only `*` and `?` are wild here.
                let pattern: String =
                    pattern.chars().map(|c| if "[]{}".contains(c) { format!("\\{c}") } else { c.into() }).collect();
                for glob in [format!("{pattern}/**"), pattern] {
                    set.add(GlobBuilder::new(&glob).literal_separator(true).build().ok()?);
                }
            }
            set.build().ok()
        };
        let output = self.options.get("outDir").and_then(Value::as_str).map(str::to_owned);
        set(self.effective_include()).zip(set(self.exclude.clone().unwrap_or_else(|| output.into_iter().collect())))
    }

    /// Whether `files` or `include` covers this file. One that is only imported is checked too, but is not listed.
    pub fn lists(&self, path: &RepoPath) -> bool {
        let file = path.on_disk(&self.root).display().to_string();
        let named = |list: &Option<Vec<String>>| list.iter().flatten().any(|entry| *entry == file);
        let is_hidden = |part: &&str| {
            part.starts_with('.') && !self.include.iter().flatten().any(|pattern| pattern.contains(&format!("/{part}")))
        };
        let takes_its_kind =
            !forge_ts_syntax::files::is_javascript(path) || self.is_on("allowJs") || self.is_on("checkJs");
        let matched =
            self.listed.as_ref().is_some_and(|(include, exclude)| include.is_match(&file) && !exclude.is_match(&file));
        named(&self.files) || (matched && takes_its_kind && path.parts().find(is_hidden).is_none())
    }

    /// Whether it does nothing but refer to other projects.
    pub fn only_refers(&self) -> bool {
        self.listed_references > 0
            && self.files.as_ref().is_none_or(Vec::is_empty)
            && self.effective_include().is_empty()
    }

    pub fn only_refers_to_untracked(&self) -> bool {
        self.only_refers() && self.references.len() < self.listed_references
    }

    pub fn switch(&self, name: &str) -> Option<bool> {
        self.options.get(name)?.as_bool()
    }

    pub fn is_on(&self, name: &str) -> bool {
        self.switch(name) == Some(true)
    }

    /// Whether one of the strict family is in force. `strict` itself is on by default since TypeScript 6.
    pub fn is_strict_in(&self, name: &str, major_version: u32) -> bool {
        self.switch(name).or(self.switch("strict")).unwrap_or(major_version >= 6)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use forge_ts_syntax::fixtures::{path, tree_of};

    #[test]
    fn extended_configs_are_merged_in_order_with_paths_from_where_they_were_written() {
        let tree = tree_of(&[
            (
                "base/a.json",
                r#"{"compilerOptions": {"strict": true, "paths": {"@/*": ["../lib/*"]}}, "include": ["${configDir}/src"]}"#,
            ),
            (
                "base/b.json",
                "\u{feff}// Lax.\r\n{\"compilerOptions\": {\"strictNullChecks\": false,}, \"extends\": \"./b\"}",
            ),
            ("app/tsconfig.json", r#"{"extends": ["../base/a", "../base/b.json"], "exclude": ["**/*.test.ts"]}"#),
        ]);
        let config = TsConfig::load(Path::new("/my [repo]"), &tree, &path("app/tsconfig.json"));
        assert!(config.is_strict_in("noImplicitAny", 5) && !config.is_strict_in("strictNullChecks", 6));
        assert_eq!(config.options["paths"]["@/*"][0], "/my [repo]/lib/*");
        let listed = ["app/src/x/a.ts", "app/src/a.test.ts", "app/src/.hidden/a.ts", "app/src/a.js", "app/b.ts"]
            .map(|file| config.lists(&path(file)));
        assert_eq!(listed, [true, false, false, false, false]);
    }
}
