//! The smallest pack, for measuring what the host adds to a call.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use trw_pack::{Result, tool};

#[derive(Deserialize, Serialize, JsonSchema)]
struct Text {
    text: String,
}

/// Return the text.
#[tool]
fn echo(text: Text) -> Result<Text> {
    Ok(text)
}

trw_pack::pack! { name: "echo", tools: [echo], task_types: ["coding"] }
