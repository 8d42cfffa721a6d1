//! The application in a browser, as a blueprint drives it.

use forge_seam::{CheckName, Finding, Priority};
use forge_typescript::{Browser, Element, Logged};
use heck::ToKebabCase;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

/// An acceptance step that failed.
pub struct Failure {
    pub code: &'static str,
    pub message: String,
}

impl Failure {
    pub fn unless(holds: bool, code: &'static str, message: impl FnOnce() -> String) -> Result<(), Self> {
        if holds { Ok(()) } else { Err(Self { code, message: message() }) }
    }
}

pub struct BrowserSession {
    pub(crate) browser: Browser,
    pub(crate) priority: Priority,
}

impl BrowserSession {
    /// A method of `helpers/browser.ts`. `doing` completes "Could not …".
    pub async fn step<T: DeserializeOwned>(&self, method: &str, params: Value, doing: &str) -> Result<T, Failure> {
        let why = |error: String| {
            if error.contains("Timeout") { "it is not there, or is hidden or disabled".into() } else { error }
        };
        self.browser
            .call(method, params)
            .await
            .map_err(|error| Failure { code: "failed", message: format!("Could not {doing}: {}", why(error)) })
    }

    /// With no path, it reloads.
    pub async fn open(&self, path: Option<&str>) -> Result<(), Failure> {
        self.step("open", json!({"path": path}), "load the page").await
    }

    pub async fn click(&self, selector: &str) -> Result<(), Failure> {
        self.step("click", json!({"selector": selector}), &format!("click {selector}")).await
    }

    /// `state` is `visible`, `attached` or `detached`.
    pub async fn wait(&self, selector: &str, state: &str) -> Result<(), Failure> {
        self.step("wait", json!({"selector": selector, "state": state}), &format!("find {selector}")).await
    }

    pub async fn read(&self, selector: &str) -> Result<Vec<Element>, Failure> {
        self.step("read", json!({"selector": selector}), &format!("read {selector}")).await
    }

    /// The errors and warnings since the last call, less those of Chromium's own graphics.
    pub async fn console_errors(&self) -> Vec<String> {
        let all: Vec<Logged> = self.browser.call("messages", json!({})).await.unwrap_or_default();
        let counts = |one: &&Logged| {
            ["error", "warning"].contains(&one.kind.as_str())
                && !["GL Driver", "software WebGL"].iter().any(|own| one.text.contains(own))
        };
        all.iter().filter(counts).map(|one| forge_host::clip(&one.text, 400)).collect()
    }

    pub async fn expect_a_clean_console(&self) -> Result<(), Failure> {
        let console_errors = self.console_errors().await;
        Failure::unless(console_errors.is_empty(), "console", || {
            format!("The browser's console is not clean: {}", console_errors[0])
        })
    }

    /// A copy of the repo keeps none.
    pub async fn screenshot(&self, name: &str) -> Option<String> {
        (self.priority == Priority::Normal).then_some(())?;
        Some(self.browser.screenshot(&name.to_kebab_case()).await?.display().to_string())
    }

    pub(crate) async fn finding(&self, Failure { code, message }: Failure) -> Finding {
        let output: String = self.browser.call("output", json!({})).await.unwrap_or_default();
        let console = self.console_errors().await.into_iter().take(3).map(|line| format!("console: {line}"));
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
