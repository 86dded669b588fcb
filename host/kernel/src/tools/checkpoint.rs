//! `trw_checkpoint`: appends a note of progress.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use trw_manifest::Effect;

use super::{Described, Run};
use crate::Failure;
use crate::context::Context;
use crate::failure::Result;
use crate::text::clip;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Checkpoint {
    /// What is done and what comes next, in at most 20,000 characters.
    #[schemars(length(max = 20_000))]
    message: String,
}

impl Described for Checkpoint {
    const NAME: &str = "trw_checkpoint";
    const DESCRIPTION: &str = "Save progress on the run after each milestone, so that work can resume \
        from it after a crash or compaction.";
    const EFFECT: Effect = Effect::Record;
}

impl Run for Checkpoint {
    fn run(self, context: &Context) -> Result<Value> {
        let (project, run) = context.run_for_writing()?;
        if self.message.trim().is_empty() {
            return Err(Failure::invalid_arguments("The message is empty.")
                .step("Say what is done and what comes next."));
        }
        let saved = run.checkpoint(project, self.message)?;
        Ok(
            json!({"run_id": run.id, "status": "checkpoint_created", "timestamp": saved.ts, "message": clip(&saved.message, 120)}),
        )
    }
}
