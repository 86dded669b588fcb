//! The one call path: resolve the name, check the surface, validate, run, record.

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::Value;
use trw_manifest::{Effect, Object};
use trw_sandbox::Progress;
use trw_state::runs::RunId;

use crate::context::Context;
use crate::failure::Result;
use crate::tool::Provider;
use crate::view::View;
use crate::{Caller, Failure, Kernel, Tool, Turn, arguments, pack_call, tools};

pub struct Request {
    pub tool: String,
    pub arguments: Object,
    pub caller: Caller,
    pub turn: Turn,
    pub progress: Option<Progress>,
}

pub struct Answer {
    pub outcome: std::result::Result<Value, Failure>,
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
        let Request { tool, arguments, caller, turn, progress } = request;
        turn.wait().await;
        let view = self.view();
        let admitted = match view.catalog.tool(&tool) {
            Some(tool) => self.admit(&view, caller, tool, arguments, None),
            None => {
                Err(view.untrusted(&tool).ok_or_else(|| UnknownTool(view.no_such_tool(&tool)))?)
            }
        };
        Ok(match admitted {
            Err(failure) => Answer { outcome: Err(failure), changed_state: false },
            Ok(call) => match call.tool.provider {
                Provider::Kernel { run, reads_evidence } => {
                    let changed_state = call.tool.effect != Effect::Read;
                    let turn = if reads_evidence && changed_state {
                        self.after_checks(turn).await
                    } else {
                        turn
                    };
                    let turn = changed_state.then_some(turn);
                    let outcome = blocking(move || {
                        let _until_committed = turn;
                        run(&call.context, call.arguments)
                    });
                    Answer { outcome: outcome.await, changed_state }
                }
                Provider::Pack(_) | Provider::Dispatcher => {
                    // The newest record counts, so the calls of one recording tool keep their order.
                    let turns = call
                        .tool
                        .records_evidence()
                        .then(|| (call.tool.queue.join(), self.checks.join()));
                    drop(turn);
                    if let Some((of_tool, _)) = &turns {
                        of_tool.wait().await;
                    }
                    Answer { outcome: pack_call::run(call, progress).await, changed_state: false }
                }
            },
        })
    }

    /// Keeps a delivery behind the checks that were sent before it. If one of them is stuck, the
    /// delivery gives up its turn and takes a new one, so that other calls go on.
    async fn after_checks(&self, turn: Turn) -> Turn {
        let checks = self.checks.join();
        if tokio::time::timeout(Duration::from_secs(2), checks.wait()).await.is_ok() {
            return turn;
        }
        drop(turn);
        checks.wait().await;
        drop(checks);
        let turn = self.turn();
        turn.wait().await;
        turn
    }

    /// Sees through `trw_call`, whose own `run_id` arrives as `outer_run`.
    fn admit(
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
        context.surface().admits(tool).map_err(|masked| context.explain(&tool.name, masked))?;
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

/// Runs work that waits for the disk off the thread that serves the connection.
pub(crate) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(work).await.unwrap_or_else(|error| {
        Err(Failure::internal_error(format!("trw-mcp has a fault: {error}"))
            .step("Report it, with the server's stderr."))
    })
}
