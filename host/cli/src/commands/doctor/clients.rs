//! Whether each client can start the server, and whether what it starts is this program.

use std::path::Path;

use trw_setup::{CLIENTS, Entry, Registry, probe};
use trw_state::Folder;

use super::Check;

/// Codex sends its first request without the tools of a slower server.
const SLOW_MS: u128 = 1000;

pub(super) fn registrations(project: &Folder, start_any: bool) -> Vec<Check> {
    let found = trw_setup::registrations(project);
    if found.is_empty() {
        return vec![Check::fail(
            "clients",
            "no client of this project has the server",
            "Run `trw-mcp init-project`.",
        )];
    }
    let checks = found.into_iter().map(|(registry, found)| match found {
        Ok(found) => check(registry, &found.entry, project.root(), start_any),
        Err(error) => Check::fail(
            registry.path,
            format!("its client cannot read it: {error:#}"),
            "Mend it, then run `trw-mcp update-project`.",
        ),
    });
    checks.collect()
}

fn check(registry: &Registry, entry: &Entry, workspace: &Path, start_any: bool) -> Check {
    let name = registry.path;
    let this = std::env::current_exe().and_then(dunce::canonicalize).unwrap_or_default();
    let repoint = format!(
        "Run `trw-mcp update-project`, or if the entry is your own, set its command to {}.",
        this.display()
    );
    if entry.is_disabled() {
        return Check::fail(name, "the entry is switched off", "Switch it on in that file.");
    }
    if entry.hides_trw_call() {
        return Check::fail(
            name,
            "its list of tools hides trw_call, without which Codex reaches no pack",
            "Run `trw-mcp update-project`, or if the list is your own, allow trw_call in it.",
        );
    }
    if entry.command_line().is_empty() {
        return Check::warn(
            name,
            "the entry has no command, so nothing was started",
            "If it names a URL, keep `trw-mcp --http` running.",
        );
    }
    if entry.has_placeholders() {
        return Check::warn(
            name,
            "it has placeholders that only its client fills in, and was not started",
            "Ask the agent for trw_status to check it.",
        );
    }
    let executable = match entry.executable(workspace) {
        Ok(executable) => executable,
        Err(error) => {
            return Check::fail(
                name,
                format!("the client cannot start the server: {error}"),
                repoint,
            );
        }
    };
    let is_this = dunce::canonicalize(&executable).is_ok_and(|executable| executable == this);
    let other = format!(
        "it launches {}, which is not this executable, {}",
        executable.display(),
        this.display()
    );
    if !start_any && !entry.is_safe_to_start(workspace) {
        let step =
            "The entry comes with the repository: read it, then `trw-mcp doctor --yes` starts it.";
        return if is_this {
            Check::warn(name, "it has its own arguments or variables, and was not started", step)
        } else {
            Check::fail(name, other, format!("{repoint} {step}"))
        };
    }
    let hello = match probe(entry, workspace) {
        Ok(hello) => hello,
        Err(error) => {
            return Check::fail(
                name,
                format!("the client cannot start {}: {error}", executable.display()),
                format!("Mend what it says. Or: {repoint}"),
            );
        }
    };
    let took = hello.took.as_millis();
    let started =
        format!("{} answered in {took} ms with {} tools", executable.display(), hello.tools.len());
    if hello.version != env!("CARGO_PKG_VERSION") {
        Check::fail(name, format!("{other}; it reports version {:?}", hello.version), repoint)
    } else if !hello.tools.iter().any(|tool| tool == "trw_call") {
        Check::fail(
            name,
            format!("{started}, and trw_call is not among them"),
            "Look at deny_tools, in the entry and in the config.",
        )
    } else if let Some(served) =
        hello.status["workspace"].as_str().filter(|served| Path::new(served) != workspace)
    {
        Check::fail(
            name,
            format!("it serves {served}, not this project"),
            "Look at TRW_PROJECT_ROOT, --workspace and cwd in the entry.",
        )
    } else if hello.status["tool_resolution_mode"] == "all" {
        Check::warn(
            name,
            started,
            format!(
                "{} The mode standard lists only the task's tools.",
                hello.status["surface_reason"].as_str().unwrap_or_default()
            ),
        )
    } else if hello.status["session_id_source"] == "TRW_SESSION_ID" {
        let session = format!(
            "{started}, as session {} with the run {}",
            hello.status["session_id"], hello.status["run_id"]
        );
        Check::warn(
            name,
            session,
            "Every client started with that TRW_SESSION_ID shares the run; unset it to give each its own.",
        )
    } else if !is_this {
        Check::warn(name, format!("{other}, though it reports the same version"), repoint)
    } else if took > SLOW_MS {
        Check::warn(
            name,
            started,
            "Codex waits only a second for a server; try again when the machine is less busy.",
        )
    } else {
        let reader = CLIENTS.iter().find(|client| client.reads(registry));
        let trust =
            reader.map(|client| format!(". If {} shows none: {}", client.name, client.trust_step));
        Check::pass(name, started + &trust.unwrap_or_default())
    }
}
