//! Findings with their source, for a person.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use forge_gate::feedback::{grouped, other_places, remainder};
use forge_seam::{Excuse, Finding};

use forge_term::style::{DIM, inert, paint};

/// At most `most` different findings, each with its repeats.
pub fn render<'a>(findings: impl IntoIterator<Item = &'a Finding>, most: usize) -> String {
    let groups = grouped(findings);
    let (shown, rest) = groups.split_at(most.min(groups.len()));
    let mut blocks: Vec<String> = shown.iter().map(|group| render_group(group)).collect();
    blocks.extend(remainder(rest).map(|text| paint(DIM, &text)));
    blocks.join("\n\n")
}

fn render_group(group: &[&Finding]) -> String {
    let finding = group[0];
    let level = if finding.is_error() { Level::ERROR } else { Level::WARNING };
    let message = inert(&finding.message);
    let (title, chain) = message.split_once('\n').unwrap_or((&message, ""));
    let mut block = Group::with_title(level.primary_title(title).id(inert(&finding.code)));
    let path = finding.path.as_ref().map(|path| inert(path.as_str()));
    match (&path, finding.line, &finding.source) {
        (Some(path), Some(line), Some(source)) => {
            let marked = AnnotationKind::Primary.span(word_at(source, finding.column.unwrap_or(1)));
            block = block.element(Snippet::source(source).path(path).line_start(line as usize).annotation(marked));
        }
        (Some(_), ..) => block = block.element(Origin::path(inert(&finding.place().unwrap_or_default()))),
        (None, ..) => {}
    }
    let notes = chain.lines().map(str::to_owned).chain(finding.details.iter().cloned()).chain(other_places(group));
    let notes = notes.chain(finding.excuse.map(|excuse| why_only_a_warning(excuse).to_owned()));
    let notes = inert(&notes.collect::<Vec<_>>().join("\n"));
    if !notes.is_empty() {
        block = block.element(Level::NOTE.no_name().message(notes));
    }
    Renderer::styled().render(&[block])
}

fn why_only_a_warning(excuse: Excuse) -> &'static str {
    match excuse {
        Excuse::Allowed => "allowed",
        Excuse::Existing => "the base had this too",
        Excuse::Lowered => "the settings make this kind a warning",
        Excuse::Customary => "only a warning: this is new code, and the project often does the same",
        Excuse::NoBase => "only a warning: with no base, this cannot be told from old debt",
    }
}

/// The bytes of the word that starts at a UTF-16 `column`.
fn word_at(source: &str, column: u32) -> Range<usize> {
    let mut units = 0;
    let start = source.char_indices().find(|(_, c)| {
        units += c.len_utf16();
        units >= column as usize
    });
    let Some((start, first)) = start else { return source.len()..source.len() };
    let word = source[start..].find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(source.len() - start);
    start..start + word.max(first.len_utf8())
}
