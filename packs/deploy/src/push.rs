//! `deploy_push`.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use trw_pack::environments::{self, Applied, Differences, LOCAL, Outcome};
use trw_pack::{Error, Plan, Result, Step, page, tool};

use crate::operations::{can_push, how_to_roll_back, run_if_declared};

pub(crate) const TOOL: &str = "deploy_push";

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Push {
    /// Its name in the config.
    environment: String,
    /// Also delete the files that are only there. Excluded ones never are.
    #[serde(default)]
    delete: bool,
}

/// Plan to send the local site's changed files to an environment: backup, copy, then its after_push
/// command. Changes nothing until the plan is applied.
#[tool(plan)]
pub(crate) fn deploy_push(push: Push) -> Result<Plan> {
    let to = environments::get(&push.environment)?;
    can_push(&to)?;
    let Differences { only_local, changed, only_there, same, left_out } =
        environments::compare(&to.name)?;
    let counts = json!({"added": only_local.len(), "changed": changed.len(), "same": same, "only_there": only_there.len(), "left_out": left_out.len()});
    let mut files = [only_local, changed].concat();
    files.sort();
    if push.delete && files.is_empty() && same == 0 && !only_there.is_empty() {
        return Err(Error::invalid_arguments(format!(
            "The local site has no files, so this would empty {}.",
            to.name
        ))
        .next_step("Check environments.local.path and exclude with deploy_coverage."));
    }
    let delete = if push.delete { only_there } else { Vec::new() };
    let after_push = run_if_declared(&to, "after_push");
    let (summary, steps) = if !files.is_empty() || !delete.is_empty() {
        let summary = format!(
            "Push to {} ({}): {} to copy, {} to delete",
            to.name,
            to.stage,
            files.len(),
            delete.len()
        );
        (
            summary,
            [Step::CopyFiles { from: LOCAL.into(), to: to.name.clone(), files, delete }]
                .into_iter()
                .chain(after_push)
                .collect(),
        )
    } else if after_push.is_some()
        && last_push(&to.name)?.is_some_and(|push| push.outcome != Outcome::Done)
    {
        (
            format!("{} has every file, and its last push did not finish", to.name),
            Vec::from_iter(after_push),
        )
    } else {
        (format!("{} is up to date", to.name), Vec::new())
    };
    let left_out = page::fitting(left_out.iter().map(|omission| &omission.path), 500);
    Ok(Plan::new(summary, steps)
        .undo(how_to_roll_back(&to.name))
        .with("counts", counts)
        .with("first_left_out", json!(left_out)))
}

pub(crate) fn last_push(environment: &str) -> Result<Option<Applied>> {
    let is_push = |applied: &Applied| {
        applied.tool == TOOL && applied.writes.iter().any(|written| written == environment)
    };
    environments::journal().find(|applied| applied.as_ref().map_or(true, is_push)).transpose()
}
