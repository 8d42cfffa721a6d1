//! A program to start.

use std::path::PathBuf;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Program {
    pub argv: Vec<String>,
    pub dir: PathBuf,
    pub env: Vec<(String, String)>,
    /// What `Launcher::run` gives it to read.
    pub input: Option<String>,
}

impl Program {
    pub fn new(argv: impl IntoIterator<Item = impl Into<String>>, dir: impl Into<PathBuf>) -> Self {
        Self { argv: argv.into_iter().map(Into::into).collect(), dir: dir.into(), env: Vec::new(), input: None }
    }

    /// A command line for bash, or else sh, with its two outputs joined in the order in which they were written.
    pub fn shell(line: &str, dir: impl Into<PathBuf>) -> Self {
        Self::new(
            ["sh", "-c", r#"exec 2>&1; command -v bash >/dev/null && exec bash -c "$0"; exec sh -c "$0""#, line],
            dir,
        )
    }

    /// Writes `file` when it ends, which forge may only learn much later, as after Ctrl-Z.
    pub fn stamping(mut self, file: &std::path::Path) -> Self {
        let wrapper = ["sh", "-c", r#""$@"; code=$?; echo 2>/dev/null >"$0"; exit $code"#, &file.to_string_lossy()]
            .map(String::from);
        self.argv.splice(..0, wrapper);
        self
    }

    pub fn with_input(self, input: String) -> Self {
        Self { input: Some(input), ..self }
    }

    pub fn with_env(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.env.push((name.into(), value.into()));
        self
    }
}
