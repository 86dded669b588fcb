//! Whole records in and out, with every field that they have.

use std::collections::{HashMap, HashSet};

use rayon::iter::Either;
use rayon::prelude::*;
use serde_json::Value;
use trw_manifest::Object;

use super::admission::readable_and_safe;
use super::duplicates::twin_of;
use super::learning::ACTIVE;
use super::write::find_all;
use super::{Learning, Memory, Record, files, keys, python_db};
use crate::{Error, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Imported {
    Added,
    AlreadyHere,
    /// The project has this learning in other words, and keeps its own.
    EditedHere,
}

pub struct Importer<'a> {
    memory: Memory<'a>,
    dry_run: bool,
    /// The content key of each id that the input has had so far.
    seen: HashMap<String, i64>,
    /// The content that this import has added, or would have.
    added: HashSet<i64>,
    /// The id here of each learning of the input that had to get another.
    renamed: HashMap<String, String>,
    /// Each learning added that supersedes others, and those others.
    successions: Vec<(String, Vec<String>)>,
}

impl<'a> Memory<'a> {
    /// Every learning, oldest first, and why any was left out.
    pub fn records(self) -> Result<(Vec<Record>, Vec<Error>)> {
        let folder = &self.project.folder;
        let mut names = files::names(folder)?;
        names.sort_unstable();
        let (mut records, unreadable): (Vec<_>, Vec<_>) = names.par_iter().partition_map(|name| {
            match files::read(folder, name).and_then(|bytes| files::parse(name, &bytes)) {
                Ok(record) => Either::Left(record),
                Err(error) => Either::Right((files::claimed_ids(folder, name), error)),
            }
        });
        let (claimed, mut skipped): (Vec<_>, Vec<_>) = unreadable.into_iter().unzip();
        let ids = records.iter().map(|(_, learning)| learning.id.clone());
        let ids: HashSet<_> = ids.chain(claimed.into_iter().flatten()).collect();
        match python_db::unwritten(folder, |id| Ok(ids.contains(id))) {
            Ok(unwritten) => {
                skipped.extend(unwritten.problem());
                records.extend(unwritten.rows);
            }
            Err(error) => skipped.push(error),
        }
        records.sort_by(|(_, a), (_, b)| (&a.created, &a.id).cmp(&(&b.created, &b.id)));
        Ok((records, skipped))
    }

    pub fn importer(self, dry_run: bool) -> Importer<'a> {
        Importer {
            memory: self,
            dry_run,
            seen: HashMap::new(),
            added: HashSet::new(),
            renamed: HashMap::new(),
            successions: Vec::new(),
        }
    }
}

impl Importer<'_> {
    /// The learning that `record` is. One without an id gets one that is the same at each import.
    pub fn check(record: &mut Object) -> Result<Learning> {
        if record.get("id").is_none_or(|id| id.is_null() || id == "") {
            record.shift_insert(0, "id".into(), derived_id(record));
        }
        readable_and_safe(record)
    }

    /// Takes what [`Self::check`] has passed.
    pub fn add(&mut self, mut record: Object, mut learning: Learning) -> Result<Imported> {
        let _alone = if self.dry_run { None } else { Some(self.memory.lock_for_writing()?) };
        let namesake = |id: &str| self.memory.read(|index| index.by_id(id));
        let content = keys::content(&learning);
        let earlier = self.seen.insert(learning.id.clone(), content);
        // Twins within the input both come in: one may be retired and the other not.
        let had_twin = !self.added.contains(&content)
            && self.memory.read(|index| twin_of(index, &learning))?.is_some();
        if had_twin || earlier == Some(content) {
            return Ok(Imported::AlreadyHere);
        }
        let old = namesake(&learning.id)?.map(|old| old.learning);
        // Row numbers collide, and so do the Python server's short ids between projects.
        let could_be_it = |old: &Learning| {
            earlier.is_none()
                && old.id.starts_with("L-")
                && old.created_on().zip(learning.created_on()).is_none_or(|(old, new)| old == new)
        };
        match old {
            // The Python server's CSV has no detail.
            Some(old)
                if could_be_it(&old)
                    && old.summary == learning.summary
                    && learning.detail.is_empty() =>
            {
                return Ok(Imported::AlreadyHere);
            }
            Some(old) if could_be_it(&old) => return Ok(Imported::EditedHere),
            None if earlier.is_none() => {}
            _ => {
                record["id"] = derived_id(&record);
                let old_id = std::mem::replace(&mut learning, readable_and_safe(&record)?).id;
                self.renamed.extend(earlier.is_none().then(|| (old_id, learning.id.clone())));
                if namesake(&learning.id)?.is_some() {
                    return Ok(Imported::EditedHere);
                }
            }
        }
        self.added.insert(content);
        if !self.dry_run {
            if learning.supersedes.iter().any(|id| self.renamed.contains_key(id)) {
                record["supersedes"] = learning
                    .supersedes
                    .iter()
                    .map(|id| self.renamed.get(id).unwrap_or(id).as_str())
                    .collect();
            }
            self.memory.create(&record, &learning)?;
            self.successions.extend(
                (learning.status == ACTIVE && !learning.supersedes.is_empty())
                    .then_some((learning.id, learning.supersedes)),
            );
        }
        Ok(Imported::Added)
    }

    /// Retires what the added learnings supersede. Those that came with them keep the status they came with.
    pub fn finish(self) -> Result<()> {
        for (successor, ids) in &self.successions {
            let _alone = self.memory.lock_for_writing()?;
            for id in ids.iter().map(|id| self.renamed.get(id).unwrap_or(id)) {
                let mut found =
                    match self.memory.read(|index| find_all(index, std::slice::from_ref(id))) {
                        Err(Error::NotFound { .. }) => continue,
                        found => found?,
                    };
                found.retain(|old| !self.added.contains(&keys::content(&old.learning)));
                self.memory.retire(&found, successor)?;
            }
        }
        Ok(())
    }
}

fn derived_id(record: &Object) -> Value {
    let text = serde_json::json!([record.get("summary"), record.get("detail")]).to_string();
    format!("L-{}", &blake3::hash(text.as_bytes()).to_hex()[..12]).into()
}
