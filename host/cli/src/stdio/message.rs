//! Turns a line into a message, or into the error that it is owed.
//!
//! rmcp's own reader drops in silence a line that it cannot parse, which leaves the client waiting
//! for ever. A string cut in the middle of an emoji is enough to cause that.

use std::borrow::Cow;

use regex::bytes::Regex;
use rmcp::ErrorData;
use rmcp::model::{
    CallToolRequest, ClientJsonRpcMessage as Incoming, ClientRequest, ErrorCode, RequestId,
    ServerJsonRpcMessage as Outgoing,
};
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::lines::{Line, MAX_LINE_BYTES};

pub(super) enum Parsed {
    Message(Incoming),
    Refusal(Outgoing),
    Nothing,
}

/// Parses where the whole would not: it does not look inside `params`.
#[derive(Deserialize)]
struct Envelope<'a> {
    id: Option<RequestId>,
    #[serde(borrow)]
    method: Option<Cow<'a, str>>,
    #[serde(borrow)]
    params: Option<&'a RawValue>,
}

pub(super) fn parse(line: &Line, offers_stateless: bool) -> Parsed {
    let line = match line {
        Line::Whole(line) => line.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(line).trim_ascii(),
        Line::Oversized { head, tail } => {
            let reason =
                format!("the message is longer than the limit of {} MiB", MAX_LINE_BYTES >> 20);
            return refusal(ErrorCode::INVALID_REQUEST, &reason, id_at_either_end(head, tail));
        }
    };
    if line.is_empty() {
        return Parsed::Nothing;
    }
    match serde_json::from_slice::<Envelope<'_>>(line) {
        Err(error) if error.is_data() => {
            refusal(ErrorCode::INVALID_REQUEST, &"not a JSON-RPC message", None)
        }
        Err(error) => refusal(ErrorCode::PARSE_ERROR, &error, id_at_either_end(line, line)),
        Ok(Envelope { id: Some(id), method: Some(method), params }) if method == "tools/call" => {
            match tool_call(params) {
                Ok(call) => {
                    Parsed::Message(Incoming::request(ClientRequest::CallToolRequest(call), id))
                }
                Err(error) => refusal(ErrorCode::INVALID_PARAMS, &error, Some(id)),
            }
        }
        // On rmcp's answer, which lists the versions, Codex would start a second process.
        Ok(Envelope { id: Some(id), method: Some(method), .. })
            if method == "server/discover" && !offers_stateless =>
        {
            refusal(ErrorCode::METHOD_NOT_FOUND, &"begin with initialize", Some(id))
        }
        Ok(Envelope { id, method, .. }) => match serde_json::from_slice(line) {
            Ok(message) => Parsed::Message(message),
            // A notification is never answered.
            Err(_) if id.is_none() && method.is_some() => Parsed::Nothing,
            Err(error) => refusal(ErrorCode::INVALID_REQUEST, &error, id),
        },
    }
}

/// Also spares each call from being tried as every other kind of request first.
fn tool_call(params: Option<&RawValue>) -> serde_json::Result<CallToolRequest> {
    let mut params: serde_json::Map<String, Value> =
        serde_json::from_str(params.map_or("{}", RawValue::get))?;
    params.retain(|_, value| !value.is_null());
    let mut call = json!({"method": "tools/call"});
    call["params"] = Value::Object(params);
    serde_json::from_value(call)
}

fn refusal(code: ErrorCode, reason: &dyn ToString, id: Option<RequestId>) -> Parsed {
    let reason: String = reason.to_string().chars().take(300).collect();
    Parsed::Refusal(Outgoing::error(ErrorData::new(code, reason, None), id))
}

fn id_at_either_end(head: &[u8], tail: &[u8]) -> Option<RequestId> {
    const ID: &str = r#""id"\s*:\s*(-?\d+|"[^"\\]*")"#;
    let find = |pattern: String, text| {
        serde_json::from_slice(&Regex::new(&format!("(?-u){pattern}")).ok()?.captures(text)?[1])
            .ok()
    };
    find(format!(r"^\s*\{{[^{{]*?{ID}\s*,"), head)
        .or_else(|| find(format!(r"{ID}[^{{}}]*\}}\s*$"), tail))
}
