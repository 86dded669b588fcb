//! Finding the workspace, and staying inside it.

use std::path::Path;

use crate::support::*;

fn workspace_of(client: &mut Client) -> String {
    text(&client.ok("trw_status", json!({}))["workspace"]).to_owned()
}

fn shown(path: &Path) -> String {
    path.display().to_string()
}

#[test]
fn a_launch_from_a_subfolder_finds_the_root_and_creates_nothing() {
    let project = Project::new();
    let mut client =
        project.start_with(|command| _ = command.current_dir(project.project.join("src")));
    assert_eq!(workspace_of(&mut client), shown(&project.project));
    client.ok("trw_session_start", json!({}));
    assert_eq!(project.git(&["status", "--porcelain", "--ignored"]), "?? src/\n");
    init(&mut client, "coding");
    assert!(
        project.project.join(".trw/runs").is_dir() && !project.project.join("src/.trw").exists()
    );
}

#[test]
fn the_home_folder_and_the_root_are_never_the_workspace() {
    let project = Project::new();
    project.write(project.home.join(".trw/config.yaml"), "");
    for folder in [&project.home, Path::new("/")] {
        let mut client = project.start_with(|command| _ = command.current_dir(folder));
        assert_eq!(client.tool_names(), KERNEL);
        client.fails("no_workspace", "trw_init", json!({"task_name": "x"}));
        client.fails("no_workspace", "trw_status", json!({}));
        unlock(&mut client, "trw_code_search");
        client.fails("no_workspace", "trw_code_search", json!({"query": "x"}));
    }
    assert_eq!(files_under(&project.home.join(".trw")).len(), 1);
}

#[test]
fn from_the_home_folder_the_clients_roots_and_then_its_variable_decide() {
    let project = Project::new();
    let spaced = project.root.join("my project");
    project.write(spaced.join(".trw/config.yaml"), "tool_resolution_mode: all");
    let from_home = || {
        let mut command = project.trw();
        command.current_dir(&project.home).env("CLAUDE_PROJECT_DIR", project.project.join("src"));
        command
    };
    let mut client = Client::spawn(from_home(), Link::Sockets);
    client.initialize(json!({"roots": {}}));
    let request = client.wait_for("roots/list");
    let uri = format!("file://{}", shown(&spaced).replace(' ', "%20"));
    client.send(json!({"id": request["id"], "result": {"roots": [{"uri": uri}]}}));
    assert!(lists(&mut client, "trw_heartbeat"));
    assert_eq!(workspace_of(&mut client), shown(&spaced));
    assert_eq!(
        workspace_of(&mut Client::connect(from_home(), Link::Sockets)),
        shown(&project.project)
    );
}

#[test]
fn the_flag_beats_the_variable_which_beats_the_working_directory() {
    let project = Project::new();
    let [flagged, named, plain] = ["flagged", "named", "plain"].map(|name| project.root.join(name));
    for folder in [&flagged, &named, &plain] {
        project.write(folder.join("file"), "");
    }
    assert_eq!(
        workspace_of(&mut project.start_with_env("TRW_PROJECT_ROOT", &named)),
        shown(&named)
    );
    let mut both = project.start_with(|command| {
        _ = command.env("TRW_PROJECT_ROOT", &named).arg("--workspace").arg(&flagged)
    });
    assert_eq!(workspace_of(&mut both), shown(&flagged));
    assert_eq!(
        workspace_of(&mut project.start_with(|command| _ = command.current_dir(&plain))),
        shown(&plain)
    );
    assert_mentions(
        &refused(project.trw().args(["--workspace", "${workspaceFolder}"])),
        "${workspaceFolder}",
    );
}

#[test]
fn no_link_in_the_repository_leads_a_write_outside() {
    for (link, target) in [
        (".trw", "../outside"),
        (".trw/runs", "../../outside"),
        (".trw/runs/task", "../../../outside"),
        (".trw/runtime", "../../outside"),
        (".trw/.gitignore", "../../outside/victim"),
        (".trw/runtime/pins.json", "../../../outside/victim"),
        (".trw/runtime/pins.json.lock", "../../../outside/new"),
    ] {
        let project = Project::new();
        project.write("../outside/victim", "untouched");
        project.link(link, target);
        let failure =
            project.start().fails("storage_failed", "trw_init", json!({"task_name": "task"}));
        assert_mentions(&failure, ".trw/");
        assert_eq!(files_under(&project.root.join("outside")).len(), 1, "{link}");
        assert_eq!(project.read("../outside/victim"), "untouched");
    }
}

#[test]
fn a_log_that_is_a_link_is_not_written_through() {
    let project = Project::new();
    let (mut client, run) = project.start_run("coding");
    let source = project.read("src/ledger.py");
    project
        .link(&shown(&project.run_file(&run, "checkpoints.jsonl")), "../../../../../src/ledger.py");
    client.fails("storage_failed", "trw_checkpoint", json!({"message": "x"}));
    assert_eq!(project.read("src/ledger.py"), source);
}

#[test]
fn runs_root_cannot_leave_the_workspace() {
    for root in ["../outside", "/tmp", "a/../../b", ".git/hooks", "."] {
        let project = Project::with_config(&format!("runs_root: {root}"));
        let (mut client, run) = project.start_run("planning");
        assert!(project.run_file(&run, "run.yaml").exists());
        assert_eq!(client.ok("trw_status", json!({}))["config_problems"][0]["key"], "runs_root");
    }
}

#[test]
fn no_link_inside_the_repository_aims_a_write_or_a_deletion_at_the_users_files() {
    for (link, target) in [
        (".trw/runtime/owners", "../../src"),
        (".trw/runtime", "../src"),
        (".trw/.gitignore", "../src/ledger.py"),
        (".trw/runs", "../src"),
        (".trw", "src"),
    ] {
        let project = Project::new();
        project.link(link, target);
        project.commit();
        assert_mentions(
            &project.start().fails("storage_failed", "trw_init", json!({"task_name": "task"})),
            "link",
        );
        assert_eq!(project.git(&["diff", "--stat"]), "", "{link}");
        assert_eq!(files_under(&project.project.join("src")).len(), 1, "{link}");
    }
}

#[test]
fn strict_mode_also_holds_for_a_workspace_that_is_found_late() {
    let project = Project::with_config("deny_tool: [x]");
    let mut client = project.start_with(|command| {
        command
            .current_dir(&project.home)
            .env("CLAUDE_PROJECT_DIR", &project.project)
            .env("TRW_CONFIG_STRICT", "1");
        command.stderr(std::process::Stdio::null());
    });
    assert_eq!(client.wait_for_exit().code(), Some(1));
}
