//! The `acceptance` check: the real application in a real browser, held to its plan.

use std::path::Path;

use forge_host::in_place;
use forge_seam::{Fault, GateOptions, Outcome, PLAN_FILE, Product, Tree, count};
use forge_typescript::TypeScript;
use tracing::{Instrument, instrument};

use crate::session::{BrowserSession, Failure};
use crate::{Blueprint, plan};

/// It ends at the first slice that fails, since the later ones build on it.
#[instrument(name = "acceptance", level = "debug", skip_all)]
pub async fn check<B: Blueprint>(
    typescript: &TypeScript,
    root: &Path,
    options: &GateOptions,
    tree: &Tree,
) -> Result<Outcome, Fault> {
    let Some((product, begun)) = in_place(|| Product::begun_in(tree))? else {
        return Ok(Outcome::absent("no slice has been built"));
    };
    let mut slices = plan::read::<B>(&product).map_err(|why| Fault::new(format!("{PLAN_FILE}: {why}"), "Fix it."))?;
    slices.retain(|planned| begun.contains(&planned.slice.id));
    for planned in &slices {
        if let Some(need) = B::needs(&planned.parts).into_iter().find(|need| begun.iter().all(|id| id != *need)) {
            let cause = format!("{PLAN_FILE}: {} needs `{need}`, which has not been built", planned.slice.id);
            return Err(Fault::new(cause, "Take that out of the plan until it is built."));
        }
    }
    let session =
        BrowserSession { browser: typescript.browser(root, options.clone()).await?, priority: options.priority };
    if !session.browser.boot(B::environment(&session.browser.data_folder()), B::PAGE_SCRIPT).await? {
        let failure = Failure { code: "no-start", message: "`npm start` did not start a server on $PORT.".into() };
        return Ok(Outcome::judged("nothing", vec![session.finding(failure).await]));
    }
    let mut findings = Vec::new();
    for (at, planned) in slices.iter().enumerate() {
        let span = tracing::debug_span!("slice", id = planned.slice.id);
        let Err(failure) = B::accept(&session, planned, &slices[..at]).instrument(span).await else { continue };
        if !session.browser.is_alive() {
            return Err(Fault::new(format!("the browser exited: {}", failure.message), "Run the gate again."));
        }
        session.screenshot(&format!("{}Failed", planned.slice.id)).await;
        findings.push(
            session.finding(Failure { message: format!("{}: {}", planned.slice.id, failure.message), ..failure }).await,
        );
        break;
    }
    // A browser that has exited reports no errors.
    if findings.is_empty() && !session.browser.is_alive() {
        return Err(Fault::new("the browser exited", "Run the gate again."));
    }
    Ok(Outcome::judged(
        format!("{}, screenshots in {}", count(slices.len(), "slice"), session.browser.screenshots.display()),
        findings,
    ))
}
