//! `trw_init`: creates a run and pins it.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use trw_manifest::{Effect, TaskType};
use trw_state::runs::{Complexity, KernelEvent, NewRun, TaskName};

use super::{Described, Run, report};
use crate::context::Context;
use crate::failure::Result;
use crate::gate::Demands;
use crate::text::{clip, some_of};
use crate::{Failure, task_types};

#[derive(Deserialize, JsonSchema)]
pub(super) struct Init {
    /// Letters, digits, - and _, such as fix-login-timeout.
    task_name: String,
    /// coding, rca (debugging), research, docs, eval, planning, or a type from the config. Inferred if left out.
    task_type: Option<String>,
    /// What done looks like.
    #[serde(default)]
    #[schemars(length(max = 20_000))]
    objective: String,
    /// EASY waives the review gate.
    complexity_hint: Option<Hint>,
    /// Ids of the requirement documents that it serves.
    #[serde(default)]
    #[schemars(length(max = 100), inner(length(max = 200)))]
    prd_scope: Vec<String>,
    run_type: Option<RunType>,
    #[serde(default)]
    protected: bool,
}

#[derive(Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "lowercase")]
enum RunType {
    Implementation,
    Research,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
enum Hint {
    Easy,
    Standard,
    Hard,
}

impl Described for Init {
    const NAME: &str = "trw_init";
    const DESCRIPTION: &str = "Open a run for a new task, before working on it. Its task_type selects \
        more tools, which the result describes. Later calls act on this run unless they pass another run_id.";
    const EFFECT: Effect = Effect::Record;
    const RUN_SCOPED: bool = false;
    const UNLISTED: &[&str] = &["run_type", "protected"];
}

impl Run for Init {
    fn run(self, context: &Context) -> Result<Value> {
        let (project, config) = (context.project()?, context.view.config());
        let task = self.task()?;
        let (task_type, detection_method) = self.task_type(context)?;
        let complexity_class = self.complexity_hint.map(|hint| match hint {
            Hint::Easy => Complexity::Minimal,
            Hint::Standard => Complexity::Standard,
            Hint::Hard => Complexity::Comprehensive,
        });
        let new = NewRun {
            task,
            objective: self.objective,
            task_type,
            complexity_class,
            prd_scope: self.prd_scope,
            protected: self.protected,
        };
        let run = project.runs(config).create(&new)?;
        let session = &context.caller.session;
        let fields = json!({"task": run.task, "task_type": run.task_type, "detection_method": detection_method, "session_id": session});
        run.log(project, KernelEvent::RunInit, fields)?;
        if let key @ Some(_) = context.caller.pin_key() {
            project.pins().pin(key, &run, |_| Ok::<_, Failure>(()))?;
        }
        let mut result = json!({
            "run_id": run.id,
            "status": "initialized",
            "task_type": run.task_type,
            "detection_method": detection_method,
            "complexity_class": complexity_class,
        });
        report::extend(
            &mut result,
            report::opened(context, &context.with_run(run.clone()), &run, 0)?,
        );
        Ok(result)
    }
}

impl Init {
    fn task(&self) -> Result<TaskName> {
        self.task_name.parse().map_err(|error: trw_manifest::BadName| {
            let words = self
                .task_name
                .split(|c: char| !c.is_ascii_alphanumeric())
                .filter(|word| !word.is_empty());
            let slug = words.take(8).collect::<Vec<_>>().join("-").parse::<TaskName>();
            let example = slug.as_ref().map_or("fix-login-timeout", TaskName::as_str);
            Failure::invalid_arguments(error.to_string())
                .step(format!("Use a task_name such as {example}."))
        })
    }

    fn task_type(&self, context: &Context) -> Result<(TaskType, &'static str)> {
        let Some(asked) =
            self.task_type.as_deref().map(str::trim).filter(|asked| !asked.is_empty())
        else {
            let is_gated = |task_type: &TaskType| {
                Demands::of(context.view.config(), task_type, None).is_gated()
            };
            let inferred =
                task_types::infer(&format!("{} {}", self.task_name, self.objective), is_gated);
            let usual =
                if self.run_type == Some(RunType::Research) { "research" } else { "coding" };
            return Ok(inferred
                .map_or((task_types::built_in(usual), "default"), |found| (found, "keyword")));
        };
        let known = &context.view.task_types;
        let task_type = asked
            .to_lowercase()
            .parse::<TaskType>()
            .ok()
            .filter(|asked| known.contains(asked.as_str()));
        task_type.map(|task_type| (task_type, "explicit_override")).ok_or_else(|| {
            Failure::invalid_arguments(format!("There is no task type {}.", clip(asked, 100))).step(
                format!(
                    "Use one of {}; task_packs in the config defines more.",
                    some_of(known, 50)
                ),
            )
        })
    }
}
