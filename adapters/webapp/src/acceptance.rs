//! The `acceptance` check: the real application in a real browser, held to its plan.

use std::path::Path;

use forge_seam::{Fault, GateOptions, Outcome, PLAN_FILE, Product, Tree, count};
use forge_typescript::TypeScript;

use crate::visit::{Miss, Visit};
use crate::{Blueprint, plan};

/// It ends at the first slice that fails, since the later ones build on it.
pub async fn judge<B: Blueprint>(
    typescript: &TypeScript,
    root: &Path,
    options: &GateOptions,
    tree: &Tree,
) -> Result<Outcome, Fault> {
    let Some((product, begun)) = Product::begun_in(tree)? else {
        return Ok(Outcome::absent("no slice has been built"));
    };
    let mut slices = plan::read::<B>(&product).map_err(|why| Fault::new(format!("{PLAN_FILE}: {why}"), "Mend it."))?;
    slices.retain(|planned| begun.contains(&planned.slice.id));
    for planned in &slices {
        if let Some(need) = B::needs(&planned.parts).into_iter().find(|need| begun.iter().all(|id| id != *need)) {
            let cause = format!("{PLAN_FILE}: {} needs `{need}`, which has not been built", planned.slice.id);
            return Err(Fault::new(cause, "Take that out of the plan until it is built."));
        }
    }
    let visit = Visit { browser: typescript.browser(root, options.clone()).await?, priority: options.priority };
    if !visit.browser.boot(B::environment(&visit.browser.data_folder()), B::PAGE_SCRIPT).await? {
        let miss = Miss { code: "no-start", message: "`npm start` did not come to answer on $PORT.".into() };
        return Ok(Outcome::judged("nothing", vec![visit.finding(miss).await]));
    }
    let mut findings = Vec::new();
    for (at, planned) in slices.iter().enumerate() {
        let Err(miss) = B::accept(&visit, planned, &slices[..at]).await else { continue };
        if !visit.browser.is_alive() {
            return Err(Fault::new(format!("the browser ended: {}", miss.message), "Run the gate again."));
        }
        visit.screenshot(&format!("{}Failed", planned.slice.id)).await;
        findings.push(visit.finding(Miss { message: format!("{}: {}", planned.slice.id, miss.message), ..miss }).await);
        break;
    }
    // A browser that has ended has no complaints.
    if findings.is_empty() && !visit.browser.is_alive() {
        return Err(Fault::new("the browser ended", "Run the gate again."));
    }
    Ok(Outcome::judged(
        format!("{}, screenshots in {}", count(slices.len(), "slice"), visit.browser.album.display()),
        findings,
    ))
}
