//! Deploys a site of files plus a database. The pack only chooses files and declared commands; the
//! host backs up, guards the stages and acts.

mod coverage;
mod db_pull;
mod doctor;
mod log;
mod operations;
mod push;
mod rollback;
mod status;

use trw_pack::{Capability, Limits, PlanScope};

trw_pack::pack! {
    name: "deploy",
    tools: [
        doctor::deploy_doctor,
        status::deploy_status,
        coverage::deploy_coverage,
        log::deploy_log,
        push::deploy_push,
        db_pull::deploy_db_pull,
        rollback::deploy_rollback,
    ],
    task_types: ["deploy"],
    capabilities: [Capability::Environments, Capability::Plan(PlanScope { environments: true, ..PlanScope::default() })],
    // Comparing reads every file on both sides.
    limits: Limits { timeout_seconds: 600.0, ..Limits::default() },
}
