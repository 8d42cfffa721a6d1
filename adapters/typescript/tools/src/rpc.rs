//! JSON-RPC with a long-lived child, framed as in the Language Server Protocol.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use forge_host::{Child, Launcher, Program, in_place};
use forge_seam::shell::{self, Word};
use forge_ts_project::Step;
use regex::{Captures, Regex};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::ChildStdout;
use tokio::sync::{mpsc, oneshot};
use tracing::instrument;

use crate::context::Context;
use crate::helpers::Helper;

/// What went wrong, in the child's own words where it had any.
#[derive(Clone, Debug)]
pub struct RpcError(pub String);

#[derive(Deserialize)]
struct Incoming {
    id: Option<u64>,
    #[serde(default)]
    result: Value,
    error: Option<Value>,
}

/// Who waits for which answer, or why no more will come.
type Waiting = Result<HashMap<u64, oneshot::Sender<Result<Value, RpcError>>>, RpcError>;

pub struct Rpc {
    outgoing: mpsc::UnboundedSender<String>,
    waiting: Arc<Mutex<Waiting>>,
    next_id: AtomicU64,
    /// What the log calls it.
    name: &'static str,
    _child: Child,
}

fn lock(waiting: &Mutex<Waiting>) -> MutexGuard<'_, Waiting> {
    waiting.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The redirections that give a helper script its pipes as descriptors 3 and 4, where nothing that the
/// project's code prints or reads can disturb them.
const HELPER_PIPES: &str = "3<&0 4>&1 </dev/null 1>&2";
/// Node for a helper that must answer at once after a long pause: it keeps compiled code, and collects less often.
pub const WARM_NODE: &str = "node --max-semi-space-size=32 --no-flush-bytecode";

impl Rpc {
    /// Has `node` run one of the embedded scripts, where `step` would run.
    pub fn helper(cx: &Context, step: &Step, node: &str, script: Helper, arguments: &[Word]) -> Result<Self, RpcError> {
        let file = Word::literal(cx.helper(script).map_err(|fault| RpcError(fault.cause))?);
        let line = format!("exec {node} {} {} {HELPER_PIPES}", file.raw, shell::join(arguments));
        Self::start(script.into(), &cx.launcher, &cx.program(step, &line))
    }

    #[instrument(name = "helper", level = "debug", skip_all, fields(helper = name))]
    pub fn start(name: &'static str, launcher: &Launcher, program: &Program) -> Result<Self, RpcError> {
        let (mut child, mut stdin, stdout) =
            in_place(|| launcher.start(program)).map_err(|error| RpcError(error.to_string()))?;
        let (outgoing, mut queue) = mpsc::unbounded_channel::<String>();
        // Writing from a task of its own means that a cancelled call never leaves half a message.
        tokio::spawn(async move {
            while let Some(body) = queue.recv().await {
                // A closed pipe is reported by the reader.
                let _ = stdin.write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes()).await;
            }
        });
        let waiting = Arc::new(Mutex::new(Ok(HashMap::new())));
        let (shared, last_words) = (waiting.clone(), tokio::spawn(child.last_words()));
        tokio::spawn(async move {
            deliver(stdout, &shared).await;
            let said = tokio::time::timeout(std::time::Duration::from_secs(1), last_words).await;
            let said = said.ok().and_then(Result::ok).unwrap_or_default();
            tracing::debug!(helper = name, stderr = said, "exited");
            *lock(&shared) = Err(RpcError(format!("the process exited. {said}")));
        });
        Ok(Self { outgoing, waiting, next_id: AtomicU64::new(1), name, _child: child })
    }

    pub fn calls_made(&self) -> u64 {
        self.next_id.load(Ordering::Relaxed)
    }

    pub fn is_alive(&self) -> bool {
        lock(&self.waiting).is_ok()
    }

    #[instrument(name = "rpc", level = "debug", skip_all, fields(helper = self.name, method = method))]
    pub async fn call<T: DeserializeOwned>(&self, method: &str, params: Value) -> Result<T, RpcError> {
        let id = self.next_id.fetch_add(1, Ordering::Relaxed);
        let (sender, answer) = oneshot::channel();
        lock(&self.waiting).as_mut().map_err(|error| error.clone())?.insert(id, sender);
        let _ = self.outgoing.send(json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}).to_string());
        let ended = || lock(&self.waiting).as_ref().err().cloned().unwrap_or(RpcError("it gave no answer".into()));
        let cancel = json!({"jsonrpc": "2.0", "method": "$/cancelRequest", "params": {"id": id}});
        let unanswered = scopeguard::guard((), |()| drop(self.outgoing.send(cancel.to_string())));
        let answer = answer.await.ok();
        scopeguard::ScopeGuard::into_inner(unanswered);
        let answer = answer.unwrap_or_else(|| Err(ended())).inspect_err(|error| tracing::debug!(error = error.0))?;
        serde_json::from_value(answer)
            .map_err(|error| RpcError(format!("its answer to {method} was not understood: {error}")))
    }
}

async fn deliver(stdout: ChildStdout, waiting: &Mutex<Waiting>) -> Option<()> {
    let mut reader = BufReader::new(stdout);
    let mut length = 0;
    loop {
        let mut line = String::new();
        reader.read_line(&mut line).await.ok().filter(|read| *read > 0)?;
        if let Some(number) = line.strip_prefix("Content-Length:") {
            length = number.trim().parse().ok()?;
        } else if line.trim().is_empty() {
            let mut body = vec![0; length];
            reader.read_exact(&mut body).await.ok()?;
            let message: Incoming = from_node(&String::from_utf8_lossy(&body))?;
            if let Some(sender) = message.id.and_then(|id| lock(waiting).as_mut().ok()?.remove(&id)) {
                let failure = message
                    .error
                    .map(|error| RpcError(error["message"].as_str().unwrap_or("no reason given").to_owned()));
                // The caller may have stopped waiting.
                let _ = sender.send(failure.map_or(Ok(message.result), Err));
            }
        }
    }
}

/// JSON as Node writes it. A string there may hold half of a surrogate pair, which serde refuses.
pub fn from_node<T: DeserializeOwned>(json: &str) -> Option<T> {
    static ESCAPE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?i)\\(?:ud[89ab]..\\ud[c-f]..|(ud[89a-f]..)|.)").expect("a valid pattern"));
    let fixed = |found: &Captures| found.get(1).map_or(&found[0], |_| "\u{fffd}").to_owned();
    serde_json::from_str(json).or_else(|_| serde_json::from_str(&ESCAPE.replace_all(json, fixed))).ok()
}
