//! `trw_session_start`: what an agent needs after a restart or a compaction.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use trw_manifest::Effect;
use trw_state::learnings::{Memory, Query};

use super::{Described, Run, report};
use crate::context::Context;
use crate::failure::Result;
use crate::text::{clip, fitting};

const CANDIDATES: usize = 5;
const LEARNINGS: usize = 8;
const RUNS_BYTES: usize = 8000;
const ANSWER_BYTES: usize = 9500;

#[derive(Deserialize, JsonSchema)]
pub(super) struct SessionStart {
    /// The task at hand, to put the learnings about it first.
    #[serde(default)]
    #[schemars(length(max = 4000))]
    query: String,
    #[serde(default)]
    verbose: bool,
}

impl Described for SessionStart {
    const NAME: &str = "trw_session_start";
    const DESCRIPTION: &str = "Call first, and again after a restart or compaction. Returns the best learnings, \
        your open run with its objective and last checkpoint, and runs that can be resumed.";
    const UNLISTED: &[&str] = &["verbose"];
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
        let own = open.map_or(Ok(json!({"status": "no_active_run"})), |run| {
            report::run(context, run, 2000)
        })?;
        let candidates = fitting(candidates, RUNS_BYTES.saturating_sub(own.to_string().len()));
        let hint = match (open, candidates.is_empty()) {
            (Some(_), _) if own.get("directive").is_some() => {
                "Carry on as the run's directive says."
            }
            (Some(_), _) => "Carry on from the last checkpoint.",
            (None, true) => "Open a run with trw_init.",
            (None, false) => {
                "Resume a candidate with trw_adopt_run, or open a new run with trw_init."
            }
        };
        let mut result = json!({
            "success": true,
            "run": own,
            "candidate_runs": candidates,
            "hint": hint,
        });
        report::extend(&mut result, report::problems(context));
        if !unfinished.unreadable.is_empty() {
            result["skipped_runs"] =
                unfinished.unreadable.iter().take(3).map(ToString::to_string).collect();
        }
        let memory = project.memory();
        memory.rescan()?;
        report::extend(&mut result, report::skipped_files(memory)?);
        let room = ANSWER_BYTES.saturating_sub(result.to_string().len());
        let topic = if self.query.trim().is_empty() {
            open.map_or("", |run| &run.objective)
        } else {
            &self.query
        };
        report::extend(&mut result, self.learnings(memory, &clip(topic, 1000), room)?);
        Ok(result)
    }
}

impl SessionStart {
    /// Those about `topic` first, then the most important.
    fn learnings(&self, memory: Memory<'_>, topic: &str, room: usize) -> Result<Value> {
        let (most, room) = if self.verbose { (25, usize::MAX) } else { (LEARNINGS, room) };
        let search = |text: &str, limit| {
            memory.search(&Query { text: text.into(), limit, ..Query::active() })
        };
        let best = search("", most)?;
        let about = if topic.is_empty() { None } else { Some(search(topic, most - 2)?) };
        let mut chosen: Vec<_> = about.iter().flat_map(|found| &found.learnings).collect();
        let others: Vec<_> =
            best.learnings.iter().filter(|learning| !chosen.contains(learning)).collect();
        chosen.extend(others);
        let shown = chosen.into_iter().take(most).map(|learning| {
            if self.verbose { json!(learning) } else { report::headline(learning) }
        });
        let shown = fitting(shown, room);
        Ok(json!({
            "learnings_count": shown.len(),
            "learnings_omitted": best.total_matches.saturating_sub(shown.len()),
            "learnings": shown,
            "query_matched": about.map(|found| found.total_matches),
            "total_available": best.total_available,
        }))
    }
}
