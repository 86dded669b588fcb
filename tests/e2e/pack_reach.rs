//! Typed settings, and the capabilities `dirs`, `http` and `secrets`.

use crate::support::*;

const KEY: &str = "s3cret-value";

fn with_reacher(settings: Value) -> (Project, Client) {
    let project = Project::new();
    project.add_pack("reacher");
    project.set("packs.reacher.settings", &settings.to_string());
    let mut client = project.start_with_env("TRW_TEST_KEY", KEY);
    init(&mut client, "coding");
    (project, client)
}

fn order(act: &str, target: impl ToString) -> Value {
    json!({"act": act, "target": target.to_string()})
}

#[test]
fn a_bad_setting_is_reported_and_costs_that_setting_alone() {
    let (project, mut client) = with_reacher(json!({}));
    project.configure(
        "packs:\n  reacher:\n    settings:\n      loud: 'True'\n      level: 12\n      mirrow: x\n",
    );
    let settings = client.ok("reach", order("settings", ""))["value"].take();
    assert_eq!((&settings["loud"], &settings["level"]), (&json!(true), &Value::Null));
    let problems = client.ok("trw_status", json!({}))["config_problems"].take();
    assert_eq!([&problems[0]["line"], &problems[1]["line"]], [5, 6]);
    assert_mentions(&problems[1]["message"], "did you mean mirror");
}

#[test]
fn a_pack_reads_only_the_folders_that_were_named_and_writes_none() {
    let (project, mut client) = with_reacher(json!({}));
    let (usual, named) = (project.home.join("usual"), project.root.join("named"));
    for folder in [&usual, &named] {
        project.write(folder.join("a.txt"), "text");
    }
    project.link("../named/out", "../home/usual");
    assert_eq!(client.ok("reach", order("dirs", ""))["value"], json!([usual]));
    assert_eq!(client.ok("reach", order("read", usual.join("a.txt").display()))["value"], "text");

    project.configure("packs: {reacher: {settings: {library: ../named}}}");
    client.fails("untrusted", "reach", order("dirs", ""));
    assert_mentions(&project.trust(), "packs.reacher.settings.library");
    assert_eq!(client.ok("reach", order("read", named.join("a.txt").display()))["value"], "text");
    for path in [
        usual.join("a.txt"),
        named.join("../home/usual/a.txt"),
        named.join("out/a.txt"),
        project.project.join("src/ledger.py"),
    ] {
        client.fails("pack_failed", "reach", order("read", path.display()));
    }
    client.fails("pack_failed", "reach", order("write", named.join("a.txt").display()));
    assert_eq!(project.read("../named/a.txt"), "text");

    project.link("inside", "../named");
    project.link("itself", ".");
    project.write(".trw/credentials.yaml", "test_key: x");
    for folder in ["inside", "src/../inside", "itself/src", "../missing", ".", ".."] {
        project.set("packs.reacher.settings.library", folder);
        client.fails("invalid_settings", "reach", order("dirs", ""));
    }
}

#[test]
fn a_clones_setting_that_waits_for_a_pack_gains_no_trust_when_that_pack_is_added() {
    let project = Project::with_config("packs: {reacher: {settings: {library: '~'}}}");
    project.add_pack("reacher");
    project.start_run("coding").0.fails("untrusted", "reach", order("dirs", ""));
}

#[test]
fn requests_go_to_listed_hosts_by_listed_methods_and_the_secret_to_its_own_host_alone() {
    let [mirror, unlisted] =
        [(); 2].map(|()| MockServer::start(|_| MockAnswer::new(200, "elsewhere")));
    let backend = MockServer::start(|heard| match heard.path.split_once("?to=") {
        Some((_, target)) => MockAnswer::new(307, "").header("location", target),
        None => {
            MockAnswer::new(418, [heard.headers["authorization"].as_bytes(), &heard.body].concat())
                .header("x-echo", &heard.headers["authorization"])
        }
    });
    let (_project, mut client) =
        with_reacher(json!({"backend": backend.url(""), "mirror": mirror.url("")}));
    let answer = client.ok(
        "reach",
        json!({"act": "POST", "target": backend.url("/?to=/moved"), "body": "x".repeat(100_000)}),
    )["value"]
        .take();
    assert_eq!((&answer[0], text(&answer[1]).len()), (&json!(418), 100_019));
    assert!(
        !answer.to_string().contains(KEY)
            && backend.heard()[1].headers["authorization"] == format!("Bearer {KEY}")
    );
    assert_eq!(
        ["TRW_TEST_KEY", "HOME"]
            .map(|name| client.ok("reach", order("has_secret", name))["value"].take()),
        [true, false]
    );

    let via_backend = |server: &MockServer| backend.url(&format!("/?to={}", server.url("/")));
    assert_eq!(client.ok("reach", order("GET", via_backend(&mirror)))["value"][1], "elsewhere");
    assert!(!mirror.heard()[0].headers.contains_key("authorization"));
    for (method, url) in [
        ("GET", unlisted.url("/")),
        ("GET", via_backend(&unlisted)),
        ("DELETE", backend.url("/")),
        ("POST", via_backend(&mirror)),
    ] {
        assert_mentions(
            &client.fails("access_denied", "reach", order(method, url)),
            "not among the requests that the pack declares",
        );
    }
    // Before it takes up the host's memory.
    client.fails("invalid_arguments", "reach", order(&"X".repeat(33), backend.url("/")));
    assert_eq!((unlisted.heard().len(), mirror.heard().len()), (0, 1));
}

#[test]
fn a_host_that_hangs_or_floods_costs_one_call() {
    let backend = MockServer::start(|heard| {
        if heard.path == "/hang" {
            std::thread::sleep(std::time::Duration::from_secs(60));
        }
        MockAnswer::new(200, "").header("content-length", 1_u64 << 40)
    });
    let (project, mut client) = with_reacher(json!({"backend": backend.url("")}));
    assert_mentions(
        &client.fails("unreachable", "reach", order("GET", backend.url("/flood"))),
        "32 MiB",
    );
    project.set("packs.reacher.limits.timeout_seconds", "0.5");
    assert!(client.call("reach", order("GET", backend.url("/hang"))).is_err());
    project.set("packs.reacher.limits", "null");
    client.ok("reach", order("dirs", ""));
}

#[test]
fn trw_call_is_open_world_only_while_a_pack_can_reach_beyond_this_machine() {
    let (project, mut client) = with_reacher(json!({"backend": "http://localhost:1"}));
    let mut open_world = || {
        Vec::from_iter(
            client
                .tools()
                .into_iter()
                .filter(|tool| tool["annotations"]["openWorldHint"] == true)
                .map(|mut tool| tool["name"].take()),
        )
    };
    assert!(open_world().is_empty());
    project.set("packs.reacher.settings.backend", "https://example.com");
    assert_eq!(open_world(), ["trw_call", "reach"]);
}

#[test]
fn a_secret_stays_under_its_urls_path_and_comes_back_neither_whole_nor_in_part() {
    let backend =
        MockServer::start(|heard| match heard.path.strip_prefix("/team/").map(str::parse) {
            Some(Ok(padding)) => MockAnswer::new(302, "")
                .header("location", format!("/{}{KEY}", "x".repeat(padding))),
            Some(Err(_)) => MockAnswer::new(200, "").header("content-encoding", "gzip"),
            None => MockAnswer::new(200, ""),
        });
    let (_project, mut client) =
        with_reacher(json!({"backend": backend.url("/team/"), "mirror": backend.url("/other")}));
    client.ok("reach", order("GET", backend.url("/other/x")));
    assert!(!backend.heard()[0].headers.contains_key("authorization"));
    for path in (180..400).step_by(5).map(|padding| padding.to_string()).chain(["zipped".into()]) {
        let refusal = client.fails(
            "access_denied",
            "reach",
            order("GET", backend.url(&format!("/team/{path}"))),
        );
        assert!(!refusal.to_string().contains(&KEY[..3]), "{refusal}");
    }
}
