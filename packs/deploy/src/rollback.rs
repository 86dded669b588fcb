//! `deploy_rollback`. Each one goes a step further back, and backs up what it replaces.

use schemars::JsonSchema;
use serde::Deserialize;
use trw_pack::environments::{self, Applied, Environment, LOCAL, Outcome};
use trw_pack::{Error, Plan, Result, Step, tool};

use crate::operations::{DB_DUMP, DB_IMPORT, LOCAL_BACKUP, can_roll_back, run, run_if_declared};
use crate::{db_pull, push};

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Rollback {
    /// Undoes the last push there. `local` undoes the last database pull.
    environment: String,
    /// A number from deploy_log, to restore that entry's backup instead.
    backup: Option<u64>,
}

/// Plan to restore the last backup that is not yet restored. Changes nothing until the plan is applied.
#[tool(plan)]
pub(crate) fn deploy_rollback(rollback: Rollback) -> Result<Plan> {
    let environment = environments::get(&rollback.environment)?;
    can_roll_back(&environment)?;
    let applied = chosen(&environment, rollback.backup)?;
    let (number, name) = (applied.number, &environment.name);
    if !applied.file_backups.contains(name)
        && !(name == LOCAL && applied.outputs.iter().any(|output| output == LOCAL_BACKUP))
    {
        return Err(Error::new(
            "no_backup",
            format!(
                "Entry {number} of the journal made no backup of {name}, or keeps it no longer."
            ),
        )
        .next_step("deploy_log shows which entries have one; name it as backup."));
    }
    let mut steps = Vec::new();
    if name == LOCAL {
        // What a broken import has left is worth nothing, and may not even dump.
        let is_whole = outcome_of_change(&applied) == Outcome::Done
            || environments::journal()
                .next()
                .transpose()?
                .is_some_and(|last| last.number != number && last.outcome == Outcome::Done);
        steps.extend(is_whole.then(|| run(&environment, DB_DUMP, None, Some(LOCAL_BACKUP))));
        steps.push(run(&environment, DB_IMPORT, Some(&format!("{number}/{LOCAL_BACKUP}")), None));
    } else {
        steps.push(Step::RestoreFiles { environment: name.clone(), backup: number });
    }
    steps.extend(run_if_declared(&environment, "after_rollback"));
    let what = if name == LOCAL {
        "the local database".into()
    } else {
        format!("the files of {name} ({})", environment.stage)
    };
    let undo = format!(
        r#"deploy_rollback {{"environment": "{name}", "backup": <this entry's number in the journal>}}"#
    );
    Ok(Plan::new(
        format!("Put {what} back as before entry {number}, of {}", applied.started),
        steps,
    )
    .undo(undo)
    .with("backup", number))
}

/// Of the step that copied or imported.
fn outcome_of_change(applied: &Applied) -> Outcome {
    let change = applied
        .steps
        .iter()
        .find(|step| step.kind == "copy_files" || step.command.as_deref() == Some(DB_IMPORT));
    change.map_or(Outcome::NotRun, |step| step.outcome)
}

fn chosen(environment: &Environment, named: Option<u64>) -> Result<Applied> {
    let tool = if environment.name == LOCAL { db_pull::TOOL } else { push::TOOL };
    // Newest first, so a rollback that was itself undone is met after what undid it.
    let mut undone = Vec::new();
    for applied in environments::journal() {
        let applied = applied?;
        let is_in_effect = !undone.contains(&applied.number);
        let is_last_change = is_in_effect
            && applied.tool == tool
            && applied.writes.contains(&environment.name)
            && outcome_of_change(&applied) != Outcome::NotRun;
        if named.map_or(is_last_change, |number| number == applied.number) {
            return Ok(applied);
        }
        if is_in_effect && outcome_of_change(&applied) == Outcome::Done {
            undone.extend(applied.restores);
        }
    }
    let message = named.map_or_else(
        || format!("The journal has no {tool} to {} that is left to undo.", environment.name),
        |number| format!("The journal has no entry {number}."),
    );
    Err(Error::new("no_backup", message).next_step("deploy_log shows what was applied from this workspace. A database pull is undone in `local`."))
}
