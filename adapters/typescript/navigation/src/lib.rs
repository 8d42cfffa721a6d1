//! Code by its symbols: `navigate`, `rename`, `move` and the repo map.

mod checker;
mod draft;
mod locate;
mod lookup;
mod map;
mod move_file;
mod move_symbol;
mod rename;

use forge_host::in_place;
use forge_seam::{Refactoring, Rewrite};
use tracing::instrument;

pub use checker::Checker;
pub use lookup::lookup;
pub use map::map;

#[instrument(name = "refactor", level = "debug", skip_all)]
pub async fn refactor(checker: &Checker<'_>, refactoring: &Refactoring) -> Result<Rewrite, String> {
    let Checker { cx, visible, .. } = checker;
    let draft = match refactoring {
        Refactoring::Rename { symbol, to } => rename::rename(checker, symbol, to).await,
        Refactoring::Move { from, to, symbol: None } => in_place(|| move_file::move_files(cx, visible, from, to)),
        Refactoring::Move { from, to, symbol: Some(name) } => {
            move_symbol::move_symbol(cx, visible, name, from, to).await
        }
    };
    Ok(draft?.rewrite)
}
