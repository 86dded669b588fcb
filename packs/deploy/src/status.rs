//! `deploy_status`.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use trw_pack::environments::{self, Differences};
use trw_pack::{Result, page, tool};

use crate::operations::can_push;
use crate::push::last_push;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Status {
    /// Its name in the config.
    environment: String,
    /// The next_offset of the previous page.
    #[serde(default)]
    offset: usize,
}

/// Show an environment's stage, its last push, and which of its files differ from the local site's.
#[tool]
pub(crate) fn deploy_status(Status { environment, offset }: Status) -> Result<Value> {
    let environment = environments::get(&environment)?;
    let last_push = last_push(&environment.name)?.map(|push| json!({"number": push.number, "at": push.started, "door": push.door, "outcome": push.outcome}));
    let mut result = json!({
        "environment": environment.name,
        "stage": environment.stage,
        "agent_may_write": !environment.protected,
        "location": environment.location,
        "last_push": last_push,
    });
    if can_push(&environment).is_ok() {
        let Differences { only_local, changed, only_there, same, .. } =
            environments::compare(&environment.name)?;
        let lists =
            [("changed", &changed), ("only_local", &only_local), ("only_there", &only_there)];
        let all = lists.iter().flat_map(|(state, paths)| {
            paths.iter().map(move |path| json!({"path": path, "state": state}))
        });
        let files = page::fitting(all.skip(offset), page::LIST_BYTES);
        let total = lists.iter().map(|(_, paths)| paths.len()).sum();
        result["in_sync"] = json!(total == 0);
        result["counts"] = json!({"changed": changed.len(), "only_local": only_local.len(), "only_there": only_there.len(), "same": same});
        result["next_offset"] = json!(page::next_offset(offset, files.len(), total));
        result["files"] = json!(files);
    }
    Ok(result)
}
