//! `doctor`.

use std::os::unix::fs::PermissionsExt;

use crate::support::*;

/// The check of this name, after asserting that the exit status agrees with the report.
fn check(project: &Project, name: &str, flags: &[&str]) -> Value {
    let output = project.installed().args(["doctor", "--json"]).args(flags).output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(report["ok"], output.status.success());
    assert_eq!(report["ok"], !each(&report["checks"], "status").contains(&"fail"));
    let checks = report["checks"].as_array().unwrap();
    assert!(checks.iter().all(|check| check["status"] == "pass" || check["next_step"].is_string()));
    checks.iter().find(|check| check["name"] == name).unwrap_or_else(|| panic!("{report}")).clone()
}

fn script(project: &Project, path: &str, body: &str) -> String {
    project.write(path, format!("#!/bin/sh\n{body}\n"));
    std::fs::set_permissions(project.project.join(path), std::fs::Permissions::from_mode(0o755))
        .unwrap();
    project.project.join(path).canonicalize().unwrap().display().to_string()
}

fn register(project: &Project, entry: Value) {
    project.write(".mcp.json", json!({"mcpServers": {"trw": entry}}).to_string());
}

#[test]
fn it_passes_after_a_clean_install_and_really_starts_each_entry() {
    let project = Project::new();
    assert_mentions(&check(&project, "clients", &[]), "init-project");
    succeed(project.installed().args(["init-project", "--ide", "all"]));
    let before = project.contents();
    let said = succeed(project.installed().arg("doctor"));
    assert_eq!(said.matches(&format!("with {} tools", KERNEL.len())).count(), 7, "{said}");
    assert_eq!(project.contents(), before);
}

#[test]
fn a_server_that_cannot_start_or_is_another_program_is_named() {
    let project = Project::with_config("deny_tool: [x]");
    let hello = json!({"jsonrpc": "2.0", "id": 1, "result": {"serverInfo": {"version": "0.62.0"}}});
    let listing = json!({"jsonrpc": "2.0", "id": 2, "result": {"tools": []}});
    let older =
        script(&project, "../old/trw-mcp", &format!("echo '{hello}'; echo '{listing}'; read -r _"));
    let chatty = script(&project, "../chatty/trw-mcp", "echo Welcome; read -r _");
    for (entry, expected) in [
        (json!({"command": "no-such-program"}), "nor one on PATH"),
        (json!({"command": "trw-mcp", "args": ["--tool-resolution-mode"]}), "a value is required"),
        (
            json!({"command": "trw-mcp", "env": {"TRW_DENY_TOOLS": "*"}}),
            "trw_call is not among them",
        ),
        (json!({"command": "trw-mcp", "env": {"TRW_PROJECT_ROOT": "src"}}), "not this project"),
        (json!({"command": "trw-mcp", "cwd": "nowhere"}), "cannot start"),
        (json!({"command": "trw-mcp", "disabled_tools": ["trw_call"]}), "hides trw_call"),
        (json!({"command": "trw-mcp", "env": {"TRW_CONFIG_STRICT": "1"}}), "deny_tool"),
        (json!({"command": chatty}), "not MCP"),
        (json!({"command": older}), "not this executable"),
    ] {
        register(&project, entry);
        let found = check(&project, ".mcp.json", &[]);
        assert_eq!(found["status"], "fail");
        assert_mentions(&found["message"], expected);
    }
    assert_mentions(&check(&project, "config", &[]), ".trw/config.yaml:1");
}

#[test]
fn a_command_that_the_repository_supplies_is_started_only_when_asked() {
    let project = Project::new();
    let wrapper = script(&project, "trw-mcp", ": > started; exec trw-mcp");
    for entry in [
        json!({"command": "./trw-mcp"}),
        json!({"command": "/bin/sh", "args": [wrapper]}),
        json!({"command": "trw-mcp", "env": {"PATH": project.project}}),
    ] {
        register(&project, entry);
        assert_mentions(&check(&project, ".mcp.json", &[]), "doctor --yes");
    }
    for arguments in
        [["uninstall", "--yes"], ["--http", "--no-token"], ["--workspace", "${workspaceFolder}"]]
    {
        register(&project, json!({"command": "trw-mcp", "args": arguments}));
        assert_mentions(&check(&project, ".mcp.json", &[]), "was not started");
    }
    assert!(!project.project.join("started").exists());
    register(&project, json!({"command": "./trw-mcp"}));
    assert_mentions(&check(&project, ".mcp.json", &["--yes"]), "the same version");
    assert!(project.project.join("started").exists());
}

#[test]
fn it_tells_whose_each_run_is_and_why_the_list_is_long() {
    let project = Project::with_config("tool_resolution_mode: all");
    let mut client = project.start_with_env("TRW_SESSION_ID", "mine");
    let run = init(&mut client, "planning");
    assert_mentions(&check(&project, "runs", &[]), &format!("{run} is in use by session mine"));
    client.kill();
    assert_mentions(&check(&project, "runs", &[]), &format!("{run} is free"));
    register(
        &project,
        json!({"command": "trw-mcp", "args": ["--tool-resolution-mode=standard"], "env": {"TRW_SESSION_ID": "mine"}}),
    );
    assert_mentions(&check(&project, ".mcp.json", &[]), &run);
    project.write(".trw/runtime/pins.json", "{");
    assert_eq!(check(&project, "pins", &[])["status"], "warn");
    assert_mentions(&check(&project, "schemas", &[])["next_step"], "all, in .trw/config.yaml");
}
