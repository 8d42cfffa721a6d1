//! `forge demo`: a small project, broken in three ways and driven to green.

use std::path::PathBuf;
use std::sync::Arc;
use std::{fs, io};

use forge_config::{ModelOptions, RunOptions};
use forge_core::{Assignment, Session};
use forge_model::{Model, ModelChooser, Replay};
use forge_seam::Fault;

use super::{run, until_interrupted};
use crate::exit::Exit;
use crate::launch::Launch;
use crate::repo::Repo;
use crate::report::{self, Spinner};

const TASK: &str = "The checks fail. Find out why, and mend the code.";
const RECORDING: &str = include_str!("../../demo/recording.jsonl");

macro_rules! project_files {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../../demo/project/", $name)))),*] };
}

const FILES: &[(&str, &str)] = project_files![
    "package.json",
    "tsconfig.json",
    "eslint.config.js",
    "src/duration.ts",
    "src/duration.test.ts",
    "src/invoice.ts",
    "src/invoice.test.ts"
];
/// Right text and the wrong text that takes its place: a type error, a lint error and a bug.
const FAULTS: &[(&str, &str)] = &[
    ("    if (factor === undefined) throw new Error(`unknown unit in \"${part}\"`);\n", ""),
    ("entry.client === client", "entry.client == client"),
    ("Math.ceil(", "Math.floor("),
];

#[derive(clap::Args)]
pub struct DemoArgs {
    #[command(flatten)]
    pub model: ModelOptions,
    /// Use the recording even if a model is configured
    #[arg(long)]
    pub recorded: bool,
}

pub async fn demo(args: DemoArgs) -> Result<Exit, Fault> {
    let folder = lay_out().map_err(|error| Fault::no_room("write the demo", error))?;
    let repo = Repo::find(&folder)?;
    let chooser = repo.models(&args.model)?;
    report::note(&format!("A small broken project is now in {}", folder.display()));
    if until_interrupted(install(&repo, &chooser)).await? == Exit::Interrupted {
        return Ok(Exit::Interrupted);
    }
    let model = if chooser.names_a_model() && !args.recorded {
        chooser.connect().await?
    } else {
        report::note("The model's replies come from a recording; the edits and the gate are real.");
        report::note("To see a live model do it, set FORGE_BASE_URL and FORGE_MODEL.");
        let replay: Arc<dyn Model> = Arc::new(Replay::parse(RECORDING)?);
        replay.into()
    };
    let session = Session::new(&repo.state());
    let mut launch = Launch::new(repo, chooser, model, Default::default(), Default::default()).await?;
    Ok(run::drive(&mut launch, session, (Assignment::Task(TASK.into()), None), &RunOptions::default()).await?.0)
}

fn lay_out() -> io::Result<PathBuf> {
    let folder = tempfile::TempDir::with_prefix("forge-demo-")?.keep();
    fs::create_dir(folder.join("src"))?;
    fs::write(folder.join(".gitignore"), "node_modules\n")?;
    for (name, text) in FILES {
        fs::write(
            folder.join(name),
            FAULTS.iter().fold((*text).to_owned(), |text, (right, wrong)| text.replace(right, wrong)),
        )?;
    }
    Ok(folder)
}

async fn install(repo: &Repo, chooser: &ModelChooser) -> Result<Exit, Fault> {
    let _spinner = Spinner::start("installing its dependencies");
    repo.stack(chooser.key_variables(), None)?.adapter.toolchain().install(&repo.root).await?;
    Ok(Exit::Green)
}
