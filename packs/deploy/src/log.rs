//! `deploy_log`.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use trw_pack::environments::{self, Applied};
use trw_pack::{Result, page, tool};

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Log {
    /// Only what wrote to this one.
    environment: Option<String>,
    /// The next_before of the previous page.
    before: Option<u64>,
}

/// List the plans that were applied from this workspace, newest first: by which door, and how each step ended.
#[tool]
pub(crate) fn deploy_log(log: Log) -> Result<Value> {
    const MOST: usize = 20;
    let is_wanted = |applied: &Applied| {
        log.before.is_none_or(|before| applied.number < before)
            && log.environment.as_ref().is_none_or(|name| applied.writes.contains(name))
    };
    let wanted = environments::journal().filter(|applied| applied.as_ref().map_or(true, is_wanted));
    let found: Vec<_> = wanted.take(MOST + 1).collect::<Result<_>>()?;
    if let (Some(name), []) = (&log.environment, &found[..]) {
        environments::get(name)?;
    }
    let entries = page::fitting(found.iter().take(MOST).map(entry), page::LIST_BYTES);
    let next_before = (entries.len() < found.len()).then(|| found[entries.len() - 1].number);
    Ok(json!({"entries": entries, "next_before": next_before}))
}

fn entry(applied: &Applied) -> Value {
    let steps = applied
        .steps
        .iter()
        .map(|step| json!({"step": step.step, "outcome": step.outcome, "detail": step.detail}));
    json!({
        "number": applied.number,
        "plan": applied.plan,
        "tool": applied.tool,
        "summary": applied.summary,
        "door": applied.door,
        "started": applied.started,
        "ended": applied.ended,
        "outcome": applied.outcome,
        "has_backup": !applied.file_backups.is_empty() || !applied.outputs.is_empty(),
        "steps": page::fitting(steps, page::LIST_BYTES / 2),
    })
}
