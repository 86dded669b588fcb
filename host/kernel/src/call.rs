//! The one call path: resolve the name, check the surface, validate, run, record.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use serde_json::Value;
use trw_manifest::{Effect, Object};
use trw_sandbox::{Output, Progress};
use trw_state::runs::RunId;

use crate::context::Context;
use crate::failure::Result;
use crate::surface::Masked;
use crate::tool::Provider;
use crate::view::View;
use crate::{
    Caller, Door, Failure, Kernel, Tool, Turn, arguments, checks, pack_call, plans, tools,
};

pub struct Request {
    pub tool: String,
    pub arguments: Object,
    pub caller: Caller,
    pub turn: Turn,
    pub progress: Option<Progress>,
    /// Needed only if [`Kernel::asks_for_roots`].
    pub roots: Vec<PathBuf>,
}

pub struct Answer {
    pub outcome: std::result::Result<Output, Failure>,
    /// The caller's surface may now be another.
    pub changed_state: bool,
}

/// The name is in no pack. The text says so.
#[derive(Debug)]
pub struct UnknownTool(pub String);

/// A call that has passed every check.
pub(crate) struct Admitted {
    pub(crate) context: Context,
    pub(crate) tool: Arc<Tool>,
    pub(crate) arguments: Object,
}

impl Kernel {
    /// Dropping the future cancels a pack's tool. A kernel tool that has started runs to its end.
    pub async fn call(
        self: &Arc<Self>,
        request: Request,
    ) -> std::result::Result<Answer, UnknownTool> {
        let Request { tool, arguments, caller, turn, progress, roots } = request;
        turn.wait().await;
        let _in_flight = self.in_flight.join();
        let reloaded = self.reload().await;
        let view = self.view();
        let admitted = match view.catalog.tool(&tool) {
            Some(_) if let Err(failure) = reloaded => Err(failure),
            Some(tool) => self.admit(&view, caller, tool, arguments, None),
            None => {
                Err(view.untrusted(&tool).ok_or_else(|| UnknownTool(view.no_such_tool(&tool)))?)
            }
        };
        Ok(match admitted {
            Err(failure) => Answer { outcome: Err(failure), changed_state: false },
            Ok(Admitted { mut context, ref tool, arguments })
                if let Provider::Kernel { run, reads_evidence } = tool.provider =>
            {
                let changed_state = tool.effect != Effect::Read;
                let mut turn = changed_state.then_some(turn);
                let among_checks = if reads_evidence {
                    checks::wait_for(&mut context, &mut turn).await
                } else {
                    None
                };
                let held = (turn, among_checks.filter(|_| changed_state));
                let outcome = blocking(move || {
                    let _until_committed = held;
                    run(&context, arguments)
                });
                Answer { outcome: outcome.await.map(output_of), changed_state }
            }
            Ok(Admitted { context, tool, arguments }) if let Provider::Applier = tool.provider => {
                let outcome = async {
                    self.apply(&tools::plan_id(arguments)?, context.caller, turn, progress).await
                };
                Answer { outcome: outcome.await, changed_state: true }
            }
            Ok(call) if call.tool.effect == Effect::Plan => {
                drop(turn);
                Answer { outcome: plans::propose(call, progress).await, changed_state: false }
            }
            Ok(call) => {
                // The newest record counts, so the calls of one recording tool keep their order.
                let turns = call
                    .tool
                    .records_evidence()
                    .then(|| (call.tool.queue.join(), checks::begin(&call.context)));
                drop(turn);
                if let Some((of_tool, _)) = &turns {
                    of_tool.wait().await;
                }
                let outcome = pack_call::run(call, progress, roots).await;
                if let Some((_, Some(mut check))) = turns {
                    check.answered = outcome.is_ok();
                }
                Answer { outcome, changed_state: false }
            }
        })
    }

    /// Whether the call is of a pack that must know the client's MCP roots.
    pub fn asks_for_roots(&self, tool: &str, arguments: &Object) -> bool {
        let named = [Some(tool), arguments.get("tool").and_then(Value::as_str)];
        let view = self.last_view();
        named.into_iter().flatten().any(|name| {
            view.catalog
                .tool(name)
                .and_then(|tool| tool.pack())
                .is_some_and(|pack| pack.manifest().local_service().is_some())
        })
    }

    /// Waits for every call that has taken a turn. From now on a guest gets little time.
    pub async fn finish(&self) {
        self.closing.cancel();
        self.turn().wait().await;
        self.in_flight.join().wait().await;
    }

    /// Sees through `trw_call`, whose own `run_id` arrives as `outer_run`.
    pub(crate) fn admit(
        self: &Arc<Self>,
        view: &Arc<View>,
        caller: Caller,
        tool: &Arc<Tool>,
        mut arguments: Object,
        outer_run: Option<RunId>,
    ) -> Result<Admitted> {
        let named = arguments::take_run_id(tool, &mut arguments)?.or(outer_run);
        let context = Context::new(self, view.clone(), caller, named.as_ref());
        if context.run_was_named {
            context.optional_run()?;
        }
        match context.surface().admits(tool) {
            Err(Masked::NotSelected) if self.door == Door::CommandLine => {}
            verdict => verdict.map_err(|masked| context.explain(&tool.name, masked))?,
        }
        context.grants(|grant| {
            if grant.tool == tool.name {
                grant.last_used = Instant::now();
            }
        });
        let arguments = arguments::check(tool, arguments)?;
        if let Provider::Dispatcher = tool.provider {
            let (target, arguments) = tools::dispatch_target(view, arguments)?;
            return self.admit(view, context.caller, target, arguments, named);
        }
        Ok(Admitted { context, tool: tool.clone(), arguments })
    }
}

pub(crate) fn output_of(result: Value) -> Output {
    let Value::Object(data) = result else { unreachable!("the kernel's results are objects") };
    Output { data, ..Output::default() }
}

/// Runs work that waits for the disk off the thread that serves the connection.
pub(crate) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(work).await.unwrap_or_else(|error| {
        Err(Failure::internal_error(format!("trw-mcp has a fault: {error}"))
            .step("Report it, with the server's stderr."))
    })
}
