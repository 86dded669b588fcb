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
    let readers: Vec<_> = CLIENTS.iter().filter(|client| client.reads(registry)).collect();
    let this = std::env::current_exe().and_then(|this| this.canonicalize()).unwrap_or_default();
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
            "enabled_tools hides trw_call, without which Codex reaches no pack",
            "Run `trw-mcp update-project`, or add it to that list.",
        );
    }
    if entry.command_line().is_empty() {
        return Check::warn(
            name,
            "the entry has no command, so nothing was started",
            "If it names a URL, keep `trw-mcp --http` running.",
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
    let is_this = executable.canonicalize().is_ok_and(|executable| executable == this);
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
    } else if !is_this {
        Check::warn(name, format!("{other}, though it reports the same version"), repoint)
    } else if took > SLOW_MS {
        Check::warn(
            name,
            started,
            "Codex waits only a second for a server; try again when the machine is less busy.",
        )
    } else {
        Check::pass(
            name,
            format!("{started}. If {} shows none: {}", readers[0].name, readers[0].trust_step),
        )
    }
}
