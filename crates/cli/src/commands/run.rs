//! `forge run`.

use std::path::Path;

use forge_agent::{Assignment, Session};
use forge_config::Recipe;
use forge_host::in_place;
use forge_seam::Fault;
use forge_workflows::run::{connect, drive};
use forge_workflows::{App, Exit, LONGEST_TASK, checked_task, race};

use crate::run_args::{RunArgs, with_recipe, words_of_the_command};

pub async fn run(app: &App, start: &Path, mut args: RunArgs) -> Result<Exit, Fault> {
    let (mut task, repo) =
        (in_place(|| read_task(args.task.as_deref().unwrap_or_default()))?, app.context.find_repo(start)?);
    if let Some(recipe) = args.recipe.as_deref().map(|name| Recipe::named(&repo.settings.recipes, name)).transpose()? {
        task = recipe.task_with(&task)?;
        if !args.work.session.off.no_recipes {
            // The parser would add the recipe's globs to the user's.
            let own = std::mem::take(&mut args.work.session.files);
            args = with_recipe(recipe, words_of_the_command())?;
            if !own.is_empty() {
                args.work.session.files = own;
            }
        }
    }
    let task = checked_task(&task)?;
    let session = if args.r#continue { Session::resume(&repo.state(), None)? } else { Session::new(&repo.state()) };
    args.work.session = args.work.session.over(&session.options);
    let mut context = connect(app.ui, repo, &args.work).await?;
    match args.race {
        Some(attempts) => race(&mut context, session, task, attempts, &args.work).await,
        None => Ok(drive(&mut context, session, (Assignment::Task(task), None), &args.work).await?.0),
    }
}

fn read_task(given: &str) -> Result<String, Fault> {
    let unreadable = |error| Fault::usage(format!("cannot read the task: {error}"), "It must be text in UTF-8.");
    let input = std::io::Read::take(std::io::stdin(), LONGEST_TASK as u64 + 1);
    if given == "-" { std::io::read_to_string(input).map_err(unreadable) } else { Ok(given.to_owned()) }
}
