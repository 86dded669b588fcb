//! `trw_apply`, as it is listed. `plans/` does the work.

use schemars::JsonSchema;
use serde::Deserialize;
use trw_manifest::{Effect, Object};

use super::{Described, parse};
use crate::failure::Result;

pub(crate) const NAME: &str = "trw_apply";

#[derive(Deserialize, JsonSchema)]
pub(super) struct Apply {
    /// The id that a tool returned.
    plan: String,
}

impl Described for Apply {
    const NAME: &str = NAME;
    const DESCRIPTION: &str = "Carry out a plan, once. Refused if anything has changed, or it writes beyond the build stage.";
    const EFFECT: Effect = Effect::Record;
    const RUN_SCOPED: bool = false;
}

pub(crate) fn plan_id(arguments: Object) -> Result<String> {
    Ok(parse::<Apply>(arguments)?.plan.trim().to_lowercase())
}
