//! The fake of [`crate::environments`].

use std::cell::RefCell;

use super::Answer;
use crate::bindings::trw::pack::types::Error;
use crate::environments::{Applied, Check, Coverage, Differences, Environment};

thread_local! {
    static DECLARED: RefCell<Vec<(Environment, Differences)>> = RefCell::default();
    static JOURNAL: RefCell<Vec<Applied>> = RefCell::default();
}

/// Declares an environment that passes every check, and whose files differ as given.
pub fn add(environment: Environment, differences: Differences) {
    DECLARED.with_borrow_mut(|all| all.push((environment, differences)));
}

/// Adds the journal's newest entry.
pub fn record(applied: Applied) {
    JOURNAL.with_borrow_mut(|journal| journal.push(applied));
}

pub(crate) fn all() -> Answer<Vec<Environment>> {
    Ok(DECLARED.with_borrow(|all| all.iter().map(|(environment, _)| environment.clone()).collect()))
}

pub(crate) fn examine(name: &str) -> Answer<Vec<Check>> {
    compare(name).map(|_| Vec::new())
}

pub(crate) fn covered(name: &str) -> Answer<Coverage> {
    let Differences { only_local, changed, left_out, .. } = compare(name)?;
    Ok(Coverage { files: [only_local, changed].concat(), left_out })
}

pub(crate) fn compare(name: &str) -> Answer<Differences> {
    let found = DECLARED
        .with_borrow(|all| all.iter().find(|(environment, _)| environment.name == name).cloned());
    found
        .map(|(_, differences)| differences)
        .ok_or_else(|| Error::Invalid(format!("There is no environment {name}.")))
}

pub(crate) fn journal(before: u64, limit: u32) -> Answer<Vec<String>> {
    Ok(JOURNAL.with_borrow(|journal| {
        let older = journal.iter().rev().filter(|applied| applied.number < before);
        older.take(limit as usize).map(|applied| serde_json::json!(applied).to_string()).collect()
    }))
}
