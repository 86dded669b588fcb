//! Runs an admitted call in the sandbox, and words what comes back.

use std::time::Instant;

use serde_json::{Value, json};
use trw_manifest::{PackName, RUN_ID_ARGUMENT};
use trw_sandbox::{Call, Fault, Progress};
use trw_state::runs::KernelEvent;

use crate::Failure;
use crate::call::{Admitted, blocking};
use crate::failure::Result;

pub(crate) async fn run(call: Admitted, progress: Option<Progress>) -> Result<Value> {
    let Admitted { context, tool, arguments } = call;
    let pack = tool.pack().expect("`admit` has seen through the dispatcher");
    let (view, manifest) = (&context.view, pack.manifest());
    let run = context.optional_run()?.cloned();
    if tool.writes_to_run() {
        let context = context.clone();
        blocking(move || context.run_for_writing().map(drop)).await?;
    }
    let started = Instant::now();
    let settings = view.config().packs.get(&manifest.name).map(|pack| pack.settings.clone());
    let outcome = pack
        .call(Call {
            tool: tool.name.clone(),
            effect: tool.effect,
            arguments,
            limits: view.config().limits(&manifest.name, manifest.limits, view.trusted),
            settings: settings.unwrap_or_default(),
            project: view.project().cloned(),
            run: run.clone(),
            progress,
            closing: context.kernel.closing.clone(),
        })
        .await;
    // Only calls that write are logged, so that reading leaves the working tree as it was.
    if let (true, Some(project), Some(run)) =
        (tool.writes_to_run(), view.project().cloned(), run.clone())
    {
        let fields = json!({"tool_name": tool.name, "success": outcome.is_ok(), "duration_ms": started.elapsed().as_millis()});
        blocking(move || {
            run.echo(&project, KernelEvent::ToolInvocation, fields);
            Ok(())
        })
        .await?;
    }
    let mut result =
        outcome.map_err(|fault| failure_of(&manifest.name, fault, view.awaits_trust()))?;
    if let Some(run) = run {
        result.insert(RUN_ID_ARGUMENT.into(), run.id.as_str().into());
    }
    Ok(Value::Object(result))
}

fn failure_of(pack: &PackName, fault: Fault, awaits_trust: bool) -> Failure {
    let message = format!("The pack {pack} {fault}");
    let raise = |key: &str| {
        let trust = if awaits_trust {
            " A raised limit counts once the user has run `trw-mcp trust`."
        } else {
            ""
        };
        format!(
            "Ask for less, or have the user raise packs.{pack}.limits.{key} in the config.{trust}"
        )
    };
    match fault {
        Fault::Refused { code, message, next_steps } => {
            Failure::new(code, message).steps(next_steps)
        }
        Fault::Timeout(_) => Failure::limit_exceeded(message).step(raise("timeout_seconds")),
        Fault::Memory(_) => Failure::limit_exceeded(message).step(raise("memory_mb")),
        Fault::Abandoned => Failure::limit_exceeded(message)
            .step("Keep the connection open until the answer comes."),
        Fault::Output => Failure::limit_exceeded(message).step("Ask for less."),
        Fault::Crashed(_) | Fault::Garbage(_) => Failure::pack_failed(message)
            .step("Other tools are unaffected. If it happens again, tell the pack's author."),
        Fault::Unloadable(_) => Failure::pack_failed(message)
            .step("Ask the user to add it again with `trw-mcp pack add`."),
    }
}
