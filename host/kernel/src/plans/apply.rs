//! Plans again under the workspace's lock, refuses any difference, and then acts, with each step in
//! the journal before it begins.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use serde_json::{Value, json};
use tokio::runtime::Handle;
use trw_manifest::{Applied, AppliedStep, Outcome};
use trw_sandbox::{Output, Progress};
use trw_sites::Watch;
use trw_state::JournalLock;

use super::action::Action;
use super::pending::Proposal;
use super::prepare::Prepared;
use crate::call::{Admitted, blocking, output_of};
use crate::context::Context;
use crate::failure::Result;
use crate::text::{LIST_BYTES, clip, fitting};
use crate::{Caller, Door, Failure, Kernel, Turn, Writes, command_line};

const PATIENCE: Duration = Duration::from_secs(20);

impl Kernel {
    /// Once begun it runs to its end, whether or not anyone still waits for it.
    pub async fn apply(
        self: &Arc<Self>,
        id: &str,
        caller: Caller,
        turn: Turn,
        progress: Option<Progress>,
    ) -> Result<Output> {
        let proposal = self.pending.take(id).ok_or_else(|| {
            Failure::plan_not_found(format!(
                "There is no plan {:?} in this process. A plan is applied once, within an hour.",
                clip(id, 40)
            ))
            .step("Call the tool that made it again.")
        })?;
        // Calls sent behind a quick plan see what it wrote. A long one holds nobody up.
        let held = (self.in_flight.join(), Some(turn).filter(|_| !proposal.is_slow));
        let context = Context::new(self, self.view(), caller, None);
        let outcome = blocking(move || {
            let _until_done = held;
            let mut is_used_up = false;
            let outcome = apply(&context, &proposal, progress, &mut is_used_up);
            if !is_used_up {
                context.kernel.pending.keep(proposal);
            }
            outcome
        });
        outcome.await.map(output_of)
    }
}

fn apply(
    context: &Context,
    proposal: &Proposal,
    progress: Option<Progress>,
    is_used_up: &mut bool,
) -> Result<Value> {
    let (kernel, journal) = (&context.kernel, &context.project()?.journal);
    let lock = journal.lock(PATIENCE)?.ok_or_else(|| {
        Failure::apply_in_progress(
            "Another plan is being applied in this workspace. Nothing was done.",
        )
        .step("Apply this one when that has ended.")
    })?;
    let mut changed = |how: &str| {
        *is_used_up = true;
        Failure::plan_changed(format!(
            "{how} since the plan {} was made. Nothing was done.",
            proposal.id()
        ))
        .step(format!("Call {} again, and look at the new plan.", proposal.tool))
    };
    // Running a command or sending a request leaves nothing that planning again would notice.
    for applied in journal
        .entries(u64::MAX)?
        .take(journal.newest()?.saturating_sub(proposal.newest_entry) as usize)
    {
        if applied?.plan == proposal.id() {
            return Err(changed("Another process has applied the same plan"));
        }
    }
    let view = kernel.view();
    let tool = view.named_tool(proposal.tool.as_str())?;
    let call = kernel.admit(
        &view,
        context.caller.clone(),
        tool,
        proposal.arguments.clone(),
        proposal.run.clone(),
    )?;
    let prepared = match Handle::current().block_on(super::plan(&call, proposal.chance, None))? {
        Ok(prepared) if prepared.digest == proposal.digest => prepared,
        _ => return Err(changed("Files, an environment or the config have changed")),
    };
    if let Some(refusal) =
        prepared.persons_only.clone().filter(|_| kernel.door != Door::CommandLine)
    {
        let line = command_line::for_a_person(&call.context, tool, &call.arguments);
        return Err(refusal
            .step(format!(
                "Do not run this yourself. Ask the user to run it in their own terminal: {line}"
            ))
            .with("command", line));
    }
    if kernel.writes == Writes::Rehearsed {
        let steps = fitting(
            prepared
                .actions
                .iter()
                .map(|action| json!({"step": action.summary(), "outcome": Outcome::NotRun})),
            LIST_BYTES,
        );
        return Ok(
            json!({"plan": proposal.id(), "applied": false, "dry_run": true, "steps": steps}),
        );
    }
    *is_used_up = true;
    report(&prepared, carry_out(&call, &prepared, &lock, progress)?)
}

fn carry_out(
    call: &Admitted,
    prepared: &Prepared,
    lock: &JournalLock<'_>,
    progress: Option<Progress>,
) -> Result<Applied> {
    let Prepared { actions, .. } = prepared;
    let mut entry = lock.begin(Applied {
        plan: prepared.id().to_owned(),
        tool: call.tool.name.to_string(),
        summary: clip(&prepared.plan.summary, 500).into(),
        door: if call.context.kernel.door == Door::Mcp { "mcp" } else { "command_line" }.into(),
        writes: prepared.writes.clone(),
        restores: prepared.restores.clone(),
        steps: actions.iter().map(Action::for_the_journal).collect(),
        ..Applied::default()
    })?;
    let (reports, mut outcome) = (AtomicU64::new(0), Outcome::Done);
    let mut passed_on =
        actions.iter().filter_map(|action| Some((action.consumes()?, None))).collect();
    for (index, action) in actions.iter().enumerate() {
        let heading = format!("step {} of {}: {}", index + 1, actions.len(), action.summary());
        let tell = |message: String| {
            progress.iter().for_each(|progress| {
                progress(reports.fetch_add(1, Ordering::Relaxed), None, message.clone())
            })
        };
        tell(heading.clone());
        entry.applied.steps[index].outcome = Outcome::Running;
        entry.save()?;
        let watch =
            Watch { stop: &|| false, report: &|how_far| tell(format!("{heading} ({how_far})")) };
        let performed = action.perform(&call.context, &mut entry, &mut passed_on, watch);
        outcome = if performed.is_ok() { Outcome::Done } else { Outcome::Failed };
        let step = &mut entry.applied.steps[index];
        (step.outcome, step.detail) =
            (outcome, performed.unwrap_or_else(|failure| failure.message));
        if outcome == Outcome::Failed {
            break;
        }
    }
    Ok(entry.end(outcome)?)
}

fn report(prepared: &Prepared, applied: Applied) -> Result<Value> {
    let steps = fitting(
        applied
            .steps
            .iter()
            .map(|step| json!({"step": step.step, "outcome": step.outcome, "detail": step.detail})),
        LIST_BYTES - 2000,
    );
    let undo = prepared
        .plan
        .undo
        .as_deref()
        .map(|how| clip(how, 500).replace("{entry}", &applied.number.to_string()));
    let Some(at) = applied.steps.iter().position(|step| step.outcome == Outcome::Failed) else {
        return Ok(
            json!({"plan": applied.plan, "applied": true, "journal": applied.number, "steps": steps, "undo": undo}),
        );
    };
    let AppliedStep { step, detail, .. } = &applied.steps[at];
    let next_step = match undo {
        _ if !prepared.actions[..=at].iter().any(Action::changes_something) => "Nothing was changed. Mend the cause, and plan again.".into(),
        Some(how) => format!("The steps before it were done, and it may be done in part. To undo: {how}"),
        None => "The steps before it were done, and it may be done in part. Mend the cause, and plan again.".into(),
    };
    let message = format!(
        "Step {} of {} ({step}) failed, and none after it was run: {detail}",
        at + 1,
        applied.steps.len()
    );
    Err(Failure::apply_failed(message)
        .step(next_step)
        .with("journal", applied.number)
        .with("steps", steps))
}
