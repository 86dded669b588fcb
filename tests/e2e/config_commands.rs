//! `trw-mcp config`.

use crate::support::*;

#[test]
fn the_list_names_the_layer_that_set_each_value() {
    let project = Project::with_config(
        "\nreview_gate_mode: BLOCK\ndeny_tools: [trw_review]\npin_ttl_hours: 2\n",
    );
    succeed(project.trw().args(["config", "set", "--user", "runs_root", "runs"]));
    let flags = ["--deny-tools", "trw_learn", "config", "list", "--json"];
    let rows: Value =
        serde_json::from_str(&succeed(project.trw().env("TRW_PIN_TTL_HOURS", "3").args(flags)))
            .unwrap();
    for (key, value, source) in [
        ("review_gate_mode", json!("block"), ".trw/config.yaml:2"),
        ("runs_root", json!("runs"), "~/.trw/config.yaml:1"),
        ("pin_ttl_hours", json!(3), "TRW_PIN_TTL_HOURS"),
        ("deny_tools", json!(["trw_review", "trw_learn"]), ".trw/config.yaml:3, --deny-tools"),
        ("defaults.backup_before_push", json!(true), "default"),
    ] {
        assert!(
            rows.as_array()
                .unwrap()
                .contains(&json!({"key": key, "value": value, "source": source})),
            "{key}: {rows}"
        );
    }
    assert_eq!(succeed(project.trw().args(["config", "get", "runs_root"])), "runs\n");
    assert_mentions(
        &refused(project.trw().args(["config", "get", "run_root"])),
        "did you mean runs_root",
    );
}

#[test]
fn setting_a_key_changes_its_line_alone() {
    let block = "# top\nenvironments:\n    # about staging\n    staging:   # beside\n        stage: live  # careful\n        path: '/srv'\n\n# end\n";
    let cases = [
        (
            "deny_tools:\n  # why\n  - trw_learn # ours\n",
            "deny_tools",
            "[trw_review]",
            "# why\n# ours\ndeny_tools: [trw_review]\n".into(),
        ),
        (
            "",
            "environments.a.path",
            "x # y: z",
            "environments:\n  a:\n    path: \"x # y: z\"\n".to_owned(),
        ),
        ("# only a comment", "pin_ttl_hours", "2", "# only a comment\npin_ttl_hours: 2\n".into()),
        (block, "environments.staging.stage", "build", block.replace("live", "build")),
        (
            block,
            "environments.staging.exclude",
            "[a, '*.log']",
            block.replace("'/srv'\n", "'/srv'\n        exclude: [a, \"*.log\"]\n"),
        ),
        (block, "environments.staging.path", "null", block.replace("        path: '/srv'\n", "")),
        (
            "environments: {a: {path: x}} # flow\n",
            "environments.a.stage",
            "build",
            "environments: {a: {path: x, stage: build}} # flow\n".into(),
        ),
        (
            "defaults:\n# later\n",
            "defaults.backup_before_push",
            "true",
            "defaults: {backup_before_push: true}\n# later\n".into(),
        ),
        (
            "packs.deploy.enabled: true\n",
            "packs.deploy.enabled",
            "false",
            "packs.deploy.enabled: false\n".into(),
        ),
        (
            "\u{feff}# a\r\npin_ttl_hours: 1\r\n",
            "pin_ttl_hours",
            "2",
            "\u{feff}# a\r\npin_ttl_hours: 2\r\n".into(),
        ),
    ];
    let project = Project::new();
    for (before, key, value, after) in cases {
        project.configure(before);
        project.set(key, value);
        assert_eq!(project.read(".trw/config.yaml"), after);
    }
}

#[test]
fn a_bad_key_or_value_is_refused_and_the_file_stays() {
    let project = Project::with_config("pin_ttl_hours: 1\n");
    project.write(
        project.home.join(".trw/config.yaml"),
        "environments: {mine: {ssh: host, path: /srv}}",
    );
    for (key, value, expected) in [
        ("pin_ttl_hours", "soon", "expected a number"),
        ("review_gate_mod", "block", "did you mean review_gate_mode"),
        ("environments.a.stage", "prod", "expected one of"),
        ("environments.a.ssh", "-oProxyCommand=x", "expected user@host"),
        ("environments.a.commands.b.run", "['dump -phunter2']", "an item of its own"),
        ("environments.mine.path", "/x", "would replace all of it"),
        ("platform_api_key", "secret", "not used"),
        ("task_root", "docs", "means nothing here"),
        ("a..b", "1", "is not a key"),
    ] {
        assert_mentions(&refused(project.trw().args(["config", "set", key, value])), expected);
        assert_eq!(project.read(".trw/config.yaml"), "pin_ttl_hours: 1\n");
    }
    project.configure("a: [");
    refused(project.trw().args(["config", "set", "pin_ttl_hours", "2"]));
    assert_eq!(project.read(".trw/config.yaml"), "a: [");
}
