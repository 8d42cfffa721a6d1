//! Which test of the change stands for which test of the base.

use forge_seam::{RepoPath, pair_off};
use forge_ts_diff::Change;
use forge_ts_diff::suite::Test;

pub fn partners(change: &Change, then: &[Test], now: &[Test]) -> Vec<Option<usize>> {
    let mut partners = by_name_or_body(change, then, now);
    for (at, old) in then.iter().enumerate() {
        let is_free = |(index, new): &(usize, &Test)| {
            change.now_of(&old.file) == Some(&new.file) && is_successor(old, new) && !partners.contains(&Some(*index))
        };
        partners[at] = partners[at].or_else(|| Some(now.iter().enumerate().find(is_free)?.0));
    }
    partners
}

/// It has become a group, has a longer title, or has its title put together in another way.
fn is_successor(old: &Test, new: &Test) -> bool {
    let Some(((title, group), (new_title, new_group))) = old.titles.split_last().zip(new.titles.split_last()) else {
        return false;
    };
    let is_retitled =
        (old.has_computed_title && new.has_computed_title) || (old.assertions.is_empty() && new_title.contains(title));
    new_group == old.titles || (group == new_group && is_retitled)
}

fn by_name_or_body(change: &Change, then: &[Test], now: &[Test]) -> Vec<Option<usize>> {
    type Key<'a> = (Option<&'a RepoPath>, &'a [String], u64);
    type Item<'a> = (Option<&'a RepoPath>, &'a Test);
    fn own_title(test: &Test) -> &[String] {
        &test.titles[test.titles.len().saturating_sub(1)..]
    }
    let then: Vec<Item> = then.iter().map(|test| (change.now_of(&test.file), test)).collect();
    let now: Vec<Item> = now.iter().map(|test| (Some(&test.file), test)).collect();
    pair_off::<Item, Key>(
        &then,
        &now,
        &[
            |(file, test)| Some((*file, &test.titles, test.body.skeleton)),
            |(file, test)| (!test.is_always_skipped()).then_some((*file, &test.titles, 0)),
            |(_, test)| (!test.titles.is_empty()).then_some((None, own_title(test), test.body.skeleton)),
            |(_, test)| {
                (!test.assertions.is_empty() && !test.titles.is_empty()).then_some((None, &[], test.body.skeleton))
            },
            |(file, test)| Some((*file, own_title(test), 0)),
            |(_, test)| (!test.titles.is_empty()).then_some((None, &test.titles, 0)),
        ],
    )
}
