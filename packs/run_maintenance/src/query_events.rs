//! `trw_query_events`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use trw_pack::{Result, page, run, tool};

type Event = Map<String, Value>;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Query {
    /// Only events of this name, such as checkpoint.
    event: Option<String>,
    /// Only events that contain this text, in any case.
    contains: Option<String>,
    /// The next_offset of the previous page.
    #[serde(default)]
    offset: usize,
    /// At most this many; a page also ends at 8 KB.
    #[schemars(range(min = 1))]
    limit: Option<usize>,
}

#[derive(Serialize)]
pub(crate) struct Page {
    events: Vec<Event>,
    count: usize,
    total_matches: usize,
    next_offset: Option<usize>,
}

/// Read the run's history, oldest first: its checkpoints, checks, grants and other events.
#[tool]
pub(crate) fn trw_query_events(query: Query) -> Result<Page> {
    let mut matches: Vec<Event> = run::events()?;
    let wanted = query.contains.map(|text| text.to_lowercase());
    matches.retain(|event| {
        query.event.as_ref().is_none_or(|name| event.get("event").is_some_and(|own| own == name))
            && wanted.as_ref().is_none_or(|text| event.values().any(|value| holds(value, text)))
    });
    let total_matches = matches.len();
    let asked = matches.into_iter().skip(query.offset).take(query.limit.unwrap_or(usize::MAX));
    let events = page::fitting(asked, page::LIST_BYTES);
    let next_offset = page::next_offset(query.offset, events.len(), total_matches);
    Ok(Page { count: events.len(), events, total_matches, next_offset })
}

fn holds(value: &Value, text: &str) -> bool {
    match value {
        Value::String(own) => own.to_lowercase().contains(text),
        Value::Array(items) => items.iter().any(|item| holds(item, text)),
        Value::Object(members) => members.values().any(|member| holds(member, text)),
        other => other.to_string().contains(text),
    }
}
