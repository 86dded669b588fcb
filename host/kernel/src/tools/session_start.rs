//! `trw_session_start`: what an agent needs after a restart or a compaction.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use trw_manifest::Effect;

use super::{Described, Run, report};
use crate::context::Context;
use crate::failure::Result;

const CANDIDATES: usize = 5;

#[derive(Deserialize, JsonSchema)]
pub(super) struct SessionStart {}

impl Described for SessionStart {
    const NAME: &str = "trw_session_start";
    const DESCRIPTION: &str = "Call first, and again after a restart or compaction. Returns your open \
        run with its objective and last checkpoint, and runs that can be resumed.";
    const EFFECT: Effect = Effect::Read;
}

impl Run for SessionStart {
    fn run(self, context: &Context) -> Result<Value> {
        let project = context.project()?;
        let open = context.open_run();
        let unfinished = project.runs(context.view.config()).unfinished(CANDIDATES + 1)?;
        let pins = project.pins().current()?;
        let others = unfinished.runs.iter().filter(|run| open.is_none_or(|open| open.id != run.id));
        let candidates = others.take(CANDIDATES).map(|run| {
            let mut candidate = report::run(context, run, 200)?;
            let holder = project.pins().holder(&pins, &run.id);
            candidate["in_use"] =
                holder.is_some_and(|holder| context.is_in_the_way(&holder, project, run)).into();
            Ok(candidate)
        });
        let candidates: Vec<_> = candidates.collect::<Result<_>>()?;
        let hint = match (open, candidates.is_empty()) {
            (Some(_), _) => "Carry on from the last checkpoint.",
            (None, true) => "Open a run with trw_init.",
            (None, false) => {
                "Resume a candidate with trw_adopt_run, or open a new run with trw_init."
            }
        };
        let mut result = json!({
            "success": true,
            "run": open.map_or(Ok(json!({"status": "no_active_run"})), |run| report::run(context, run, 2000))?,
            "candidate_runs": candidates,
            "hint": hint,
        });
        report::extend(&mut result, report::problems(context));
        if !unfinished.unreadable.is_empty() {
            result["skipped_runs"] =
                unfinished.unreadable.iter().take(3).map(ToString::to_string).collect();
        }
        Ok(result)
    }
}
