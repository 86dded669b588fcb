//! `trw_request_tool_access`: unlocks one masked tool.

use std::time::{Duration, Instant};

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use trw_manifest::Effect;
use trw_state::runs::KernelEvent;

use super::{Described, Run};
use crate::Failure;
use crate::context::Context;
use crate::failure::Result;
use crate::grants::Grant;
use crate::surface::Masked;

const MIN_REASON_CHARS: usize = 20;
const DEFAULT_TTL_SECONDS: u64 = 300;
const MAX_TTL_SECONDS: u64 = 3600;

#[derive(Deserialize, JsonSchema)]
pub(super) struct RequestToolAccess {
    tool_name: String,
    /// Why you need it, in at least 20 characters.
    #[schemars(length(max = 2000))]
    reason: String,
    /// How long it stays unlocked while unused: 300 by default, 3600 at most.
    #[schemars(range(min = 1))]
    ttl_seconds: Option<u64>,
}

impl Described for RequestToolAccess {
    const NAME: &str = "trw_request_tool_access";
    const DESCRIPTION: &str =
        "Unlock one hidden tool, such as one that trw_find_tools showed. Returns its schema.";
    const EFFECT: Effect = Effect::Record;
}

impl Run for RequestToolAccess {
    fn run(self, context: &Context) -> Result<Value> {
        self.grant(context).map_err(|failure| failure.with("granted", false))
    }
}

impl RequestToolAccess {
    fn grant(self, context: &Context) -> Result<Value> {
        let tool = context.view.named_tool(&self.tool_name)?;
        match context.surface().admits(tool) {
            Ok(()) | Err(Masked::NotSelected) => {}
            Err(masked) => return Err(context.explain(&tool.name, masked)),
        }
        let reason = self.reason.trim();
        if reason.chars().count() < MIN_REASON_CHARS {
            return Err(Failure::invalid_arguments(format!(
                "The reason needs at least {MIN_REASON_CHARS} characters."
            ))
            .step("Say in a sentence what you need the tool for."));
        }
        let ttl_seconds = self.ttl_seconds.unwrap_or(DEFAULT_TTL_SECONDS).min(MAX_TTL_SECONDS);
        let run = context.optional_run()?.map(|_| context.run_for_writing()).transpose()?;
        match run {
            Some((project, run)) => {
                let fields =
                    json!({"tool_name": tool.name, "reason": reason, "ttl_seconds": ttl_seconds});
                run.log(project, KernelEvent::ToolAccessGranted, fields)?;
            }
            None => tracing::info!("{} is unlocked without a run: {reason:?}", tool.name),
        }
        let run_id = run.map(|(_, run)| &run.id);
        context.kernel.grants.lock().add(Grant {
            tool: tool.name.clone(),
            session: context.caller.session.clone(),
            run: run_id.cloned(),
            ttl: Duration::from_secs(ttl_seconds),
            last_used: Instant::now(),
        });
        let mut result = json!({
            "granted": true,
            "run_id": run_id,
            "ttl_seconds": ttl_seconds,
            "expires_at": jiff::Timestamp::now().as_second().unsigned_abs() + ttl_seconds,
            "tool": tool.to_json(),
        });
        if let Some(pack) = tool.pack() {
            pack.warm();
            result["hint"] = "If it is not in your list, call it through trw_call.".into();
        }
        Ok(result)
    }
}
