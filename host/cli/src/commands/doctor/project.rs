//! The checks of the config, the runs and the tool list.

use anyhow::Result;
use trw_kernel::Kernel;
use trw_state::config::ResolutionMode;

use super::Check;
use crate::commands::gc::is_stale;
use crate::launch::{Opened, variable};
use crate::mcp::listing_bytes;

/// Cursor warns above 40 tools, and models choose worse well before a list is this long.
const MOST_TOOLS: usize = 40;
const MOST_BYTES: usize = 24_000;

pub(super) fn config(Opened { config, .. }: &Opened, kernel: &Kernel) -> Vec<Check> {
    let step = if config.is_unguarded() {
        "Mend it: until then only the kernel is served."
    } else {
        "Mend it; a running server sees the edit."
    };
    let mut checks: Vec<_> = kernel
        .problems()
        .iter()
        .map(|problem| Check::fail("config", problem.to_string(), step))
        .collect();
    let inert: Vec<_> = config.inert_keys().map(String::as_str).collect();
    if !inert.is_empty() {
        checks.push(Check::pass(
            "config",
            format!("these keys of the Python server mean nothing here: {}", inert.join(", ")),
        ));
    } else if checks.is_empty() {
        checks.push(Check::pass("config", "no problems"));
    }
    if kernel.awaits_trust() {
        checks.push(Check::warn(
            "trust",
            "the project's environments, outside packs, raised limits, hosts and folders do not count yet",
            "Run `trw-mcp trust`.",
        ));
    }
    checks
}

pub(super) fn runs(opened: &Opened) -> Result<Vec<Check>> {
    let Opened { project, config, .. } = opened;
    let (listing, pins) = (project.runs(config).unfinished(usize::MAX)?, project.pins().current()?);
    let mut checks: Vec<_> = listing
        .unreadable
        .iter()
        .map(|error| Check::fail("runs", error.to_string(), "Mend that file."))
        .collect();
    if project.pins().is_damaged()? {
        checks.push(Check::warn(
            "pins",
            ".trw/runtime/pins.json is damaged",
            "Resume a run with trw_adopt_run, which sets the file aside.",
        ));
    }
    let own = variable("TRW_SESSION_ID");
    let described =
        listing.runs.iter().take(5).map(|run| match project.pins().holder(&pins, &run.id) {
            Some(holder) if own.as_ref().is_some_and(|own| *own == *holder.session) => {
                format!("{} is yours, by TRW_SESSION_ID", run.id)
            }
            Some(holder) if holder.process_is_alive => {
                format!("{} is in use by session {}", run.id, holder.session)
            }
            _ => format!("{} is free for trw_adopt_run", run.id),
        });
    let summary = [format!("{} unfinished", listing.runs.len())]
        .into_iter()
        .chain(described)
        .collect::<Vec<_>>()
        .join("; ");
    let mut check = match listing.runs.iter().filter(|run| is_stale(opened, &pins, run)).count() {
        0 => Check::pass("runs", summary),
        stale => Check::warn(
            "runs",
            summary,
            format!("`trw-mcp gc` marks the {stale} stale ones abandoned."),
        ),
    };
    if !listing.runs.is_empty() {
        check.next_step.get_or_insert_with(|| "`trw-mcp runs RUN_ID` shows a run. A session keeps its pin across restarts only with TRW_SESSION_ID.".into());
    }
    checks.push(check);
    Ok(checks)
}

pub(super) fn schemas(Opened { config, .. }: &Opened, kernel: &Kernel) -> Check {
    let surfaces = kernel.surfaces();
    let (task_type, largest) = surfaces
        .iter()
        .rev()
        .max_by_key(|(_, tools)| listing_bytes(tools))
        .expect("there is always the one with no run");
    let (count, bytes) = (largest.len(), listing_bytes(largest));
    let whose = task_type.as_ref().map_or("every".into(), |name| format!("a {name}"));
    let message = format!(
        "by the config, {whose} session lists {count} tools in {bytes} bytes, and none lists more"
    );
    if config.tool_resolution_mode == ResolutionMode::All {
        let places = config
            .entries()
            .filter(|(key, _)| *key == "tool_resolution_mode")
            .map(|(_, entry)| entry.place.file.as_str());
        Check::warn(
            "schemas",
            message,
            format!(
                "tool_resolution_mode is all, in {}; standard lists only the task's tools.",
                places.last().unwrap_or_default()
            ),
        )
    } else if count > MOST_TOOLS || bytes > MOST_BYTES {
        Check::warn(
            "schemas",
            message,
            "Shorten task_packs, or use deny_tools. `trw-mcp tools` shows each list.",
        )
    } else {
        Check::pass("schemas", message)
    }
}
