//! `--pack`, reloading, and what packs give besides tools' data.

use std::fs;

use crate::support::*;

fn serving(project: &Project, flags: &[&str]) -> Client {
    project.start_with(|command| _ = command.args(flags))
}

#[test]
fn one_pack_is_served_with_no_kernel_tool_but_apply_and_its_settings_as_flags() {
    let project = Project::new();
    assert_eq!(
        serving(&project, &["--pack", "configuration", "--allow-writes", "build"]).tool_names(),
        ["trw_apply", "trw_config_get", "trw_config_set"]
    );
    assert_mentions(&refused(project.trw().args(["--pack", "nothing"])), "no pack nothing");
    project.add_pack("reacher");
    assert_mentions(
        &succeed(project.trw().args(["--pack", "reacher", "--help"])),
        "Folders to read.",
    );
    let mut command = project.trw();
    command.current_dir(project.project.join("src")).args([
        "--loud",
        "--pack=reacher",
        "--level",
        "3",
        "--library",
        ".",
    ]);
    let mut client = Client::connect(command, Link::Sockets);
    assert_eq!(
        Vec::from_iter(
            client.tools()[0]["inputSchema"]["properties"].as_object().unwrap().keys().cloned()
        ),
        ["act", "target", "body"]
    );
    let settings = client.ok("reach", json!({"act": "settings"}))["value"].take();
    assert_eq!((&settings["loud"], &settings["level"]), (&json!(true), &json!(3)));
    assert_eq!(
        client.ok("reach", json!({"act": "dirs"})),
        json!({"value": [project.project.join("src")]})
    );
    assert_eq!(
        project.call(&["reach", "--act=settings", "--pack=reacher", "--level=4"]).1["value"]["level"],
        4
    );
}

#[test]
fn a_rebuilt_pack_is_taken_up_while_a_call_in_flight_finishes() {
    for is_served_alone in [true, false] {
        let project = Project::new();
        let publish = |name: &str| {
            fs::copy(test_pack(name), project.root.join("x.wasm")).unwrap();
            if !is_served_alone {
                succeed(project.trw().args(["pack", "add", "--yes", "../x.wasm"]));
            }
        };
        publish("unruly");
        let mut client = serving(
            &project,
            &if is_served_alone {
                ["--pack", "../x.wasm"]
            } else {
                ["--tool-resolution-mode", "all"]
            },
        );
        project.write("signal", "wait");
        let in_flight = client.start_call("unruly", json!({"act": "await_file", "text": "signal"}));
        assert_eq!([(); 2].map(|()| unruly(&mut client, "count", "")), [1, 1]);
        publish("resident");
        assert_eq!([(); 2].map(|()| unruly(&mut client, "count", "")), [1, 2]);
        project.write("signal", "");
        client.finish(in_flight).unwrap();
        publish("echo");
        client.wait_for(LIST_CHANGED);
        assert!(lists(&mut client, "echo"));
    }
}

#[test]
fn a_served_file_that_is_broken_or_asks_for_more_fails_its_calls_until_it_is_built_again() {
    let project = Project::new();
    let whole = fs::read(test_pack("unruly")).unwrap();
    project.write("x.wasm", &whole);
    let mut client = serving(&project, &["--pack", "./x.wasm"]);
    project.write("x.wasm", &whole[..1000]);
    assert_mentions(&client.fails("pack_failed", "unruly", json!({"act": "count"})), "cut short");
    project.write("x.wasm", fs::read(test_pack("reacher")).unwrap());
    assert_mentions(
        &client.fails("pack_failed", "unruly", json!({"act": "count"})),
        "only once the user restarts",
    );
    project.write("x.wasm", &whole);
    assert_eq!(unruly(&mut client, "count", ""), 1);
}

#[test]
fn a_panic_reports_its_message_and_a_backtrace() {
    let (_project, mut client) = Project::with_unruly("");
    let failure = client.fails(
        "pack_failed",
        "unruly",
        json!({"act": "trap", "text": "the ledger is upside down"}),
    );
    let (report, backtrace) =
        text(&failure["error"]["message"]).split_once("WASM backtrace:\n").unwrap();
    assert_mentions(&report, "the ledger is upside down");
    assert_mentions(&backtrace.lines().next().unwrap(), "test_pack_unruly::acts::unruly");
}

#[test]
fn a_pack_gives_prompts_resources_and_images() {
    let project = Project::new();
    let mut client = project.start();
    client.tools();
    client.request("ping", json!({}));
    project.add_pack("conformance");
    client.wait_for("notifications/prompts/list_changed");
    client.wait_for("notifications/resources/list_changed");
    let prompts = client.request("prompts/list", json!({}))["result"]["prompts"].take();
    assert_eq!(
        prompts[1]["arguments"][0],
        json!({"name": "arg1", "description": "The first.", "required": true})
    );
    let mut get = |arguments| {
        client.request(
            "prompts/get",
            json!({"name": "test_prompt_with_arguments", "arguments": arguments}),
        )
    };
    assert_eq!(
        get(json!({"arg1": "a", "arg2": "b"}))["result"]["messages"][0]["content"]["text"],
        "First a, then b"
    );
    assert_eq!(get(json!({"arg1": "a"}))["error"]["code"], -32602);
    let mut read = |uri| client.request("resources/read", json!({"uri": uri}));
    assert_eq!(read("test://static-text")["result"]["contents"][0]["text"], "Some text");
    assert_eq!(
        read("test://static-binary")["result"]["contents"],
        json!([{"uri": "test://static-binary", "mimeType": "image/png", "blob": "iVBORw0KGgo="}])
    );

    unlock(&mut client, "test_image_content");
    let content =
        client.request("tools/call", json!({"name": "test_image_content"}))["result"]["content"]
            .take();
    assert_eq!(
        content[1],
        json!({"type": "image", "data": "iVBORw0KGgo=", "mimeType": "image/png"})
    );
    project.configure("packs: {conformance: {enabled: false}}");
    assert!(
        client
            .request("resources/read", json!({"uri": "test://static-text"}))
            .get("error")
            .is_some()
    );
}
