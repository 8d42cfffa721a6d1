//! The ways in which real servers deviate, each sent over a socket.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::*;

struct Rig {
    client: Client,
    requests: Arc<Mutex<Vec<Value>>>,
}

fn http(status: &str, kind: &str, body: &str) -> String {
    format!("HTTP/1.1 {status}\r\nContent-Type: {kind}\r\nConnection: close\r\n\r\n{body}")
}

fn refusal(status: &str, body: Value) -> String {
    http(status, "application/json", &body.to_string())
}

fn chunks(chunks: &[Value]) -> String {
    let events: String = chunks.iter().map(|chunk| format!(": waiting\n\ndata: {chunk}\n\n")).collect();
    http("200 OK", "text/event-stream", &events)
}

fn ending(deltas: &[Value], finish: &str) -> String {
    let deltas = deltas.iter().map(|delta| json!({"choices": [{"delta": delta}]}));
    let end = [json!({"choices": [{"finish_reason": finish}]}), json!({"choices": [], "usage": {}})];
    chunks(&deltas.chain(end).collect::<Vec<_>>())
}

fn stream(deltas: &[Value]) -> String {
    ending(deltas, "stop")
}

fn says(text: &str) -> String {
    stream(&[json!({"content": text})])
}

fn piece(id: Value, index: Value, name: Value, arguments: Value) -> Value {
    json!({"tool_calls": [{"id": id, "index": index, "type": "", "function": {"name": name, "arguments": arguments}}]})
}

impl Rig {
    /// Answers each POST with the next of `script`, in two writes that part at `split` and then one byte later each time, and each GET from `pages`.
    fn serving(profile: &str, script: &[String], pages: Value, mut split: usize) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let endpoint = Endpoint { base_url: format!("http://{}/v1", listener.local_addr().unwrap()), key: None };
        let (requests, script) = (Arc::new(Mutex::new(Vec::new())), script.to_vec());
        let seen = requests.clone();
        std::thread::spawn(move || {
            let (mut script, mut held) = (script.into_iter(), Vec::new());
            for mut socket in listener.incoming().flatten() {
                let (mut reader, mut head) = (BufReader::new(&socket), String::new());
                while reader.read_line(&mut head).unwrap() > 2 {}
                let answer = match head.lines().find_map(|line| line.strip_prefix("content-length: ")) {
                    Some(length) => {
                        let mut request: Value = serde_json::from_reader(reader.take(length.parse().unwrap())).unwrap();
                        request["head"] = head.into();
                        seen.lock().unwrap().push(request);
                        split += 1;
                        script.next().unwrap_or_else(|| says("past the script"))
                    }
                    None => refusal("200 OK", pages[head.split(' ').nth(1).unwrap()].clone()),
                };
                let (first, rest) = answer.as_bytes().split_at(split.min(answer.len()));
                socket.set_nodelay(true).unwrap();
                drop(socket.write_all(first));
                std::thread::sleep(std::time::Duration::from_millis(1));
                drop(socket.write_all(rest));
                held.extend(answer.ends_with(": and then silence\n\n").then_some(socket));
            }
        });
        Self { client: Client::new(&endpoint, "m", toml::from_str(profile).unwrap()).unwrap(), requests }
    }

    fn new(profile: &str, script: &[String]) -> Self {
        Self::serving(profile, script, json!({}), 0)
    }

    async fn ask(&self, history: &[Message]) -> Result<Reply, ModelError> {
        let opening = [Message::System { text: "Rules.".into() }, Message::User { text: "Go.".into() }];
        let parameters = json!({"properties": {"path": {}, "end": {}}, "required": ["path"]});
        let tools = [ToolSpec { name: "read".into(), description: "Reads.".into(), parameters }];
        self.client
            .reply(Request { messages: &[&opening, history].concat(), tools: &tools, harder: false }, &mut |_| {})
            .await
    }

    /// Has the first reply go back, and gives the form in which it did.
    async fn echo(&self) -> Value {
        let reply = self.ask(&[]).await.unwrap();
        let results = reply.calls.iter().map(|call| Message::Tool { call_id: call.id.clone(), text: "ok".into() });
        let history: Vec<Message> = std::iter::once(Message::Assistant(reply.clone())).chain(results).collect();
        self.ask(&history).await.unwrap();
        self.sent().last().unwrap()["messages"][2].clone()
    }

    fn sent(&self) -> Vec<Value> {
        self.requests.lock().unwrap().clone()
    }
}

fn paths(reply: &Reply) -> String {
    let path = |call: &ToolCall| {
        let arguments: Value = serde_json::from_str(&call.arguments).unwrap_or_default();
        format!("{}({})", call.name, arguments["path"].as_str().unwrap_or("?"))
    };
    reply.calls.iter().map(path).collect()
}

#[tokio::test]
async fn calls_are_assembled_however_they_are_labelled() {
    let (none, read) = (|| Value::Null, || json!("read"));
    let [a, b] = ["a", "b"].map(|path| json!(json!({"path": path}).to_string()));
    let glued = |text: &str| vec![piece(json!("c"), json!(0), read(), json!(text))];
    let cases = [
        ("no index", vec![piece(json!("1"), none(), read(), a.clone())], "read(a)"),
        (
            "all at index 0",
            vec![piece(json!("1"), json!(0), read(), a.clone()), piece(json!("2"), json!(0), read(), b.clone())],
            "read(a)read(b)",
        ),
        (
            "an empty id, and one that repeats",
            vec![piece(json!(""), json!(0), read(), a.clone()), piece(json!(""), json!(1), read(), b)],
            "read(a)read(b)",
        ),
        ("glued", glued(r#"{"path":"a"}{"path":"b"}"#), "read(a)read(b)"),
        ("glued to nothing", glued(r#"{}{"path":"a"}"#), "read(a)"),
        ("glued, of another tool", glued(r#"{"path":"a"}{"command":"b"}"#), "read(?)"),
        (
            "announced again",
            vec![
                piece(json!("1"), json!(0), read(), json!("{\"path\":")),
                piece(json!("1"), json!(0), read(), json!("\"a\"")),
                piece(none(), json!(0), none(), json!("}")),
            ],
            "read(a)",
        ),
        (
            "objects",
            vec![
                piece(json!("1"), json!(0), read(), json!({"path": "a"})),
                piece(none(), json!(0), none(), json!({"end": 1})),
            ],
            "read(a)",
        ),
        ("a harmony marker", vec![piece(json!("1"), json!(0), json!("read<|channel|>commentary"), a)], "read(a)"),
    ];
    for (name, deltas, expected) in cases {
        let reply = Rig::new("", &[stream(&deltas)]).ask(&[]).await.unwrap();
        assert_eq!(paths(&reply), expected, "{name}");
        let ids: std::collections::BTreeSet<&str> = reply.calls.iter().map(|call| call.id.as_str()).collect();
        assert!(ids.len() == reply.calls.len() && ids.iter().all(|id| id.len() == 9), "{name}");
    }
}

#[tokio::test]
async fn only_complete_calls_to_offered_tools_are_taken_from_the_text() {
    let hermes = r#"<tool_call>{"name":"read","arguments":{"path":"a"}}</tool_call>"#;
    let dsml = r#"<｜DSML｜invoke name="read"><｜DSML｜parameter name="path" string="true">a</｜DSML｜parameter></｜DSML｜invoke>"#;
    let cases = [
        (format!("Ok.{hermes}"), "read(a)"),
        ("Ok.\n{\"name\": \"read\", \"parameters\": {\"path\": \"a\"}}".into(), "read(a)"),
        ("Ok.<function=read>\n<parameter=path>\n  a\n</parameter>\n</function></tool_call>".into(), "read(  a)"),
        (format!("Ok.<｜DSML｜tool_calls>{dsml}</｜DSML｜tool_calls>"), "read(a)"),
        (format!("Ok.{}", dsml.replace('｜', "|")), "read(a)"),
        (
            "Ok.<|channel|>commentary to=functions.read <|constrain|>json<|message|>{\"path\":\"a\"}<|call|>".into(),
            "read(a)",
        ),
        (format!("<think>{}</think>Ok.{hermes}", hermes.replace("\"a\"", "\"b\"")), "read(a)"),
        (format!("Like so:\n```\n{hermes}\n```"), ""),
        (hermes.replace("read", "launch"), ""),
        (hermes[..45].into(), ""),
        ("<function=read><parameter=path>a".into(), ""),
    ];
    for (text, expected) in cases {
        let deltas: Vec<Value> = text.chars().map(|letter| json!({"content": letter})).collect();
        let reply = Rig::new("", &[stream(&deltas)]).ask(&[]).await.unwrap();
        assert_eq!(
            (paths(&reply).as_str(), &*reply.text),
            (expected, if expected.is_empty() { &*text } else { "Ok." })
        );
    }
    let both = stream(&[json!({"content": dsml}), piece(json!("1"), json!(0), json!("read"), json!("{}"))]);
    assert_eq!(paths(&Rig::new("", &[both]).ask(&[]).await.unwrap()), "read(a)");
}

#[tokio::test]
async fn a_reply_is_the_same_wherever_its_bytes_are_split() {
    let answer = stream(&[json!({"content": [{"type": "text", "text": "é¶😀"}]})]);
    let splits = answer.find("\r\n\r\n").unwrap()..answer.len();
    let rig = Rig::serving("", &vec![answer; splits.len()], json!({}), splits.start - 1);
    for split in splits {
        assert_eq!(rig.ask(&[]).await.unwrap().text, "é¶😀", "{split}");
    }
}

#[tokio::test]
async fn reasoning_and_signatures_go_back_as_they_came_and_only_to_their_maker() {
    let detail = |kind: &str, key: &str, text: &str| json!({"type": kind, "index": 0, key: text});
    let mut call = piece(json!("1"), json!(0), json!("read"), json!("{\"path\": oops}"));
    call["tool_calls"][0]["extra_content"] = json!({"google": {"thought_signature": "x"}});
    let details = [detail("reasoning.text", "text", "b"), detail("reasoning.encrypted", "data", "x")];
    let script = [stream(&[
        json!({"reasoning": "a", "reasoning_details": [detail("reasoning.text", "text", "a")]}),
        json!({"reasoning": "ab", "reasoning_details": details}),
        call,
    ])];
    let rig = Rig::new("", &script);
    let back = rig.echo().await;
    assert_eq!((&back["reasoning"], &back["content"]), (&json!("aab"), &json!("")));
    assert_eq!(back["reasoning_details"], json!([detail("reasoning.text", "text", "ab"), details[1]]));
    assert_eq!(back["tool_calls"][0]["extra_content"]["google"]["thought_signature"], "x");
    assert_eq!(back["tool_calls"][0]["function"]["arguments"], "{}");
    assert!(["tool_choice", "store", "max_tokens"].iter().all(|field| rig.sent()[1].get(field).is_none()));
    assert_eq!(Rig::new("cumulative_reasoning = true", &script).echo().await["reasoning"], "ab");

    let (foreign, other) = (Rig::new("", &script).ask(&[]).await.unwrap(), Rig::new("", &[]));
    other.ask(&[Message::Assistant(foreign)]).await.unwrap();
    let back = other.sent()[0]["messages"][2].to_string();
    assert!(!back.contains("reasoning") && !back.contains("signature"), "{back}");
}

#[tokio::test]
async fn a_refusal_that_names_a_field_changes_that_field_for_good() {
    let bad = |message: &str| refusal("400 Bad Request", json!([{"error": {"code": 400, "message": message}}]));
    let script = [bad("Unsupported parameter: 'max_tokens'"), bad("stream_options is not permitted"), says("a")];
    let rig = Rig::new("max_output = 9\nheaders = { x-team = \"a\" }\nbody = { top_k = 2 }", &script);
    rig.echo().await;
    let last = &rig.sent()[3];
    assert_eq!([&last["max_tokens"], &last["stream_options"]], [&Value::Null; 2]);
    assert_eq!([&last["max_completion_tokens"], &last["top_k"]], [9, 2]);
    assert!(last["head"].as_str().unwrap().contains("x-team: a"));

    let demands = bad("The `reasoning_content` in the thinking mode must be passed back to the API.");
    assert_eq!(Rig::new("", &[says("a"), demands]).echo().await["reasoning_content"], "");
    let thinks = stream(&[json!({"reasoning_content": "hm", "content": "a"})]);
    let back = Rig::new("", &[thinks, bad("property 'reasoning_content' is unsupported")]).echo().await;
    assert_eq!(back, json!({"role": "assistant", "content": "a"}));
}

#[tokio::test]
async fn a_model_that_gets_no_tools_is_driven_in_text() {
    let call = says(r#"<tool_call>{"name": "read", "arguments": {"path":"a"}}</tool_call>"#);
    let refused = refusal("400 Bad Request", json!({"error": {"message": "m does not support tools"}}));
    let template = json!({"/props": {"chat_template_caps": {"supports_tools": false}}});
    for rig in [Rig::new("", &[refused, call.clone()]), Rig::serving("", &[says("Hello."), call], template, 0)] {
        assert!(rig.echo().await["content"].as_str().unwrap().contains("<tool_call>{\"name\": \"read\""));
        let last = &rig.sent()[2];
        assert!(last["tools"].is_null() && last["messages"][0].to_string().contains("- read(path, end?): Reads."));
        assert_eq!(last["messages"][3], json!({"role": "user", "content": "<tool_response>\nok\n</tool_response>"}));
    }
}

#[tokio::test]
async fn what_is_unfinished_is_never_an_answer() {
    let half = json!({"choices": [{"delta": {"content": "half"}, "finish_reason": ""}]});
    let unfinished = [
        chunks(std::slice::from_ref(&half)),
        chunks(&[half.clone(), json!({"error": {"code": 502, "message": "lost"}})]),
        chunks(&[half]) + ": and then silence\n\n",
        ending(&[json!({"reasoning": "hm"})], "length"),
        refusal("429 Slow\r\nRetry-After: Thu, 01 Jan 2015 00:00:00 GMT", json!({"error": {"code": 429}})),
    ];
    let retried = async |first| {
        let rig = Rig::new("idle_seconds = 1", &[first, ending(&[json!({"content": "whole"})], "eos")]);
        assert_eq!(rig.ask(&[]).await.unwrap().text, "whole");
    };
    futures::future::join_all(unfinished.map(retried)).await;
    let cut = ending(&[piece(json!("1"), json!(0), json!("read"), json!("{\"path\":\"sr"))], "tool_calls");
    assert_eq!(Rig::new("", &[cut]).ask(&[]).await.unwrap().finish, Finish::Length);
    let wrapped = json!({"success": true, "data": {"choices": [{"message": {"content": "whole"}}]}});
    assert_eq!(Rig::new("", &[refusal("200 OK", wrapped)]).ask(&[]).await.unwrap().text, "whole");
}

#[tokio::test]
async fn what_cannot_pass_is_not_tried_again() {
    let cases = [
        (refusal("401 No", json!({"message": {"detail": "who?"}})), "who?", "API key"),
        (refusal("429 No", json!({"error": {"code": "insufficient_quota", "message": "pay"}})), "pay", "credit"),
        (refusal("429 No\r\nRetry-After: 86400", json!({"error": {"metadata": {"raw": "later"}}})), "later", "again"),
        (refusal("200 OK", json!({"data": {"choices": []}, "success": true})), "not a chat completion", "again"),
        (refusal("400 No", json!({"error": "Request EXCEEDS the available context size"})), "does not fit", "-c"),
        (http("413 No", "text/plain", ""), "does not fit", "larger context"),
    ];
    for (answer, cause, remedy) in cases {
        let error = Rig::new("", &[answer]).ask(&[]).await.unwrap_err();
        assert!(error.to_string().contains(cause) && error.remedy().contains(remedy), "{error}");
    }
    let thinks = ending(&[json!({"reasoning": "hm"})], "length");
    let rig = Rig::new("max_output = 10", &[thinks.clone(), thinks]);
    assert!(matches!(rig.ask(&[]).await, Err(ModelError::ThoughtTooLong)) && rig.sent()[1]["max_tokens"] == 40);
}

#[tokio::test]
async fn the_window_is_read_from_each_server_and_silent_truncation_is_noticed() {
    let ollama = json!({"/api/ps": {"models": [{"name": "m:latest", "context_length": 4096}]}});
    let servers = [
        json!({"/v1/models": {"data": [{"id": "other", "max_model_len": 1}, {"id": "m", "max_model_len": 4096}]}}),
        json!({"/props": {"default_generation_settings": {"n_ctx": 4096}}}),
        json!({"/api/v0/models": {"data": [{"id": "m", "loaded_context_length": 4096}]}}),
        ollama.clone(),
    ];
    for pages in servers {
        let rig = Rig::serving("max_output = 8000", &[], pages, 0);
        rig.echo().await;
        assert!(rig.client.window() == Some(4096) && rig.sent()[1]["max_tokens"].as_u64().unwrap() < 4096);
    }
    let nearly_full = Rig::new("window = 100\nmax_output = 30", &[]);
    nearly_full.ask(&[Message::User { text: "word ".repeat(70) }]).await.unwrap();
    assert_eq!(nearly_full.sent()[0]["max_tokens"], 30);
    let counted = chunks(&[json!({"choices": [{"finish_reason": "stop"}], "usage": {"prompt_tokens": 2050}})]);
    let long = [Message::User { text: "word ".repeat(12_000) }];
    let error = Rig::serving("", &[counted], ollama, 0).ask(&long).await.unwrap_err();
    assert!(error.remedy().contains("OLLAMA_CONTEXT_LENGTH"), "{error}");
}

#[tokio::test]
async fn a_profile_marks_cache_breakpoints_and_prices_a_reply() {
    let usage = json!({"prompt_tokens": 30, "prompt_tokens_details": {"cached_tokens": 20}, "completion_tokens": 5});
    let script = [chunks(&[json!({"choices": [{"finish_reason": "stop"}], "usage": usage})])];
    let rig = Rig::new("cache_breakpoints = true\nprice = { input = 2, cached = 0.5, output = 10 }", &script);
    assert_eq!(rig.ask(&[]).await.unwrap().usage.unwrap().microdollars, 80);
    assert_eq!(rig.sent()[0]["messages"][1]["content"][0]["cache_control"]["type"], "ephemeral");
}

proptest::proptest! {
    #![proptest_config(proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(5),
        ..Default::default()
    })]

    #[test]
    fn any_value_survives_being_written_as_a_call(path in "[ -;=-~é\n`]{0,40}", before in "[a-z {\"]{0,9}") {
        let tools = [ToolSpec { name: "read".into(), description: String::new(), parameters: Value::Null }];
        let hermes = format!("<tool_call>{}</tool_call>", json!({"name": "read", "arguments": {"path": path}}));
        for call in [hermes, format!("<function=read><parameter=path>\n{path}\n</parameter></function>")] {
            let mut reply = Reply { text: format!("{before}{call}"), ..Reply::default() };
            leaked::recover(&mut reply, &tools);
            proptest::prop_assert_eq!(paths(&reply), format!("read({path})"));
        }
    }
}

#[tokio::test]
async fn an_overflow_costs_the_cap_first_and_is_known_in_each_servers_words() {
    let bad = |message: &str| refusal("400 Bad Request", json!({"error": {"code": 400, "message": message}}));
    let rig = Rig::new("max_output = 4096", &[bad("This model's maximum context length is 8192 tokens."), says("a")]);
    assert_eq!(rig.ask(&[]).await.unwrap().text, "a");
    assert_eq!([0, 1].map(|at| rig.sent()[at]["max_tokens"].as_u64()), [Some(4096), None]);
    let wordings = [
        "Your input exceeds the context window of this model",
        "prompt is too long: 9 tokens > 8 maximum",
        "The input token count (9) exceeds the maximum number of tokens allowed (8)",
        "The number of tokens to keep is greater than the context length",
        "This model's maximum prompt length is 8",
        "Please reduce the length of the messages or completion",
        "no user query found in messages",
    ];
    for wording in wordings {
        assert!(matches!(Rig::new("", &[bad(wording)]).ask(&[]).await, Err(ModelError::Overflow(_))), "{wording}");
    }
}

#[tokio::test]
async fn the_first_token_has_a_limit_of_its_own_which_comments_do_not_extend() {
    let silent = chunks(&[json!({"choices": [{"delta": {"role": "assistant"}}]})]) + ": and then silence\n\n";
    let rig = Rig::new("first_token_seconds = 1", &[silent, says("whole")]);
    assert_eq!(rig.ask(&[]).await.unwrap().text, "whole");
}

#[tokio::test]
async fn a_promise_of_calls_with_none_is_an_empty_reply_that_goes_back_as_text() {
    let back = Rig::new("", &[ending(&[json!({"content": null})], "tool_calls")]).echo().await;
    assert_eq!(back, json!({"role": "assistant", "content": "(no answer)"}));
}
