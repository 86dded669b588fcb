//! Finds exact and near duplicates, and merges the exact ones.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Value, json};
use trw_manifest::Object;

use super::index::{Index, Indexed};
use super::learning::ACTIVE;
use super::{Learning, keys};
use crate::Result;

/// The share of their terms that two summaries have in common for one to be pointed out.
const NEAR: f64 = 0.5;

#[derive(Debug, Serialize)]
pub struct Similar {
    pub id: String,
    pub summary: String,
    pub similarity: f64,
}

/// The exact duplicate, an active one if there is one.
pub(super) fn twin_of(index: &Index, new: &Learning) -> Result<Option<Indexed>> {
    Ok(index
        .by_key(keys::content(new), None)?
        .into_iter()
        .min_by_key(|twin| twin.learning.status != ACTIVE))
}

pub(super) fn similar_to(index: &Index, new: &Learning) -> Result<Vec<Similar>> {
    let terms = keys::summary_terms(new);
    let mut candidates = BTreeMap::new();
    for band in keys::bands(&terms) {
        candidates.extend(
            index
                .by_key(band, Some(16))?
                .into_iter()
                .map(|found| (found.learning.id.clone(), found.learning)),
        );
    }
    let others = candidates
        .into_values()
        .filter(|old| old.status == ACTIVE && !new.supersedes.contains(&old.id));
    let scored = others.map(|old| {
        let theirs = keys::summary_terms(&old);
        let share =
            terms.intersection(&theirs).count() as f64 / terms.union(&theirs).count() as f64;
        Similar { id: old.id, summary: old.summary, similarity: (share * 100.0).round() / 100.0 }
    });
    let mut similar: Vec<_> = scored.filter(|old| old.similarity >= NEAR).collect();
    similar.sort_by(|a, b| b.similarity.total_cmp(&a.similarity));
    similar.truncate(3);
    Ok(similar)
}

/// What learning `old` again changes. `updated` stays, or two branches would differ in that line.
pub(super) fn merging(record: &Object, old: &Learning, new: &Learning, has_impact: bool) -> Object {
    let mut changes =
        Object::from_iter([("recurrence".to_owned(), json!(count(record, "recurrence", 1) + 1))]);
    let supersedes: Vec<_> = new.supersedes.iter().filter(|id| **id != old.id).cloned().collect();
    for (key, old, new) in [
        ("tags", &old.tags, &new.tags),
        ("evidence", &old.evidence, &new.evidence),
        ("supersedes", &old.supersedes, &supersedes),
    ] {
        if new.iter().any(|item| !old.contains(item)) {
            changes.insert(key.into(), json!(union(old, new)));
        }
    }
    if has_impact && new.impact > old.impact {
        changes.insert("impact".into(), new.impact.into());
    }
    if old.status != ACTIVE {
        changes.insert("status".into(), ACTIVE.into());
    }
    changes
}

pub(super) fn count(record: &Object, key: &str, default: u64) -> u64 {
    record.get(key).and_then(Value::as_u64).map_or(default, |count| count.min(u64::MAX - 1))
}

pub(super) fn union<'a>(old: &'a [String], new: &'a [String]) -> Vec<&'a String> {
    old.iter().chain(new.iter().filter(|item| !old.contains(item))).collect()
}
