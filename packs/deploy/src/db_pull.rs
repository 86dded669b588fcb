//! `deploy_db_pull`.

use schemars::JsonSchema;
use serde::Deserialize;
use trw_pack::environments::{self, LOCAL};
use trw_pack::{Plan, Result, tool};

use crate::operations::{
    DB_DUMP, DB_IMPORT, LOCAL_BACKUP, can_pull, how_to_roll_back, run, run_if_declared,
};

pub(crate) const TOOL: &str = "deploy_db_pull";
const PULLED: &str = "pulled-database";

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Pull {
    /// The one to copy from; any stage may be read.
    environment: String,
}

/// Plan to replace the local database with an environment's: back up, dump, import, then local's
/// after_pull command. Changes nothing until the plan is applied.
#[tool(plan)]
pub(crate) fn deploy_db_pull(pull: Pull) -> Result<Plan> {
    let (from, local) = (environments::get(&pull.environment)?, environments::get(LOCAL)?);
    can_pull(&from, &local)?;
    let steps = [
        run(&local, DB_DUMP, None, Some(LOCAL_BACKUP)),
        run(&from, DB_DUMP, None, Some(PULLED)),
        run(&local, DB_IMPORT, Some(PULLED), None),
    ];
    let steps = steps.into_iter().chain(run_if_declared(&local, "after_pull")).collect();
    let plan = Plan::new(
        format!("Replace the local database with that of {} ({})", from.name, from.stage),
        steps,
    )
    .undo(how_to_roll_back(LOCAL));
    if from.protected && from.command(DB_DUMP).is_some_and(|dump| !dump.read_only) {
        return Ok(plan.with(
            "hint",
            format!(
                "The {DB_DUMP} of {} counts as a write until the user marks it read_only: true.",
                from.name
            ),
        ));
    }
    Ok(plan)
}
