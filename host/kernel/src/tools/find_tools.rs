//! `trw_find_tools`: searches the whole catalog, masked tools included.

use std::cmp::Reverse;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use trw_manifest::{Effect, PackName};

use super::{Described, Run};
use crate::Tool;
use crate::context::Context;
use crate::failure::Result;
use crate::surface::{Masked, Surface};
use crate::text::{LIST_BYTES, clip, fitting};

const MOST_MATCHES: usize = 10;

#[derive(Deserialize, JsonSchema)]
pub(super) struct FindTools {
    /// What you want to do, or a tool's name for its schema. Leave out to list every pack.
    #[serde(default)]
    #[schemars(length(max = 1000))]
    query: String,
}

impl Described for FindTools {
    const NAME: &str = "trw_find_tools";
    const DESCRIPTION: &str =
        "Search all of this server's tools, hidden ones too, when none in your list fits.";
    const EFFECT: Effect = Effect::Read;
}

impl Run for FindTools {
    fn run(self, context: &Context) -> Result<Value> {
        let surface = context.surface();
        let reachable =
            |tool: &&Arc<Tool>| matches!(surface.admits(tool), Ok(()) | Err(Masked::NotSelected));
        let tools: Vec<_> = context.view.catalog.tools.iter().filter(reachable).collect();
        let query = self.query.trim().to_lowercase();
        let mut result = if query.is_empty() {
            overview(context, &surface, &tools)
        } else {
            matches(&query, &surface, &tools)
        };
        result["run_id"] = json!(context.open_run().map(|run| &run.id));
        Ok(result)
    }
}

fn pack_of(tool: &Tool) -> &str {
    tool.pack_name().map_or("kernel", PackName::as_str)
}

fn entry(tool: &Tool, surface: &Surface<'_>) -> Value {
    json!({"name": tool.name, "pack": pack_of(tool), "summary": clip(tool.summary(), 200), "available": surface.admits(tool).is_ok()})
}

fn overview(context: &Context, surface: &Surface<'_>, tools: &[&Arc<Tool>]) -> Value {
    let packs = tools.chunk_by(|a, b| pack_of(a) == pack_of(b)).map(|tools| {
        let description = tools[0].pack().map(|pack| clip(&pack.manifest().description, 200));
        let names: Vec<_> = tools.iter().map(|tool| &tool.name).collect();
        json!({"name": pack_of(tools[0]), "description": description, "tools": names})
    });
    let packs = fitting(packs, LIST_BYTES);
    let room = LIST_BYTES.saturating_sub(json!(packs).to_string().len());
    let of_packs = || tools.iter().filter(|tool| tool.pack().is_some());
    let entries = fitting(of_packs().map(|tool| entry(tool, surface)), room);
    let hint = if entries.len() < of_packs().count() {
        "There are more: search with a query."
    } else {
        UNLOCK
    };
    let task_types = &context.view.task_types;
    json!({"packs": packs, "tools": entries, "task_types": task_types, "hint": hint})
}

const UNLOCK: &str = "trw_request_tool_access unlocks a tool that is not available.";

fn matches(query: &str, surface: &Surface<'_>, tools: &[&Arc<Tool>]) -> Value {
    if let Some(tool) = tools.iter().find(|tool| tool.name.as_str() == query) {
        let mut found = entry(tool, surface);
        super::report::extend(&mut found, tool.to_json());
        return json!({"tools": [found], "hint": UNLOCK});
    }
    let wanted = trw_terms::query_terms(query);
    let mut scored: Vec<_> = tools
        .iter()
        .map(|tool| (relevance(&wanted, tool), tool))
        .filter(|(score, _)| *score > 0)
        .collect();
    scored.sort_by_key(|(score, _)| Reverse(*score));
    let found: Vec<_> =
        scored.iter().take(MOST_MATCHES).map(|(_, tool)| entry(tool, surface)).collect();
    let hint = if found.is_empty() {
        "Nothing matches. Without a query, every pack is listed."
    } else {
        UNLOCK
    };
    json!({"tools": found, "hint": hint})
}

fn relevance(wanted: &[String], tool: &Tool) -> usize {
    let name = tool.name.as_str().trim_start_matches("trw_");
    let fields = [(name, 4), (pack_of(tool), 2), (&tool.description, 1)];
    let score = |(text, weight): (&str, usize)| {
        let terms = trw_terms::terms(text);
        weight * wanted.iter().filter(|term| terms.contains(term)).count()
    };
    fields.into_iter().map(score).sum()
}
