//! `trw-mcp pack`: sources, updates, restoring, and bad input.

use std::fs;
use std::sync::{Arc, Mutex};

use crate::support::*;

fn pack(project: &Project, words: &[&str]) -> std::process::Command {
    let mut command = project.trw();
    command.arg("pack").args(words);
    command
}

fn state_of(project: &Project, name: &str) -> Value {
    let all: Vec<Value> =
        serde_json::from_str(&succeed(&mut pack(project, &["list", "--json"]))).unwrap();
    all.into_iter().find(|pack| pack["name"] == name).unwrap_or_default()["state"].take()
}

#[test]
fn a_url_is_pinned_restored_exactly_in_a_clone_and_removed() {
    let served = Arc::new(Mutex::new(bytes_of("unruly")));
    let content = served.clone();
    let server = MockServer::start(move |heard| match heard.path.as_str() {
        "/latest.wasm" => MockAnswer::new(302, "").header("location", "/files/1"),
        _ => MockAnswer::new(200, content.lock().unwrap().clone()),
    });
    let (project, url) = (Project::new(), server.url("/latest.wasm"));
    assert_mentions(&succeed(&mut pack(&project, &["inspect", &url])), "unruly_record (record)");
    assert_mentions(&refused(&mut pack(&project, &["add", &url])), "--yes");
    assert!(!project.project.join(".trw").exists());
    let shown = succeed(&mut pack(&project, &["add", "--yes", &url]));
    for line in [
        "tools:        unruly, unruly_record",
        "task types:   coding",
        "capabilities: workspace, run (write)",
    ] {
        assert_mentions(&shown, line);
    }

    let clone = Project::new();
    clone.write(".trw/packs.lock", project.read(".trw/packs.lock"));
    assert_eq!(state_of(&clone, "unruly"), "not installed");
    assert_mentions(&refused(&mut pack(&clone, &["update"])), "trw-mcp trust");
    *served.lock().unwrap() = bytes_of("resident");
    assert_mentions(&refused(&mut pack(&clone, &["install"])), "has the SHA-256");
    *served.lock().unwrap() = bytes_of("unruly");
    assert_mentions(&succeed(&mut pack(&clone, &["install"])), "trw-mcp trust");
    let (mut client, _) = clone.start_run("coding");
    client.fails("untrusted", "unruly", json!({"act": "count"}));
    clone.trust();
    assert_eq!(
        (unruly(&mut client, "count", ""), state_of(&clone, "unruly")),
        (json!(1), json!("ready"))
    );

    succeed(&mut pack(&clone, &["remove", "unruly"]));
    assert!(!lists(&mut client, "unruly") && state_of(&clone, "unruly").is_null());
    assert_mentions(
        &refused(&mut pack(&clone, &["remove", "deploy"])),
        "packs.deploy.enabled false",
    );
}

#[test]
fn an_update_asks_for_a_new_capability_and_for_nothing_else() {
    let project = Project::new();
    project.write("p.wasm", bytes_of("reacher"));
    succeed(&mut pack(&project, &["add", "--yes", "p.wasm"]));
    assert_mentions(&succeed(&mut pack(&project, &["update"])), "up to date");
    project.write("p.wasm", patched("reacher", "Do as told.", "Do as bid. "));
    succeed(&mut pack(&project, &["update"]));
    let lock = project.read(".trw/packs.lock");
    assert_mentions(&lock, "Do as bid.");

    project.write("p.wasm", patched("reacher", "~/usual", "~/.ssh/"));
    let output = pack(&project, &["update"]).output().unwrap();
    assert_mentions(
        &String::from_utf8_lossy(&output.stdout),
        "the capability dirs (what the setting library names, else ~/.ssh/",
    );
    assert!(!output.status.success() && project.read(".trw/packs.lock") == lock);
    succeed(&mut pack(&project, &["update", "reacher", "--yes"]));
    assert_eq!(state_of(&project, "reacher"), "ready");
}

#[test]
fn bad_input_is_refused_by_name_and_leaves_lock_and_server_as_they_were() {
    let (project, mut client) = Project::with_unruly("");
    let lock = project.read(".trw/packs.lock");
    let server = MockServer::start(|heard| match heard.path.as_str() {
        "/short" => MockAnswer::new(200, "\0asm").header("content-length", 5000),
        "/huge" => MockAnswer::new(200, "").header("content-length", 1_u64 << 40),
        "/downgrade" => MockAnswer::new(302, "").header("location", "ftp://localhost/x.wasm"),
        "/echo?private_token=x" => MockAnswer::new(200, bytes_of("echo")),
        "/page" => MockAnswer::new(200, "<html>Sign in</html>"),
        _ => MockAnswer::new(404, ""),
    });
    for (name, bytes) in [
        ("core.wasm", b"\0asm\x01\0\0\0".to_vec()),
        ("empty.wasm", b"\0asm\x0d\0\x01\0".to_vec()),
        ("cut.wasm", bytes_of("raw")[..9000].to_vec()),
        ("next.wasm", patched("raw", "@1.0.0", "@2.0.0")),
        ("undeclared.wasm", patched("first", r#""cache", "#, "         ")),
        ("hangs.wasm", patched("first", "describes", "hangs....")),
        ("same_name.wasm", bytes_of("resident")),
    ] {
        project.write(name, bytes);
    }
    fs::File::create(project.project.join("huge.wasm")).unwrap().set_len(300 << 20).unwrap();
    let wrong_digest = format!("--sha256={}", "0".repeat(64));
    for (words, expected) in [
        (&["core.wasm"][..], "a core module"),
        (&["empty.wasm"], "exports neither"),
        (&["cut.wasm"], "cut short"),
        (&["huge.wasm"], "256 MiB"),
        (&["next.wasm"], "built for trw:pack@2.0.0"),
        (&["undeclared.wasm"], "`cache`, which its manifest does not declare"),
        (&["hangs.wasm"], "asked for its manifest, it did not finish"),
        (&["same_name.wasm"], "already taken"),
        (&["same_name.wasm", &wrong_digest], "has the SHA-256"),
        (&["missing.wasm"], "cannot read missing.wasm"),
        (&["src"], "no Cargo.toml"),
        (&[&server.url("/missing")], "404"),
        (&[&server.url("/short")], "failed"),
        (&[&server.url("/huge")], "256 MiB"),
        (&[&server.url("/page")], "not WebAssembly"),
        (&[&server.url("/downgrade")], "only HTTPS"),
        (&[&server.url("/echo?private_token=x")], "hold a credential"),
        (&["example.com/a/b:1"], "write oci://"),
        (&["oci://localhost"], "oci://HOST/REPOSITORY"),
    ] {
        assert_mentions(&refused(pack(&project, &["add", "--yes"]).args(words)), expected);
        assert_eq!(project.read(".trw/packs.lock"), lock);
    }
    assert_eq!(unruly(&mut client, "count", ""), 1);
}

#[test]
fn a_lock_that_says_something_else_than_the_component_is_not_served_or_installed() {
    let (project, mut client) = Project::with_unruly("");
    project.write(
        ".trw/packs.lock",
        project.read(".trw/packs.lock").replace("\"effect\": \"record\"", "\"effect\": \"read\""),
    );
    project.trust();
    assert_mentions(
        &client.fails("pack_failed", "unruly", json!({"act": "count"})),
        "differs from the component's own",
    );
    assert_mentions(
        &refused(&mut pack(&project, &["install"])),
        "differs from the component's own",
    );
}

#[test]
fn a_component_built_against_the_first_wit_still_loads_and_runs() {
    let project = Project::new();
    project.add_pack("first");
    let (mut client, run) = project.start_run("coding");
    assert_eq!(client.ok("first", json!({})), json!({"files": 1, "task": "task", "run_id": run}));
}

#[test]
fn pack_test_runs_each_example_in_the_sandbox_and_names_what_differs() {
    let project = Project::new();
    project.write("p/unruly.wasm", bytes_of("unruly"));
    let example = |expect| json!({"tool": "unruly", "arguments": {"act": "read", "text": "a"}, "files": {"a": "one"}, "expect": expect});
    let run = json!({"tool": "unruly_record", "arguments": {"act": "review"}});
    project.write("p/examples.json", json!([example(json!({"value": "one"})), run]).to_string());
    assert_mentions(
        &succeed(&mut pack(&project, &["test", "p/unruly.wasm"])),
        "warning: unruly: act has no description",
    );
    project.write("p/examples.json", json!([example(json!({"value": "two"})), {"tool": "unruly", "arguments": {"act": "trap"}}, run]).to_string());
    assert_mentions(
        &refused(&mut pack(&project, &["test", "p/unruly.wasm"])),
        "2 of 3 examples failed",
    );
    assert!(!project.project.join(".trw").exists());
}

#[test]
fn nothing_of_a_clone_is_built_or_let_out_of_the_workspace_unasked() {
    let project = Project::new();
    project.write("x.wasm", bytes_of("reacher"));
    project.write(
        "examples.json",
        r#"[{"tool": "reach", "arguments": {"act": "dirs"}, "settings": {"library": ["/"]}}]"#,
    );
    assert_mentions(&refused(&mut pack(&project, &["test", "x.wasm"])), "--yes");
    succeed(&mut pack(&project, &["add", "--yes", "x.wasm"]));
    fs::remove_file(project.project.join("x.wasm")).unwrap();
    project.write("x.wasm/package.json", "{}");
    assert_mentions(&refused(&mut pack(&project, &["inspect", "x.wasm"])), "--yes");
    assert_mentions(&refused(&mut pack(&project, &["update"])), "not a regular file");

    project.add_pack("echo");
    project.write("test_pack_echo.wasm", bytes_of("echo"));
    assert_mentions(&refused(&mut pack(&project, &["update", "echo"])), "far from the project");
}

#[test]
fn a_place_that_a_registry_redirects_to_cannot_ask_for_the_password() {
    let elsewhere = MockServer::start(|heard| {
        MockAnswer::new(401, "").header(
            "www-authenticate",
            format!(r#"Bearer realm="http://{}/token""#, heard.headers["host"]),
        )
    });
    let target = elsewhere.url("/blob");
    let registry = MockServer::start(move |_| MockAnswer::new(307, "").header("location", &target));
    let project = Project::new();
    project.write(
        project.home.join(".docker/config.json"),
        json!({"auths": {&registry.address: {"auth": "YTpi"}}}).to_string(),
    );
    assert_mentions(
        &refused(&mut pack(&project, &["inspect", &format!("oci://{}/a:1.0.0", registry.address)])),
        "401",
    );
    assert_eq!(Vec::from_iter(elsewhere.heard().into_iter().map(|heard| heard.path)), ["/blob"]);
}
