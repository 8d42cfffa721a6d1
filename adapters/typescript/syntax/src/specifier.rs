//! Spelling the specifier that imports a file.

use forge_seam::RepoPath;

use crate::files::stem;

/// How a specifier ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Ending {
    #[default]
    Bare,
    /// The same, but `index` is spelt out.
    Stem,
    /// As the compiler's output would be called.
    Output,
    /// As the file is called.
    Own,
}

impl Ending {
    pub fn of(specifier: &str, target: &RepoPath) -> Self {
        match specifier.rsplit('.').next() {
            Some(last) if last == target.extension() => Self::Own,
            Some("js" | "jsx" | "mjs" | "cjs") => Self::Output,
            _ if specifier.ends_with("/index") => Self::Stem,
            _ => Self::Bare,
        }
    }

    /// `file` as it is written from the repo's root.
    pub fn spell(self, file: &RepoPath) -> String {
        match self {
            Self::Bare => stem(file).strip_suffix("/index").unwrap_or(stem(file)).into(),
            Self::Stem => stem(file).into(),
            Self::Output => format!("{}.{}", stem(file), file.extension().replace("tsx", "js").replace("ts", "js")),
            Self::Own => file.to_string(),
        }
    }

    pub fn relative(self, from: &RepoPath, file: &RepoPath) -> String {
        let (folder, target) = (from.parent(), file.parent());
        let shared = folder.parts().zip(target.parts()).take_while(|(own, other)| own == other).count();
        let (up, spelt) = (folder.parts().count() - shared, self.spell(file));
        let rest = spelt.split('/').skip(shared).collect::<Vec<_>>().join("/");
        let rest = if rest.is_empty() { "index" } else { &rest };
        format!("{}{rest}", if up == 0 { "./".into() } else { "../".repeat(up) })
    }
}
