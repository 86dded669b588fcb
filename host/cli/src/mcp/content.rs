//! The kernel's answers in MCP's types.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use rmcp::ErrorData;
use rmcp::model::{
    CallToolResult, ContentBlock, GetPromptResult, Prompt, PromptArgument, PromptMessage,
    ReadResourceResult, Resource, ResourceContents, Role, Tool, ToolAnnotations,
};
use serde_json::{Value, json};
use trw_kernel::{Content, Failure, Hints};
use trw_manifest::{PromptSpec, ResourceSpec};
use trw_sandbox::{Attachment, Output};

/// The size of a `tools/list` result with these tools.
pub(crate) fn listing_bytes(tools: &[Arc<trw_kernel::Tool>]) -> usize {
    json!({"tools": tools.iter().map(|one| tool(one)).collect::<Vec<_>>()}).to_string().len()
}

/// Headless Codex runs a tool unasked only if it is read-only, or neither destructive nor open-world.
pub(super) fn tool(tool: &trw_kernel::Tool) -> Tool {
    let Hints { is_read_only, is_destructive, is_open_world } = tool.hints();
    let hints = ToolAnnotations::new().open_world(is_open_world);
    let hints =
        if is_read_only { hints.read_only(true) } else { hints.destructive(is_destructive) };
    Tool::new(tool.name.to_string(), tool.description.clone(), tool.input_schema.clone())
        .annotate(hints)
}

pub(super) fn result(outcome: Result<Output, Failure>) -> CallToolResult {
    let Output { data, attachments, failed } = match outcome {
        Ok(output) => output,
        Err(failure) => return CallToolResult::structured_error(failure.into_json()),
    };
    let mut result =
        if failed { CallToolResult::structured_error } else { CallToolResult::structured }(
            Value::Object(data),
        );
    result.content.extend(blocks(attachments));
    result
}

fn blocks(attachments: Vec<Attachment>) -> impl Iterator<Item = ContentBlock> {
    attachments.into_iter().enumerate().map(|(index, attachment)| {
        match attachment.media_type.split('/').next() {
            Some("image") => {
                ContentBlock::image(BASE64_STANDARD.encode(attachment.bytes), attachment.media_type)
            }
            Some("audio") => {
                ContentBlock::audio(BASE64_STANDARD.encode(attachment.bytes), attachment.media_type)
            }
            _ => {
                ContentBlock::resource(contents(&format!("trw://attachments/{index}"), attachment))
            }
        }
    })
}

fn contents(uri: &str, Attachment { media_type, bytes }: Attachment) -> ResourceContents {
    let is_text = media_type.starts_with("text/") || media_type.ends_with("json");
    match str::from_utf8(&bytes) {
        Ok(text) if is_text => ResourceContents::text(text, uri),
        _ => ResourceContents::blob(BASE64_STANDARD.encode(&bytes), uri),
    }
    .with_mime_type(media_type)
}

pub(super) fn resource(
    ResourceSpec { uri, name, description, media_type }: ResourceSpec,
) -> Resource {
    Resource::new(uri, name).with_description(description).with_mime_type(media_type)
}

pub(super) fn resource_contents(
    uri: &str,
    Content { text, media_type, attachments }: Content,
) -> ReadResourceResult {
    let text = (!text.is_empty() || attachments.is_empty())
        .then(|| ResourceContents::text(text, uri).with_mime_type(media_type));
    ReadResourceResult::new(
        text.into_iter()
            .chain(attachments.into_iter().map(|attachment| contents(uri, attachment)))
            .collect(),
    )
}

pub(super) fn prompt(PromptSpec { name, description, input_schema }: PromptSpec) -> Prompt {
    let schema = Value::Object(input_schema);
    let arguments =
        schema["properties"].as_object().into_iter().flatten().map(|(name, property)| {
            let mut argument = PromptArgument::new(name).with_required(
                schema["required"].as_array().is_some_and(|all| all.contains(&json!(name))),
            );
            argument.description = property["description"].as_str().map(str::to_owned);
            argument
        });
    Prompt::new(name.as_str(), Some(description), Some(arguments.collect()))
}

pub(super) fn prompt_messages(Content { text, attachments, .. }: Content) -> GetPromptResult {
    let blocks = blocks(attachments).chain([ContentBlock::text(text)]);
    GetPromptResult::new(blocks.map(|block| PromptMessage::new(Role::User, block)).collect())
}

/// Only a tool's result has a place for a failure.
pub(super) fn error(failure: Failure) -> ErrorData {
    let of_kind = if failure.code == "invalid_arguments" {
        ErrorData::invalid_params
    } else {
        ErrorData::internal_error
    };
    of_kind(failure.to_string(), None)
}
