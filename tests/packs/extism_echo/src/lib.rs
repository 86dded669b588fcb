//! One tool that returns its argument, on Extism's interface.

#![cfg(target_os = "unknown")]
#![expect(unsafe_code, reason = "Extism's imports and exports")]

use serde_json::{Value, json};

#[link(wasm_import_module = "extism:host/env")]
unsafe extern "C" {
    safe fn input_length() -> u64;
    safe fn input_load_u8(offset: u64) -> u8;
    safe fn alloc(length: u64) -> u64;
    safe fn store_u8(offset: u64, byte: u8);
    safe fn output_set(offset: u64, length: u64);
}

fn answer(value: &Value) -> i32 {
    let text = value.to_string();
    let start = alloc(text.len() as u64);
    (start..).zip(text.bytes()).for_each(|(offset, byte)| store_u8(offset, byte));
    output_set(start, text.len() as u64);
    0
}

#[unsafe(no_mangle)]
extern "C" fn list_tools() -> i32 {
    let schema =
        json!({"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"]});
    answer(
        &json!({"tools": [{"name": "echo", "description": "Return the text.", "inputSchema": schema}]}),
    )
}

#[unsafe(no_mangle)]
extern "C" fn call_tool() -> i32 {
    let input: Vec<_> = (0..input_length()).map(|offset| input_load_u8(offset)).collect();
    let input: Value = serde_json::from_slice(&input).unwrap_or_default();
    answer(&json!({"content": [{"type": "text", "text": input["request"]["arguments"]["text"]}]}))
}
