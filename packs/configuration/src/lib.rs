//! Reading the config, and planning a change to it. Which keys an agent may set is the host's to decide.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use trw_pack::{Capability, Error, Plan, PlanScope, Result, Step, config, page, tool};

#[derive(Deserialize, JsonSchema)]
struct Get {
    /// Dotted, such as environments.staging. Leave out for every key.
    #[serde(default)]
    key: String,
    /// The next_offset of the previous page.
    #[serde(default)]
    offset: usize,
}

#[derive(Deserialize, JsonSchema)]
struct Set {
    /// Dotted, such as pin_ttl_hours.
    key: String,
    /// Any JSON value; null removes the key.
    value: Value,
}

/// Read a config key's value and which file or variable set it, or every key below it.
#[tool]
fn trw_config_get(Get { key, offset }: Get) -> Result<Value> {
    let mut entries = config::entries()?;
    entries.retain(|entry| {
        key.is_empty()
            || entry
                .key
                .strip_prefix(&key)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    });
    match entries.as_slice() {
        [] => Err(Error::new("not_found", format!("{key:.100} has no value."))
            .next_step("Leave key out to see every key that has one.")),
        [entry] if entry.key == key => Ok(json!(entry)),
        all => {
            let shown = page::fitting(all.iter().skip(offset), page::LIST_BYTES);
            Ok(
                json!({"key": key, "entries": shown, "next_offset": page::next_offset(offset, shown.len(), all.len())}),
            )
        }
    }
}

/// Plan to set a key in .trw/config.yaml, keeping its comments. Only a person may apply a change to
/// environments, tools, gates, packs or the platform.
#[tool(plan)]
fn trw_config_set(Set { key, value }: Set) -> Result<Plan> {
    // Models quote a list or a mapping where the schema names no type.
    let structured = value
        .as_str()
        .filter(|text| text.starts_with(['[', '{']))
        .and_then(|text| serde_json::from_str(text).ok());
    let value = structured.unwrap_or(value);
    let summary = if value.is_null() { format!("Remove {key}") } else { format!("Set {key}") };
    let old = config::entries()?.into_iter().find(|entry| entry.key == key);
    Ok(Plan::new(summary, vec![Step::SetConfig { key, value }]).with("now", json!(old)))
}

trw_pack::pack! {
    name: "configuration",
    tools: [trw_config_get, trw_config_set],
    task_types: ["deploy"],
    capabilities: [Capability::Config, Capability::Plan(PlanScope { config: true, ..PlanScope::default() })],
}
