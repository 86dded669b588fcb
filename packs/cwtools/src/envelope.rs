//! The form that every answer has: `{ok, status, source, data}`, or `error` in place of `data`.

use pdx_engine::query::Failure;
use serde_json::{Value, json};
use trw_pack::Output;

pub(crate) fn success(source: &str, data: Value) -> Output {
    let mut envelope = json!({"ok": true, "status": "ready", "source": source});
    envelope["data"] = data;
    Output::new(envelope)
}

pub(crate) fn failure(source: &str, failure: Failure) -> Output {
    let status = match failure.code {
        "bridge_unavailable" | "rules_unavailable" => "unavailable",
        "invalid_arguments"
        | "outside_workspace"
        | "project_not_supported"
        | "project_ambiguous" => "denied",
        _ => "error",
    };
    let error = json!({"code": failure.code, "message": failure.message});
    let mut envelope = json!({"ok": false, "status": status, "source": source, "error": error, "nextSteps": failure.next_steps});
    if !failure.suggestions.is_empty() {
        envelope["data"] = json!({"suggestions": failure.suggestions});
    }
    Output::new(envelope).failed()
}
