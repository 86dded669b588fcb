//! `trw_deliver`: applies the gate, then closes and unpins the run.

use jiff::civil::Date;
use jiff::{SignedDuration, Timestamp, tz::Offset};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use trw_manifest::Effect;
use trw_state::runs::{self, KernelEvent};
use trw_state::tree::Scrutiny;

use super::{Described, Run};
use crate::Failure;
use crate::context::Context;
use crate::failure::Result;
use crate::gate::{self, Finding};
use crate::text::some_of;

const HOW_TO_OVERRIDE: &str = "Only if the user accepts the risk: trw_deliver {\"allow_unverified\": true, \
    \"unverified_reason\": {\"failed_command\": \"...\", \"residual_risk\": \"...\", \"owner\": \"...\", \
    \"expiry_iso\": \"YYYY-MM-DD\"}}";

#[derive(Deserialize, JsonSchema)]
pub(super) struct Deliver {
    /// Override a blocking gate, on the record. Needs unverified_reason.
    #[serde(default)]
    allow_unverified: bool,
    unverified_reason: Option<AcceptedFailure>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct AcceptedFailure {
    failed_command: String,
    residual_risk: String,
    owner: String,
    /// YYYY-MM-DD, not in the past.
    expiry_iso: String,
}

impl Described for Deliver {
    const NAME: &str = "trw_deliver";
    const DESCRIPTION: &str = "Finish and close the run. A coding, rca or eval run is refused without \
        a passing trw_build_check made after the last edit.";
    const EFFECT: Effect = Effect::Record;
    const READS_EVIDENCE: bool = true;
    /// Steps that this server never takes.
    const UNLISTED: &[&str] = &["skip_reflect", "skip_index_sync"];
}

impl Run for Deliver {
    fn run(self, context: &Context) -> Result<Value> {
        let (project, run) = context.run_for_writing()?;
        if !context.run_was_named {
            refuse_to_guess(context)?;
        }
        let judgement = gate::judge_run(context, run, Scrutiny::Everything)?;
        let mut result = json!({"success": true, "run_id": run.id, "status": "delivered", "warnings": judgement.warnings});
        if let Some(first) = judgement.blockers.first() {
            let accepted = self.accepted_failure().inspect_err(|_| {
                run.echo(
                    project,
                    KernelEvent::DeliveryBlocked,
                    json!({"blockers": judgement.blockers}),
                );
            });
            let accepted = accepted.map_err(|flaw| refusal(run, &judgement.blockers, flaw))?;
            let mut record = json!(accepted);
            record["gate_type"] = first.gate.into();
            record["blockers"] = json!(judgement.blockers);
            result["override_path"] = run.record_override(project, record)?.into();
            result["acceptable_failure_record"] = json!(accepted);
            result["truthfulness_gate_bypassed"] = true.into();
        }
        run.close(project)?;
        // The run is delivered from here on, and a pin to a finished run counts for nothing.
        run.echo(project, KernelEvent::Delivered, json!({"session_id": context.caller.session}));
        if let Err(error) = project.pins().unpin(&run.id) {
            tracing::warn!("{error}");
        }
        context.kernel.grants.lock().end_with(&context.caller.session, &run.id);
        Ok(result)
    }
}

impl Deliver {
    /// The error is what is wrong with the override, if one was tried.
    fn accepted_failure(self) -> std::result::Result<AcceptedFailure, Option<&'static str>> {
        let record = match (self.allow_unverified, self.unverified_reason) {
            (false, None) => return Err(None),
            (false, Some(_)) => {
                return Err(Some("unverified_reason counts only with allow_unverified."));
            }
            (true, None) => return Err(Some("allow_unverified needs unverified_reason.")),
            (true, Some(record)) => record,
        };
        let texts = [&record.failed_command, &record.residual_risk, &record.owner];
        if texts.iter().any(|text| text.trim().is_empty() || text.len() > 2000) {
            return Err(Some(
                "failed_command, residual_risk and owner each need 1 to 2,000 bytes of text.",
            ));
        }
        // A date is not past while it is still that day somewhere.
        let today =
            Offset::UTC.to_datetime(Timestamp::now() - SignedDuration::from_hours(12)).date();
        match Date::strptime("%F", &record.expiry_iso) {
            Ok(expiry) if expiry >= today => Ok(record),
            Ok(_) => Err(Some("expiry_iso is in the past.")),
            Err(_) => Err(Some("expiry_iso is not a date of the form YYYY-MM-DD.")),
        }
    }
}

/// Sub-agents share one session, so the pinned run may be another agent's.
fn refuse_to_guess(context: &Context) -> Result<()> {
    let open: Vec<_> =
        context.open_runs()?.flatten().map(|run| format!("{} ({})", run.id, run.task)).collect();
    if open.len() < 2 {
        return Ok(());
    }
    Err(Failure::invalid_arguments(format!(
        "This session has several runs open: {}.",
        some_of(open, 10)
    ))
    .step(r#"Name the one to deliver: trw_deliver {"run_id": "..."}"#))
}

fn refusal(run: &runs::Run, blockers: &[Finding], override_flaw: Option<&'static str>) -> Failure {
    let reasons = blockers.iter().map(|blocker| blocker.message.as_str()).chain(override_flaw);
    let failure = Failure::delivery_blocked(format!(
        "The run cannot be delivered. {}",
        reasons.collect::<Vec<_>>().join(" ")
    ))
    .steps(blockers.iter().map(|blocker| blocker.next_step.to_owned()))
    .step(HOW_TO_OVERRIDE)
    .with("success", false)
    .with("run_id", run.id.as_str())
    .with("missing_gate", blockers[0].gate)
    .with("blocked_task_type", run.task_type.as_str());
    match override_flaw {
        Some(flaw) => failure.with("acceptable_failure_error", flaw),
        None => failure,
    }
}
