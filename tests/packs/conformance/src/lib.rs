//! The fixtures of the MCP conformance suite that a pack can provide.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use trw_pack::{Error, Output, Result, host, prompt, resource, tool};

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

/// The signature of a PNG file.
const IMAGE: &[u8] = b"\x89PNG\r\n\x1a\n";

/// Answer with an image.
#[tool]
fn test_image_content(_: Nothing) -> Result<Output> {
    Ok(Output::new(json!({})).attach("image/png", IMAGE))
}

/// Answer with a sound.
#[tool]
fn test_audio_content(_: Nothing) -> Result<Output> {
    Ok(Output::new(json!({})).attach("audio/wav", *b"RIFF"))
}

/// Answer with a file.
#[tool]
fn test_embedded_resource(_: Nothing) -> Result<Output> {
    Ok(Output::new(json!({})).attach("text/plain", "A file"))
}

/// Answer with an image and a file.
#[tool]
fn test_multiple_content_types(_: Nothing) -> Result<Output> {
    Ok(Output::new(json!({})).attach("image/png", IMAGE).attach("application/json", "{}"))
}

#[derive(Deserialize, JsonSchema)]
struct Two {
    /// The first.
    arg1: String,
    /// The second.
    arg2: String,
}

/// A prompt without arguments.
#[prompt]
fn test_simple_prompt(_: Nothing) -> Result<String> {
    Ok("A simple prompt".into())
}

/// A prompt with two arguments.
#[prompt]
fn test_prompt_with_arguments(Two { arg1, arg2 }: Two) -> Result<String> {
    Ok(format!("First {arg1}, then {arg2}"))
}

/// A prompt with an image.
#[prompt]
fn test_prompt_with_image(_: Nothing) -> Result<Output<String>> {
    Ok(Output::new("Describe it".to_owned()).attach("image/png", IMAGE))
}

/// A text.
#[resource("test://static-text", "text/plain")]
fn static_text() -> Result<String> {
    Ok("Some text".into())
}

/// An image.
#[resource("test://static-binary", "image/png")]
fn static_binary() -> Result<Output<String>> {
    Ok(Output::new(String::new()).attach("image/png", IMAGE))
}

trw_pack::pack! {
    name: "conformance",
    tools: [
        test_simple_text,
        test_error_handling,
        test_tool_with_progress,
        test_logging_tool,
        test_image_content,
        test_audio_content,
        test_embedded_resource,
        test_multiple_content_types,
    ],
    prompts: [test_simple_prompt, test_prompt_with_arguments, test_prompt_with_image],
    resources: [static_text, static_binary],
}
