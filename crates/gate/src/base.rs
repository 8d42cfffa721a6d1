//! Finding what `forge gate` compares the tree with, and what the change's author was allowed.

use std::sync::Arc;

use forge_config::{Allowance, variable};
use forge_host::{Git, Workspace, in_background};
use forge_seam::{Fault, Tree};
use serde_json::Value;

/// Where CI systems name a pull request's target branch.
const TARGET_VARIABLES: &[&str] = &[
    "GITHUB_BASE_REF",
    "CI_MERGE_REQUEST_TARGET_BRANCH_NAME",
    "BITBUCKET_PR_DESTINATION_BRANCH",
    "BUILDKITE_PULL_REQUEST_BASE_BRANCH",
    "SYSTEM_PULLREQUEST_TARGETBRANCH",
    "CHANGE_TARGET",
];
const LABEL_PREFIX: &str = "forge-allow:";

#[derive(Clone)]
pub struct BaseCommit {
    pub commit: String,
    pub why: String,
}

fn github_event() -> Value {
    let json = variable("GITHUB_EVENT_PATH").and_then(|file| std::fs::read(file).ok());
    json.and_then(|json| serde_json::from_slice(&json).ok()).unwrap_or_default()
}

/// `None` in a repo that has no commit yet.
pub fn find_base(git: &Git, asked: Option<&str>) -> Result<Option<BaseCommit>, Fault> {
    let is_shallow = git
        .text(&["rev-parse", "--is-shallow-repository"])
        .map_err(|why| Fault::new(why, "Fix that, so that git can read the repo."))?
        == "true";
    let Some(head) = git.commit("HEAD").or_else(|| asked.map(str::to_owned)) else { return Ok(None) };
    let fork_from = |name: &str, why: &str| {
        let commit = git.text(&["merge-base", &git.commit(name)?, &head]).ok()?;
        Some(BaseCommit { commit, why: why.to_owned() })
    };
    let out_of_reach = |what: &str| {
        let remedy = "Fetch the whole history: `fetch-depth: 0` for actions/checkout, `GIT_DEPTH: 0` on GitLab, or `git fetch --unshallow`. Or name another base with --base.";
        Fault::new(
            format!("this {}clone does not reach the base, {what}", if is_shallow { "shallow " } else { "" }),
            remedy,
        )
    };
    if let Some(name) = asked {
        let unknown = || {
            Fault::usage(
                format!("--base: `{name}` is not a commit that shares history with HEAD"),
                "Name a branch, a tag or a commit.",
            )
        };
        return fork_from(name, &format!("--base {name}"))
            .map(Some)
            .ok_or_else(|| if is_shallow { out_of_reach(name) } else { unknown() });
    }

    let event = github_event();
    let in_event = |pointer| event.pointer(pointer).and_then(Value::as_str).map(str::to_owned);
    let branch = TARGET_VARIABLES
        .iter()
        .find_map(|name| variable(name))
        .map(|name| name.trim_start_matches("refs/heads/").to_owned());
    // The branch comes first: a merge commit is made with its tip, which may be ahead of the event's commit.
    let targets =
        [variable("CI_MERGE_REQUEST_TARGET_BRANCH_SHA"), branch.as_ref().map(|name| format!("origin/{name}"))];
    let targets = targets.into_iter().chain([
        variable("CI_MERGE_REQUEST_DIFF_BASE_SHA"),
        in_event("/pull_request/base/sha"),
        in_event("/merge_group/base_sha"),
        branch,
    ]);
    let targets: Vec<String> = targets.flatten().collect();
    if let Some(first) = targets.first() {
        return targets
            .iter()
            .find_map(|name| fork_from(name, "the pull request's target"))
            .map(Some)
            .ok_or_else(|| out_of_reach(first));
    }
    // A new branch has a previous commit of all zeros, and a forced push has one that is gone.
    let previous =
        in_event("/before").or_else(|| variable("CI_COMMIT_BEFORE_SHA")).filter(|commit| commit.contains(|c| c != '0'));
    match previous.map(|commit| fork_from(&commit, "the commit before the push").ok_or(commit)) {
        Some(Ok(base)) => return Ok(Some(base)),
        Some(Err(commit)) if is_shallow => return Err(out_of_reach(&commit)),
        _ => {}
    }

    let remote_default = git
        .text(&["symbolic-ref", "--short", "refs/remotes/origin/HEAD"])
        .ok()
        .and_then(|name| Some(name.strip_prefix("origin/")?.to_owned()));
    let declared = in_event("/repository/default_branch").or_else(|| variable("CI_DEFAULT_BRANCH")).or(remote_default);
    let names: Vec<String> = declared.into_iter().chain(["main", "master", "trunk"].map(String::from)).collect();
    let current = git.text(&["symbolic-ref", "--short", "HEAD"]).unwrap_or_default();
    let last_resort = || {
        fork_from("@{upstream}", "the branch's upstream")
            .or(Some(BaseCommit { commit: head.clone(), why: "HEAD".into() }))
    };
    for name in &names {
        if *name == current {
            return Ok(last_resort());
        }
        let why = format!("the merge base with {name}");
        if let Some(base) = fork_from(&format!("origin/{name}"), &why).or_else(|| fork_from(name, &why)) {
            return Ok(Some(base));
        }
    }
    // In CI the change is committed, so comparing it with itself would pass anything.
    if is_shallow && variable("CI").is_some() {
        return Err(out_of_reach(&names[0]));
    }
    Ok(last_resort())
}

/// What `Forge-Allow:` trailers since the base, and the pull request's labels, allow. Also gives those that mean nothing.
fn granted(git: &Git, base: &BaseCommit) -> (Vec<Allowance>, Vec<String>) {
    let trailers = git
        .text(&["log", "--format=%(trailers:key=Forge-Allow,valueonly,unfold)", &format!("{}..HEAD", base.commit)])
        .unwrap_or_default();
    let event = github_event();
    // The event of a merge queue has no labels, so the workflow looks them up.
    let listed = ["CI_MERGE_REQUEST_LABELS", "FORGE_LABELS"].map(|name| variable(name).unwrap_or_default()).join(",");
    let labels = event["pull_request"]["labels"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(|label| label["name"].as_str())
        .chain(listed.split(',').map(str::trim));
    let labelled = labels
        .filter_map(|label| label.split_at_checked(LABEL_PREFIX.len()))
        .filter(|(prefix, _)| prefix.eq_ignore_ascii_case(LABEL_PREFIX));
    let given = trailers
        .lines()
        .flat_map(|line| line.split(", "))
        .chain(labelled.map(|(_, text)| text))
        .filter(|text| !text.trim().is_empty());
    let (mut allowances, mut invalid) = (Vec::new(), Vec::new());
    for text in given {
        match text.parse() {
            Ok(allowance @ Allowance::Weakening(..)) => allowances.push(allowance),
            _ => invalid.push(text.to_owned()),
        }
    }
    (allowances, invalid)
}

pub struct GitBase {
    pub commit: BaseCommit,
    pub tree: Tree,
    pub granted: Vec<Allowance>,
    pub invalid_grants: Vec<String>,
}

/// `None` outside git, and in a repo that has no commit yet.
pub async fn read_base(workspace: Arc<Workspace>, asked: Option<String>) -> Result<Option<GitBase>, Fault> {
    let Some(git) = Git::at(workspace.root()) else {
        return asked.map_or(Ok(None), |_| Err(Fault::usage("--base needs a git repo", "Leave it out.")));
    };
    let (finder, lister) = (git.clone(), git.clone());
    let (commit, tracked) = tokio::join!(
        in_background(move || find_base(&finder, asked.as_deref())),
        in_background(move || lister.tracked())
    );
    let Some(commit) = commit? else { return Ok(None) };
    tracing::debug!(commit = commit.commit, why = commit.why, "base");
    workspace.track(tracked);
    let now = workspace.scan().await?;
    in_background(move || {
        let unreadable = |why| {
            Fault::new(
                format!("cannot read the base, {}: {why}", commit.commit),
                "Fetch it, or name another with --base.",
            )
        };
        let tree = git.tree_at(&commit.commit, &now).map_err(unreadable)?;
        let (granted, invalid_grants) = granted(&git, &commit);
        Ok(Some(GitBase { commit, tree, granted, invalid_grants }))
    })
    .await
}
