//! `init-project`, `update-project` and `uninstall`.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::support::*;

fn run(project: &Project, arguments: &str) -> String {
    succeed(project.installed().args(arguments.split(' ')))
}

fn parsed(project: &Project, path: &str) -> Value {
    serde_json::from_str(&project.read(path)).unwrap()
}

#[test]
fn each_client_gets_its_entry_and_block_and_uninstall_leaves_no_trace() {
    let project = Project::new();
    let before = project.contents();
    assert_mentions(
        &run(&project, "init-project --ide all --dry-run"),
        ".codex/config.toml: set mcp_servers.trw",
    );
    assert_eq!(project.contents(), before);
    fs::remove_dir_all(project.cache()).unwrap();
    let said = run(&project, "init-project --ide all");
    assert!(
        said.contains("Compiling verification")
            && said.contains("codex: start it here and trust the project"),
        "{said}"
    );
    assert!(files_under(&project.cache()).len() >= 4);

    for path in [
        ".mcp.json",
        ".cursor/mcp.json",
        ".antigravitycli/settings.json",
        ".agents/mcp_config.json",
        ".gemini/settings.json",
    ] {
        assert_eq!(parsed(&project, path)["mcpServers"]["trw"]["command"], "trw-mcp", "{path}");
    }
    assert_eq!(
        parsed(&project, "opencode.json")["mcp"]["trw"],
        json!({"type": "local", "command": ["trw-mcp"], "enabled": true})
    );
    assert_mentions(
        &project.read(".codex/config.toml"),
        "[mcp_servers.trw]\ncommand = \"trw-mcp\"\nargs = []\nenv_vars = [\"TRW_SESSION_ID\"",
    );
    for path in
        ["CLAUDE.md", "AGENTS.md", "GEMINI.md", "ANTIGRAVITY.md", ".github/copilot-instructions.md"]
    {
        assert!(
            project.read(path).lines().count() <= 15
                && project.read(path).contains("trw_session_start"),
            "{path}"
        );
    }
    let installed = project.contents();
    assert_eq!(installed.len(), before.len() + 14);
    for again in ["init-project --ide all", "update-project"] {
        assert_mentions(&run(&project, again), "Nothing to change");
    }
    assert_mentions(&refused(project.installed().arg("uninstall")), "--yes");
    assert_eq!(project.contents(), installed);

    // Each default that the template shows is a real key with its real default.
    let config = || {
        project.start().request("resources/read", json!({"uri": "trw://framework/config"}))["result"].take()
    };
    let (defaults, template) = (config(), project.read(".trw/config.yaml"));
    let keys = template
        .lines()
        .filter_map(|line| line.strip_prefix("# "))
        .filter(|line| line.split(' ').count() == 2 && line.contains(": "));
    project.configure(&keys.collect::<Vec<_>>().join("\n"));
    assert_eq!((project.read(".trw/config.yaml").lines().count(), config()), (5, defaults));
    assert_eq!(project.start().ok("trw_status", json!({}))["config_problems"], json!([]));
    project.configure(&template);

    run(&project, "uninstall --yes");
    assert_eq!(project.contents(), before);
    assert_eq!(fs::read_dir(&project.project).unwrap().count(), 2);
}

#[test]
fn files_in_any_layout_keep_every_byte_and_are_restored_exactly() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut pick = |choices: &[&'static str]| choices[random.usize(..choices.len())];
    let project = Project::new();
    for _ in 0..25 {
        let (newline, mark, indent, end) = (
            pick(&["\n", "\r\n"]),
            pick(&["", "", "\u{feff}"]),
            pick(&["  ", "    ", "\t"]),
            pick(&["", "\n", "\n\n"]),
        );
        let other = r#""other": {"command": "x", "env": {"KEY": "hush"}}"#;
        let strict = [
            "",
            "{}",
            "{ }",
            "{\"z\": 1}",
            "{\"mcpServers\":{}}",
            "{\n>\"mcpServers\": {\n>>OTHER\n>},\n>\"a\": [1,2]\n}",
        ];
        let loose = [
            "// ours\n{\n>\"mcp\": {\n>>OTHER // why\n>}\n}",
            "{\n>/* none */\n>\"mcp\": {OTHER,},\n}",
            "// nothing yet",
            "{\"$schema\": \"https://x/y\"}",
        ];
        let toml = [
            "",
            "# mine\nb.x = 1\na = 2\nb.y = 3",
            "[mcp_servers.other]\ncommand = 'x' # why\n[mcp_servers.other.env]\nKEY = 'hush'\n\n[z]",
            "mcp_servers = { other = { command = 'x' } }",
            "mcp_servers.other.command = 'x'",
        ];
        let markdown = [
            "",
            "# Rules",
            "```\n<!-- trw:start -->\n```\nSee `<!-- trw:end -->`.",
            "```\nnever closed",
            "````\n```\n<!-- trw:start -->\nmine\n<!-- trw:end -->\n```\n````",
            "    <!-- trw:start -->\n    mine\n    <!-- trw:end -->",
        ];
        for (path, texts) in [
            (".mcp.json", &strict[..]),
            ("opencode.jsonc", &loose),
            (".codex/config.toml", &toml),
            ("AGENTS.md", &markdown),
        ] {
            let text = pick(texts).replace("OTHER", other);
            let text = if path == "AGENTS.md" { text } else { text.replace('>', indent) };
            project.write(path, format!("{mark}{text}{end}").replace('\n', newline));
        }
        let before = project.contents();
        run(&project, "init-project --ide claude-code,opencode,codex");
        let installed = project.contents();
        assert!(
            !installed.contains_key("opencode.json")
                && !installed[".trw/installed.json"].contains("hush")
        );
        for (path, old) in before.iter().filter(|(path, _)| !path.starts_with("src")) {
            let mut new = installed[path].chars();
            assert!(
                old.chars().filter(|c| !c.is_whitespace()).all(|c| new.any(|other| other == c)),
                "{old:?} became {:?}",
                installed[path]
            );
            assert!(installed[path].contains("trw-mcp"), "{old:?}");
            assert!(
                !old.contains("\r\n") || !installed[path].replace("\r\n", "").contains('\n'),
                "{:?}",
                installed[path]
            );
        }
        assert_mentions(&run(&project, "update-project"), "Nothing to change");
        run(&project, "uninstall --yes");
        assert_eq!(project.contents(), before);
    }
}

#[test]
fn what_the_user_added_after_the_install_survives_the_uninstall() {
    let project = Project::new();
    run(&project, "init-project --ide claude-code,codex,opencode");
    project.write(
        ".mcp.json",
        project
            .read(".mcp.json")
            .replace("\"trw\": {", "\"other\": {\"command\": \"x\"},\n    \"trw\": {"),
    );
    project.write(
        ".codex/config.toml",
        format!("model = 'm'\n\n# theirs\n{}\n[z]\na = 1\n", project.read(".codex/config.toml")),
    );
    project.write("CLAUDE.md", format!("# Before\n\n{}After\n", project.read("CLAUDE.md")));
    project.write(
        "opencode.json",
        project.read("opencode.json").replacen(
            '{',
            "{\n  \"$schema\": \"https://opencode.ai/config.json\",",
            1,
        ),
    );
    project.configure("review_gate_mode: block");
    learn(&mut project.start(), json!({"summary": "kept"}));
    run(&project, "uninstall --yes");
    assert_eq!(parsed(&project, ".mcp.json"), json!({"mcpServers": {"other": {"command": "x"}}}));
    let codex = project.read(".codex/config.toml");
    assert!(
        ["model = 'm'", "# theirs", "a = 1"].iter().all(|kept| codex.contains(kept))
            && !codex.contains("trw"),
        "{codex}"
    );
    assert_eq!(project.read("CLAUDE.md"), "# Before\nAfter\n");
    assert!(!project.project.join("opencode.json").exists());
    assert_eq!(
        (project.learning_files().len(), project.read(".trw/config.yaml")),
        (1, "review_gate_mode: block".into())
    );
    run(&project, "uninstall --yes --purge");
    assert!(!project.project.join(".trw").exists());
}

#[test]
fn a_customised_entry_is_kept_in_any_spelling() {
    for (path, text) in [
        (".mcp.json", r#"{"mcpServers": {"trw": {"command": "trw-mcp", "env": {"A": "b"}}}}"#),
        (".mcp.json", r#"{"mcpServers": {"trw": {"command": "uvx", "args": ["trw-mcp"]}}}"#),
        (".mcp.json", r#"{"mcpServers": {"memory": {"command": "/opt/trw-mcp"}}}"#),
        (".cursor/mcp.json", r#"{"mcpServers": {"TRW": {"url": "http://127.0.0.1:3000/mcp"}}}"#),
        (
            "opencode.json",
            r#"{"mcp": {"trw": {"type": "local", "command": ["trw-mcp"], "enabled": false}}}"#,
        ),
        (".codex/config.toml", "[mcp_servers.\"trw\"]\ncommand = 'trw-mcp'\nargs = ['-v']"),
        (
            ".codex/config.toml",
            "[mcp_servers.trw]\ncommand = 'trw-mcp'\nenabled_tools = ['trw_claude_md_sync']",
        ),
        (".codex/config.toml", "mcp_servers.trw = { command = 'trw-mcp', required = true }"),
        (".codex/config.toml", "[mcp_servers]\ntrw.command = 'trw-mcp'\ntrw.env.A = 'b'"),
    ] {
        let project = Project::new();
        project.write(path, text);
        project.write("opencode.jsonc", "{}");
        for command in ["init-project --ide all", "uninstall --yes"] {
            assert_mentions(&run(&project, command), &format!("{path}: your own entry"));
            assert_eq!(project.read(path), text);
        }
    }
}

#[test]
fn a_file_that_does_not_parse_is_left_alone_with_the_entry_printed() {
    for (path, text, expected) in [
        (".mcp.json", "{\"mcpServers\": {\"a\": {},}}", "\"alwaysLoad\": true"),
        (".mcp.json", "// Claude Code loads nothing from this\n{}", "line 1"),
        (".mcp.json", "{\"mcpServers\": []}", "not an object"),
        (".mcp.json", "{\"mcpServers\": {}, \"mcpServers\": {}}", "twice"),
        (".codex/config.toml", "\nkey = hush hush", "[mcp_servers.trw]"),
        ("CLAUDE.md", "<!-- trw:start -->\nmine", "line 1 has no partner"),
    ] {
        let project = Project::new();
        project.write(path, text);
        let error = refused(project.installed().args(["init-project", "--ide", "all"]));
        assert!(
            error.contains(path) && error.contains(expected) && !error.contains("hush"),
            "{error}"
        );
        assert_eq!(project.read(path), text);
        assert!(project.project.join(".gemini/settings.json").exists());
    }
}

#[test]
fn a_link_between_instruction_files_stays_and_any_other_is_refused() {
    let project = Project::new();
    project.write("AGENTS.md", "# Rules\n");
    project.link("CLAUDE.md", "AGENTS.md");
    project.write("../outside.md", "");
    project.link("GEMINI.md", "../outside.md");
    project.link("ANTIGRAVITY.md", "src/ledger.py");
    let before = project.contents();
    let error = refused(project.installed().args(["init-project", "--ide", "all"]));
    assert!(error.contains("GEMINI.md") && error.contains("ANTIGRAVITY.md"), "{error}");
    assert!(
        project.project.join("CLAUDE.md").is_symlink()
            && project.read("AGENTS.md").matches("trw:start").count() == 1
    );
    run(&project, "uninstall --yes");
    assert_eq!(project.contents(), before);
}

#[test]
fn a_project_that_the_python_server_set_up_updates_cleanly() {
    let project =
        Project::with_config("task_root: docs # theirs\nplatform_api_key: hush\ndebug: false\n");
    project.write(
        ".cursor/mcp.json",
        r#"{"mcpServers": {"trw": {"command": "trw-mcp", "args": ["--debug"]}}}"#,
    );
    let tools = json!((0..46).map(|n| format!("trw_tool_{n}")).collect::<Vec<_>>());
    let theirs = format!(
        "[mcp_servers.trw]\ncommand = \"trw-mcp\"\nargs = [\"--debug\"]\nenabled_tools = {tools}\n"
    );
    let hook =
        |script: &str| json!({"hooks": [{"command": format!("sh .claude/hooks/{script}.sh")}]});
    project.write(".claude/settings.json", json!({"hooks": {"PreToolUse": [hook("pre-tool-deliver-gate"), hook("session-start"), hook("stop")]}}).to_string());
    project.write(".trw/managed-artifacts.yaml", "hooks: [session-start.sh, stop.sh]");
    for (script, text) in
        [("pre-tool-deliver-gate", "# TRW"), ("session-start", "# my own"), ("stop", "# TRW")]
    {
        project.write(format!(".claude/hooks/{script}.sh"), text);
    }
    project.write(
        "opencode.jsonc",
        "{\"mcp\": {\"trw\": {\n// why\n\"command\": [\"trw-mcp\", \"--debug\"]}}}",
    );
    project.write(".codex/config.toml", format!("{theirs}\n[mcp_servers.trw.env]\nMINE = \"1\"\n"));
    project.write("AGENTS.md", "<!-- TRW:BEGIN -->\nold\n<!-- TRW:END -->\nMine\n\n<!-- trw:start -->\nold\n<!-- trw:end -->\n");
    project.write(".aider/instructions.md", "Mine\n<!-- trw:start -->\nold\n<!-- trw:end -->\n");
    let said = run(&project, "update-project");
    assert!(said.contains("Rotate") && !said.contains("hush"), "{said}");
    assert_eq!(parsed(&project, ".cursor/mcp.json")["mcpServers"]["trw"]["args"], json!([]));
    assert_eq!(
        parsed(&project, ".claude/settings.json")["hooks"]["PreToolUse"],
        json!([hook("session-start")])
    );
    assert!(
        project.read("opencode.jsonc").contains("// why")
            && !project.read("opencode.jsonc").contains("--debug")
    );
    let codex = project.read(".codex/config.toml");
    assert!(
        !codex.contains("enabled_tools") && codex.contains("[mcp_servers.trw.env]\nMINE = \"1\""),
        "{codex}"
    );
    assert!(
        !project.read("AGENTS.md").contains("\nold") && !project.project.join("CLAUDE.md").exists()
    );
    assert_eq!(project.read(".trw/config.yaml"), "task_root: docs # theirs\ndebug: false\n");
    assert_eq!(project.read(".trw/credentials.yaml"), "platform_api_key: hush\n");
    assert_eq!(
        fs::metadata(project.project.join(".trw/credentials.yaml")).unwrap().permissions().mode()
            & 0o777,
        0o600
    );
    assert!(!project.git(&["status", "--porcelain", "-uall"]).contains("credentials"));
    assert_mentions(&run(&project, "doctor"), "mean nothing here: task_root, debug");

    assert_mentions(
        &refused(project.installed().args(["init-project", "--ide", "aider"])),
        "2026-07-11",
    );
    run(&project, "uninstall --yes");
    assert_eq!(
        [project.read("AGENTS.md"), project.read(".aider/instructions.md")],
        ["Mine\n", "Mine\n"]
    );
}

#[test]
fn clients_are_detected_and_an_executable_that_is_not_on_path_is_named_in_full() {
    let project = Project::new();
    project.write(".gemini/settings.json", "{}");
    project.link("../clients/codex", BINARY);
    let said = succeed(project.trw().env("PATH", project.root.join("clients")).arg("init-project"));
    assert!(
        said.contains("Found codex (codex on PATH)\nFound gemini-cli (.gemini)")
            && !said.contains("claude"),
        "{said}"
    );
    let command =
        || parsed(&project, ".gemini/settings.json")["mcpServers"]["trw"]["command"].take();
    assert_eq!(command(), fs::canonicalize(BINARY).unwrap().to_str().unwrap());
    run(&project, "update-project");
    assert_eq!(command(), "trw-mcp");
    run(&project, "uninstall --yes");
    assert_eq!(project.read(".gemini/settings.json"), "{}");
}
