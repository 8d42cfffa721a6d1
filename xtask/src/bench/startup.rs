//! The time from starting an agent to its first request to the model.

use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Result, ensure};

use super::{Bench, median, repos, sh};

const ROUNDS: usize = 15;

/// Both run in a network namespace, where the only server is the one that takes the time.
pub(super) fn compare(bench: &Bench) -> Result<()> {
    let mut command = Command::new("unshare");
    command.args(["--net", "--map-root-user"]).arg(std::env::current_exe()?).arg("bench-start");
    let status =
        command.args([&bench.forge, &repos::demo(&bench.folder)?, &repos::peer_tools(&bench.folder)?]).status()?;
    ensure!(status.success(), "timing the start failed");
    Ok(())
}

pub fn in_its_own_network(forge: &Path, repo: &Path, tools: &Path) -> Result<()> {
    sh(repo, "ip link set lo up")?;
    let home = repo.with_file_name("home");
    let ours = time_to_request(repo, |url| {
        let mut command = Command::new(forge);
        command.args(["run", "Tidy up.", "--model", "m", "--base-url", url]).env("FORGE_HOME", &home);
        command
    })?;
    std::fs::create_dir_all(home.join("codex"))?;
    let theirs = time_to_request(repo, |url| {
        let provider = format!("model_providers.bench={{name=\"bench\",base_url=\"{url}\",wire_api=\"responses\"}}");
        let mut command = Command::new(tools.join(".bin/codex"));
        command
            .args(["exec", "-m", "m", "-c", "model_provider=\"bench\"", "-c", &provider, "Tidy up."])
            .env("CODEX_HOME", home.join("codex"));
        command
    })?;
    println!("\n| Start to first request | forge | Codex | ratio |\n|---|---|---|---|");
    println!("| the demo project | {:.0} ms | {:.0} ms | **{:.1}x** |", ours * 1000.0, theirs * 1000.0, theirs / ours);
    Ok(())
}

fn time_to_request(repo: &Path, agent: impl Fn(&str) -> Command) -> Result<f64> {
    let once = || {
        let listener = TcpListener::bind("127.0.0.1:0")?;
        let mut command = agent(&format!("http://{}/v1", listener.local_addr()?));
        command.current_dir(repo).process_group(0).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        let started = Instant::now();
        let mut child = command.spawn()?;
        let is_post = |stream: &std::net::TcpStream| {
            BufReader::new(stream).lines().next().is_some_and(|line| line.is_ok_and(|line| line.starts_with("POST")))
        };
        let request = listener.incoming().flatten().find(is_post);
        let seconds = started.elapsed().as_secs_f64();
        sh(repo, &format!("kill -s KILL -- -{}; sleep 0.3", child.id()))?;
        drop((request, child.wait()?));
        Ok(seconds)
    };
    Ok(median((0..ROUNDS).map(|_| once()).collect::<Result<_>>()?))
}
