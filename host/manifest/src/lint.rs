//! Finds what in a manifest would break a client or the host. One bad schema is enough for some
//! clients to drop every tool of the server, so a pack with a flaw is left out whole.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::{Effect, Limits, Manifest, Object, RUN_ID_ARGUMENT, Route, Secret, ToolSpec};

/// Claude Code cuts a longer description.
const MAX_DESCRIPTION_CHARS: usize = 4096;

impl Manifest {
    /// The first reason why this pack cannot be served.
    pub fn flaw(&self) -> Option<String> {
        let Limits { memory_mb, timeout_seconds } = self.limits;
        if !(1..=Limits::MAX_MEMORY_MB).contains(&memory_mb) {
            return Some(format!("limits.memory_mb must be 1 to {}", Limits::MAX_MEMORY_MB));
        }
        if !(timeout_seconds > 0.0 && timeout_seconds <= Limits::MAX_TIMEOUT_SECONDS) {
            let most = Limits::MAX_TIMEOUT_SECONDS;
            return Some(format!("limits.timeout_seconds must be above 0 and at most {most}"));
        }
        let mut seen = BTreeSet::new();
        let of_tools = self.tools.iter().find_map(|tool| {
            let flaw = if !seen.insert(&tool.name) {
                Some("is defined twice".to_owned())
            } else if tool.effect == Effect::Plan && self.plan_scopes().next().is_none() {
                Some("has the effect `plan`, which needs the capability `plan`".to_owned())
            } else {
                tool_flaw(tool)
            };
            Some(format!("{} {}", tool.name, flaw?))
        });
        of_tools.or_else(|| self.reach_flaw()).or_else(|| self.extras_flaw())
    }

    /// What every client takes, and some make less of than its author would think.
    pub fn cautions(&self) -> Vec<String> {
        const DROPPED: [&str; 5] = ["default", "maximum", "pattern", "maxLength", "format"];
        let properties = self.tools.iter().flat_map(|tool| {
            let all = tool
                .input_schema
                .get("properties")
                .and_then(Value::as_object)
                .into_iter()
                .flatten();
            all.map(move |(name, property)| (tool, name, property))
        });
        let undescribed = properties.filter(|(.., property)| property.get("description").is_none());
        let cautions = undescribed.map(|(tool, name, property)| {
            match DROPPED.iter().find(|keyword| property.get(keyword).is_some()) {
                Some(keyword) => format!(
                    "{}: Codex removes `{keyword}` from {name}; say it in a description",
                    tool.name
                ),
                None => format!("{}: {name} has no description", tool.name),
            }
        });
        cautions.collect()
    }

    fn reach_flaw(&self) -> Option<String> {
        let is_declared =
            |name: &&str| self.setting_schemas().is_some_and(|all| all.contains_key(*name));
        if let Some(name) = self.reaching_settings().find(|name| !is_declared(name)) {
            return Some(format!(
                "a capability names the setting {name:?}, which `settings` lacks"
            ));
        }
        let of_routes = self.routes().chain(self.send_routes()).find_map(Route::flaw);
        of_routes.or_else(|| self.secrets().find_map(Secret::flaw))
    }

    fn extras_flaw(&self) -> Option<String> {
        let of_settings =
            self.settings.as_ref().and_then(schema_flaw).map(|flaw| format!("`settings` {flaw}"));
        let of_prompts = || {
            self.prompts.iter().find_map(|prompt| {
                Some(format!("the prompt {} {}", prompt.name, schema_flaw(&prompt.input_schema)?))
            })
        };
        let is_foreign = |uri: &&String| !uri.contains("://") || uri.starts_with("trw://");
        let of_resources = || {
            let uri = self.resources.iter().map(|resource| &resource.uri).find(is_foreign)?;
            Some(format!(
                "the resource {uri:?} needs a scheme of its own, as in {}://...",
                self.name.as_str().replace('_', "-")
            ))
        };
        of_settings.or_else(of_prompts).or_else(of_resources)
    }
}

fn tool_flaw(tool: &ToolSpec) -> Option<String> {
    let schema = &tool.input_schema;
    if !(1..=MAX_DESCRIPTION_CHARS).contains(&tool.description.trim().chars().count()) {
        return Some(format!("needs a description of 1 to {MAX_DESCRIPTION_CHARS} characters"));
    }
    if schema.get("type").is_none_or(|root| root != "object") {
        return Some(r#"needs "type": "object" at the root of its schema"#.into());
    }
    if let Some(keyword) = ["oneOf", "anyOf", "allOf"].iter().find(|key| schema.contains_key(**key))
    {
        return Some(format!("has {keyword} at the root of its schema, which model APIs reject"));
    }
    if schema.get("properties").is_some_and(|all| all.get(RUN_ID_ARGUMENT).is_some()) {
        return Some(format!("declares {RUN_ID_ARGUMENT}, which the host adds to every tool"));
    }
    schema_flaw(schema)
}

fn schema_flaw(schema: &Object) -> Option<String> {
    if let Some(Value::String(target)) = schema.get("$ref")
        && !target.starts_with('#')
    {
        return Some(format!("refers to the outside schema {target}"));
    }
    if schema.get("type").is_some_and(|kind| kind == "array") && !schema.contains_key("items") {
        return Some("has an array without `items`, which Codex takes for strings".into());
    }
    if let Some(required) = schema.get("required")
        && !required.as_array().is_some_and(|names| names.iter().all(Value::is_string))
    {
        return Some("has a `required` that is not a list of names".into());
    }
    if schema.get("properties").is_some_and(|properties| !properties.is_object()) {
        return Some("has `properties` that are not an object".into());
    }
    let named = |keyword| schema.get(keyword).and_then(Value::as_object).into_iter().flatten();
    for (name, property) in named("properties") {
        let plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte);
        if !(1..=64).contains(&name.len()) || !name.bytes().all(plain) {
            return Some(format!("has the property {name:?}; use up to 64 of A-Z a-z 0-9 _ . -"));
        }
        if !property.is_object() {
            return Some(format!(
                "gives {name} the schema {property}; write an object such as {{}}"
            ));
        }
    }
    let listed = ["anyOf", "oneOf", "allOf", "prefixItems"].map(|keyword| schema.get(keyword));
    let single = ["items", "additionalProperties", "not"].map(|keyword| schema.get(keyword));
    ["properties", "$defs", "definitions"]
        .into_iter()
        .flat_map(named)
        .map(|(_, child)| child)
        .chain(listed.into_iter().flatten().filter_map(Value::as_array).flatten())
        .chain(single.into_iter().flatten())
        .filter_map(Value::as_object)
        .find_map(schema_flaw)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn flaw_of(schema: &Value) -> Option<String> {
        let tool =
            json!({"name": "t", "description": "d", "effect": "read", "input_schema": schema});
        let manifest = json!({"name": "p", "version": "1.0.0", "description": "", "tools": [tool]});
        serde_json::from_value::<Manifest>(manifest).unwrap().flaw()
    }

    #[test]
    fn schemas_that_break_a_client_are_named() {
        let with = |property: Value| json!({"type": "object", "properties": {"a": property}});
        let cases = [
            (json!({"properties": {}}), "\"type\": \"object\""),
            (json!({"type": "object", "oneOf": []}), "oneOf"),
            (json!({"type": "object", "properties": {"a b[]": {}}}), "a b[]"),
            (json!({"type": "object", "properties": {"run_id": {}}}), "run_id"),
            (json!({"type": "object", "required": "a"}), "required"),
            (with(json!(true)), "gives a the schema true"),
            (with(json!({"type": "array"})), "without `items`"),
            (with(json!({"anyOf": [{"properties": {"b": true}}]})), "gives b"),
            (with(json!({"$ref": "https://example.com/s"})), "outside schema"),
        ];
        for (schema, expected) in cases {
            let flaw = flaw_of(&schema).unwrap_or_default();
            assert!(flaw.contains(expected), "{schema}: {flaw:?}");
        }
        assert_eq!(flaw_of(&with(json!({"$ref": "#/$defs/a"}))), None);
    }
}
