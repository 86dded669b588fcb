//! `trw_query_events`.

use std::collections::BTreeSet;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use trw_pack::{Error, Result, page, run, tool};

const OTHER_RUN: &str = "To read another run, pass run_id beside filters.";

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Query {
    /// Only events of this name, such as checkpoint.
    event: Option<String>,
    /// Only events that contain this text, in any case.
    contains: Option<String>,
    /// Only events whose fields have these values, such as {"success": false}.
    #[serde(default)]
    filters: Map<String, Value>,
    /// Only events from this date or time on, such as 2027-01-31T09:00:00Z.
    since: Option<String>,
    /// Begin with the latest.
    #[serde(default)]
    newest_first: bool,
    /// The next_offset of the previous page.
    #[serde(default)]
    offset: usize,
    /// At most this many; a page also ends at 8 KB. With 1, even a longer event comes whole.
    #[schemars(range(min = 1))]
    limit: Option<usize>,
}

#[derive(Serialize)]
pub(crate) struct Page {
    events: Vec<Value>,
    count: usize,
    total_matches: usize,
    next_offset: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<String>,
}

/// Read the run's history, oldest first: its checkpoints, checks, grants and other events.
#[tool]
pub(crate) fn trw_query_events(query: Query) -> Result<Page> {
    let since = query.since.as_deref().map(moment).transpose()?;
    let wanted = query.contains.map(|text| text.to_lowercase());
    let mut filters = query.filters;
    let own = run::current()?.id;
    if filters.shift_remove("run_id").is_some_and(|id| id != own) {
        return Err(Error::invalid_arguments("filters.run_id names another run than this call's.")
            .next_step("Pass run_id beside filters, not within it."));
    }
    let mut matches: Vec<Value> = run::events()?;
    let hint = on_unknown_field(&filters, &matches);
    matches.retain(|event| {
        query.event.as_ref().is_none_or(|name| event["event"] == **name)
            && filters.iter().all(|(field, value)| has(event, field, value))
            && since.is_none_or(|since| time_of(event).is_some_and(|time| time >= since))
            && wanted.as_ref().is_none_or(|text| holds(event, text))
    });
    if query.newest_first {
        matches.reverse();
    }
    let total_matches = matches.len();
    // A few events do have this field, but it selects no session's history.
    let is_by_session = total_matches == 0 && filters.contains_key("session_id");
    let hint = hint.or_else(|| {
        is_by_session.then(|| format!("session_id is on few events, and picks no run. {OTHER_RUN}"))
    });
    let asked =
        matches.into_iter().enumerate().skip(query.offset).take(query.limit.unwrap_or(usize::MAX));
    let shown = asked.map(
        |(offset, event)| if query.limit == Some(1) { event } else { shortened(event, offset) },
    );
    let events = page::fitting(shown, page::LIST_BYTES);
    let next_offset = page::next_offset(query.offset, events.len(), total_matches);
    Ok(Page { count: events.len(), events, total_matches, next_offset, hint })
}

/// A filter on a field that no event has is more likely a slip than a question.
fn on_unknown_field(filters: &Map<String, Value>, events: &[Value]) -> Option<String> {
    let is_unknown = |field: &&String| events.iter().all(|it| it.get(stored_name(field)).is_none());
    let unknown = filters.keys().find(is_unknown)?;
    let fields = events.iter().filter_map(Value::as_object).flat_map(Map::keys);
    let fields = Vec::from_iter(fields.map(String::as_str).collect::<BTreeSet<_>>()).join(", ");
    Some(format!(
        "No event of this run has the field {unknown:.50}. They have: {fields:.600}. {OTHER_RUN}"
    ))
}

fn stored_name(field: &str) -> &str {
    if field == "event_type" { "event" } else { field }
}

pub(crate) fn time_of(event: &Value) -> Option<Timestamp> {
    event["ts"].as_str()?.parse().ok()
}

/// Without a zone it is in UTC, as the events are.
fn moment(text: &str) -> Result<Timestamp> {
    let in_utc = |_| jiff::tz::Offset::UTC.to_timestamp(text.parse()?);
    text.parse().or_else(in_utc).map_err(|_: jiff::Error| {
        Error::invalid_arguments(format!("since is {text:.50}, which is no date or time."))
            .next_step("Write it as 2027-01-31 or 2027-01-31T09:00:00Z.")
    })
}

/// `"false"` finds `false`, as it does in any other argument.
fn has(event: &Value, field: &str, wanted: &Value) -> bool {
    let own = &event[stored_name(field)];
    own == wanted
        || wanted.as_str().and_then(|text| text.parse::<Value>().ok()).as_ref() == Some(own)
}

fn holds(value: &Value, text: &str) -> bool {
    match value {
        Value::String(own) => own.to_lowercase().contains(text),
        Value::Array(items) => items.iter().any(|item| holds(item, text)),
        Value::Object(members) => members.values().any(|member| holds(member, text)),
        other => other.to_string().contains(text),
    }
}

/// An event that would overflow a page by itself gives way to its start.
fn shortened(event: Value, offset: usize) -> Value {
    let whole = event.to_string();
    if whole.len() <= page::LIST_BYTES {
        return event;
    }
    serde_json::json!({
        "ts": event["ts"],
        "event": event["event"],
        "start": whole[..whole.floor_char_boundary(1000)],
        "abridged": format!("For all of it, repeat the call with offset {offset} and limit 1."),
    })
}
