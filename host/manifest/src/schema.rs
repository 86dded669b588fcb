//! Derives a tool's input schema from a Rust type, in the form that every client takes.

use schemars::generate::SchemaSettings;
use schemars::transform::{RecursiveTransform, ReplaceBoolSchemas};
use schemars::{JsonSchema, Schema};
use serde_json::{Value, json};

use crate::Object;

/// The schema of `T`: inlined, closed to unknown arguments, and free of what only costs tokens.
pub fn input_schema<T: JsonSchema>() -> Object {
    // A property whose schema is `true` makes OpenCode and Gemini drop every tool of the server.
    let mut no_bools = ReplaceBoolSchemas::default();
    no_bools.skip_additional_properties = true;
    let mut schema = SchemaSettings::draft2020_12()
        .with(|settings| {
            settings.inline_subschemas = true;
            settings.meta_schema = None;
        })
        .with_transform(no_bools)
        .with_transform(RecursiveTransform(shorten))
        .into_generator()
        .into_root_schema_for::<T>();
    let mut root = std::mem::take(schema.ensure_object());
    root.shift_remove("description");
    root.entry("properties").or_insert(json!({}));
    root.entry("additionalProperties").or_insert(false.into());
    root
}

fn shorten(schema: &mut Schema) {
    let Some(schema) = schema.as_object_mut() else { return };
    drop_null(schema);
    schema.shift_remove("title");
    if matches!(schema.get("type").and_then(Value::as_str), Some("integer" | "number")) {
        schema.shift_remove("format");
    }
    let obvious = [Value::Null, json!(false), json!(""), json!([]), json!({})];
    if schema.get("default").is_some_and(|default| obvious.contains(default)) {
        schema.shift_remove("default");
    }
    if let Some(Value::String(description)) = schema.get_mut("description") {
        *description = description.split_whitespace().collect::<Vec<_>>().join(" ");
    }
}

/// An optional argument is simply left out: the host removes a null before it validates.
fn drop_null(schema: &mut Object) {
    if let Some(Value::Array(choices)) = schema.get("anyOf")
        && let [Value::Object(only), null] = choices.as_slice()
        && null["type"] == "null"
    {
        let only = only.clone();
        schema.shift_remove("anyOf");
        for (keyword, value) in only {
            schema.entry(keyword).or_insert(value);
        }
    }
    if let Some(Value::Array(values)) = schema.get_mut("enum") {
        values.retain(|value| !value.is_null());
    }
    if let Some(Value::Array(types)) = schema.get("type")
        && let [only, null] = types.as_slice()
        && null == "null"
    {
        schema["type"] = only.clone();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(JsonSchema)]
    #[expect(dead_code, reason = "only its schema is used")]
    struct Arguments {
        /// Two
        /// lines.
        title: String,
        count: Option<u32>,
        colour: Option<Colour>,
        anything: Value,
    }

    #[derive(JsonSchema)]
    #[expect(dead_code, reason = "only its schema is used")]
    enum Colour {
        Red,
    }

    #[test]
    fn a_derived_schema_is_closed_inlined_and_has_no_null_or_true() {
        let expected = json!({
            "type": "object",
            "properties": {
                "title": {"description": "Two lines.", "type": "string"},
                "count": {"type": "integer", "minimum": 0},
                "colour": {"type": "string", "enum": ["Red"]},
                "anything": {},
            },
            "required": ["title", "anything"],
            "additionalProperties": false,
        });
        assert_eq!(Value::Object(input_schema::<Arguments>()), expected);
    }
}
