//! Building one slice: generating its mechanical parts, and driving the rest to green.

use forge_agent::{Assignment, Session, Setup, Summary};
use forge_config::RunOptions;
use forge_seam::{Builder, Fault, Product, Slice, SliceWork, Stage};

use super::commits;
use super::files::{BuildFiles, digest_of_the_code};
use crate::context::RunContext;
use crate::exit::Exit;
use crate::run;

/// One slice that is being built.
pub struct SliceBuild<'a> {
    pub setup: &'a Setup,
    pub builder: &'a dyn Builder,
    pub product: &'a Product,
    pub slice: &'a Slice,
}

impl SliceBuild<'_> {
    pub async fn drive(
        &self,
        context: &mut RunContext,
        files: &BuildFiles,
        args: &RunOptions,
    ) -> Result<(Exit, Summary), Fault> {
        let work = self.builder.assignment(self.product, self.slice)?;
        let task = self.task(&work, files.progress.note.as_deref());
        // If there may be nothing left to do, the gate is asked before the model.
        let is_as_generated =
            files.progress.generated == Some(digest_of_the_code(&*self.setup.project.workspace.scan().await?));
        let assignment = if work.needs_a_model && is_as_generated {
            Assignment::Task(task)
        } else {
            Assignment::Apply(task, Default::default())
        };
        let usual = context.options.clone();
        context
            .options
            .checks
            .allow
            .extend(work.own_tests.iter().filter_map(|path| format!("test-edits:{path}").parse().ok()));
        context.is_a_slice = true;
        let driven = run::drive(context, Session::new(&self.setup.repo.state()), (assignment, None), args).await;
        context.options = usual;
        driven
    }

    /// All of it, or nothing.
    pub async fn generate(&self, files: &mut BuildFiles) -> Result<(), Fault> {
        let (project, root) = (&self.setup.project, self.setup.project.workspace.root());
        let _lock = self.setup.repo.state().lock()?;
        if commits::has_uncommitted_work(root)? {
            return Err(Fault::usage(
                "there are uncommitted changes, which the slice's commit would take in",
                "Commit or stash them, and run `forge build`.",
            ));
        }
        let before = project.workspace.scan().await?;
        let generated = self.builder.generate(root, self.product, self.slice).await;
        let after = project.workspace.scan().await?;
        if generated.is_err() {
            after
                .visible_changes_since(&before)
                .iter()
                .for_each(|change| drop(project.workspace.restore(&change.path, &before)));
        }
        generated?;
        files.progress.slices.insert(self.slice.id.clone(), Stage::Building);
        files.progress.generated = Some(digest_of_the_code(&after));
        files.save_progress()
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
