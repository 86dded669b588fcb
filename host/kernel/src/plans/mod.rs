//! The plan, not the deed. A tool proposes steps; the host checks them, names them by a digest of
//! them and of what they rest on, and carries them out only if planning again gives the same digest.

mod action;
mod apply;
mod envelope;
mod pending;
mod prepare;
mod protected_path;
mod send;
mod stage_guard;

use std::sync::Arc;

pub(crate) use pending::Pending;
use serde_json::{Value, json};
use trw_manifest::{Effect, RUN_ID_ARGUMENT};
use trw_sandbox::{Call, Chance, Output, Progress, Reply};

use self::pending::Proposal;
use self::prepare::Prepared;
use crate::call::{Admitted, blocking, output_of};
use crate::failure::Result;
use crate::{Door, Kernel, Writes, command_line, tools};

pub(crate) const URI_PREFIX: &str = "trw://plans/";

/// `Err` within is the tool's own answer, where it had something else to say than a plan.
async fn plan(
    call: &Admitted,
    chance: Chance,
    progress: Option<Progress>,
) -> Result<std::result::Result<Prepared, Output>> {
    let Admitted { context, tool, arguments } = call;
    let pack = tool.pack().expect("only packs plan").clone();
    let call = Call {
        chance: Some(chance),
        progress,
        ..context.call_of(&pack, tool.name.to_string(), Effect::Plan, arguments.clone())?
    };
    let (sites, context) = (call.sites.clone(), context.clone());
    match context.reply(&pack, call).await? {
        Reply::Output(output) => Ok(Err(output)),
        Reply::Plan(plan) => {
            blocking(move || prepare::prepare(&context, pack.manifest(), sites, plan)).await.map(Ok)
        }
    }
}

pub(crate) async fn propose(call: Admitted, progress: Option<Progress>) -> Result<Output> {
    let (chance, kernel) = (Chance::now(), call.context.kernel.clone());
    let journal = &call.context.project()?.journal;
    let newest_entry = journal.newest()?;
    let prepared = match plan(&call, chance, progress).await? {
        Ok(prepared) => prepared,
        Err(output) => return Ok(output),
    };
    let (id, run) =
        (prepared.id().to_owned(), call.context.optional_run()?.map(|run| run.id.clone()));
    let whole = envelope::whole(&prepared);
    let for_a_person = command_line::for_a_person(&call.context, &call.tool, &call.arguments);
    let agent_may =
        kernel.door == Door::Mcp && kernel.writes != Writes::Off && prepared.persons_only.is_none();
    let mut result = match prepared.actions.is_empty() {
        true => json!({"plan": null, "apply": null}),
        false if agent_may => {
            json!({"plan": id, "apply": format!(r#"{} {{"plan": "{id}"}}"#, tools::APPLY)})
        }
        false => json!({"plan": id, "apply": for_a_person}),
    };
    for (key, value) in &prepared.plan.result {
        result.as_object_mut().expect("an object").entry(key).or_insert_with(|| value.clone());
    }
    result["envelope"] = envelope::abridged(&whole, &id, result.to_string().len());
    if let Some(run) = &run {
        result[RUN_ID_ARGUMENT] = json!(run);
    }
    if !prepared.actions.is_empty() {
        kernel.pending.keep(Arc::new(Proposal {
            tool: call.tool.name.clone(),
            arguments: call.arguments,
            run,
            chance,
            is_slow: prepared.actions.iter().any(action::Action::is_slow),
            digest: prepared.digest,
            newest_entry,
            whole,
            made: std::time::SystemTime::now(),
        }));
    }
    Ok(output_of(result))
}

impl Kernel {
    /// The envelope of a plan that is waiting, with nothing left out.
    pub fn whole_plan(&self, id: &str) -> Option<Value> {
        self.pending.find(id).map(|proposal| proposal.whole.clone())
    }
}
