//! Recognising secrets, and masking them in text that is about to leave the machine.

mod formats;
mod masker;
mod names;

pub use masker::{MASK, Masker};
pub use names::SecretFiles;
pub(crate) use names::{has_a_secret_name, is_only_settings, is_settings, secret_variables};
