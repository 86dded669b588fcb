//! A pack without the SDK, which can therefore answer with anything at all.

#![cfg(target_arch = "wasm32")]
#![expect(unsafe_code, reason = "the generated exports")]

use exports::trw::pack::tools::{Failure, Guest, Output, Reply};
use serde_json::{Value, json};

wit_bindgen::generate!({ path: "../../../wit", world: "minimal" });

struct Raw;

impl Guest for Raw {
    fn describe() -> String {
        let tool = json!({"name": "raw", "description": "Answer as told.", "effect": "read", "input_schema": {"type": "object"}});
        json!({"name": "raw", "version": "1.0.0", "description": "", "task_types": ["coding"], "tools": [tool]}).to_string()
    }

    fn call(_tool: String, arguments: String) -> Result<Reply, Failure> {
        let arguments: Value = serde_json::from_str(&arguments).unwrap();
        let text = arguments["text"].as_str().unwrap().to_owned();
        match arguments["as"].as_str() {
            Some("plan") => Ok(Reply::Plan(text)),
            Some("code") => {
                Err(Failure { code: text, message: "as asked".into(), next_steps: Vec::new() })
            }
            _ => Ok(Reply::Output(Output { data: text, attachments: Vec::new(), failed: false })),
        }
    }
}

export!(Raw);
