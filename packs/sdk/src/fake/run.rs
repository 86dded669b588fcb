//! The fake of [`crate::run`].

use std::cell::RefCell;

use serde_json::Value;

use super::Answer;
use crate::bindings::trw::pack::types::Error;
use crate::run::Info;

thread_local! {
    static RUN: RefCell<Option<Info>> = RefCell::default();
    static EVENTS: RefCell<Vec<String>> = RefCell::default();
    static NOTE: RefCell<Option<(String, String)>> = RefCell::default();
}

/// Until this is called there is no run.
pub fn open(task: &str, task_type: &str) {
    let (task, task_type) = (task.to_owned(), task_type.to_owned());
    RUN.set(Some(Info {
        id: "run-1".into(),
        task,
        task_type,
        objective: String::new(),
        status: "active".into(),
    }));
}

/// The directive and the context anchor that were last handed over.
pub fn note() -> Option<(String, String)> {
    NOTE.with_borrow(Clone::clone)
}

pub(crate) fn current() -> Answer<Info> {
    RUN.with_borrow(Clone::clone).ok_or(Error::NoRun)
}

pub(crate) fn events(offset: u64, limit: u32) -> Answer<Vec<String>> {
    current()?;
    Ok(EVENTS.with_borrow(|events| {
        events.iter().skip(offset as usize).take(limit as usize).cloned().collect()
    }))
}

pub(crate) fn append_event(name: &str, fields: &str) -> Answer<()> {
    current()?;
    let mut event: Value =
        serde_json::from_str(fields).map_err(|error| Error::Invalid(error.to_string()))?;
    event["event"] = name.into();
    event["ts"] = "2027-01-01T00:00:00Z".into();
    EVENTS.with_borrow_mut(|events| events.push(event.to_string()));
    Ok(())
}

pub(crate) fn hand_over(directive: &str, context_anchor: &str) -> Answer<()> {
    current()?;
    NOTE.set(Some((directive.to_owned(), context_anchor.to_owned())));
    Ok(())
}

pub(crate) fn reserved_seconds() -> Answer<u64> {
    Ok(24 * 60 * 60)
}
