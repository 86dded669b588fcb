//! `trw_adopt_run`: moves a run's pin to this session.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use trw_manifest::Effect;
use trw_state::runs::KernelEvent;

use super::{Described, Run, report};
use crate::Failure;
use crate::context::{Context, finished, in_use};
use crate::failure::Result;

#[derive(Deserialize, JsonSchema)]
pub(super) struct AdoptRun {
    /// The run's folder, in place of run_id.
    #[expect(dead_code, reason = "the call path reads it, as it does run_id")]
    run_path: Option<String>,
    /// Take a run that is in use elsewhere, or reopen a delivered one.
    #[serde(default)]
    force: bool,
}

impl Described for AdoptRun {
    const NAME: &str = "trw_adopt_run";
    const DESCRIPTION: &str = "Resume an earlier run by its run_id, from trw_session_start's \
        candidate_runs. Returns its objective, last checkpoint and tools.";
    const EFFECT: Effect = Effect::Record;
}

impl Run for AdoptRun {
    fn run(self, context: &Context) -> Result<Value> {
        let project = context.project()?;
        let named =
            context.run.as_ref().ok().and_then(Option::as_ref).filter(|_| context.run_was_named);
        let run = named.ok_or_else(|| {
            Failure::invalid_arguments("trw_adopt_run needs run_id or run_path.")
                .step("trw_session_start lists the runs that can be resumed.")
        })?;
        if run.is_finished() && !self.force {
            return Err(finished(run));
        }
        let before =
            Context::new(&context.kernel, context.view.clone(), context.caller.clone(), None);
        let (mut previous, mut was_live) = (None, false);
        project.pins().pin(context.caller.pin_key(), run, |holder| {
            let Some(holder) = holder else { return Ok(()) };
            was_live = context.is_in_the_way(&holder, project, run);
            if was_live && !self.force {
                return Err(in_use(run, &holder));
            }
            previous = Some(holder.session);
            Ok(())
        })?;
        let force_used = was_live || run.is_finished();
        let run = if run.status == "active" { run.clone() } else { run.reopen(project)?.into() };
        let adoption = json!({
            "previous_pin_key": previous,
            "to_pin_key": context.caller.pin_key(),
            "from_owner_was_live": was_live,
            "force_used": force_used,
        });
        run.log(project, KernelEvent::RunAdopted, adoption.clone())?;
        let mut result = report::run(context, &run, 2000)?;
        result["adopted_run_id"] = run.id.as_str().into();
        report::extend(&mut result, adoption);
        let opened = report::opened(
            &before,
            &context.with_run(run.clone()),
            &run,
            result.to_string().len(),
        )?;
        report::extend(&mut result, opened);
        Ok(result)
    }
}
