use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use trw_harness::{Heard, MockAnswer, MockServer};

use super::*;

const KEY: &str = "dummy-key-for-the-mock";
const CONSENT: &str = "learning_sharing_enabled: true\nplatform_telemetry_enabled: true\n";
const PUBLISH: &str = "trw_publish_learnings";
const SEARCH: &str = "trw_search_shared_learnings";
const FEEDBACK: &str = "trw_submit_feedback";

fn feedback() -> Value {
    json!({"category": "bugfix", "subject": "Search", "message": "It finds nothing."})
}

fn query() -> Value {
    json!({"query": "rounding"})
}

fn body(request: &Heard) -> Value {
    serde_json::from_slice(&request.body).unwrap()
}

/// It repeats a wrong key, as careless servers do.
fn backend() -> MockServer {
    MockServer::start(|request| {
        match (request.headers.get("authorization"), request.path.as_str()) {
            (key, _) if key != Some(&format!("Bearer {KEY}")) => {
                MockAnswer::new(401, format!("bad key {key:?}"))
            }
            (_, "/v1/learnings") => MockAnswer::new(201, ""),
            (_, "/v1/learnings/search") => MockAnswer::new(
                200,
                json!({"results": [{"id": "7", "summary": format!("Round last, says {KEY}")}]})
                    .to_string(),
            ),
            (_, "/v1/submissions") => MockAnswer::new(200, r#"{"submission_id": "S-41"}"#),
            _ => MockAnswer::new(404, ""),
        }
    })
}

fn trusting(config: &str) -> Project {
    let project = Project::with_config(&format!("{EVERY_TOOL}{config}"));
    project.trust();
    project
}

fn connect(project: &Project, key: &str) -> Client {
    project.start_with(|command| {
        _ = command.args(["--allow-writes", "build"]).env("TRW_PLATFORM_API_KEY", key)
    })
}

fn using(server: &MockServer) -> (Project, Client) {
    let project = trusting(&format!("{CONSENT}platform_url: {}", server.url("/")));
    let client = connect(&project, KEY);
    (project, client)
}

fn send_feedback(client: &mut Client) -> Result<Value, Value> {
    let plan = client.ok(FEEDBACK, feedback());
    apply(client, &plan)
}

#[test]
fn nothing_leaves_without_a_url_trust_and_consent() {
    let (server, project) = (backend(), Project::with_config(EVERY_TOOL));
    let refuses = |code, count| {
        let mut client = connect(&project, KEY);
        for (tool, arguments) in [(PUBLISH, json!({})), (SEARCH, query()), (FEEDBACK, feedback())]
            .into_iter()
            .take(count)
        {
            client.fails(code, tool, arguments);
        }
    };
    refuses("not_configured", 3);
    project.configure(&format!("{EVERY_TOOL}platform_url: {}", server.url("")));
    refuses("untrusted", 3);
    project.trust();
    refuses("no_consent", 2);
    assert!(server.heard().is_empty());
}

#[test]
fn a_whole_run_sends_nothing_by_itself() {
    let server = backend();
    let (_project, mut client) = using(&server);
    client.ok("trw_session_start", query());
    init(&mut client, "research");
    learn(&mut client, json!({"summary": "Round the total last", "impact": 0.9}));
    recall(&mut client, "round");
    client.ok("trw_deliver", json!({}));
    client.close_input();
    client.wait_for_exit();
    assert!(server.heard().is_empty());
}

#[test]
fn what_leaves_is_exactly_what_the_pages_showed() {
    let server = backend();
    let (project, mut client) = using(&server);
    let detail =
        format!("Ask ann@example.com about /home/ann/shop/tax.py. {}", "More. ".repeat(150));
    for (n, impact) in (0..20).map(|n| (n, if n == 0 { 0.2 } else { 0.8 })) {
        project.write_learning(&format!("L-{n}.yaml"), json!({"id": format!("L-{n}"), "summary": format!("Lesson {n}"), "detail": detail, "impact": impact}).to_string());
    }
    let (mut shown, mut offset) = (Vec::new(), json!(0));
    while !offset.is_null() {
        let plan = client.ok(PUBLISH, json!({"offset": offset}));
        assert!(plan["envelope"]["abridged"].is_null() && plan.to_string().len() < 10_000);
        assert_eq!(server.heard().len(), shown.len());
        shown.extend(
            plan["envelope"]["steps"].as_array().unwrap().iter().map(|step| step["body"].clone()),
        );
        apply(&mut client, &plan).unwrap();
        offset = plan["next_offset"].clone();
    }
    assert_eq!(server.heard().iter().map(body).collect::<Vec<_>>(), shown);
    assert_eq!(shown.len(), 19);
    assert!(text(&shown[0]["detail"]).starts_with("Ask <email> about <path>/tax.py. More."));
    assert_eq!(client.ok(PUBLISH, json!({"ids": ["L-0"]}))["count"], 1);
    assert!(client.ok(PUBLISH, json!({"since": "2999-01-01"}))["plan"].is_null());
}

#[test]
fn the_command_line_has_all_three_and_the_key_shows_nowhere() {
    let server = backend();
    let (project, mut client) = using(&server);
    learn(&mut client, json!({"summary": "Round the total last", "impact": 0.9}));
    let calls: [(&[&str], &str); 3] = [
        (&[PUBLISH], "201"),
        (&[SEARCH, "--query", "rounding"], "[shared] Round last"),
        (
            &[
                FEEDBACK,
                "--category",
                "question",
                "--subject",
                "Hello",
                "--message",
                "Is anyone there?",
            ],
            "S-41",
        ),
    ];
    for (arguments, answer) in calls {
        for (key, expected) in [(KEY, answer), ("dummy-key-that-is-wrong", "401")] {
            let output = project
                .trw()
                .env("TRW_PLATFORM_API_KEY", key)
                .args(["-vvv", "call"])
                .args(arguments)
                .arg("--yes")
                .output()
                .unwrap();
            let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
            assert_eq!(output.status.success(), key == KEY, "{printed}");
            assert_mentions(&printed, expected);
            assert!(!printed.contains("dummy-key"), "{printed}");
        }
    }
    for file in files_under(&project.root) {
        assert!(
            !std::fs::read(&file).unwrap().windows(9).any(|bytes| bytes == b"dummy-key"),
            "{file:?}"
        );
    }
    assert_eq!(
        body(&server.heard()[2]),
        json!({"query": "rounding", "embedding": null, "limit": 5})
    );
}

#[test]
fn a_missing_key_is_named_and_one_in_the_credentials_file_is_used() {
    let server = backend();
    let (project, _) = using(&server);
    assert_mentions(&project.start().fails("unauthorized", SEARCH, query()), "No key is set");
    project.write(".trw/credentials.yaml", format!("platform_api_key: {KEY}"));
    assert_eq!(project.start().ok(SEARCH, query())["count"], 1);
}

#[test]
fn plain_http_is_refused_except_on_loopback() {
    // The name is reserved, and leads nowhere.
    let project = trusting(&format!("{CONSENT}platform_url: http://platform.invalid"));
    let mut client = connect(&project, KEY);
    assert_mentions(&client.fails("access_denied", SEARCH, query()), "HTTPS");
    assert_mentions(&client.fails("access_denied", FEEDBACK, feedback()), "HTTPS");
}

#[test]
fn a_short_retry_after_is_waited_out_and_a_long_one_is_passed_on() {
    let count = AtomicUsize::new(0);
    let server = MockServer::start(move |_| match count.fetch_add(1, Ordering::Relaxed) {
        0 | 2 => MockAnswer::new(429, "").header("retry-after", 1),
        1 | 3 => MockAnswer::new(204, ""),
        _ => MockAnswer::new(429, "").header("retry-after", 120),
    });
    let (_project, mut client) = using(&server);
    let started = Instant::now();
    assert_eq!(client.ok(SEARCH, query())["learnings"], json!([]));
    send_feedback(&mut client).unwrap();
    assert!(started.elapsed() >= Duration::from_secs(2));
    assert_mentions(&client.fails("rate_limited", SEARCH, query()), "120 s");
    assert_mentions(&send_feedback(&mut client).unwrap_err(), "120 s");
    assert_eq!(server.heard().len(), 6);
}

fn silent() -> MockServer {
    MockServer::start(|_| {
        std::thread::sleep(Duration::from_secs(60));
        MockAnswer::new(200, "")
    })
}

#[test]
fn a_search_goes_on_to_the_next_url() {
    let servers = [silent(), MockServer::start(|_| MockAnswer::new(200, "<html>")), backend()];
    let project = trusting(&format!(
        "{CONSENT}platform_urls: {:?}",
        servers.each_ref().map(|server| server.url(""))
    ));
    let found = connect(&project, KEY).ok(SEARCH, query());
    assert_eq!(found["count"], 1);
    assert_mentions(&found["warnings"][0], "in time");
    assert_mentions(&found["warnings"][1], "other than a list");
}

#[test]
fn a_send_that_times_out_is_not_repeated() {
    let server = silent();
    let (_project, mut client) = using(&server);
    assert_mentions(&send_feedback(&mut client).unwrap_err(), "in time");
    assert_eq!(server.heard().len(), 1);
}

#[test]
fn feedback_is_held_to_the_backends_limits_before_it_is_planned() {
    let server = backend();
    let (_project, mut client) = using(&server);
    let many: serde_json::Map<_, _> = (0..17).map(|n| (n.to_string(), json!("x"))).collect();
    for (key, value) in [
        ("category", json!("rant")),
        ("subject", json!("a\nb")),
        ("message", json!("short")),
        ("contact_email", json!("ann")),
        ("metadata", json!(many)),
    ] {
        let mut arguments = feedback();
        arguments[key] = value;
        assert_mentions(&client.fails("invalid_arguments", FEEDBACK, arguments), key);
    }
}

#[test]
fn a_credential_is_not_sent() {
    let server = backend();
    let (project, mut client) = using(&server);
    let mut leaking = feedback();
    leaking["message"] = format!("It fails with my key AKIA{}", "A".repeat(16)).into();
    let message = leaking["message"].clone();
    assert_mentions(
        &client.fails("credential", FEEDBACK, leaking),
        "step 1 would send holds an AWS access key",
    );
    assert_mentions(
        &client.fails("credential", SEARCH, json!({"query": message})),
        "an AWS access key",
    );
    project.write_learning(
        "L-7.yaml",
        json!({"id": "L-7", "summary": "Keys", "detail": message, "impact": 0.9}).to_string(),
    );
    assert_mentions(&client.fails("credential", PUBLISH, json!({})), "L-7");
    assert!(server.heard().is_empty());
}

#[test]
fn a_key_that_comes_back_escaped_is_blanked_out() {
    let echo = r#"[{"summary": "dummy\/key\u002B1 or dummy%2Fkey%2b1"}]"#;
    let server = MockServer::start(move |_| MockAnswer::new(200, echo));
    let (project, _) = using(&server);
    let mut client = connect(&project, "dummy/key+1");
    for answer in [client.ok(SEARCH, query()), send_feedback(&mut client).unwrap()] {
        assert_mentions(&answer, "* or *");
        assert!(!answer.to_string().contains("dummy"), "{answer}");
    }
}
