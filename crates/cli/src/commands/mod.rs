//! One file for each command.

pub mod auth;
pub mod build;
pub mod converse;
pub mod demo;
pub mod eval;
pub mod gate;
pub mod init;
pub mod map;
pub mod mcp;
pub mod resume;
pub mod review;
pub mod rules;
pub mod run;
pub mod sessions;
pub mod trust;
pub mod undo;

use forge_seam::Shard;

fn shard(text: &str) -> Result<Shard, &'static str> {
    let shard = text
        .split_once('/')
        .and_then(|(index, count)| Some(Shard { index: index.parse().ok()?, count: count.parse().ok()? }));
    shard.filter(|shard| (1..=shard.count).contains(&shard.index)).ok_or("give it as in 1/4, counting from 1")
}
