//! `deploy_doctor`.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use trw_pack::environments::{self, Check, Environment, LOCAL};
use trw_pack::{Result, host, page, tool};

const USED: [&str; 5] = ["db_dump", "db_import", "after_push", "after_pull", "after_rollback"];

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Doctor {
    /// Leave out for all.
    environment: Option<String>,
}

/// Check the programs, the connection, the folder and the declared commands of each environment.
/// Runs none of those commands.
#[tool]
pub(crate) fn deploy_doctor(doctor: Doctor) -> Result<Value> {
    let all = doctor
        .environment
        .as_deref()
        .map_or_else(environments::all, |name| Ok(vec![environments::get(name)?]))?;
    let mut reports = Vec::new();
    for (done, environment) in (0..).zip(&all) {
        host::progress(done, Some(all.len() as u64), &environment.name);
        let checks = environments::examine(&environment.name)?;
        let (passed, failed): (Vec<&Check>, Vec<_>) = checks.iter().partition(|check| check.passed);
        reports.push(json!({
            "name": environment.name,
            "stage": environment.stage,
            "ok": failed.is_empty(),
            "passed": passed.iter().map(|check| &check.subject).collect::<Vec<_>>(),
            "problems": failed.iter().map(|check| format!("{}: {}", check.subject, check.detail)).collect::<Vec<_>>(),
            "notes": notes(environment),
        }));
    }
    reports.sort_by_key(|report| report["ok"] == true);
    let is_ok = reports.iter().all(|report| report["ok"] == true);
    let mut result = json!({"ok": is_ok, "count": reports.len(), "environments": page::fitting(reports, page::LIST_BYTES)});
    if doctor.environment.is_none() && all.len() == 1 {
        result["hint"] =
            "There is nowhere to deploy to. The user declares environments in .trw/config.yaml."
                .into();
    }
    Ok(result)
}

fn notes(environment: &Environment) -> Vec<String> {
    let notes = environment.commands.iter().filter_map(|command| match command.name.as_str() {
        name if !USED.contains(&name) => {
            Some(format!("No deploy tool runs {name}; they know {}.", USED.join(", ")))
        }
        "db_dump" if environment.protected && !command.read_only => {
            Some("db_dump is not marked read_only, so only a person can pull.".into())
        }
        name if name != "db_dump" && command.read_only => {
            Some(format!("{name} is marked read_only, which it is unlikely to be."))
        }
        name @ ("after_pull" | "db_import") if environment.name != LOCAL => {
            Some(format!("Only the {name} of local is run."))
        }
        "after_push" if environment.name == LOCAL => {
            Some("after_push is run in the environment that is pushed to, never in local.".into())
        }
        _ => None,
    });
    notes.collect()
}
