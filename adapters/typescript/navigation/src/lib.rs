//! Code by its symbols: `navigate`, `rename`, `move` and the repo map.

mod checker;
mod draft;
mod locate;
mod look;
mod map;
mod move_file;
mod move_symbol;
mod rename;

use forge_seam::{Refactoring, Rewrite};

pub use checker::Checker;
pub use look::look;
pub use map::map;

pub async fn refactor(checker: &Checker<'_>, refactoring: &Refactoring) -> Result<Rewrite, String> {
    let Checker { site, sight, .. } = checker;
    let draft = match refactoring {
        Refactoring::Rename { symbol, to } => rename::rename(checker, symbol, to).await,
        Refactoring::Move { from, to, symbol: None } => move_file::move_files(site, sight, from, to),
        Refactoring::Move { from, to, symbol: Some(name) } => {
            move_symbol::move_symbol(site, sight, name, from, to).await
        }
    };
    Ok(draft?.rewrite)
}
