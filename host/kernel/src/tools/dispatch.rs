//! `trw_call`: reaches pack tools from a client that never lists again.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use trw_manifest::{Effect, Object};

use super::{Described, parse};
use crate::failure::Result;
use crate::view::View;
use crate::{Failure, Tool};

#[derive(Deserialize, JsonSchema)]
pub(super) struct Dispatch {
    /// The tool's name.
    tool: String,
    #[serde(default)]
    arguments: Object,
}

impl Described for Dispatch {
    const NAME: &str = "trw_call";
    const DESCRIPTION: &str = "Call a tool that trw_init, trw_adopt_run or trw_request_tool_access gave \
        you, when it is missing from your own tool list.";
    const EFFECT: Effect = Effect::Record;
}

/// The pack tool that is meant, and its arguments. Kernel tools are refused, so that the client's
/// approval rules for them cannot be sidestepped.
pub(crate) fn target(view: &View, arguments: Object) -> Result<(&Arc<Tool>, Object)> {
    let Dispatch { tool, arguments } = parse(arguments)?;
    let target = view.named_tool(&tool)?;
    if target.pack().is_none() {
        return Err(Failure::invalid_arguments(format!(
            "trw_call is for pack tools, and {tool} is a kernel tool."
        ))
        .step(format!("Call {tool} directly.")));
    }
    Ok((target, arguments))
}
