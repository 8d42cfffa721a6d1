//! `forge rules` and `forge explain`.

use std::path::Path;

use forge_seam::{Fault, Level, RuleState, RuleTest, count};
use forge_term::Spinner;
use forge_term::style::{DIM, GREEN, PLAIN, RED, YELLOW, inert, paint};
use forge_workflows::{App, Exit};

use crate::report::{self, PlainFormat};

#[derive(clap::Args)]
pub struct RulesArgs {
    #[command(subcommand)]
    pub command: Option<RulesCommand>,
    /// As if this profile were on too; may be repeated
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = forge_config::parse_profile)]
    pub profile: Vec<forge_seam::Profile>,
    /// What goes to standard output
    #[arg(long, value_enum, default_value_t)]
    pub format: PlainFormat,
}

#[derive(clap::Subcommand)]
pub enum RulesCommand {
    /// Check that each rule finds its bad examples and spares its good ones
    Test {
        /// A pack's name or folder; by default your own packs, or else all
        packs: Vec<String>,
    },
}

pub async fn rules(app: &App, start: &Path, args: RulesArgs) -> Result<Exit, Fault> {
    let repo = app.context.find_repo(start)?;
    let project = repo.project()?;
    let book = repo.rule_book(&project, &args.profile)?;
    if let Some(RulesCommand::Test { packs }) = args.command {
        let as_folder = |name: &String| {
            Some(start.join(name))
                .filter(|folder| folder.is_dir())
                .map_or(name.clone(), |folder| folder.display().to_string())
        };
        let spinner = Spinner::start("trying the examples");
        let results = book.test(&packs.iter().map(as_folder).collect::<Vec<_>>()).await.map_err(Fault::into_usage)?;
        drop(spinner);
        return Ok(tested(&results));
    }
    let states = book.list(&*project.workspace.scan().await?);
    report::out(&match args.format {
        PlainFormat::Json => format!("{:#}", serde_json::json!(states)),
        PlainFormat::Text => listed(&states),
    });
    Ok(Exit::Green)
}

/// A pack that is off as a whole takes one line.
fn listed(states: &[RuleState]) -> String {
    let pack_of = |state: &RuleState| state.code.rsplit_once('/').map(|(pack, _)| pack.to_owned()).unwrap_or_default();
    let row = |level: Level, code: &str, why: &str| {
        let style = [DIM, YELLOW, GREEN][level as usize];
        format!(
            "{} {}  {}",
            paint(style, &format!("{:<5}", level.as_str())),
            paint(PLAIN, code),
            paint(DIM, &format!("({why})"))
        )
    };
    let rows = states.chunk_by(|one, other| pack_of(one) == pack_of(other)).flat_map(|pack| match pack {
        [first, _, ..] if pack.iter().all(|state| state.level == Level::Off && state.why == first.why) => {
            vec![row(Level::Off, &format!("{}/*", pack_of(first)), &first.why)]
        }
        _ => pack.iter().map(|state| row(state.level, &state.code, &state.why)).collect(),
    });
    let on = states.iter().filter(|state| state.level != Level::Off).count();
    format!(
        "{}\n\n{on} of {} are on. `forge explain CODE` describes one.",
        rows.collect::<Vec<_>>().join("\n"),
        count(states.len(), "rule")
    )
}

fn tested(results: &[RuleTest]) -> Exit {
    let faults: Vec<String> =
        results.iter().flat_map(|test| test.faults.iter().map(|fault| format!("{}: {fault}", test.code))).collect();
    faults.iter().for_each(|fault| report::out(&paint(RED, fault)));
    let examples: usize = results.iter().map(|test| test.examples).sum();
    report::line(&format!("{}, {}, {} failed", count(results.len(), "rule"), count(examples, "example"), faults.len()));
    if faults.is_empty() { Exit::Green } else { Exit::Red }
}

pub fn explain(app: &App, start: &Path, code: &str) -> Result<Exit, Fault> {
    use std::io::IsTerminal;
    let repo = app.context.find_repo(start)?;
    let book = repo.rule_book(&repo.project()?, &[])?;
    let (page, mut markdown) =
        (inert(book.explain(code.trim()).map_err(Fault::into_usage)?.trim_end()), forge_term::Markdown::default());
    let rendered =
        || page.lines().map(|line| markdown.line(line, forge_term::Screen::size().0)).collect::<Vec<_>>().join("\n");
    report::out(&std::io::stdout().is_terminal().then(rendered).unwrap_or(page.clone()));
    Ok(Exit::Green)
}
