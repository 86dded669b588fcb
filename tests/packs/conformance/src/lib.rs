//! The fixtures of the MCP conformance suite that a pack can provide.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use trw_pack::{Error, Result, host, tool};

#[derive(Deserialize, JsonSchema)]
struct Nothing {}

/// Answer with a text.
#[tool]
fn test_simple_text(_: Nothing) -> Result<Value> {
    Ok(json!({"text": "Some text"}))
}

/// Always fail.
#[tool]
fn test_error_handling(_: Nothing) -> Result<Value> {
    Err(Error::new("as_expected", "This tool always fails."))
}

/// Report progress three times.
#[tool]
fn test_tool_with_progress(_: Nothing) -> Result<Value> {
    for done in [0, 50, 100] {
        host::progress(done, Some(100), "working");
        // Longer than the host's interval between reports.
        std::thread::sleep(Duration::from_millis(300));
    }
    Ok(json!({}))
}

/// Write to the log, which is the server's and never the client's.
#[tool]
fn test_logging_tool(_: Nothing) -> Result<Value> {
    host::log(host::Level::Info, "called");
    Ok(json!({}))
}

trw_pack::pack! { name: "conformance", tools: [test_simple_text, test_error_handling, test_tool_with_progress, test_logging_tool] }
