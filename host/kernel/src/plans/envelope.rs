//! A plan as it is shown.

use serde_json::{Value, json};

use super::URI_PREFIX;
use super::action::Action;
use super::prepare::Prepared;
use crate::text::clip;

const RESULT_BYTES: usize = 9500;

pub(super) fn whole(prepared: &Prepared) -> Value {
    let mut envelope = json!({
        "summary": prepared.plan.summary,
        "steps": prepared.actions.iter().map(Action::to_json).collect::<Value>(),
        "writes": prepared.writes,
    });
    if let Some(refusal) = &prepared.persons_only {
        envelope["protected"] = json!({"code": refusal.code, "message": refusal.message});
    }
    envelope
}

/// With lists and texts cut until it fits beside `bytes_used`. Each step's summary keeps its counts.
pub(super) fn abridged(whole: &Value, id: &str, bytes_used: usize) -> Value {
    let fits = |envelope: &Value| {
        envelope.to_string().len() + bytes_used.min(RESULT_BYTES / 2) < RESULT_BYTES
    };
    if fits(whole) {
        return whole.clone();
    }
    let mut shorter = [(100, 4000), (40, 2000), (15, 500), (6, 200), (3, 100)].into_iter().map(|(items, bytes)| {
        let mut envelope = cut(whole, items, bytes);
        envelope["abridged"] = format!("The whole plan is the MCP resource {URI_PREFIX}{id}. `trw-mcp call` prints all of it too.").into();
        envelope
    });
    let shortest = shorter.next_back().expect("there are five");
    shorter.find(fits).unwrap_or(shortest)
}

fn cut(value: &Value, most_items: usize, most_bytes: usize) -> Value {
    let cut = |value| cut(value, most_items, most_bytes);
    match value {
        Value::String(text) => clip(text, most_bytes).into(),
        Value::Array(items) => {
            let more = items
                .len()
                .checked_sub(most_items)
                .filter(|more| *more > 0)
                .map(|more| format!("… and {more} more").into());
            items.iter().take(most_items).map(cut).chain(more).collect()
        }
        Value::Object(members) => {
            members.iter().map(|(name, value)| (name.clone(), cut(value))).collect()
        }
        other => other.clone(),
    }
}
