//! Recognising the programs that check a project.

use forge_seam::CheckName;
use forge_seam::shell::Word;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Tsc,
    /// Takes tsc's arguments and prints as it does, but cannot be kept warm.
    TscLike,
    /// The same, and quick enough to be run whole after each edit.
    Tsgo,
    /// Angular's compiler, which also checks templates.
    Ngc,
    SvelteCheck,
    AstroCheck,
    Eslint,
    Oxlint,
    Biome(CheckName),
    Prettier,
    Oxfmt,
    Vitest,
    Jest,
    NodeTest,
    BunTest,
    /// A checker of which only the exit code is understood.
    Opaque(CheckName),
    /// An opaque linter that has to be told where to keep its cache.
    Xo,
    /// Anything else, such as a build or a clean-up.
    Other,
}

/// Programs that run the rest of their line and leave its arguments alone.
const WRAPPERS: &[&str] = &["c8", "nyc", "dotenv", "dotenvx", "env-cmd", "xvfb-run"];
const OPAQUE: &[(CheckName, &[&str])] = &[
    (CheckName::Types, &["tsd", "attw", "tstyche", "flow"]),
    (CheckName::Lint, &["standard", "ts-standard", "stylelint", "tslint", "knip", "publint", "markdownlint", "cspell"]),
    (CheckName::Tests, &["mocha", "ava", "tap", "uvu", "jasmine", "karma", "playwright", "cypress", "borp"]),
    (CheckName::Format, &["dprint"]),
];

impl Tool {
    pub fn of(words: &[Word]) -> Self {
        let argv: Vec<&str> = words.iter().map(|word| word.value.as_str()).collect();
        match argv.as_slice() {
            ["tsc", ..] => Self::Tsc,
            ["vue-tsc" | "tspc", ..] => Self::TscLike,
            ["tsgo", ..] => Self::Tsgo,
            ["ngc", ..] => Self::Ngc,
            ["xo", ..] => Self::Xo,
            ["svelte-check", ..] => Self::SvelteCheck,
            ["astro", "check", ..] => Self::AstroCheck,
            ["eslint", ..] => Self::Eslint,
            ["oxlint", ..] => Self::Oxlint,
            ["biome", "format", ..] => Self::Biome(CheckName::Format),
            ["biome", "check" | "ci" | "lint", ..] => Self::Biome(CheckName::Lint),
            ["prettier", ..] => Self::Prettier,
            ["oxfmt", ..] => Self::Oxfmt,
            ["vitest", "bench" | "list" | "typecheck", ..] => Self::Opaque(CheckName::Tests),
            ["vitest", ..] => Self::Vitest,
            ["jest", ..] | ["react-scripts" | "craco", "test", ..] => Self::Jest,
            ["bun", "test", ..] => Self::BunTest,
            ["node" | "tsx", rest @ ..] if rest.contains(&"--test") => Self::NodeTest,
            ["node", rest @ ..]
                if rest.iter().any(|word| word.ends_with("/jest.js") || word.ends_with(".bin/jest")) =>
            {
                Self::Jest
            }
            ["ng", "test", ..] => Self::Opaque(CheckName::Tests),
            ["next" | "ng" | "expo", "lint", ..] => Self::Opaque(CheckName::Lint),
            ["nuxi" | "nuxt", "typecheck", ..] => Self::Opaque(CheckName::Types),
            [wrapper, ..] if WRAPPERS.contains(wrapper) => {
                let inner = (1..words.len()).map(|start| Self::of(&words[start..])).find(|tool| *tool != Self::Other);
                inner.filter(|tool| tool.check() == Some(CheckName::Tests)).unwrap_or(Self::Other)
            }
            [program, ..] => OPAQUE
                .iter()
                .find(|(_, names)| names.contains(program))
                .map_or(Self::Other, |(check, _)| Self::Opaque(*check)),
            [] => Self::Other,
        }
    }

    pub fn check(self) -> Option<CheckName> {
        match self {
            Self::Tsc | Self::TscLike | Self::Tsgo | Self::Ngc | Self::SvelteCheck | Self::AstroCheck => {
                Some(CheckName::Types)
            }
            Self::Eslint | Self::Oxlint | Self::Xo => Some(CheckName::Lint),
            Self::Prettier | Self::Oxfmt => Some(CheckName::Format),
            Self::Vitest | Self::Jest | Self::NodeTest | Self::BunTest => Some(CheckName::Tests),
            Self::Biome(check) | Self::Opaque(check) => Some(check),
            Self::Other => None,
        }
    }

    /// Whether it takes tsc's arguments, and prints as tsc does.
    pub fn is_compiler(self) -> bool {
        matches!(self, Self::Tsc | Self::TscLike | Self::Tsgo)
    }

    /// Whether it is a checker of which only the exit code is understood.
    pub fn is_opaque(self) -> bool {
        matches!(self, Self::Opaque(_) | Self::Xo)
    }

    /// Whether it says which tests it ran.
    pub fn reports_test_names(self) -> bool {
        matches!(self, Self::Vitest | Self::Jest | Self::NodeTest | Self::BunTest)
    }

    /// The npm package that provides it.
    pub fn package(self) -> Option<&'static str> {
        match self {
            Self::Tsc | Self::TscLike | Self::Tsgo => Some("typescript"),
            Self::Ngc => Some("@angular/compiler-cli"),
            Self::SvelteCheck => Some("svelte-check"),
            Self::AstroCheck => Some("astro"),
            Self::Eslint => Some("eslint"),
            Self::Oxlint => Some("oxlint"),
            Self::Biome(_) => Some("@biomejs/biome"),
            Self::Prettier => Some("prettier"),
            Self::Oxfmt => Some("oxfmt"),
            Self::Vitest => Some("vitest"),
            Self::Jest => Some("jest"),
            Self::NodeTest | Self::BunTest | Self::Opaque(_) | Self::Xo | Self::Other => None,
        }
    }
}
