//! The log that `helpers/mutants.ts` writes while tests run.

use std::collections::HashMap;
use std::path::Path;
use std::time::{Duration, Instant};

use forge_host::in_place;
use forge_seam::Fault;

/// The first word of a line. A mutant's number follows, and then a test file's.
#[derive(Clone, Copy, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Event {
    /// A test runs the mutant's place.
    Reached,
    /// Code outside any test does.
    Outside,
    /// A round with the mutant begins. In place of the file stands its time limit, in milliseconds.
    Try,
    End,
    Killed,
    /// The test passed with the mutant on.
    Survived,
    /// The file ran to its end.
    Done,
}

/// Starts the log anew, with the mutants that need no further round.
pub fn reset(log: &Path, killed: impl IntoIterator<Item = usize>) -> Result<(), Fault> {
    let text: String = killed.into_iter().map(|id| format!("killed {id} 0\n")).collect();
    in_place(|| std::fs::write(log, text)).map_err(|error| Fault::no_room("write a file", error))
}

pub fn read(log: &Path) -> Vec<(Event, usize, usize)> {
    let entry = |line: &str| {
        let mut words = line.split(' ');
        Some((words.next()?.parse().ok()?, words.next()?.parse().ok()?, words.next()?.parse().ok()?))
    };
    in_place(|| std::fs::read_to_string(log)).unwrap_or_default().lines().filter_map(entry).collect()
}

/// Ends when a round has gone on for longer than the harness has allowed it.
pub async fn hanging_mutant(log: &Path) -> usize {
    let mut first_seen: HashMap<usize, Instant> = HashMap::new();
    loop {
        tokio::time::sleep(Duration::from_millis(250)).await;
        let mut open = HashMap::new();
        for (line, (event, id, millis)) in read(log).into_iter().enumerate() {
            match event {
                Event::Try => drop(open.insert(id, (line, Duration::from_millis(millis as u64)))),
                Event::End => drop(open.remove(&id)),
                _ => {}
            }
        }
        if let Some((id, _)) = open
            .into_iter()
            .find(|(_, (line, limit))| first_seen.entry(*line).or_insert_with(Instant::now).elapsed() > *limit)
        {
            return id;
        }
    }
}
