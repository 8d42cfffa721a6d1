//! The `boot` check: the application starts, and answers a request.

use std::path::Path;
use std::time::Duration;

use forge_config::Boot;
use forge_host::{Launcher, Program};
use forge_seam::{CheckName, Fault, Finding, Outcome};

pub(super) async fn run(boot: &Boot, root: &Path, launcher: &Launcher) -> Result<Outcome, Fault> {
    let Boot { command, url, timeout } = boot;
    let unusable = |why: String| Fault::new(why, "Fix `[boot]` in forge.toml.");
    let client =
        reqwest::Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none()).tls_certs_only([]).build();
    let client = client.map_err(|error| unusable(error.to_string()))?;
    let status = async || Some(client.get(url).timeout(*timeout).send().await.ok()?.status());
    if status().await.is_some() {
        return Err(Fault::new(
            format!("something already answers at {url}"),
            "Stop it, so that the answer can only come from this code.",
        ));
    }
    let mut last = None;
    let answering = async {
        loop {
            last = status().await.or(last);
            match last.filter(|status| !status.is_server_error()) {
                Some(status) => return status,
                None => tokio::time::sleep(Duration::from_millis(50)).await,
            }
        }
    };
    let program = Program::shell(command, root);
    let launcher = launcher.exposing(reqwest::Url::parse(url).ok().and_then(|url| url.port_or_known_default()));
    let done = tokio::select! {
        status = answering => return Ok(Outcome::judged(format!("{url} answered {status}"), Vec::new())),
        done = launcher.run(&program, *timeout, 1 << 16) => done.map_err(|error| unusable(format!("cannot start `{command}`: {error}")))?,
    };
    let response = last.map_or("nothing answered".into(), |status| format!("the answer was {status}"));
    let finding =
        Finding::error(CheckName::Boot, "no-answer", format!("`{command}` {}, and {response} at {url}", done.ending));
    Ok(Outcome::judged(
        url,
        vec![Finding {
            details: done.output(3000).lines().map(str::to_owned).collect(),
            hides_others: true,
            ..finding
        }],
    ))
}
