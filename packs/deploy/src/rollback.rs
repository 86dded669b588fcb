//! `deploy_rollback`. Each one goes a step further back, and backs up what it replaces.

use schemars::JsonSchema;
use serde::Deserialize;
use trw_pack::environments::{self, Applied, Environment, LOCAL, Outcome};
use trw_pack::{Error, Plan, Result, Step, tool};

use crate::operations::{DB_DUMP, DB_IMPORT, LOCAL_BACKUP, can_roll_back, run, run_if_declared};
use crate::{db_pull, push};

const AFTER: &str = "after_rollback";

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Rollback {
    /// Undoes the last push there. `local` undoes the last database pull.
    environment: String,
    /// A number from deploy_log, to restore that entry's backup instead.
    backup: Option<u64>,
    /// For a local database too broken to dump: do not back it up first.
    #[serde(default)]
    discard_database: bool,
}

/// Plan to restore the last backup that is not yet restored. Changes nothing until the plan is applied.
#[tool(plan)]
pub(crate) fn deploy_rollback(rollback: Rollback) -> Result<Plan> {
    let environment = environments::get(&rollback.environment)?;
    can_roll_back(&environment)?;
    if let Some(step) = run_if_declared(&environment, AFTER)
        && rollback.backup.is_none()
        && is_unfinished(&environment)?
    {
        return Ok(Plan::new(
            format!("Finish the last rollback of {}", environment.name),
            vec![step],
        ));
    }
    let skips_backup = rollback.discard_database && environment.name == LOCAL;
    let applied = chosen(&environment, rollback.backup)?;
    let (number, name) = (applied.number, &environment.name);
    let has_dump = name == LOCAL && applied.outputs.iter().any(|output| output == LOCAL_BACKUP);
    if !has_dump && !applied.file_backups.contains(name) {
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
        steps.extend((!skips_backup).then(|| run(&environment, DB_DUMP, None, Some(LOCAL_BACKUP))));
        steps.push(run(&environment, DB_IMPORT, Some(&format!("{number}/{LOCAL_BACKUP}")), None));
    } else {
        steps.push(Step::RestoreFiles { environment: name.clone(), backup: number });
    }
    steps.extend(run_if_declared(&environment, AFTER));
    let what = if name == LOCAL {
        "the local database".into()
    } else {
        format!("the files of {name} ({})", environment.stage)
    };
    let plan = Plan::new(
        format!("Put {what} back as before entry {number}, of {}", applied.started),
        steps,
    )
    .with("backup", number);
    Ok(match skips_backup {
        true => Plan { summary: plan.summary + ". What it holds now is lost", ..plan },
        false => plan
            .undo(format!(r#"deploy_rollback {{"environment": "{name}", "backup": {{entry}}}}"#)),
    })
}

/// Whether the last that was done there is a rollback that got no further than its last command.
fn is_unfinished(environment: &Environment) -> Result<bool> {
    let is_there = |applied: &Applied| applied.writes.contains(&environment.name);
    let last = environments::journal()
        .find(|applied| applied.as_ref().map_or(true, is_there))
        .transpose()?;
    let last_step = last.and_then(|mut applied| applied.steps.pop());
    Ok(last_step.is_some_and(|step| {
        step.command.as_deref() == Some(AFTER)
            && matches!(step.outcome, Outcome::Failed | Outcome::Interrupted)
    }))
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
