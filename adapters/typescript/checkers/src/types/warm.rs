//! What to ask a warm compiler, and in which order, so that it finds red first and does nothing twice.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use forge_host::in_place;
use forge_seam::{Finding, Job, Reach, RepoPath};
use forge_ts_graph::Regions;
use forge_ts_project::TsConfig;
use forge_ts_syntax::files::{is_source, is_test, is_tsconfig};
use forge_ts_tools::{Context, RpcError};

use super::server::{Kind, Program, Server};

/// The fast check of the users of an edit ends after this long. The whole check covers the rest.
const TIME_LIMIT: Duration = Duration::from_secs(2);
/// Once there is an error, the other users are only named after this long.
const TIME_LIMIT_ONCE_RED: Duration = Duration::from_millis(15);
/// A file up to this many bytes is checked whole, since that costs little more than a part of it.
const SMALL_FILE: usize = 6000;

pub enum Query {
    /// Sets of statements, nearest first. A file with no regions is meant whole.
    Near(Vec<Regions>),
    Everything,
}

impl Query {
    pub async fn of(cx: &Context, job: &Job) -> Self {
        let (edited, since) = (job.edited.clone(), job.since.clone().unwrap_or_else(|| job.tree.clone()));
        match job.reach {
            Reach::Edited => {
                Self::Near(vec![cx.graph.ask(&job.tree, move |graph| graph.edited_regions(&since, &edited)).await])
            }
            Reach::Users if edited.iter().any(is_tsconfig) => {
                let sources = job.tree.paths().filter(|path| is_source(path));
                Self::Near(vec![sources.map(|path| (path.clone(), Vec::new())).collect()])
            }
            Reach::Users => {
                Self::Near(cx.graph.ask(&job.tree, move |graph| graph.rings_of_users(&since, &edited)).await.into())
            }
            Reach::Likely | Reach::Named => {
                Self::Near(vec![edited.into_iter().map(|path| (path, Vec::new())).collect()])
            }
            Reach::FirstFailure | Reach::Everything => Self::Everything,
        }
    }

    /// Whether none of the files in question is likely to be in one of these projects.
    pub fn is_outside(&self, configs: &[TsConfig], dir: &RepoPath) -> bool {
        let Self::Near(rings) = self else { return false };
        !rings.iter().flat_map(Regions::keys).any(|path| {
            (path.within(dir).is_some() && configs.len() <= 1) || configs.iter().any(|config| config.lists(path))
        })
    }

    /// How many files were checked, and what was found.
    pub async fn run(
        &self,
        cx: &Context,
        server: &mut Server,
        programs: &[Program],
        job: &Job,
    ) -> Result<(usize, Vec<Finding>), RpcError> {
        let mut checked = BTreeSet::new();
        let mut findings: Vec<Finding> = Vec::new();
        let started = Instant::now();
        match self {
            Self::Everything => {
                for program in programs {
                    findings.extend(whole(cx, server, program, job).await?);
                    checked.extend(program.files.iter());
                    if job.reach == Reach::FirstFailure && !findings.is_empty() {
                        break;
                    }
                }
            }
            Self::Near(rings) => {
                for ring in rings {
                    let mut places = in_place(|| places_in(ring, programs, job)).into_iter();
                    let mut deadline = (job.reach == Reach::Users).then_some(started + TIME_LIMIT);
                    while deadline.is_none_or(|deadline| Instant::now() < deadline)
                        && let Some((program, path, lines)) = places.next()
                    {
                        let mut errors = server.diagnostics(program, Kind::Syntactic, Some(&[path]), &[]).await?;
                        if errors.is_empty() {
                            errors = server.diagnostics(program, Kind::Semantic, Some(&[path]), lines).await?;
                        }
                        findings.extend(errors);
                        checked.insert(path);
                        if !findings.is_empty() {
                            deadline = deadline.map(|deadline| deadline.min(Instant::now() + TIME_LIMIT_ONCE_RED));
                        }
                    }
                    if let Some(last) = findings.last_mut() {
                        last.details.extend(unchecked_places(places));
                        break;
                    }
                }
            }
        }
        // A file that several programs share is reported by each.
        findings.sort_by(|a, b| (&a.path, a.line, a.column, &a.message).cmp(&(&b.path, b.line, b.column, &b.message)));
        findings.dedup();
        Ok((checked.len(), findings))
    }
}

type Place<'a> = (&'a Program, &'a RepoPath, &'a [RangeInclusive<u32>]);

/// The parts to check, one at a time. No lines stand for the whole file.
fn places_in<'a>(ring: &'a Regions, programs: &'a [Program], job: &Job) -> Vec<Place<'a>> {
    let mut places: Vec<Place> = Vec::new();
    for (path, lines) in ring {
        let is_small = job.tree.raw(path).is_some_and(|bytes| bytes.len() < SMALL_FILE);
        for program in programs.iter().filter(|program| program.files.contains(path)) {
            // Only a whole file shows what is unused in it.
            if is_small || lines.is_empty() || (job.reach == Reach::Edited && program.reports_unused) {
                places.push((program, path, &[]));
            } else {
                let at_a_time = if job.reach == Reach::Users { 1 } else { lines.len() };
                places.extend(lines.chunks(at_a_time).map(|lines| (program, path, lines)));
            }
        }
    }
    places.sort_by_key(|(_, path, lines)| {
        (is_test(path), lines.iter().map(|lines| lines.clone().count()).sum::<usize>())
    });
    places
}

fn unchecked_places<'a>(places: impl ExactSizeIterator<Item = Place<'a>>) -> Option<String> {
    const MOST_NAMED: usize = 12;
    let rest = places.len().saturating_sub(MOST_NAMED);
    let name =
        |(_, path, lines): Place| lines.first().map_or(path.to_string(), |lines| format!("{path}:{}", lines.start()));
    let names: Vec<String> = places.take(MOST_NAMED).map(name).collect();
    let more = if rest > 0 { format!(" and {rest} more") } else { String::new() };
    (!names.is_empty()).then(|| format!("Not checked yet, but also using the changed code: {}{more}", names.join(", ")))
}

/// Asks in the order of tsc itself, which stops after the first kind that has errors.
async fn whole(cx: &Context, server: &mut Server, program: &Program, job: &Job) -> Result<Vec<Finding>, RpcError> {
    let mut findings = server.diagnostics(program, Kind::Config, None, &[]).await?;
    let before = findings.len();
    for kind in [Kind::Syntactic, Kind::Program] {
        if findings.len() == before {
            findings.extend(server.diagnostics(program, kind, None, &[]).await?);
        }
    }
    if findings.len() > before {
        return Ok(findings);
    }
    // A file that was clean is so still, if it is unchanged and no other file looks any different to it.
    let files = program.files.clone();
    let setting = (program.name.clone(), cx.graph.ask(&job.tree, move |graph| graph.shape_of(files.iter())).await);
    let version = |path: &RepoPath| (path.clone(), job.tree.digest(path));
    let known = server.clean_files(&setting);
    let open: Vec<&RepoPath> =
        program.files.iter().filter(|path| known.is_none_or(|clean| !clean.contains(&version(path)))).collect();
    tracing::debug!(config = %program.config, checking = open.len(), reused = program.files.len() - open.len());
    // The first time, it also checks the declarations of installed packages.
    let only = known.is_some().then_some(&open[..]);
    let kinds =
        [(Kind::Semantic, true), (Kind::Global, only.is_none()), (Kind::Declaration, program.emits_declarations)];
    for (kind, is_wanted) in kinds {
        if is_wanted && findings.len() == before {
            findings.extend(server.diagnostics(program, kind, only, &[]).await?);
        }
    }
    if findings.len() == before {
        server.note_clean(setting, open.into_iter().map(version));
    }
    Ok(findings)
}
