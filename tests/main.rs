//! The built binary, driven from outside against real tools and a scripted model.

mod commands;
mod edits;
mod gate;
mod run;
mod setup;
mod support;
mod terminal;
