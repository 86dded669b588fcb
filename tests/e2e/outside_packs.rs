//! Locks, outside packs and trust.

use std::fs;

use crate::support::*;

#[test]
fn the_root_lock_is_what_the_bundled_packs_describe() {
    let project = Project::new();
    for stale in ["", "{\"format\": 1, \"packs\": {}}", "<<<<<<<"] {
        project.write("packs.lock", stale);
        assert_mentions(&refused(project.trw().args(["pack", "lock", "--check"])), "differs");
        assert_eq!(project.read("packs.lock"), stale);
        succeed(project.trw().args(["pack", "lock"]));
        assert_eq!(project.read("packs.lock"), include_str!("../../packs.lock"));
    }
    succeed(project.trw().args(["pack", "lock", "--check"]));
}

#[test]
fn a_clones_packs_do_nothing_until_trusted_and_any_change_needs_trust_again() {
    let (project, mut client) = Project::with_unruly("");
    fs::remove_dir_all(project.home.join(".local/state")).unwrap();
    assert!(!lists(&mut client, "unruly") && lists(&mut client, "trw_code_search"));
    client.fails("untrusted", "unruly", json!({"act": "count"}));
    client.fails("untrusted", "trw_call", json!({"tool": "unruly"}));
    client.fails(
        "untrusted",
        "trw_request_tool_access",
        json!({"tool_name": "unruly", "reason": REASON}),
    );
    assert_mentions(&refused(project.trw().arg("trust")), "--yes");
    project.add_pack("raw");
    assert!(!lists(&mut client, "raw"));

    assert_mentions(
        &project.trust(),
        "capabilities: workspace, run (write), evidence (review), cache",
    );
    assert_eq!(unruly(&mut client, "count", ""), 1);
    project.write(
        ".trw/packs.lock",
        project.read(".trw/packs.lock").replace("\"review\"", "\"build\""),
    );
    client.fails("untrusted", "unruly", json!({"act": "count"}));
}

#[test]
fn a_project_can_lower_a_limit_freely_and_needs_trust_to_raise_it() {
    let (project, mut client) = Project::with_unruly("");
    let allocate = |size: u32| json!({"act": "allocate", "size": size});
    project.configure("packs: {unruly: {limits: {memory_mb: 16}}}");
    assert_mentions(&client.fails("limit_exceeded", "unruly", allocate(32)), "16 MiB");
    project.configure("packs: {unruly: {limits: {memory_mb: 400}}}");
    client.fails("untrusted", "unruly", allocate(300));
    assert_mentions(&project.trust(), "packs.unruly.limits.memory_mb: 400");
    client.ok("unruly", allocate(300));
}

#[test]
fn an_untrusted_project_cannot_raise_what_the_user_lowered() {
    let project = Project::with_config("packs: {code_navigation: {limits: {memory_mb: 1000}}}");
    project.write(
        project.home.join(".trw/config.yaml"),
        "packs: {code_navigation: {limits: {memory_mb: 1}}}",
    );
    let (mut client, _) = project.start_run("coding");
    assert_mentions(
        &client.fails("limit_exceeded", "trw_code_search", json!({"query": "invoice"})),
        "trw-mcp trust",
    );
    project.trust();
    client.ok("trw_code_search", json!({"query": "invoice"}));
}

#[test]
fn a_pack_with_a_taken_name_or_a_harmful_schema_is_left_out_and_reported() {
    let (project, mut client) = Project::with_unruly("");
    let lock = project.read(".trw/packs.lock");
    for (from, to, expected) in [
        ("\"unruly_record\"", "\"trw_deliver\"", "trw_deliver is already taken"),
        ("\"act\": {", "\"anything\": true, \"act\": {", "gives anything the schema true"),
    ] {
        project.write(".trw/packs.lock", lock.replace(from, to));
        project.trust();
        assert_eq!(
            pack_tools(&mut client),
            [
                "trw_code_search",
                "trw_code_symbol",
                "trw_before_edit_hint",
                "trw_build_check",
                "trw_review"
            ]
        );
        assert_mentions(&client.ok("trw_status", json!({}))["config_problems"], expected);
    }
    project.write(".trw/packs.lock", "{");
    assert_eq!(client.ok("trw_status", json!({}))["config_problems"][0]["file"], ".trw/packs.lock");
}

#[test]
fn a_stored_component_that_differs_from_the_lock_is_not_run() {
    let project = Project::new();
    project.add_pack("unruly");
    fs::copy(test_pack("raw"), &files_under(&project.home.join(".local/share"))[0]).unwrap();
    let (mut client, _) = project.start_run("coding");
    assert_mentions(&client.fails("pack_failed", "unruly", json!({"act": "count"})), "SHA-256");
    project.add_pack("unruly");
    assert_eq!(unruly(&mut client, "count", ""), 1);
}

#[test]
fn a_file_that_is_no_pack_is_refused_and_changes_nothing() {
    let project = Project::new();
    let whole = fs::read(test_pack("raw")).unwrap();
    for bytes in
        [b"hello".as_slice(), b"\0asm\x01\0\0\0", b"\0asm\x0d\0\x01\0", &whole[..whole.len() / 2]]
    {
        project.write("bad.wasm", bytes);
        assert_mentions(
            &refused(project.trw().args(["pack", "add", "--yes", "bad.wasm"])),
            "bad.wasm cannot be loaded",
        );
    }
    let bundled = test_pack("raw").with_file_name("trw_pack_verification.wasm");
    assert_mentions(
        &refused(project.trw().args(["pack", "add", "--yes"]).arg(bundled)),
        "already taken",
    );
    assert!(!project.project.join(".trw").exists());
}
