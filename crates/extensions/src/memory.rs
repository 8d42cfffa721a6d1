//! What the user has asked forge to remember, in a file of the repo, recalled by its words.

use forge_host::Workspace;
use forge_seam::{Fault, OWN_FOLDER, RepoPath, keywords, one_line};

const HEADER: &str = "<!-- forge memory 1. An item goes to the model when it shares words with the task. -->\n";
const BUDGET: usize = 1500;
const LONGEST_ITEM: usize = 600;

pub fn file() -> RepoPath {
    RepoPath::root().child(OWN_FOLDER).child("memory.md")
}

fn content(workspace: &Workspace) -> Option<Vec<u8>> {
    std::fs::read(workspace.resolve(file().as_str()).ok()?.on_disk(workspace.root())).ok()
}

pub fn remember(workspace: &Workspace, text: &str) -> Result<(), Fault> {
    let item = one_line(text);
    if item.len() > LONGEST_ITEM {
        return Err(Fault::new(format!("that is over {LONGEST_ITEM} bytes"), "Shorten it, or put it in AGENTS.md."));
    }
    let before = content(workspace);
    if before.as_ref().is_some_and(|bytes| items(&String::from_utf8_lossy(bytes)).contains(&item)) {
        return Ok(());
    }
    let mut after = before.clone().unwrap_or(format!("{HEADER}\n").into());
    let newline = if after.windows(2).any(|pair| pair == b"\r\n") { "\r\n" } else { "\n" };
    after.extend(format!("{}- {item}{newline}", if after.ends_with(b"\n") { "" } else { newline }).bytes());
    let failed =
        |why: String| Fault::new(format!("cannot write {}: {why}", file()), "Make it a writable file in the repo.");
    let path = workspace.resolve(file().as_str()).map_err(|refusal| failed(refusal.to_string()))?;
    workspace.swap(&path, before.as_deref(), Some(&after)).map_err(|error| failed(error.to_string()))
}

pub fn recall(workspace: &Workspace, task: &str) -> Option<String> {
    let text = String::from_utf8_lossy(&content(workspace)?).into_owned();
    let recalled = relevant(&items(&text), task);
    (!recalled.is_empty()).then(|| format!("# The user has asked you to remember\n{}", recalled.trim_end()))
}

/// A list item with the lines under it, or a paragraph.
fn items(markdown: &str) -> Vec<String> {
    let (mut items, mut is_open) = (Vec::<String>::new(), false);
    for line in markdown.trim_start_matches('\u{feff}').lines().map(str::trim) {
        let bullet = ["- ", "* ", "+ "].iter().find_map(|mark| line.strip_prefix(mark));
        let is_text = !line.is_empty() && !line.starts_with("<!--") && !line.starts_with('#');
        match items.last_mut().filter(|_| is_open && bullet.is_none()) {
            _ if !is_text => {}
            Some(item) => item.extend([" ", line]),
            None => items.push(bullet.unwrap_or(line).into()),
        }
        is_open = is_text;
    }
    items
}

/// The rarer the shared words, the sooner.
fn relevant(items: &[String], task: &str) -> String {
    let (wanted, words): (_, Vec<Vec<String>>) = (keywords(task), items.iter().map(|item| keywords(item)).collect());
    let rarity = |word: &String| 1.0 / words.iter().filter(|own| own.contains(word)).count() as f64;
    let rarities: Vec<f64> = wanted.iter().map(rarity).collect();
    let score = |own: &Vec<String>| {
        wanted.iter().zip(&rarities).filter(|(word, _)| own.contains(word)).map(|(_, rarity)| rarity).sum()
    };
    let mut scored: Vec<(f64, &String)> =
        words.iter().map(score).zip(items).filter(|(score, _)| *score > 0.0).collect();
    scored.sort_by(|one, other| other.0.total_cmp(&one.0));
    let lines = scored.iter().map(|(_, item)| format!("- {}\n", forge_host::clip(item, LONGEST_ITEM)));
    lines.fold(String::new(), |all, line| if all.len() + line.len() <= BUDGET { all + &line } else { all })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_items_that_share_a_word_are_recalled_and_the_rarest_word_leads() {
        let text = "\u{feff}# Notes\r\n- Dates are UTC.\r\n* An invoice's dates\r\n  are frozen.\r\n\r\nDeploy on Mondays.\r\n";
        assert_eq!(
            relevant(&items(text), "Show the date of invoices"),
            "- An invoice's dates are frozen.\n- Dates are UTC.\n"
        );
        assert_eq!(relevant(&items(text), "Fix the cart"), "");
    }
}
