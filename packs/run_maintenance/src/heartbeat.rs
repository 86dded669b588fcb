//! `trw_heartbeat`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use trw_pack::{Result, run, tool};

#[derive(Deserialize, Serialize, JsonSchema)]
pub(crate) struct Heartbeat {
    /// What the run is waiting for.
    #[serde(default)]
    message: String,
}

/// Show that an idle run is still being worked on, so that no other session takes it over.
#[tool(record)]
pub(crate) fn trw_heartbeat(heartbeat: Heartbeat) -> Result<Value> {
    run::append_event("heartbeat", &heartbeat)?;
    Ok(json!({"status": "recorded"}))
}
