use super::*;

const TOOL: &str = "trw_instructions_sync";
const STALE: &str = "<!-- trw:start -->\nOld advice\n<!-- trw:end -->\n";

#[test]
fn only_the_block_changes_and_it_is_the_installers() {
    let project = Project::with_config(EVERY_TOOL);
    let (before, after) = ("\u{feff}# Ours  \r\n\r\n", "\r\nMore\tof ours");
    let stale = format!("{before}{}{after}", STALE.replace('\n', "\r\n"));
    project.write("CLAUDE.md", &stale);
    project.write("AGENTS.md", "No block here\n");
    let mut client = start_writing(&project);
    let plan = client.ok(TOOL, json!({}));
    assert_eq!(plan["files"], json!([{"path": "CLAUDE.md", "status": "update"}]));
    assert_eq!(project.read("CLAUDE.md"), stale);
    apply(&mut client, &plan).unwrap();
    let synced = project.read("CLAUDE.md");
    assert!(
        synced.starts_with(before) && synced.ends_with(after) && !synced.contains("Old advice")
    );
    let again = client.ok(TOOL, json!({}));
    assert_eq!((&again["plan"], text(&again["status"])), (&Value::Null, "up_to_date"));

    project.write("CLAUDE.md", &stale);
    succeed(project.installed().args(["init-project", "--ide", "claude-code"]));
    assert_eq!(project.read("CLAUDE.md"), synced);
}

#[test]
fn a_file_is_created_only_for_a_client_that_is_named() {
    let project = Project::with_config(EVERY_TOOL);
    project.start().fails("not_found", TOOL, json!({}));
    from_the_command_line(&project, &[TOOL, "--client", "copilot"]);
    from_the_command_line(&project, &[TOOL, "--client", "codex", "--target-dir", "src"]);
    assert_mentions(&project.read(".github/copilot-instructions.md"), "trw_session_start");
    assert_mentions(&project.read("src/AGENTS.md"), "trw_session_start");
}

#[test]
fn a_link_stays_a_link_and_its_file_is_written_once() {
    let project = Project::with_config(EVERY_TOOL);
    project.write("AGENTS.md", STALE);
    project.link("CLAUDE.md", "AGENTS.md");
    assert_eq!(
        each(&from_the_command_line(&project, &[TOOL])["steps"], "step"),
        ["replace AGENTS.md"]
    );
    assert!(project.project.join("CLAUDE.md").is_symlink());
}

#[test]
fn a_file_that_cannot_be_spliced_safely_is_named_and_left_alone() {
    let project = Project::with_config(EVERY_TOOL);
    project.write("CLAUDE.md", "Ours\n<!-- trw:start -->\nAlso ours\n");
    project.write("GEMINI.md", [b"Caf\xe9\n", STALE.as_bytes()].concat());
    let mut client = project.start();
    let failure = client.fails("cannot_sync", TOOL, json!({}));
    assert_mentions(&failure, "line 2 has no partner");
    assert_mentions(&failure, "not UTF-8");
    project.write("AGENTS.md", STALE);
    let plan = client.ok(TOOL, json!({}));
    assert_eq!(
        (text(&plan["status"]), each(&plan["envelope"]["steps"], "path")),
        ("partial", vec!["AGENTS.md"])
    );
}
