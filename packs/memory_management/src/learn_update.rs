//! `trw_learn_update`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use trw_pack::{Error, Result, memory, tool};

#[derive(Deserialize, Serialize, JsonSchema)]
pub(crate) struct Update {
    #[serde(skip_serializing)]
    learning_id: String,
    /// Recall shows only active ones by default.
    #[schemars(extend("enum" = ["active", "resolved", "obsolete", "obsolete_poisoned"]))]
    status: Option<String>,
    summary: Option<String>,
    detail: Option<String>,
    /// From 0 to 1.
    #[schemars(range(min = 0, max = 1))]
    impact: Option<f64>,
    /// Replaces all of them.
    tags: Option<Vec<String>>,
    #[serde(rename = "type")]
    #[schemars(extend("enum" = ["incident", "pattern", "convention", "hypothesis", "workaround"]))]
    kind: Option<String>,
    #[schemars(extend("enum" = ["unverified", "low", "medium", "high", "verified"]))]
    confidence: Option<String>,
    /// Whether it helped with your task.
    #[schemars(extend("enum" = ["helpful", "unhelpful"]))]
    feedback: Option<String>,
    /// Ids of learnings that this one replaces; they become obsolete.
    supersedes: Option<Vec<String>>,
    protection_tier: Option<String>,
    expires: Option<String>,
    nudge_line: Option<String>,
    task_type: Option<String>,
    phase_origin: Option<String>,
    team_origin: Option<String>,
    domain: Option<Vec<String>>,
    phase_affinity: Option<Vec<String>>,
    assertions: Option<Vec<serde_json::Map<String, Value>>>,
}

/// Correct, retire or rate a learning. Only the fields given change.
#[tool(record)]
pub(crate) fn trw_learn_update(update: Update) -> Result<Value> {
    let mut changes: serde_json::Map<String, Value> = serde_json::from_value(json!(update))?;
    changes.retain(|_, value| !value.is_null());
    if changes.is_empty() {
        return Err(Error::invalid_arguments("Nothing is to be changed.")
            .next_step("Pass a field, such as status."));
    }
    let changed = memory::update(&update.learning_id, &changes)?;
    Ok(
        json!({"status": "updated", "learning_id": update.learning_id, "changes": changed.join(", ")}),
    )
}
