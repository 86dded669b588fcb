//! Whole records in and out, with every field that they have.

use std::collections::HashSet;

use rayon::prelude::*;
use serde_json::Value;
use trw_manifest::Object;

use super::admission::readable_and_safe;
use super::duplicates::twin_of;
use super::{Learning, Memory, Record, files, keys, python_db};
use crate::{Error, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Imported {
    Added,
    /// The project has this learning, perhaps edited since.
    AlreadyHere,
}

pub struct Importer<'a> {
    memory: Memory<'a>,
    dry_run: bool,
    /// The content that a dry run would have added by now.
    pretended: HashSet<i64>,
}

impl<'a> Memory<'a> {
    /// Every learning, oldest first, and why any file was left out.
    pub fn records(self) -> Result<(Vec<Record>, Vec<Error>)> {
        let folder = &self.project.folder;
        let mut names = files::names(folder)?;
        names.sort_unstable();
        let read = names.par_iter().map(|name| files::parse(name, &files::read(folder, name)?));
        let (mut records, mut skipped): (Vec<_>, Vec<_>) = read.partition_map(|read| match read {
            Ok(record) => rayon::iter::Either::Left(record),
            Err(error) => rayon::iter::Either::Right(error),
        });
        let ids: HashSet<_> = records.iter().map(|(_, learning)| learning.id.clone()).collect();
        match python_db::unwritten(folder) {
            Ok(rows) => {
                records.extend(rows.into_iter().filter(|(_, learning)| !ids.contains(&learning.id)))
            }
            Err(error) => skipped.push(error),
        }
        records.sort_by(|(_, a), (_, b)| (&a.created, &a.id).cmp(&(&b.created, &b.id)));
        Ok((records, skipped))
    }

    pub fn importer(self, dry_run: bool) -> Importer<'a> {
        Importer { memory: self, dry_run, pretended: HashSet::new() }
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
        if self.memory.read(|index| twin_of(index, &learning))?.is_some() {
            return Ok(Imported::AlreadyHere);
        }
        if let Some(old) = namesake(&learning.id)? {
            // The Python server's ids are short enough to collide between projects.
            let is_another = old
                .learning
                .created_on()
                .zip(learning.created_on())
                .is_some_and(|(old, new)| old != new);
            record["id"] = derived_id(&record);
            learning = readable_and_safe(&record)?;
            if !is_another || namesake(&learning.id)?.is_some() {
                return Ok(Imported::AlreadyHere);
            }
        }
        if !self.dry_run {
            self.memory.create(&record, &learning)?;
        } else if !self.pretended.insert(keys::content(&learning)) {
            return Ok(Imported::AlreadyHere);
        }
        Ok(Imported::Added)
    }
}

fn derived_id(record: &Object) -> Value {
    let text = serde_json::json!([record.get("summary"), record.get("detail")]).to_string();
    format!("L-{}", &blake3::hash(text.as_bytes()).to_hex()[..12]).into()
}
