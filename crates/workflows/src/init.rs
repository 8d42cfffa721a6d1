//! `forge init`.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use forge_config::REPO_FILE;
use forge_gate::Repo;
use forge_host::Git;
use forge_seam::Fault;
use forge_seam::shell::Word;
use jsonc_parser::cst::{CstInputValue, CstRootNode};

use crate::ui::Ui;

const HOOK_ARGUMENTS: &str = r#"-C "$CLAUDE_PROJECT_DIR" hook"#;
/// The longest that one of the gate's checks may take by default.
const HOOK_SECONDS: &str = "1800";

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Hook {
    /// git's
    PrePush,
    /// Keeps Claude Code working until it has fixed what it broke
    Claude,
}

pub struct Init<'a> {
    /// The text of forge.toml.
    pub settings: &'a str,
    /// The text of a GitHub Actions workflow to write, with places for the folder and the install.
    pub workflow: Option<&'a str>,
    pub hook: Option<Hook>,
    /// The name that forge is installed under.
    pub program: &'a str,
}

pub fn init(ui: &dyn Ui, repo: &Repo, args: Init) -> Result<(), Fault> {
    let mut files = vec![(repo.root.join(REPO_FILE), args.settings.to_owned(), 0o666)];
    if args.hook == Some(Hook::Claude) {
        add_claude_hook(ui, &repo.root, args.program)?;
    }
    if args.workflow.is_some() || args.hook == Some(Hook::PrePush) {
        let needs_git =
            |why: String| Fault::usage(format!("a workflow or a hook needs a git repo{why}"), "Run `git init` first.");
        let git = Git::at(&repo.root).ok_or_else(|| needs_git(String::new()))?;
        let ask = |arguments: &[&str]| {
            git.text(&[&["rev-parse"], arguments].concat()).map_err(|why| needs_git(format!(": {why}")))
        };
        let folder = format!("./{}", ask(&["--show-prefix"])?);
        if let Some(workflow) = args.workflow {
            let text = workflow
                .replace("{folder}", &serde_json::json!(folder).to_string())
                .replace("{install}", &repo.project()?.adapter.toolchain().ci_install_command(&repo.root));
            files.push((Path::new(&ask(&["--show-toplevel"])?).join(".github/workflows/forge.yml"), text, 0o666));
        }
        if let Some(Hook::PrePush) = args.hook {
            let text = include_str!("pre-push")
                .replace("{forge}", args.program)
                .replace("{folder}", &Word::literal(folder).raw);
            files.push((repo.root.join(ask(&["--git-path", "hooks/pre-push"])?), text, 0o777));
        }
    }
    for (path, text, mode) in files {
        let name = path.strip_prefix(&repo.root).unwrap_or(&path).display();
        match create(&path, &text, mode) {
            Ok(()) => ui.print(&format!("Wrote {name}.")),
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                ui.print(&format!("Left {name} as it is. Remove it to get a new one."))
            }
            Err(error) => {
                return Err(Fault::usage(format!("cannot write {name}: {error}"), "Check the folder's permissions."));
            }
        }
    }
    Ok(())
}

fn add_claude_hook(ui: &dyn Ui, root: &Path, program: &str) -> Result<(), Fault> {
    const NAME: &str = ".claude/settings.json";
    let (file, unusable) =
        (root.join(NAME), |why: String| Fault::usage(format!("{NAME} is left as it is: {why}"), "Fix it first."));
    let before = if file.exists() {
        fs::read_to_string(&file).map_err(|error| unusable(error.to_string()))?
    } else {
        "{\n}\n".into()
    };
    let after = with_hooks(&before, program).map_err(unusable)?;
    let write = |text: &String| fs::create_dir_all(root.join(".claude")).and_then(|()| fs::write(&file, text));
    after.iter().try_for_each(write).map_err(|error| unusable(error.to_string()))?;
    ui.print(&format!(
        "{NAME} {} forge's hooks, which need `{}` on the PATH.",
        if after.is_some() { "now has" } else { "already has" },
        program
    ));
    Ok(())
}

fn create(path: &Path, text: &str, mode: u32) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    File::options().write(true).create_new(true).mode(mode).open(path)?.write_all(text.as_bytes())
}

/// The text of Claude Code's settings with the hooks added, and all else as it was. `None` if they are there.
fn with_hooks(settings: &str, program: &str) -> Result<Option<String>, String> {
    let text = settings.trim_start_matches('\u{feff}');
    let root = CstRootNode::parse(text, &Default::default()).map_err(|error| error.to_string())?;
    for event in ["UserPromptSubmit", "Stop"] {
        let hooks = root
            .object_value_or_create()
            .and_then(|all| all.object_value_or_create("hooks")?.array_value_or_create(event));
        let hooks = hooks.ok_or_else(|| format!("`hooks.{event}` in it is not a list"))?;
        if hooks.to_string().contains(serde_json::json!(HOOK_ARGUMENTS).to_string().trim_matches('"')) {
            continue;
        }
        let entry = [
            ("type", "command".into()),
            ("command", format!("{program} {HOOK_ARGUMENTS}").into()),
            ("timeout", CstInputValue::Number(HOOK_SECONDS.into())),
        ];
        let entry = CstInputValue::Object(entry.map(|(name, value)| (name.to_owned(), value)).into());
        hooks.append(CstInputValue::Object(vec![("hooks".into(), CstInputValue::Array(vec![entry]))]));
    }
    Ok(Some(format!("{}{root}", &settings[..settings.len() - text.len()])).filter(|after| after != settings))
}
