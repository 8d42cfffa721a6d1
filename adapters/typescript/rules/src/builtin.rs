//! The conditions that a rule's `builtin` can name.

use serde::Deserialize;

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Builtin {
    /// The import is of an installed package that no manifest above the file declares.
    Undeclared,
    /// The import leads back to its file, through imports that the same rule matches.
    Cycle,
    /// The import leads into another folder under `features`.
    OtherFeature,
    /// The import leads to a test file.
    LeadsToTest,
    /// The import leads to no file that version control sees.
    LeadsToOutput,
    /// No English locale file has the key.
    Untranslated,
    /// No file in its folder gives the table a `relations` call.
    Unrelated,
    Untested,
    /// No source file has this test's name.
    Unmirrored,
    /// An entry of the tsconfig's `files` or `include` names nothing.
    DeadEntry,
    NoLockfile,
    SeveralLockfiles,
    /// No `FROM … AS` in the file defines the image.
    NotAStage,
}
