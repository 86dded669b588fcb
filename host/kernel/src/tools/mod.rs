//! The kernel's own tools. Each is a struct of arguments, from which its schema is derived.

mod adopt_run;
mod apply;
mod checkpoint;
mod deliver;
mod dispatch;
mod find_tools;
mod init;
mod learn;
mod recall;
pub(crate) mod report;
mod request_tool_access;
mod session_start;
mod status;

use std::sync::Arc;

pub(crate) use apply::{NAME as APPLY, plan_id};
pub(crate) use dispatch::target as dispatch_target;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use trw_manifest::{Effect, Object, RUN_ID_ARGUMENT, ToolSpec, input_schema};

use crate::context::Context;
use crate::failure::Result;
use crate::tool::Provider;
use crate::{Failure, Tool};

/// Codex shows only the first 250 characters up front, so the loop comes first.
pub const INSTRUCTIONS: &str = "\
Call trw_session_start first, and again after a compaction. Open a run with trw_init: its task_type \
adds tools. Save progress with trw_checkpoint and lessons with trw_learn. Report test results with \
trw_build_check, then call trw_deliver.
trw_recall searches what earlier sessions learned.
If a tool that a result names is not in your list, call it through trw_call. trw_find_tools searches \
the hidden tools and trw_request_tool_access unlocks one. A sub-agent passes its run_id on every call.";

pub(crate) fn all() -> Vec<Arc<Tool>> {
    vec![
        entry::<session_start::SessionStart>(),
        entry::<init::Init>(),
        entry::<adopt_run::AdoptRun>(),
        entry::<status::Status>(),
        entry::<checkpoint::Checkpoint>(),
        entry::<learn::Learn>(),
        entry::<recall::Recall>(),
        entry::<deliver::Deliver>(),
        entry::<find_tools::FindTools>(),
        entry::<request_tool_access::RequestToolAccess>(),
        Tool::new(spec::<dispatch::Dispatch>(), &[], Provider::Dispatcher),
    ]
}

pub(crate) fn applier() -> Arc<Tool> {
    Tool::new(spec::<apply::Apply>(), &[], Provider::Applier)
}

trait Described: DeserializeOwned + JsonSchema {
    const NAME: &str;
    const DESCRIPTION: &str;
    const EFFECT: Effect;
    /// Takes `run_id`, which the call path turns into the context's run.
    const RUN_SCOPED: bool = true;
    const READS_EVIDENCE: bool = false;
    /// The Python server's arguments that its instruction files teach agents to send. They work,
    /// and are not worth their room in the list. One that the struct lacks takes any value.
    const UNLISTED: &[&str] = &[];
}

trait Run: Described {
    fn run(self, context: &Context) -> Result<Value>;
}

fn spec<T: Described>() -> ToolSpec {
    let mut input_schema = input_schema::<T>();
    if T::RUN_SCOPED {
        input_schema["properties"][RUN_ID_ARGUMENT] = json!({"type": "string"});
    }
    if let Some(Value::Object(properties)) = input_schema.get_mut("properties") {
        for name in T::UNLISTED {
            properties.entry(*name).or_insert(json!({}));
        }
    }
    let name = T::NAME.parse().expect("a valid name");
    ToolSpec { name, description: T::DESCRIPTION.into(), effect: T::EFFECT, input_schema }
}

fn entry<T: Run>() -> Arc<Tool> {
    let run = |context: &Context, arguments| parse::<T>(arguments)?.run(context);
    Tool::new(spec::<T>(), T::UNLISTED, Provider::Kernel { run, reads_evidence: T::READS_EVIDENCE })
}

fn parse<T: Described>(arguments: Object) -> Result<T> {
    serde_json::from_value(Value::Object(arguments)).map_err(|error| {
        Failure::invalid_arguments(format!("{}: {error}", T::NAME))
            .step("Correct it and call again.")
    })
}
