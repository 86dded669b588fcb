//! The fake of [`crate::memory`].

use std::cell::RefCell;

use serde_json::{Map, Value, json};

use super::Answer;
use crate::bindings::trw::pack::types::Error;
use crate::memory::Query;

thread_local!(static LEARNINGS: RefCell<Vec<Value>> = RefCell::default());

/// Adds a learning, such as `json!({"id": "L-1", "summary": "..."})`. It is active unless it says otherwise.
pub fn add(mut learning: Value) {
    if learning["status"].is_null() {
        learning["status"] = json!("active");
    }
    LEARNINGS.with_borrow_mut(|all| all.push(learning));
}

/// Finds those that hold any word of the query, in the order added.
pub(crate) fn search(query: &Query) -> Answer<Vec<String>> {
    let words = query.text.to_lowercase();
    let fits = |learning: &&Value| {
        let text = learning.to_string().to_lowercase();
        let has_tag = |tag: &String| {
            learning["tags"].as_array().is_some_and(|tags| tags.contains(&json!(tag)))
        };
        (words.trim().is_empty() || words.split_whitespace().any(|word| text.contains(word)))
            && query.status.as_ref().is_none_or(|status| learning["status"] == **status)
            && query.tags.iter().all(has_tag)
    };
    Ok(LEARNINGS.with_borrow(|all| {
        let page = all.iter().filter(fits).skip(query.offset as usize).take(query.limit as usize);
        page.map(Value::to_string).collect()
    }))
}

pub(crate) fn get(id: &str) -> Answer<String> {
    with_learning(id, |learning| learning.to_string())
}

pub(crate) fn update(id: &str, changes: &str) -> Answer<Vec<String>> {
    let changes: Map<_, _> =
        serde_json::from_str(changes).map_err(|error| Error::Invalid(error.to_string()))?;
    with_learning(id, |learning| {
        let changed = changes.into_iter().filter(|(name, value)| {
            std::mem::replace(&mut learning[name], value.clone()) != *value
        });
        changed.map(|(name, _)| name).collect()
    })
}

fn with_learning<T>(id: &str, visit: impl FnOnce(&mut Value) -> T) -> Answer<T> {
    let visited = LEARNINGS
        .with_borrow_mut(|all| all.iter_mut().find(|learning| learning["id"] == id).map(visit));
    visited.ok_or_else(|| Error::NotFound(format!("There is no learning {id}.")))
}
