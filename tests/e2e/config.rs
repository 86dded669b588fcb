//! Layers, live reload and faults of the config.

use crate::support::*;

fn status(client: &mut Client) -> Value {
    client.ok("trw_status", json!({}))
}

fn mode(client: &mut Client) -> Value {
    status(client)["tool_resolution_mode"].take()
}

#[test]
fn a_file_as_people_save_it_reads_like_the_clean_one() {
    let clean = "tool_resolution_mode: all\ndeny_tools:\n  - trw_review\npacks:\n  run_maintenance:\n    enabled: false\n";
    let utf16: Vec<u8> =
        format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let project = Project::with_config(clean);
    let expected = pack_tools(&mut project.start());
    assert!(
        expected.contains(&"trw_code_search".into()) && !expected.contains(&"trw_review".into())
    );
    let texts = [
        format!("\u{feff}{clean}"),
        clean.replace('\n', "\r\n"),
        clean.replace("all", "ALL"),
        clean.replace("false", "No"),
        clean.replace("false", "\"false\""),
        clean.replace("\n  - ", " "),
        clean.replace("packs:\n  run_maintenance:\n    ", "packs.run_maintenance."),
        format!(
            "# ours\n---\n{clean}task_packs:\nframework_version: v26.1_TRW\ntarget_platforms: [claude-code]"
        ),
    ];
    for bytes in texts.into_iter().map(String::into_bytes).chain([utf16]) {
        project.write(".trw/config.yaml", &bytes);
        let mut client = project.start();
        assert_eq!(
            status(&mut client)["config_problems"],
            json!([]),
            "{}",
            String::from_utf8_lossy(&bytes)
        );
        assert_eq!(pack_tools(&mut client), expected);
    }
    for empty in ["", "\n", "# only a comment\n", "---\n"] {
        project.configure(empty);
        assert_eq!(status(&mut project.start())["config_problems"], json!([]), "{empty:?}");
    }
}

#[test]
fn flags_beat_variables_which_beat_the_project_which_beats_the_user() {
    let project = Project::new();
    project.write(project.home.join(".trw/config.yaml"), "tool_resolution_mode: all");
    assert_eq!(mode(&mut project.start()), "all");
    project.configure("tool_resolution_mode: standard");
    assert_eq!(mode(&mut project.start()), "standard");
    let mut by_variable = project.start_with_env("TRW_TOOL_RESOLUTION_MODE", "All");
    assert_mentions(&status(&mut by_variable)["surface_reason"], "TRW_TOOL_RESOLUTION_MODE");
    let mut flagged = project.start_with(|command| {
        _ = command.env("TRW_TOOL_RESOLUTION_MODE", "all").arg("--tool-resolution-mode=standard")
    });
    assert_eq!(mode(&mut flagged), "standard");
}

#[test]
fn deny_tools_is_the_union_of_all_layers_and_holds_on_every_route() {
    let project = Project::with_config("tool_resolution_mode: all\ndeny_tools: [trw_review]");
    project.write(project.home.join(".trw/config.yaml"), "deny_tools: ['trw_code_*']");
    let mut client = project.start_with(|command| {
        _ = command
            .env("TRW_DENY_TOOLS", "trw_heartbeat, trw_checkpoint")
            .arg("--deny-tools=*_events")
    });
    init(&mut client, "coding");
    for tool in
        ["trw_review", "trw_code_search", "trw_heartbeat", "trw_checkpoint", "trw_query_events"]
    {
        assert!(!lists(&mut client, tool), "{tool}");
        assert_mentions(&client.fails("tool_not_in_surface", tool, json!({})), "deny_tools");
        client.fails(
            "tool_not_in_surface",
            "trw_request_tool_access",
            json!({"tool_name": tool, "reason": REASON}),
        );
        assert!(client.call("trw_call", json!({"tool": tool})).is_err());
    }
    client.fails("tool_not_in_surface", "trw_call", json!({"tool": "trw_review"}));
    pass_build(&mut client);
}

#[test]
fn task_packs_replaces_a_list_or_defines_a_type() {
    let project = Project::with_config(
        "task_packs:\n  research: [run_maintenance]\n  audit: [code_navigation]",
    );
    let (mut client, _) = project.start_run("research");
    assert_eq!(
        pack_tools(&mut client),
        [
            "trw_heartbeat",
            "trw_pre_compact_checkpoint",
            "trw_query_events",
            "trw_instructions_sync"
        ]
    );
    init(&mut client, "audit");
    assert_eq!(
        pack_tools(&mut client),
        ["trw_code_search", "trw_code_symbol", "trw_before_edit_hint"]
    );
}

#[test]
fn an_edit_reaches_a_running_server_with_a_notice() {
    let project = Project::new();
    let mut client = project.start();
    assert_eq!(client.tool_names(), KERNEL);
    project.configure("tool_resolution_mode: all");
    client.wait_for(LIST_CHANGED);
    assert!(lists(&mut client, "trw_heartbeat"));
    std::fs::remove_file(project.project.join(".trw/config.yaml")).unwrap();
    client.wait_for(LIST_CHANGED);
    assert_eq!(client.tool_names(), KERNEL);
}

#[test]
fn each_problem_is_named_with_its_line_and_costs_that_key_alone() {
    let yaml = "tool_resolution_mode: all\nreview_gate_mod: block\ndeliver_gate_mode: strict\n\
        task_packs:\n  coding: [verificaton]\nplatform_api_key: sk-very-secret\ndeny_tools: [trw_reveiw]\n";
    let project = Project::with_config(yaml);
    let mut client = project.start();
    assert!(lists(&mut client, "trw_heartbeat"));
    for tool in ["trw_status", "trw_session_start"] {
        let problems = client.ok(tool, json!({}))["config_problems"].take();
        assert!(!problems.to_string().contains("very-secret"));
        let expected = [
            (2, "did you mean review_gate_mode?"),
            (3, "block_coding"),
            (5, "did you mean verification?"),
            (6, "rotate"),
            (7, "did you mean trw_review?"),
        ];
        assert_eq!(problems.as_array().unwrap().len(), expected.len(), "{problems}");
        for (line, message) in expected {
            let problem = problems
                .as_array()
                .unwrap()
                .iter()
                .find(|problem| problem["line"] == line)
                .unwrap();
            assert_eq!(problem["file"], ".trw/config.yaml");
            assert_mentions(problem, message);
        }
    }
}

#[test]
fn a_bad_edit_keeps_the_last_good_values() {
    let project = Project::with_config("tool_resolution_mode: all\ndeny_tools: [trw_review]");
    let mut client = project.start();
    let before = client.tool_names();
    for broken in [
        "tool_resolution_mode: al\ndeny_tools: {a: b}",
        "deny_tools: [trw_review\n  x: : y",
        "just words",
    ] {
        project.configure(broken);
        assert_eq!(client.tool_names(), before, "{broken}");
        assert_ne!(status(&mut client)["config_problems"], json!([]));
    }
}

#[test]
fn a_start_on_a_broken_guard_serves_the_kernel_only_until_it_is_mended() {
    for broken in [
        "platform_api_key: sk-very-secret\n\tdeny_tools: [",
        "<<<<<<< HEAD\ndeny_tools: [a]\n=======\ndeny_tools: [b]\n>>>>>>> theirs\n",
        "deny_tools: [trw_review]\ndeny_tools: []",
        "deny_tools:\n  -trw_review",
        "deny_tools: ['trw_[']",
        "packs: [verification]",
        "packs: {verification: {enabled: maybe}}",
    ] {
        let project = Project::with_config(broken);
        let mut client = project.start_with_env("TRW_TOOL_RESOLUTION_MODE", "all");
        init(&mut client, "research");
        assert_eq!(client.tool_names(), KERNEL, "{broken}");
        client.fails(
            "tool_not_in_surface",
            "trw_request_tool_access",
            json!({"tool_name": "trw_review", "reason": REASON}),
        );
        assert_eq!(
            client.fails("delivery_blocked", "trw_deliver", json!({}))["missing_gate"],
            "config"
        );
        let problem = status(&mut client)["config_problems"][0].take();
        assert!(
            problem["line"].is_u64() && !problem.to_string().contains("very-secret"),
            "{broken}: {problem}"
        );
        project.configure("");
        assert!(lists(&mut client, "trw_review"));
    }
}

#[test]
fn strict_mode_ends_start_up_on_any_problem() {
    let project = Project::with_config("tool_resolution_mod: all");
    let error = refused(project.trw().env("TRW_CONFIG_STRICT", "1"));
    assert_mentions(
        &error,
        ".trw/config.yaml:1: tool_resolution_mod: unknown key; did you mean tool_resolution_mode?",
    );
    project.start_with_env("TRW_CONFIG_STRICT", "0").ok("trw_status", json!({}));
    project.configure("task_root: docs");
    project.start_with_env("TRW_CONFIG_STRICT", "true").ok("trw_status", json!({}));
    assert_mentions(
        &refused(project.trw().env("TRW_CONFIG_STRICT", "yes").env("TRW_PIN_TTL_HOURS", "-1")),
        "TRW_PIN_TTL_HOURS",
    );
}

#[test]
fn a_guard_that_would_guard_nothing_is_reported() {
    for (yaml, expected) in [
        ("deliver_gate_task_type_overrides: {doc: block_all}", "did you mean docs?"),
        ("deny_tools: ['mcp__trw__*']", "there is no tool mcp__trw__*"),
        ("debug:\n  deny_tools: [trw_review]", "indented under debug"),
        ("deny_tool:", "did you mean deny_tools?"),
    ] {
        assert_mentions(
            &status(&mut Project::with_config(yaml).start())["config_problems"],
            expected,
        );
    }
}
