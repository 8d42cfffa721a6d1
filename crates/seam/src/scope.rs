//! Sets of paths.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::RepoPath;

/// A set of paths given by globs. As in `.gitignore`, a glob with no slash matches at any depth, and
/// one that matches a folder covers what is in it.
#[derive(Clone, Debug)]
pub struct Scope {
    globs: Vec<String>,
    set: GlobSet,
}

impl Scope {
    pub fn new(globs: &[String]) -> Result<Self, globset::Error> {
        let mut set = GlobSetBuilder::new();
        for glob in globs {
            let bare = glob.trim_end_matches('/');
            let anchored = match bare.strip_prefix("./").or_else(|| bare.strip_prefix('/')) {
                Some(rest) => rest.to_owned(),
                None if bare == "." => "**".to_owned(),
                None if bare.contains('/') => bare.to_owned(),
                None => format!("**/{bare}"),
            };
            // Brackets and braces are also how routers name files, as in `app/[id]/page.tsx`.
            let plain_brackets = anchored.replace('[', "\\[").replace(']', "\\]");
            let plain_braces = plain_brackets.replace('{', "\\{").replace('}', "\\}");
            let compile = |pattern: &str| GlobBuilder::new(pattern).literal_separator(true).build();
            // `[...sign-in]` is no range of letters.
            compile(&anchored).or_else(|error| match error.kind() {
                globset::ErrorKind::InvalidRange(..) => compile(&plain_brackets),
                _ => Err(error),
            })?;
            for pattern in
                [anchored, plain_brackets, plain_braces].into_iter().flat_map(|glob| [format!("{glob}/**"), glob])
            {
                compile(&pattern).into_iter().for_each(|glob| _ = set.add(glob));
            }
        }
        Ok(Self { globs: globs.to_vec(), set: set.build()? })
    }

    pub fn contains(&self, path: &RepoPath) -> bool {
        self.set.is_match(path.as_str())
    }
}

impl std::fmt::Display for Scope {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.globs.join(", "))
    }
}
