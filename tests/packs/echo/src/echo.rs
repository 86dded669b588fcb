use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use trw_pack::{Result, tool};

#[derive(Deserialize, Serialize, JsonSchema)]
pub(crate) struct Text {
    text: String,
}

/// Return the text.
#[tool]
pub(crate) fn echo(text: Text) -> Result<Text> {
    Ok(text)
}
