//! The engine from outside, with a fake stack and a fake model.

mod permissions;
mod sessions;
mod support;
mod turns;
mod undo;
