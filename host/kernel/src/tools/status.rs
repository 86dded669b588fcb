//! `trw_status`: who the caller is, why the surface is what it is, and what blocks delivery.

use std::time::Instant;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use trw_manifest::Effect;
use trw_state::config::ResolutionMode;
use trw_state::tree::Scrutiny;

use super::{Described, Run, report};
use crate::context::Context;
use crate::failure::Result;
use crate::gate::{self, BUILD_GATE, REVIEW_GATE};

#[derive(Deserialize, JsonSchema)]
pub(super) struct Status {}

impl Described for Status {
    const NAME: &str = "trw_status";
    const DESCRIPTION: &str = "Report the current run, what blocks its delivery, which packs are \
        loaded and why, and config problems. Works without a run.";
    const EFFECT: Effect = Effect::Read;
    const READS_EVIDENCE: bool = true;
}

impl Run for Status {
    fn run(self, context: &Context) -> Result<Value> {
        let (project, config) = (context.project()?, context.view.config());
        let mut result = json!({
            "workspace": project.folder().root().display().to_string(),
            "session_id": context.caller.session,
            "session_id_source": context.caller.source,
            "run_id": null,
            "task_type": null,
            "last_checkpoint": null,
            "build_gate_ready": false,
        });
        if let Ok(Some(run)) = &context.run {
            report::extend(&mut result, report::run(context, run, 2000)?);
        }
        if let Some(run) = context.open_run() {
            let judgement = gate::judge_run(context, run, Scrutiny::Reported)?;
            let gates = json!({
                "build_gate_ready": judgement.passes(BUILD_GATE),
                "review_gate_ready": judgement.passes(REVIEW_GATE),
                "deliver_gate_summary": if judgement.blockers.is_empty() { "READY" } else { "BLOCKED" },
                "blockers": judgement.blockers,
                "warnings": judgement.warnings,
                "evidence": judgement.sources,
            });
            report::extend(&mut result, gates);
        }
        if let Some(candidates) = context.ambiguity() {
            return Err(candidates);
        }
        let surface = context.surface();
        let packs = context
            .view
            .catalog
            .packs
            .iter()
            .filter(|(_, pack)| surface.selects(pack.manifest()).is_ok());
        let now = Instant::now();
        let tools = json!({
            "tool_resolution_mode": config.tool_resolution_mode,
            "packs": packs.map(|(name, _)| name).collect::<Vec<_>>(),
            "surface_reason": surface_reason(context),
            "grants": context.grants(|grant| json!({"tool_name": grant.tool, "seconds_left": grant.remaining(now).as_secs()})),
        });
        report::extend(&mut result, tools);
        report::extend(&mut result, report::problems(context));
        Ok(result)
    }
}

fn surface_reason(context: &Context) -> String {
    let config = context.view.config();
    let place_of = |wanted: &str| {
        let entries = config.entries().filter(|(key, _)| *key == wanted);
        entries.last().map(|(_, entry)| format!("{wanted} in {}", entry.place.file))
    };
    let mut reason = if config.is_unguarded() {
        "Kernel only, until the config is mended.".into()
    } else if context.run.is_err() {
        "Kernel only, because the run cannot be read.".into()
    } else if config.tool_resolution_mode == ResolutionMode::All {
        format!("Every enabled pack, by {}.", place_of("tool_resolution_mode").unwrap_or_default())
    } else if let Some(run) = context.open_run() {
        let source = place_of(&format!("task_packs.{}", run.task_type));
        format!(
            "The packs of a {} run, by {}.",
            run.task_type,
            source.as_deref().unwrap_or("their manifests")
        )
    } else {
        "Kernel only, because no run is open.".into()
    };
    let denied = context
        .view
        .catalog
        .tools
        .iter()
        .map(|tool| tool.name.as_str())
        .filter(|name| config.denies(name));
    match crate::text::some_of(denied, 20) {
        none if none.is_empty() => {}
        names => reason += &format!(" deny_tools hides {names}."),
    }
    reason
}
