//! Runs an admitted call in the sandbox, and words what comes back.

use std::path::PathBuf;
use std::time::Instant;

use serde_json::json;
use trw_manifest::{Capability, Effect, Object, PackName, RUN_ID_ARGUMENT};
use trw_sandbox::{Call, Fault, Output, Pack, Progress, Reply};
use trw_state::runs::KernelEvent;

use crate::Failure;
use crate::call::{Admitted, blocking};
use crate::context::Context;
use crate::failure::Result;

pub(crate) async fn run(
    call: Admitted,
    progress: Option<Progress>,
    roots: Vec<PathBuf>,
) -> Result<Output> {
    let Admitted { context, tool, arguments } = call;
    let pack = tool.pack().expect("`admit` has seen through the dispatcher");
    if tool.writes_to_run() {
        let context = context.clone();
        blocking(move || context.run_for_writing().map(drop)).await?;
    }
    let started = Instant::now();
    let call = Call {
        progress,
        roots,
        ..context.call_of(pack, tool.name.to_string(), tool.effect, arguments)?
    };
    let run = call.run.clone();
    let outcome = context.output(pack, call).await;
    // Only calls that write are logged, so that reading leaves the working tree as it was.
    if let (true, Some(project), Some(run)) =
        (tool.writes_to_run(), context.view.project().cloned(), run.clone())
    {
        let fields = json!({"tool_name": tool.name, "success": outcome.is_ok(), "duration_ms": started.elapsed().as_millis()});
        blocking(move || {
            run.echo(&project, KernelEvent::ToolInvocation, fields);
            Ok(())
        })
        .await?;
    }
    let mut output = outcome?;
    output.data.extend(run.map(|run| (RUN_ID_ARGUMENT.into(), run.id.as_str().into())));
    Ok(output)
}

impl Context {
    pub(crate) fn call_of(
        &self,
        pack: &Pack,
        tool: String,
        effect: Effect,
        arguments: Object,
    ) -> Result<Call> {
        let (view, manifest) = (&self.view, pack.manifest());
        let sees_sites = manifest.declares(&Capability::Environments) && view.project().is_some();
        Ok(Call {
            tool,
            effect,
            arguments,
            limits: view.config().limits(&manifest.name, manifest.limits, view.trusted),
            settings: view.settings.of(&manifest.name)?,
            config: view.inputs.config.clone(),
            project: view.project().cloned(),
            run: self.optional_run()?.cloned(),
            sites: sees_sites.then(|| self.sites()).transpose()?,
            launch: self.kernel.launch.clone(),
            roots: Vec::new(),
            chance: None,
            progress: None,
            closing: self.kernel.closing.clone(),
        })
    }

    pub(crate) async fn reply(&self, pack: &std::sync::Arc<Pack>, call: Call) -> Result<Reply> {
        pack.call(call).await.map_err(|fault| match fault {
            Fault::Refused { code, .. }
                if code == "no_active_run"
                    && let Some(candidates) = self.ambiguity() =>
            {
                candidates
            }
            fault => failure_of(&pack.manifest().name, fault, self.view.awaits_trust()),
        })
    }

    /// For a call that does not plan.
    pub(crate) async fn output(&self, pack: &std::sync::Arc<Pack>, call: Call) -> Result<Output> {
        match self.reply(pack, call).await? {
            Reply::Output(output) => Ok(output),
            Reply::Plan(_) => unreachable!("the sandbox takes a plan only from a tool that plans"),
        }
    }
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
        Fault::Output | Fault::Handles => Failure::limit_exceeded(message).step("Ask for less."),
        Fault::Crashed(_) | Fault::Garbage(_) => Failure::pack_failed(message)
            .step("Other tools are unaffected. If it happens again, tell the pack's author."),
        Fault::Unloadable(_) => Failure::pack_failed(message)
            .step("Ask the user to run `trw-mcp pack install`, or to add it again with `trw-mcp pack add`."),
    }
}
