//! An OpenAI-compatible server on loopback that follows a script, and rejects what a strict server would.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::Swap;

pub enum Step {
    /// A status line with headers, and the body.
    Http(String, Vec<u8>),
    /// The start of a stream, and then silence until the client hangs up.
    Stalls(String),
    /// Decided when the request is there, from what is new in it.
    Later(Box<dyn FnOnce(&str) -> Step + Send>),
}

pub fn events(chunks: &[Value]) -> Step {
    let body: String = chunks.iter().map(|chunk| format!("data: {chunk}\n\n")).collect();
    raw_stream(body + "data: [DONE]\n\n")
}

pub fn raw_stream(body: impl Into<Vec<u8>>) -> Step {
    Step::Http("200 OK\r\nContent-Type: text/event-stream".into(), body.into())
}

pub fn chunk(delta: Value, finish: Option<&str>) -> Value {
    json!({"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]})
}

pub fn says(text: &str) -> Step {
    events(&[chunk(json!({"content": text}), Some("stop"))])
}

pub fn calls(made: &[(&str, Value)]) -> Step {
    let call = |(index, (name, arguments)): (usize, &(&str, Value))| json!({"index": index, "id": format!("call_{index}"), "function": {"name": name, "arguments": arguments.to_string()}});
    let made: Vec<Value> = made.iter().enumerate().map(call).collect();
    let usage = json!({"choices": [], "usage": {"prompt_tokens": 100, "completion_tokens": 10}});
    events(&[chunk(json!({"tool_calls": made}), Some("tool_calls")), usage])
}

pub fn call(name: &str, arguments: Value) -> Step {
    calls(&[(name, arguments)])
}

pub fn read(path: &str) -> Step {
    call("read", json!({"path": path}))
}

pub fn writes(path: &str, content: &str) -> Step {
    call("write", json!({"path": path, "content": content}))
}

/// A plan with a step for each file.
pub fn plans(files: &[&str]) -> Step {
    let step = |file| json!({"step": format!("Write {file}"), "files": [file], "check": "it is there"});
    call("plan", json!({"title": "Two files", "steps": files.iter().map(step).collect::<Vec<_>>()}))
}

pub fn runs(command: &str) -> Step {
    call("shell", json!({"command": command}))
}

pub fn makes((path, old, new): Swap) -> Step {
    call("replace", json!({"path": path, "old": old, "new": new}))
}

pub fn fixes((path, right, wrong): Swap) -> Step {
    makes((path, wrong, right))
}

pub fn gives_up() -> Step {
    call("blocked", json!({"reason": "I cannot tell."}))
}

pub fn fails(status: &str, body: Value) -> Step {
    Step::Http(format!("{status}\r\nContent-Type: application/json"), body.to_string().into())
}

pub fn later(decide: impl FnOnce(&str) -> Step + Send + 'static) -> Step {
    Step::Later(Box::new(decide))
}

/// The last hash in what the model was just shown.
pub fn hash_in(news: &str) -> String {
    let header = news.lines().rfind(|line| line.starts_with('¶')).unwrap_or_else(|| panic!("no header in {news}"));
    header.rsplit('#').next().unwrap().to_owned()
}

#[derive(Default)]
struct State {
    script: VecDeque<Step>,
    requests: Vec<Value>,
    heads: Vec<String>,
    faults: Vec<&'static str>,
}

pub struct Server {
    pub url: String,
    state: Arc<Mutex<State>>,
}

impl Server {
    /// Past the end of its script, it says "Done."
    pub fn new(script: impl IntoIterator<Item = Step>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/v1", listener.local_addr().unwrap());
        let state = Arc::new(Mutex::new(State { script: script.into_iter().collect(), ..State::default() }));
        let shared = state.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let state = shared.clone();
                std::thread::spawn(move || answer(stream, &state));
            }
        });
        Self { url, state }
    }

    pub fn requests(&self) -> Vec<Value> {
        self.state.lock().unwrap().requests.clone()
    }

    /// The request line and headers of every request, in lower case.
    pub fn heads(&self) -> String {
        self.state.lock().unwrap().heads.concat()
    }

    /// What forge said after the model's reply number `reply`, counted from 1. With 0, its opening.
    pub fn news(&self, reply: usize) -> String {
        news_in(&self.requests()[reply])
    }

    pub fn all_news(&self) -> String {
        self.requests().iter().map(news_in).collect::<Vec<_>>().join("\n")
    }

    #[track_caller]
    pub fn assert_requests_were_valid(&self) {
        assert_eq!(self.state.lock().unwrap().faults, [""; 0]);
    }
}

fn news_in(request: &Value) -> String {
    let messages = request["messages"].as_array().unwrap();
    let fresh = messages.rsplit(|message| message["role"] == "assistant").next().unwrap();
    fresh.iter().map(|message| message["content"].as_str().unwrap()).collect::<Vec<_>>().join("\n")
}

fn answer(mut stream: TcpStream, state: &Mutex<State>) -> Option<()> {
    let mut reader = BufReader::new(stream.try_clone().ok()?);
    let mut head = String::new();
    while reader.read_line(&mut head).ok()? > 2 {}
    let head = head.to_lowercase();
    state.lock().unwrap().heads.push(head.clone());
    let mut step = if head.starts_with("post /v1/chat/completions") {
        let length = head.lines().find_map(|line| line.strip_prefix("content-length: "))?.parse().ok()?;
        let request: Value = serde_json::from_reader(reader.take(length)).ok()?;
        let mut state = state.lock().unwrap();
        state.faults.extend(fault_in(request["messages"].as_array()?));
        state.requests.push(request);
        state.script.pop_front().unwrap_or_else(|| says("Done."))
    } else if head.starts_with("get /v1/models") {
        fails("200 OK", json!({"data": [{"id": "text-embedding"}, {"id": "scripted"}]}))
    } else {
        fails("404 Not Found", json!({}))
    };
    loop {
        match step {
            Step::Later(decide) => {
                let news = news_in(state.lock().unwrap().requests.last()?);
                step = decide(&news);
            }
            Step::Stalls(body) => {
                write!(stream, "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\n{body}").ok()?;
                return stream.read(&mut [0]).ok().map(drop);
            }
            Step::Http(head, body) => {
                write!(stream, "HTTP/1.1 {head}\r\nConnection: close\r\n\r\n").ok()?;
                return stream.write_all(&body).ok();
            }
        }
    }
}

/// Why the strictest of servers would reject this conversation, if it would.
fn fault_in(messages: &[Value]) -> Option<&'static str> {
    let mut unanswered: Vec<&Value> = Vec::new();
    let mut previous = "";
    for message in messages {
        let role = message["role"].as_str()?;
        let may_follow: &[&str] = match role {
            "system" => &[""],
            "user" => &["", "system", "assistant"],
            "assistant" => &["user", "tool"],
            _ => &["assistant", "tool"],
        };
        if !may_follow.contains(&std::mem::replace(&mut previous, role)) {
            return Some("the roles are out of order");
        }
        if role == "tool" && unanswered.first().is_some_and(|id| **id == message["tool_call_id"]) {
            unanswered.remove(0);
        } else if role == "tool" || !unanswered.is_empty() {
            return Some("calls and results are not paired");
        }
        let made = message["tool_calls"].as_array().map_or(&[][..], Vec::as_slice);
        if message["content"].as_str().is_none_or(|text| text.is_empty() && made.is_empty()) {
            return Some("a message is empty");
        }
        for call in made {
            let arguments =
                call["function"]["arguments"].as_str().and_then(|text| serde_json::from_str::<Value>(text).ok());
            let id_is_plain = call["id"]
                .as_str()
                .is_some_and(|id| id.len() == 9 && id.bytes().all(|byte| byte.is_ascii_alphanumeric()));
            if !arguments.is_some_and(|arguments| arguments.is_object()) || !id_is_plain {
                return Some("a call is malformed");
            }
            unanswered.push(&call["id"]);
        }
    }
    (!unanswered.is_empty() || previous == "assistant").then_some("the last word is the model's")
}
