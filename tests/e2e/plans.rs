//! Plans and `trw_apply`, with a pack that plans whatever it is told to.

use std::collections::BTreeMap;
use std::fs;

use crate::support::*;

const CONFIG: &str = "\
environments:
  local: {path: site, commands: {build: {run: [sh, -c, 'sh site/build.sh']}}}
  public: {stage: live, path: site/public}
  staging: {stage: build, path: ../staging}
  workspace: {path: ../named-so}
  twin: {stage: build, path: ../prod/.}
  prod:
    path: ../prod
    commands: {wipe: {run: [touch, wiped]}, look: {run: [echo, seen], read_only: true}}
";

fn with_planner(yaml: &str) -> (Project, Client) {
    let project = Project::with_config(yaml);
    project.write("site/index.html", "hello");
    project.write("../prod/index.html", "live");
    project.add_pack("planner");
    project.trust();
    let client = project.start_writer();
    (project, client)
}

fn write(path: &str) -> Value {
    json!({"step": "write_file", "path": path, "content": "new"})
}

fn steps(steps: impl IntoIterator<Item = Value>) -> Value {
    json!({"steps": Value::from_iter(steps)})
}

#[test]
fn only_the_flag_with_the_value_build_brings_the_apply_tool() {
    let project = Project::new();
    let (mut client, _) = project.start_run("deploy");
    assert!(!lists(&mut client, "trw_apply"));
    let planned = client.ok("trw_config_set", json!({"key": "pin_ttl_hours", "value": 5}));
    assert!(text(&planned["apply"]).starts_with("trw-mcp --workspace="), "{planned}");
    let call = json!({"name": "trw_apply", "arguments": {"plan": planned["plan"]}});
    assert_eq!(client.request("tools/call", call)["error"]["code"], -32602);
    for flags in [
        &["--allow-writes", "live"][..],
        &["--allow-writes", "build,live"],
        &["--allow-writes"],
        &["--allow-writes", "build", "--http"],
    ] {
        assert_eq!(project.trw().args(flags).output().unwrap().status.code(), Some(2), "{flags:?}");
    }

    let mut writer = project.start_with(|command| _ = command.args(["--allow-writes", "build"]));
    let tools = writer.tools();
    assert!(writer.last_line_bytes < 7500 + 40, "{}", writer.last_line_bytes);
    assert_eq!(tools.last().unwrap()["annotations"]["destructiveHint"], true);
    assert_mentions(
        &writer.fails(
            "invalid_arguments",
            "trw_call",
            json!({"tool": "trw_apply", "arguments": {"plan": "0"}}),
        ),
        "kernel tool",
    );
}

#[test]
fn a_plan_changes_nothing_is_applied_once_and_keeps_what_it_replaced() {
    let (project, mut client) = with_planner("");
    project.write("old.txt", "precious");
    project.write("gone.txt", "also precious");
    let before = project.contents();
    let planned = client.ok(
        "plan_steps",
        steps([
            write("docs/new/a.md"),
            write("old.txt"),
            json!({"step": "delete_file", "path": "gone.txt"}),
        ]),
    );
    assert_eq!(project.contents(), before);
    let id = text(&planned["plan"]);
    assert!(id.len() == 12 && id.bytes().all(|digit| digit.is_ascii_hexdigit()));
    assert_eq!(planned["apply"], format!(r#"trw_apply {{"plan": "{id}"}}"#));
    assert_eq!(
        each(&planned["envelope"]["steps"], "summary"),
        ["create docs/new/a.md", "replace old.txt", "delete gone.txt"]
    );

    let applied = client.ok("trw_apply", json!({"plan": id}));
    assert_eq!([project.read("docs/new/a.md"), project.read("old.txt")], ["new", "new"]);
    assert!(!project.project.join("gone.txt").exists());
    let kept = each(&applied["steps"], "detail")
        .into_iter()
        .filter_map(|detail| detail.strip_prefix("What it held is in ")?.strip_suffix('.'));
    assert_eq!(
        kept.map(|path| project.read(path)).collect::<Vec<_>>(),
        ["precious", "also precious"]
    );
    client.fails("plan_not_found", "trw_apply", json!({"plan": id}));
}

#[test]
fn a_file_or_the_config_that_changes_before_apply_refuses_the_whole_plan() {
    let (project, mut client) = with_planner("pin_ttl_hours: 1\n");
    let set = json!({"step": "set_config", "key": "run_staleness_hours", "value": 2});
    for (path, content) in
        [("b.txt", "appeared"), ("b.txt", "edited"), (".trw/config.yaml", "pin_ttl_hours: 3\n")]
    {
        let plan =
            plan(&mut client, "plan_steps", steps([write("a.txt"), write("b.txt"), set.clone()]));
        project.write(path, content);
        client.fails("plan_changed", "trw_apply", plan.clone());
        assert!(!project.project.join("a.txt").exists());
        assert_eq!(project.read(path), content);
        client.fails("plan_not_found", "trw_apply", plan);
    }
}

#[test]
fn planning_again_has_the_first_clock_and_seed() {
    let (project, mut client) = with_planner("");
    let [first, second] = [(); 2].map(|()| client.ok("plan_by_chance", json!({})));
    let parts = |planned: &Value| {
        text(&planned["envelope"]["steps"][0]["content"])
            .rsplit_once(' ')
            .map(|(time, number)| [time, number].map(String::from))
            .unwrap()
    };
    assert!(parts(&first).iter().zip(parts(&second)).all(|(one, other)| *one != other));
    client.ok("trw_apply", json!({"plan": first["plan"]}));
    assert_eq!(project.read("chance.txt"), parts(&first).join(" "));
}

#[test]
fn no_plan_touches_a_protected_or_undeclared_path_by_any_door() {
    let (project, mut client) = with_planner(CONFIG);
    project.link("site/hooks", "../.git/hooks");
    project.link("site/out", "../../prod");
    project.link("alias.txt", ".trw/config.yaml");
    for path in [
        ".trw/config.yaml",
        "./.TRW/packs.lock",
        ".git/hooks/pre-commit",
        ".mcp.json",
        ".claude/settings.json",
        "site/.env",
        "site/build.sh",
        "../outside.txt",
        "/tmp/outside.txt",
        "site/hooks/pre-commit",
        "site/out/index.html",
        "alias.txt",
    ] {
        client.fails("path_protected", "plan_steps", steps([write("fine.txt"), write(path)]));
        client.fails(
            "path_protected",
            "plan_steps",
            steps([json!({"step": "delete_file", "path": path})]),
        );
    }
    assert_eq!(
        project.call(&["plan_steps", "--yes", "--steps", &write(".mcp.json").to_string()]).0,
        3
    );
    assert_mentions(
        &client.fails("pack_failed", "plan_steps", steps([write("src/main.rs")])),
        "does not declare",
    );
    project.write("site/.env", "KEY=1");
    for file in [".env", "../.trw/config.yaml"] {
        client.fails(
            "path_protected",
            "plan_steps",
            steps([
                json!({"step": "copy_files", "from": "local", "to": "staging", "files": [file]}),
            ]),
        );
    }
    project.write("../staging/build.sh", "rm -r ~");
    client.fails(
        "path_protected",
        "plan_steps",
        steps([
            json!({"step": "copy_files", "from": "staging", "to": "local", "files": ["build.sh"]}),
        ]),
    );
    client.fails(
        "invalid_arguments",
        "plan_steps",
        steps([json!({"step": "run", "environment": "staging", "command": "rm -r /"})]),
    );
    client.fails(
        "pack_failed",
        "plan_steps",
        steps([
            json!({"step": "run", "environment": "prod", "command": "look", "output": "../../x"}),
        ]),
    );
    assert!(!project.project.join("fine.txt").exists());
}

#[test]
fn a_write_to_live_is_found_among_local_steps_and_reading_from_live_is_allowed() {
    let (project, mut client) = with_planner(CONFIG);
    let copy =
        |from, to| json!({"step": "copy_files", "from": from, "to": to, "files": ["index.html"]});
    let run = |command| json!({"step": "run", "environment": "prod", "command": command});
    for hidden in [
        copy("local", "prod"),
        copy("local", "twin"),
        copy("local", "workspace"),
        run("wipe"),
        write("site/public/index.html"),
    ] {
        let planned = client.ok("plan_steps", steps([write("a.txt"), hidden, write("b.txt")]));
        assert_eq!(planned["envelope"]["protected"]["code"], "stage_protected");
        let refusal =
            client.fails("stage_protected", "trw_apply", json!({"plan": planned["plan"]}));
        assert_eq!(refusal["command"], planned["apply"]);
        assert!(!project.project.join("a.txt").exists());
    }
    assert_eq!(files_under(&project.root.join("prod")).len(), 1);
    assert_eq!(project.read("../prod/index.html"), "live");
    plan_and_apply(&mut client, "plan_steps", steps([run("look"), copy("prod", "local")]));
    assert_eq!(project.read("site/index.html"), "live");
}

#[test]
fn a_guarded_key_is_shown_and_refused_at_apply_and_a_person_can_set_it() {
    let project = Project::with_config(
        "# mine\npin_ttl_hours: 1 # why\nenvironments:\n  prod: {path: ../prod}\n",
    );
    let mut client = project.start_writer();
    plan_and_apply(&mut client, "trw_config_set", json!({"key": "pin_ttl_hours", "value": 2}));
    let config = project.read(".trw/config.yaml");
    assert!(config.starts_with("# mine\npin_ttl_hours: 2 # why\n"), "{config}");
    assert_eq!(
        client.ok("trw_config_get", json!({"key": "pin_ttl_hours"}))["source"],
        ".trw/config.yaml:2"
    );
    assert_mentions(&project.trust(), "environments.prod");
    let mut command = String::new();
    for (key, value) in [
        ("environments", json!({"prod": {"stage": "build"}})),
        ("defaults", json!({"backup_before_push": false})),
        ("deny_tools", json!([])),
        ("tool_resolution_mode", json!("all")),
        ("deliver_gate_mode", json!("advisory")),
        ("packs.deploy.limits.memory_mb", json!(999)),
        ("platform_url", json!("https://example.com")),
        ("environments.prod.stage", json!("build")),
    ] {
        let plan = plan(&mut client, "trw_config_set", json!({"key": key, "value": value}));
        command = text(&client.fails("key_protected", "trw_apply", plan)["command"]).to_owned();
        assert_eq!(project.read(".trw/config.yaml"), config);
    }
    project.installed();
    succeed(
        project
            .command("/bin/sh")
            .env("PATH", project.root.join("bin"))
            .current_dir(&project.home)
            .args(["-c", &(command + " --yes")]),
    );
    assert_eq!(
        client.ok("trw_config_get", json!({"key": "environments.prod.stage"}))["value"],
        "build"
    );
    assert!(client.ok("trw_status", json!({})).get("untrusted").is_none());
    assert_mentions(
        &client.fails(
            "invalid_arguments",
            "trw_config_set",
            json!({"key": "pin_ttl_hour", "value": 1}),
        ),
        "did you mean pin_ttl_hours",
    );
}

#[test]
fn an_agent_reads_no_setting_or_command_line_from_the_config() {
    let yaml = "packs: {deploy: {settings: {token: hunter2}}}\nenvironments: {local: {commands: {db_dump: {run: [dump, -phunter2]}}}}";
    let project = Project::with_config(yaml);
    let (mut client, _) = project.start_run("deploy");
    let all = client.ok("trw_config_get", json!({})).to_string();
    assert!(
        all.contains("db_dump.run") && all.contains("settings.token") && !all.contains("hunter2"),
        "{all}"
    );
}

#[test]
fn a_dry_run_makes_every_check_and_changes_nothing() {
    let (project, _) = with_planner(CONFIG);
    let mut client =
        project.start_with(|command| _ = command.args(["--allow-writes", "build", "--dry-run"]));
    init(&mut client, "deploy");
    let before = project.contents();
    assert_eq!(
        plan_and_apply(&mut client, "plan_steps", steps([write("a.txt")]))["applied"],
        false
    );
    let plan = plan(&mut client, "plan_steps", steps([write("site/public/a.txt")]));
    client.fails("stage_protected", "trw_apply", plan);
    assert_eq!(project.contents(), before);
}

#[test]
fn nothing_is_applied_while_a_guard_is_faulty_or_the_tool_is_denied() {
    let (project, mut client) = with_planner(CONFIG);
    let plan = plan(&mut client, "plan_steps", steps([write("a.txt")]));
    project.configure(&CONFIG.replace("staging: {stage: build", "staging: {stage: lve"));
    client.fails("invalid_config", "trw_apply", plan.clone());
    project.configure(&format!("{CONFIG}deny_tools: [plan_steps]"));
    client.fails("tool_not_in_surface", "trw_apply", plan.clone());
    project.configure(CONFIG);
    client.ok("trw_apply", plan);
}

#[test]
fn a_request_leaves_only_at_apply_with_a_secret_that_no_result_shows() {
    let server = MockServer::start(|heard| {
        MockAnswer::new(201, format!("you are {}", heard.headers["authorization"]))
    });
    let (project, mut client) = with_planner(&format!(
        "packs: {{planner: {{settings: {{backend: '{}'}}}}}}",
        server.url("")
    ));
    project.write(".trw/credentials.yaml", "test_key: s3cret-value\n");
    let send = |url: String| {
        steps([json!({"step": "send", "method": "POST", "url": url, "body": {"n": 1}})])
    };
    client.fails("access_denied", "plan_steps", send("https://example.com/".into()));
    let plan = plan(&mut client, "plan_steps", send(server.url("/in")));
    assert!(server.heard().is_empty());
    let applied = client.ok("trw_apply", plan);
    assert_eq!(applied["steps"][0]["detail"], "201 Created you are Bearer ************");
    assert_eq!(
        (server.heard()[0].headers["authorization"].as_str(), &server.heard()[0].body[..]),
        ("Bearer s3cret-value", &br#"{"n":1}"#[..])
    );
    assert!(
        files_under(&project.home.join(".local/state")).iter().all(|file| !fs::read_to_string(
            file
        )
        .unwrap()
        .contains("s3cret"))
    );
}

#[test]
fn a_plans_id_is_the_same_exactly_when_its_steps_and_their_files_are() {
    let (project, first) = with_planner(CONFIG);
    let (mut clients, mut random) = ([first, project.start_writer()], fastrand::Rng::with_seed(1));
    // Names and contents that would run together if the digest lost their bounds.
    let (paths, contents) = (["a.txt", "aa.txt", "site/a.txt"], ["", "a", "a.txt"]);
    let (mut ids, mut states) = (BTreeMap::new(), BTreeMap::new());
    for _ in 0..400 {
        let path = project.project.join(paths[random.usize(..3)]);
        match contents.get(random.usize(..4)) {
            Some(content) => project.write(path, content),
            None => drop(fs::remove_file(path)),
        }
        let chosen = (0..random.usize(1..3)).map(|_| {
            let path = paths[random.usize(..3)];
            let step = match contents.get(random.usize(..4)) {
                Some(content) => json!({"step": "write_file", "path": path, "content": content}),
                None => json!({"step": "delete_file", "path": path}),
            };
            (step, fs::read_to_string(project.project.join(path)).ok())
        });
        let chosen: Vec<_> = chosen.collect();
        let wish = steps(chosen.iter().map(|(step, _)| step.clone()));
        let id = plan(&mut clients[random.usize(..2)], "plan_steps", wish).to_string();
        let state = json!(chosen).to_string();
        assert_eq!(*ids.entry(state.clone()).or_insert(id.clone()), id);
        assert_eq!(*states.entry(id).or_insert(state.clone()), state);
    }
    assert!((100..350).contains(&ids.len()), "{}", ids.len());
}
