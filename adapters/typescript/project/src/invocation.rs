//! Commands that only start other commands: package managers, script runners and monorepo tools.

use forge_seam::shell::Word;

use crate::Package;
use crate::members::Patterns;

pub enum Invocation<'a> {
    /// A program, with one layer of wrapping taken off if it had any.
    Program(Vec<Word>),
    Scripts {
        runs: Vec<(&'a Package, String)>,
        arguments: Vec<Word>,
    },
    Lines(Vec<String>),
}

/// Options whose value names the packages to run in.
const SELECTORS: &[&str] =
    &["--filter", "-F", "--workspace", "--scope", "--projects", "--include", "--dir", "-C", "--prefix", "--cwd"];
const EXCLUDERS: &[&str] = &["--exclude", "--ignore"];
/// Other options that take a value, which must not be mistaken for a script's name.
const VALUED: &[&str] = &[
    "--concurrency",
    "--workspace-concurrency",
    "--reporter",
    "--loglevel",
    "--output-logs",
    "--log-order",
    "--ui",
    "--jobs",
    "-j",
    "--cache-dir",
    "--max-parallel",
    "--names",
    "-n",
    "--prefix-colors",
    "-c",
    "--success",
    "--max-processes",
    "-m",
];

/// pnpm hands its colour switch on to its scripts, and snapshots may depend on it.
pub fn implied_variable(words: &[Word]) -> Option<Word> {
    let is_forced = words.first()?.value == "pnpm" && words.iter().any(|word| word.value == "--color");
    is_forced.then(|| Word { raw: "FORCE_COLOR=1".into(), value: "FORCE_COLOR=1".into() })
}

/// A runner's command line, sorted into its parts.
#[derive(Default)]
struct Parts<'w> {
    names: Vec<&'w Word>,
    switches: Vec<&'w str>,
    selectors: Vec<String>,
    rest: &'w [Word],
}

impl<'w> Parts<'w> {
    /// Reads until `--`, or until `ends` says that the names so far are complete.
    fn read(mut words: &'w [Word], selecting: &[&str], ends: impl Fn(&[&Word]) -> bool) -> Self {
        let mut parts = Self::default();
        while let Some((word, rest)) = words.split_first().filter(|_| !ends(&parts.names)) {
            words = rest;
            let (flag, attached) =
                word.value.split_once('=').map_or((word.value.as_str(), None), |(flag, value)| (flag, Some(value)));
            let selects = SELECTORS.contains(&flag) || selecting.contains(&flag);
            if flag == "--" {
                break;
            } else if selects || EXCLUDERS.contains(&flag) || VALUED.contains(&flag) {
                let value = attached.or_else(|| Some(&words.split_off_first()?.value)).unwrap_or_default();
                let sign = if selects { "" } else { "!" };
                parts.selectors.extend((!VALUED.contains(&flag)).then(|| format!("{sign}{value}")));
            } else if flag.starts_with('-') {
                parts.switches.push(flag);
            } else {
                parts.names.push(word);
            }
        }
        Self { rest: words, ..parts }
    }

    fn select<'a>(&self, from: &Package, packages: &'a [Package]) -> Vec<&'a Package> {
        let normal = |selector: &str| {
            let (sign, bare) = selector.strip_prefix('!').map_or(("", selector), |bare| ("!", bare));
            let bare = bare.trim_start_matches("...").trim_end_matches("...").trim_matches('^');
            let bare = bare
                .strip_prefix('{')
                .and_then(|rest| rest.strip_suffix('}'))
                .filter(|inner| !inner.contains(','))
                .unwrap_or(bare);
            (
                sign.is_empty(),
                from.dir.join(bare).filter(|_| bare.starts_with('.')).map_or(bare.to_owned(), |dir| dir.to_string()),
            )
        };
        let selectors: Vec<(bool, String)> = self.selectors.iter().map(|selector| normal(selector)).collect();
        let matches = |package: &Package, adding: bool| {
            let patterns =
                Patterns::new(selectors.iter().filter(|(adds, _)| *adds == adding).map(|(_, glob)| glob.as_str()));
            let name = package.manifest.name.as_str();
            [name, name.rsplit('/').next().unwrap_or(name), package.dir.as_str()]
                .iter()
                .any(|text| patterns.matches(text))
        };
        let all = selectors.iter().all(|(adds, _)| !adds);
        let chosen =
            |package: &&Package| package.dir != from.dir && (all || matches(package, true)) && !matches(package, false);
        packages.iter().filter(chosen).collect()
    }
}

impl<'a> Invocation<'a> {
    pub fn read(words: &[Word], package: &'a Package, packages: &'a [Package]) -> Self {
        let Some((program, rest)) = words.split_first() else { return Self::Program(Vec::new()) };
        let without_switches = || rest.iter().skip_while(|word| word.value.starts_with('-')).cloned().collect();
        let has = |flags: &[&str]| rest.iter().any(|word| flags.contains(&word.value.as_str()));
        let switches = || rest.iter().map(|word| word.value.as_str()).take_while(|word| word.starts_with('-'));
        let understood = match program.value.trim_start_matches("./").trim_start_matches("node_modules/.bin/") {
            "cross-env" => Some(Self::Program(rest.to_vec())),
            "env" if rest.first().is_some_and(|word| !word.value.starts_with('-')) => {
                Some(Self::Program(rest.to_vec()))
            }
            "npx" | "bunx" | "pnpx" if !switches().any(|flag| ["-p", "--package", "-c", "--call"].contains(&flag)) => {
                Some(Self::Program(without_switches()))
            }
            manager @ ("npm" | "pnpm" | "yarn" | "bun") => Self::manager(manager, rest, package, packages),
            "node"
                if let [flag, name] = rest
                    && flag.value == "--run" =>
            {
                Self::scripts([package], &[name], &[])
            }
            // One command ends the others, which may never end by themselves.
            "run-p" | "npm-run-all" | "npm-run-all2" if has(&["-r", "--race"]) => None,
            "concurrently" | "conc" if has(&["-k", "--kill-others", "-s", "--success"]) => None,
            "run-s" | "run-p" | "npm-run-all" | "npm-run-all2" => {
                // Here these two take no value.
                let rest: Vec<Word> =
                    rest.iter().filter(|word| !["-c", "-n"].contains(&word.value.as_str())).cloned().collect();
                let names = Parts::read(&rest, &[], |_| false).names;
                let is_known = |name: &&Word| Self::scripts([package], &[*name], &[]).is_some();
                Self::scripts([package], &names, &[]).filter(|_| names.iter().all(is_known))
            }
            "concurrently" | "conc" => {
                let line = |word: &&Word| match word.value.split_once(':') {
                    Some(("npm" | "pnpm" | "yarn" | "bun", script)) => format!("run-s '{}'", script.replace('*', "**")),
                    _ => word.value.clone(),
                };
                Some(Self::Lines(Parts::read(rest, &[], |_| false).names.iter().map(line).collect()))
            }
            "turbo" if rest.iter().any(|word| word.value.contains('#')) => None,
            "turbo" | "lerna" | "nx" => {
                let rest: Vec<Word> = rest.iter().flat_map(nx_targets).collect();
                let mut parts = Parts::read(&rest, &["-p"], |_| false);
                parts.names.retain(|word| !["run", "run-many", "affected"].contains(&word.value.as_str()));
                Self::scripts(parts.select(package, packages), &parts.names, parts.rest)
            }
            bare if bare != program.value && !bare.contains('/') && program.value.contains(".bin/") => {
                Some(Self::Program([&[Word::literal(bare)], rest].concat()))
            }
            _ => None,
        };
        understood.unwrap_or_else(|| Self::Program(words.to_vec()))
    }

    fn manager(manager: &str, words: &[Word], package: &'a Package, packages: &'a [Package]) -> Option<Self> {
        let is_verb = |word: &Word| {
            ["run", "run-script", "workspaces", "workspace", "foreach", "recursive"].contains(&word.value.as_str())
        };
        let names_a_member = |names: &[&Word]| names.first().is_some_and(|word| word.value == "workspace");
        // npm keeps every option for itself. The others hand on whatever follows the script's name.
        let complete = |names: &[&Word]| match names.last() {
            Some(last) if manager == "npm" => last.value == "exec",
            Some(last) => !(is_verb(last) || (names_a_member(names) && names.len() == 2)),
            None => false,
        };
        let mut parts = Parts::read(words, if manager == "npm" { &["-w"] } else { &[] }, complete);
        let name = *parts.names.last()?;
        let arguments = &parts.rest[usize::from(parts.rest.first().is_some_and(|word| word.value == "--"))..];
        parts
            .selectors
            .extend(parts.names.get(1).filter(|_| names_a_member(&parts.names)).map(|member| member.value.clone()));
        let everywhere =
            parts.switches.iter().any(|switch| ["-r", "--recursive", "--workspaces", "-ws", "--ws"].contains(switch))
                || parts.names.iter().any(|word| ["workspaces", "recursive"].contains(&word.value.as_str()));
        if everywhere || !parts.selectors.is_empty() {
            return Self::scripts(parts.select(package, packages), &[name], arguments);
        }
        let by_run = parts.names.len() > 1;
        match name.value.as_str() {
            "exec" | "x" => Some(Self::Program(arguments.to_vec())),
            "test" | "build" if manager == "bun" && !by_run => None,
            script if package.manifest.scripts.contains_key(script) || script.starts_with('/') => {
                Self::scripts([package], &[name], arguments)
            }
            // These managers also run an installed program by its name.
            _ if manager != "npm" && super::Tool::of(std::slice::from_ref(name)).check().is_some() => {
                Some(Self::Program([std::slice::from_ref(name), arguments].concat()))
            }
            _ => None,
        }
    }

    /// `None` if nothing matches, since the command then means something that is not understood.
    fn scripts(packages: impl IntoIterator<Item = &'a Package>, names: &[&Word], arguments: &[Word]) -> Option<Self> {
        let matching = |package: &'a Package, name: &'_ str| -> Vec<(&'a Package, String)> {
            let pattern = name.strip_prefix('/').and_then(|rest| regex::Regex::new(rest.strip_suffix('/')?).ok());
            // In a script's name a colon parts the levels, as a slash does in a path.
            let glob = Patterns::new([name.replace(':', "/").as_str()]);
            let fits = |script: &&String| {
                pattern.as_ref().map_or_else(|| glob.matches(&script.replace(':', "/")), |p| p.is_match(script))
            };
            package.manifest.scripts.keys().filter(fits).map(|script| (package, script.clone())).collect()
        };
        let packages: Vec<_> = packages.into_iter().collect();
        let runs: Vec<_> =
            names.iter().flat_map(|name| packages.iter().flat_map(|package| matching(package, &name.value))).collect();
        (!runs.is_empty()).then(|| Self::Scripts { runs, arguments: arguments.to_vec() })
    }
}

/// Nx names its tasks in an option, where the others give them as plain words.
fn nx_targets(word: &Word) -> Vec<Word> {
    match word.value.split_once('=') {
        Some(("-t" | "--target" | "--targets", names)) => names.split(',').map(Word::literal).collect(),
        _ => vec![word.clone()],
    }
}
