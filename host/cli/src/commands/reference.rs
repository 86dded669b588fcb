//! `trw-mcp reference`: the pages of docs/reference/, from the catalog and the table of keys.

use std::sync::Arc;

use anyhow::Result;
use serde_json::{Value, json};
use trw_kernel::{Door, Tool, Writes};
use trw_manifest::{Manifest, Object, RUN_ID_ARGUMENT};
use trw_state::config::{KEYS, is_guarded};

use super::say;
use crate::flags::is_required;
use crate::launch::Launch;

const NOTICE: &str = "<!-- `make reference` writes this page. -->";

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum Page {
    Tools,
    Config,
}

pub(crate) fn print(page: Page, launch: &Launch) -> Result<()> {
    let kernel = launch.settled(Door::Mcp, Writes::On)?;
    let packs = kernel.bundled_manifests();
    let paragraphs = match page {
        Page::Tools => tools(&kernel.catalog(), &packs),
        Page::Config => config(&packs),
    };
    say!("{NOTICE}\n{}", paragraphs.join("\n\n"));
    Ok(())
}

fn tools(catalog: &[Arc<Tool>], packs: &[&Manifest]) -> Vec<String> {
    let mut page = vec![
        "# Tool reference".to_owned(),
        "`*` marks a required argument. Tools also take `run_id`. On the command line `max_results` is `--max-results`.".into(),
    ];
    for pack in [None].into_iter().chain(packs.iter().map(Some)) {
        page.push(pack.map_or("## The kernel".into(), |pack| {
            let (task_types, capabilities) =
                (code_list(&pack.task_types), code_list(&pack.capabilities));
            format!(
                "## The pack `{}`\n\n{}. Task types: {task_types}. Capabilities: {capabilities}.",
                pack.name, pack.description
            )
        }));
        for tool in catalog.iter().filter(|tool| tool.pack_name() == pack.map(|pack| &pack.name)) {
            page.push(format!(
                "### `{}`\n\n{} Effect: `{}`.",
                tool.name,
                tool.description,
                json!(tool.effect).as_str().unwrap_or_default()
            ));
            page.extend(table("Argument", &tool.input_schema));
        }
        for prompt in pack.iter().flat_map(|pack| &pack.prompts) {
            page.push(format!("### The prompt `{}`\n\n{}", prompt.name, prompt.description));
            page.extend(table("Argument", &prompt.input_schema));
        }
    }
    page
}

fn config(packs: &[&Manifest]) -> Vec<String> {
    let rows = KEYS.iter().map(|key| {
        let default =
            if key.default.is_empty() { String::new() } else { format!("`{}`", key.default) };
        format!(
            "\n| `{}` | {default} | {} | {} |",
            key.name,
            if is_guarded(key.name) { "a person" } else { "anyone" },
            key.meaning
        )
    });
    let mut page = vec![
        "# Config reference".to_owned(),
        format!(
            "| Key | Default | Set by | Meaning |\n|---|---|---|---|{}",
            rows.collect::<String>()
        ),
    ];
    for pack in packs {
        let settings = pack.settings.as_ref().and_then(|schema| table("Setting", schema));
        page.extend(
            settings.map(|settings| format!("## `packs.{}.settings`\n\n{settings}", pack.name)),
        );
    }
    page
}

fn code_list(items: &[impl ToString]) -> String {
    let items: Vec<_> = items.iter().map(|item| format!("`{}`", item.to_string())).collect();
    if items.is_empty() { "none".into() } else { items.join(", ") }
}

fn table(heading: &str, schema: &Object) -> Option<String> {
    let properties =
        schema.get("properties")?.as_object()?.iter().filter(|(name, _)| *name != RUN_ID_ARGUMENT);
    let rows = properties.map(|(name, property)| {
        let star = if is_required(schema, name) { "*" } else { "" };
        let default = property
            .get("default")
            .map(|value| format!(" Default: `{value}`."))
            .unwrap_or_default();
        let meaning = format!("{}{default}", property["description"].as_str().unwrap_or_default());
        format!(
            "\n| `{name}`{star} | {} | {} |",
            kind(property),
            meaning.trim().replace('|', "\\|")
        )
    });
    Some(rows.collect::<String>())
        .filter(|rows| !rows.is_empty())
        .map(|rows| format!("| {heading} | Type | Meaning |\n|---|---|---|{rows}"))
}

fn kind(schema: &Value) -> String {
    match (schema["enum"].as_array(), schema["properties"].as_object(), schema.get("items")) {
        (Some(choices), ..) => {
            code_list(&choices.iter().filter_map(Value::as_str).collect::<Vec<_>>())
        }
        (_, Some(members), _) => {
            format!("object with {}", code_list(&members.keys().collect::<Vec<_>>()))
        }
        (.., Some(item)) => format!("list of {}", kind(item)),
        _ => schema["type"].as_str().unwrap_or("any").into(),
    }
}
