//! Bridge mode: hands a call to the editor's extension, and its answer back.

use pdx_engine::query::Failure;
use serde_json::{Map, Value, json};
use trw_pack::{LocalService, Output, local_service};

use crate::{envelope, settings};

const SOURCE: &str = "cwtools-mcp-bridge-proxy";

pub(crate) fn service() -> LocalService {
    let expect = [("kind", json!("cwtools-mcp-extension-bridge")), ("protocolVersion", json!(1))];
    LocalService {
        setting: Some("bridge_manifest".into()),
        variable: Some("CWTOOLS_MCP_BRIDGE_MANIFEST".into()),
        places: settings::in_editors("mcp/bridge-manifest.json"),
        expect: expect.into_iter().map(|(name, value)| (name.to_owned(), value)).collect(),
        url_field: "rpcUrl".into(),
        token_field: "token".into(),
        workspace_field: Some("workspaceRoot".into()),
        workspace_variables: vec!["CLAUDE_PROJECT_DIR".into(), "CWTOOLS_MCP_WORKSPACE".into()],
    }
}

pub(crate) fn forward(tool: &str, arguments: &Map<String, Value>) -> Output {
    let answer = call(tool, arguments).and_then(|answer| match older_name(tool, arguments) {
        // Every release announces the same protocol version, so only a refusal tells them apart.
        Some(older) if answer.data["error"]["code"] == "tool_not_available" => {
            call(older, arguments)
        }
        _ => Ok(answer),
    });
    answer.unwrap_or_else(|failure| envelope::failure(SOURCE, failure))
}

fn older_name(tool: &str, arguments: &Map<String, Value>) -> Option<&'static str> {
    match tool {
        "go_to_definition" if arguments.contains_key("symbolName") => {
            Some("query_definition_by_name")
        }
        "go_to_definition" => Some("query_definition"),
        "find_references" => Some("query_references"),
        _ => None,
    }
}

fn call(tool: &str, arguments: &Map<String, Value>) -> Result<Output, Failure> {
    let request = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}});
    let reply = local_service::post(&request).map_err(|error| unavailable(&error.message))?;
    let body: Value = serde_json::from_slice(&reply.body).unwrap_or_default();
    if let Some(message) = body["error"]["message"].as_str() {
        return Err(unavailable(&format!(
            "It answered with error {}: {message:.500}",
            body["error"]["code"]
        )));
    }
    if !(200..300).contains(&reply.status) {
        return Err(unavailable(&format!("It answered with HTTP status {}.", reply.status)));
    }
    let texts = body["result"]["content"].as_array().and_then(|items| {
        items
            .iter()
            .map(|item| item["text"].as_str().filter(|_| item["type"] == "text"))
            .collect::<Option<String>>()
    });
    let Some(envelope) = texts.and_then(|text| serde_json::from_str::<Map<_, _>>(&text).ok())
    else {
        let message =
            "The editor's bridge answered with something other than a JSON object in text.";
        return Err(Failure::new(
            "invalid_bridge_response",
            message,
            "Update the editor's CWTools extension.",
        ));
    };
    let failed =
        body["result"]["isError"] == true || envelope.get("ok") == Some(&Value::Bool(false));
    Ok(Output { failed, ..Output::new(envelope.into()) })
}

fn unavailable(cause: &str) -> Failure {
    let next_steps = [
        "Open this very folder in an editor with the Stellaris CWTools extension, or reload its window.",
        "If the editor keeps its storage elsewhere, pass --bridge-manifest FILE or set CWTOOLS_MCP_BRIDGE_MANIFEST.",
        "To work without an editor, pass --standalone, or set packs.cwtools.settings.standalone to true.",
    ];
    let message = format!("The editor's bridge cannot be used. {cause}");
    Failure {
        code: "bridge_unavailable",
        message,
        next_steps: next_steps.map(String::from).into(),
        suggestions: Vec::new(),
    }
}
