//! The `acceptance` check: the real application in a real browser, held to its plan.

use std::path::Path;

use forge_seam::{CheckName, Fault, Finding, GateOptions, Outcome, PLAN_FILE, Priority, Product, Tree, count};
use forge_typescript::{Browser, Element, Logged, TypeScript};
use heck::ToKebabCase;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::{Blueprint, plan};

/// Where the application falls short.
pub struct Miss {
    pub code: &'static str,
    pub message: String,
}

impl Miss {
    pub fn unless(holds: bool, code: &'static str, message: impl FnOnce() -> String) -> Result<(), Self> {
        if holds { Ok(()) } else { Err(Self { code, message: message() }) }
    }
}

pub struct Visit(Browser, Priority);

impl Visit {
    /// A method of `helpers/browser.mts`. `doing` completes "Could not …".
    pub async fn step<T: DeserializeOwned>(&self, method: &str, params: Value, doing: &str) -> Result<T, Miss> {
        let why = |error: String| {
            if error.contains("Timeout") { "it is not there, or is hidden or disabled".into() } else { error }
        };
        self.0
            .call(method, params)
            .await
            .map_err(|error| Miss { code: "failed", message: format!("Could not {doing}: {}", why(error)) })
    }

    /// With no path, it reloads.
    pub async fn open(&self, path: Option<&str>) -> Result<(), Miss> {
        self.step("open", json!({"path": path}), "load the page").await
    }

    pub async fn click(&self, selector: &str) -> Result<(), Miss> {
        self.step("click", json!({"selector": selector}), &format!("click {selector}")).await
    }

    /// `state` is `visible`, `attached` or `detached`.
    pub async fn wait(&self, selector: &str, state: &str) -> Result<(), Miss> {
        self.step("wait", json!({"selector": selector, "state": state}), &format!("find {selector}")).await
    }

    pub async fn read(&self, selector: &str) -> Result<Vec<Element>, Miss> {
        self.step("read", json!({"selector": selector}), &format!("read {selector}")).await
    }

    /// The errors and warnings since the last call, less those of Chromium's own graphics.
    pub async fn complaints(&self) -> Vec<String> {
        let all: Vec<Logged> = self.0.call("messages", json!({})).await.unwrap_or_default();
        let counts = |one: &&Logged| {
            ["error", "warning"].contains(&one.kind.as_str())
                && !["GL Driver", "software WebGL"].iter().any(|own| one.text.contains(own))
        };
        all.iter().filter(counts).map(|one| forge_host::clip(&one.text, 400)).collect()
    }

    pub async fn expect_a_clean_console(&self) -> Result<(), Miss> {
        let complaints = self.complaints().await;
        Miss::unless(complaints.is_empty(), "console", || {
            format!("The browser's console is not clean: {}", complaints[0])
        })
    }

    /// A copy of the repo keeps none.
    pub async fn screenshot(&self, name: &str) -> Option<String> {
        (self.1 == Priority::Normal).then_some(())?;
        Some(self.0.screenshot(&name.to_kebab_case()).await?.display().to_string())
    }

    async fn finding(&self, Miss { code, message }: Miss) -> Finding {
        let output: String = self.0.call("output", json!({})).await.unwrap_or_default();
        let console = self.complaints().await.into_iter().take(3).map(|line| format!("console: {line}"));
        let output = forge_host::plain(&output);
        let printed = output
            .lines()
            .filter(|line| !line.trim().is_empty() && !line.starts_with('>'))
            .take(20)
            .map(|line| format!("server: {line}"));
        Finding {
            details: console.chain(printed).collect(),
            hides_others: true,
            ..Finding::error(CheckName::Acceptance, format!("acceptance/{code}"), message)
        }
    }
}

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
    let visit = Visit(typescript.browser(root, options.clone()).await?, options.priority);
    if !visit.0.boot(B::environment(&visit.0.data_folder()), B::PAGE_SCRIPT).await? {
        let miss = Miss { code: "no-start", message: "`npm start` did not come to answer on $PORT.".into() };
        return Ok(Outcome::judged("nothing", vec![visit.finding(miss).await]));
    }
    let mut findings = Vec::new();
    for (at, planned) in slices.iter().enumerate() {
        let Err(miss) = B::accept(&visit, planned, &slices[..at]).await else { continue };
        if !visit.0.is_alive() {
            return Err(Fault::new(format!("the browser ended: {}", miss.message), "Run the gate again."));
        }
        visit.screenshot(&format!("{}Failed", planned.slice.id)).await;
        findings.push(visit.finding(Miss { message: format!("{}: {}", planned.slice.id, miss.message), ..miss }).await);
        break;
    }
    // A browser that has ended has no complaints.
    if findings.is_empty() && !visit.0.is_alive() {
        return Err(Fault::new("the browser ended", "Run the gate again."));
    }
    Ok(Outcome::judged(
        format!("{}, screenshots in {}", count(slices.len(), "slice"), visit.0.album.display()),
        findings,
    ))
}
