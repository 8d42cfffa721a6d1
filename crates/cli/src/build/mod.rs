//! `forge new` and `forge build`: a template, a plan, and then slice after slice to green.

mod approval;
mod commits;
mod papers;
mod scaffold;

use std::path::{Path, PathBuf};

use forge_config::RunOptions;
use forge_core::{Assignment, Ending, Session, Setup, Summary};
use forge_seam::{Builder, Fault, PROGRESS_FILE, Product, Slice, SliceWork, Stage, count};
use futures::FutureExt;

use crate::commands::run::{self, checked_task};
use crate::commands::{interruption, until_interrupted};
use crate::exit::Exit;
use crate::launch::Launch;
use crate::repo::Repo;
use crate::report;
use papers::{Papers, digest_of_the_code};

pub use scaffold::is_empty;

#[derive(clap::Args)]
pub struct NewArgs {
    /// library, fullstack or phaser
    #[arg(long, value_name = "NAME")]
    pub template: String,
    /// A folder that is empty or does not exist
    #[arg(id = "folder", value_name = "DIR")]
    pub dir: PathBuf,
    #[command(flatten)]
    pub build: BuildArgs,
}

#[derive(clap::Args)]
pub struct BuildArgs {
    /// What it should do, in plain words
    pub description: Option<String>,
    #[command(flatten)]
    pub work: RunOptions,
}

pub async fn new(start: &Path, NewArgs { template, dir, build: mut args }: NewArgs) -> Result<Exit, Fault> {
    let (folder, description) = (start.join(dir), args.description.as_deref().map(checked_task).transpose()?);
    let planned = Papers::read(&folder)
        .ok()
        .and_then(|papers| papers.product)
        .filter(|product| product.template.eq_ignore_ascii_case(&template));
    // The same command again takes up its own build.
    if planned.is_some_and(|product| Some(&product.description) == description.as_ref()) {
        args.description = None;
    } else {
        let laid_out =
            until_interrupted(async { scaffold::scaffold(&template, &folder).await.map(|()| Exit::Green) }).await?;
        if laid_out != Exit::Green || description.is_none() {
            return Ok(laid_out);
        }
    }
    let is_unplanned = || Papers::read(&folder).is_ok_and(|papers| papers.product.is_none());
    build(&folder, args).await.inspect_err(|_| {
        _ = is_unplanned().then(|| report::note("The project is there. `forge build \"…\"` in it goes on."))
    })
}

/// What a conversation in an empty folder starts with.
pub async fn guided(folder: &Path, work: RunOptions) -> Result<Exit, Fault> {
    let all = scaffold::templates()?;
    let line = |(adapter, number): (&std::sync::Arc<dyn forge_seam::StackAdapter>, usize)| {
        format!("  {number}. {:<10} {}\n", adapter.template().name(), adapter.template().about())
    };
    report::line(&format!(
        "This folder is empty. forge can start a project here:\n{}",
        all.iter().zip(1..).map(line).collect::<String>()
    ));
    let Some(choice) = approval::ask("Which one?").await.filter(|choice| !choice.is_empty()) else {
        return Ok(Exit::NeedsUser);
    };
    let numbered = choice.parse::<usize>().ok().and_then(|number| all.get(number.checked_sub(1)?));
    let template = numbered.map_or(choice, |adapter| adapter.template().name().into());
    let description =
        approval::ask("What should it do? (Enter for only the template)").await.filter(|words| !words.is_empty());
    new(folder, NewArgs { template, dir: ".".into(), build: BuildArgs { description, work } }).await
}

pub async fn build(start: &Path, BuildArgs { description, work }: BuildArgs) -> Result<Exit, Fault> {
    let (repo, description) = (Repo::find(start)?, description.as_deref().map(checked_task).transpose()?);
    let (mut papers, mut launch) =
        (Papers::read(&repo.root).map_err(Fault::into_usage)?, run::launch(repo, &work).await?);
    let (setup, root) = (launch.setup()?, launch.repo.root.clone());
    let Some(builder) = setup.stack.adapter.template().builder() else {
        let task = description
            .ok_or_else(|| Fault::usage("this kind of project has no plan to build", "Use `forge run \"task\"`."))?;
        return Ok(run::drive(&mut launch, Session::new(&setup.state), (Assignment::Task(task), None), &work).await?.0);
    };
    builder.obstacle(&setup.gate.options).map_or(Ok(()), Err)?;
    let planning = async {
        if let Some(words) = &description {
            approval::draft(&setup, builder, &mut papers, words).await?;
        }
        Ok(if approval::approve(&setup, builder, &mut papers, work.yes).await? { Exit::Green } else { Exit::NeedsUser })
    };
    match until_interrupted(planning).await? {
        Exit::Green => {}
        exit => {
            report::note(
                "Nothing is built yet. In the project, `forge build --yes` approves the plan, and `forge build \"…\"` revises it.",
            );
            return Ok(exit);
        }
    }
    let product = papers.product.clone().expect("it has been approved");
    let slices = builder.ordered(&product).expect("it has been approved");
    // Generating and committing are not cut short, so a signal that comes meanwhile is looked at afterwards.
    let mut interrupted = std::pin::pin!(interruption());
    for (slice, number) in
        slices.iter().zip(1..).filter(|(slice, _)| papers.stage(&slice.id) != Some(Stage::Built)).collect::<Vec<_>>()
    {
        report::aside(&format!("\nSlice {number} of {}: {}", slices.len(), slice.id));
        let site = Site { setup: &setup, builder, product: &product, slice };
        if papers.stage(&slice.id) == Some(Stage::Approved) {
            site.generate(&mut papers).await?;
        }
        if interrupted.as_mut().now_or_never().is_some() {
            report::note("`forge build` goes on.");
            return Ok(Exit::Interrupted);
        }
        let (exit, summary) = site.drive(&mut launch, &papers, &work).await?;
        if summary.ending != Ending::Green {
            papers.progress.note = Some(parking_note(&summary));
            papers.save_progress()?;
            report::aside(&format!("{} is parked, with a note in {}.", slice.id, root.join(PROGRESS_FILE).display()));
            return Ok(if exit == Exit::Green { Exit::NeedsUser } else { exit });
        }
        papers.progress.slices.insert(slice.id.clone(), Stage::Built);
        (papers.progress.generated, papers.progress.note, launch.budget) = (None, None, launch.budget.less(&summary));
        papers.save_progress()?;
        commits::commit(
            &root,
            &format!("Add {}\n\n{}", slice.id, slice.description.split_whitespace().collect::<Vec<_>>().join(" ")),
        )?;
    }
    report::aside(&format!(
        "\nAll is built: {}. `npm start` in {} runs it.",
        count(slices.len(), "slice"),
        root.display()
    ));
    Ok(Exit::Green)
}

fn parking_note(summary: &Summary) -> String {
    let why = match &summary.ending {
        Ending::Stuck { reason } | Ending::Blocked { reason } => reason.clone(),
        Ending::NoVerdict(fault) | Ending::ModelFailed(fault) => fault.cause.clone(),
        Ending::NoChange => "the model wrote nothing for its rules".into(),
        other => other.name().into(),
    };
    let errors = summary.report.iter().map(|report| format!("\n{}", forge_core::feedback::list(&report.errors())));
    forge_host::clip(std::iter::once(why).chain(errors).collect::<String>().trim(), 2000)
}

/// One slice that is being built.
struct Site<'a> {
    setup: &'a Setup,
    builder: &'a dyn Builder,
    product: &'a Product,
    slice: &'a Slice,
}

impl Site<'_> {
    async fn drive(&self, launch: &mut Launch, papers: &Papers, args: &RunOptions) -> Result<(Exit, Summary), Fault> {
        let work = self.builder.assignment(self.product, self.slice)?;
        let task = self.task(&work, papers.progress.note.as_deref());
        // If there may be nothing left to do, the gate is asked before the model.
        let is_as_generated = papers.progress.generated == Some(digest_of_the_code(&*self.setup.stack.scan().await?));
        let assignment = if work.needs_a_model && is_as_generated {
            Assignment::Task(task)
        } else {
            Assignment::Adopt(task, Default::default())
        };
        let usual = launch.terms.clone();
        launch
            .terms
            .checks
            .allow
            .extend(work.own_tests.iter().filter_map(|path| format!("test-edits:{path}").parse().ok()));
        launch.is_a_slice = true;
        let driven = run::drive(launch, Session::new(&self.setup.state), (assignment, None), args).await;
        launch.terms = usual;
        driven
    }

    /// All of it, or nothing.
    async fn generate(&self, papers: &mut Papers) -> Result<(), Fault> {
        let (stack, root) = (&self.setup.stack, self.setup.stack.workspace.root());
        let _lock =
            self.setup.state.try_lock()?.ok_or_else(|| Fault::new("another forge is working here", "Wait for it."))?;
        if commits::has_uncommitted_work(root)? {
            return Err(Fault::usage(
                "there are uncommitted changes, which the slice's commit would take in",
                "Commit or stash them, and run `forge build`.",
            ));
        }
        let before = stack.scan().await?;
        let generated = self.builder.generate(root, self.product, self.slice).await;
        let after = stack.scan().await?;
        if generated.is_err() {
            after
                .visible_changes_since(&before)
                .iter()
                .for_each(|change| drop(stack.workspace.restore(&change.path, &before)));
        }
        generated?;
        papers.progress.slices.insert(self.slice.id.clone(), Stage::Building);
        papers.progress.generated = Some(digest_of_the_code(&after));
        Ok(papers.save_progress()?)
    }

    fn task(&self, work: &SliceWork, note: Option<&str>) -> String {
        let Slice { id, description, must, must_not, parts } = self.slice;
        let list =
            |title: &str, items: &[String]| items.iter().map(|item| format!("{title}: {item}\n")).collect::<String>();
        format!(
            "Finish {id}: {description}\nIt is a part of: {}\n\n{}{}Its plan: {}\n\n{}{}",
            self.product.description,
            list("This must hold", must),
            list("This must not happen", must_not),
            serde_json::json!(parts),
            work.brief.trim(),
            note.map(|note| format!("\n\nAn earlier attempt stopped at: {note}")).unwrap_or_default()
        )
    }
}
