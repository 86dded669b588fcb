//! Adds and changes learnings. A new learning is a new file and nothing else, so branches merge.

use std::fs::File;

use serde_json::{Value, json};
use trw_manifest::Object;

use super::admission::admit;
use super::duplicates::{Similar, count, merging, similar_to, twin_of, union};
use super::index::{Index, Indexed};
use super::learning::{ACTIVE, DEFAULT_IMPACT, OBSOLETE, POISONED, today};
use super::memory::no_such_learning;
use super::{Learning, Memory, files, keys, python_db, sync};
use crate::folder::LOCK_PATIENCE;
use crate::{Error, Result, random_hex, yaml};

const LOCK: &str = ".trw/runtime/learnings.lock";

#[derive(Debug)]
pub struct Learned {
    pub id: String,
    /// Relative to the workspace.
    pub path: String,
    /// It was an exact duplicate, and `id` is the older one's.
    pub merged: bool,
    /// That one had been retired.
    pub revived: bool,
    pub similar: Vec<Similar>,
}

impl Memory<'_> {
    /// `fields` needs a `summary`, and is stored as given.
    pub fn learn(self, fields: Object) -> Result<Learned> {
        let mut record =
            Object::from_iter([("id".to_owned(), format!("L-{}", random_hex(12)).into())]);
        let has_impact = fields.contains_key("impact");
        record.extend(fields);
        for (key, default) in [
            ("impact", json!(DEFAULT_IMPACT)),
            ("status", json!(ACTIVE)),
            ("created", json!(today())),
            ("updated", json!(today())),
        ] {
            record.entry(key).or_insert(default);
        }
        let new = admit(&record)?;
        record.insert("tags".into(), json!(new.tags));
        let _alone = self.lock_for_writing()?;
        let (retired, twin, similar) = self.read(|index| {
            Ok((find_all(index, &new.supersedes)?, twin_of(index, &new)?, similar_to(index, &new)?))
        })?;
        let learned = match twin {
            None => Learned {
                path: self.create(&record, &new)?,
                id: new.id,
                merged: false,
                revived: false,
                similar,
            },
            Some(Indexed { learning, .. }) if learning.status == POISONED => {
                let message =
                    format!("This text is {}, which was retired as poisoned.", learning.id);
                return Err(Error::Refused { reason: "poisoned", message });
            }
            Some(Indexed { source, learning, .. }) => {
                self.edit(&source, |record, old| merging(record, old, &new, has_impact))?;
                Learned {
                    id: learning.id,
                    path: files::path_of(&source),
                    merged: true,
                    revived: learning.status != ACTIVE,
                    similar: Vec::new(),
                }
            }
        };
        self.retire(&retired, &learned.id)?;
        Ok(learned)
    }

    /// Sets the fields of `changes`, and returns the names of those that then differ. `feedback`
    /// (`helpful` or `unhelpful`) adds to a count, and `supersedes` also retires the learnings named.
    pub fn update(self, id: &str, mut changes: Object) -> Result<Vec<String>> {
        let refuse = |message: &str| {
            Err(Error::Refused { reason: "invalid_change", message: message.into() })
        };
        if changes.contains_key("id") {
            return refuse("An id cannot be changed.");
        }
        let counter = match changes.shift_remove("feedback") {
            None => None,
            Some(Value::String(word)) if ["helpful", "unhelpful"].contains(&word.as_str()) => {
                Some(format!("{word}_count"))
            }
            Some(_) => return refuse("Feedback is helpful or unhelpful."),
        };
        // Only what is changed is checked, so that a learning with a flaw can still be retired.
        let mut sample = Object::from_iter([
            ("id".to_owned(), id.into()),
            ("summary".to_owned(), "unchanged".into()),
        ]);
        sample.extend(changes.clone());
        let asked = admit(&sample)?;
        if asked.supersedes.iter().any(|other| other == id) {
            return refuse("A learning cannot supersede itself.");
        }
        let _alone = self.lock_for_writing()?;
        let (copies, retired) = self.read(|index| {
            Ok((find_all(index, &[id.to_owned()])?, find_all(index, &asked.supersedes)?))
        })?;
        let mut changed = Vec::new();
        // The one that was named comes last, and so is the one reported.
        for copy in copies.iter().rev() {
            self.edit(&copy.source, |record, old| {
                let mut changes = changes.clone();
                changes.retain(|key, _| key != "supersedes" || old.id == id);
                changes.entry("tags").and_modify(|tags| *tags = json!(asked.tags));
                changes
                    .entry("supersedes")
                    .and_modify(|ids| *ids = json!(union(&old.supersedes, &asked.supersedes)));
                changes.extend(
                    counter.iter().map(|key| (key.clone(), json!(count(record, key, 0) + 1))),
                );
                changes.retain(|key, value| record.get(key) != Some(value));
                changed = changes.keys().cloned().collect();
                if !changes.is_empty() {
                    changes.insert("updated".into(), json!(today()));
                }
                changes
            })?;
        }
        self.retire(&retired, id)?;
        Ok(changed)
    }

    /// Held from looking for a duplicate to publishing the file.
    pub(super) fn lock_for_writing(self) -> Result<File> {
        self.project.for_writing()?;
        self.write_out_python_rows()?;
        self.project.folder.lock(LOCK, LOCK_PATIENCE)
    }

    /// Gives a file to each learning that only the Python server's database holds.
    pub(crate) fn write_out_python_rows(self) -> Result<()> {
        let folder = &self.project.folder;
        if python_db::stamps(folder)[0].is_none() || self.read(sync::unwritten_python_rows)? == 0 {
            return Ok(());
        }
        let _alone = folder.lock(LOCK, LOCK_PATIENCE)?;
        self.rescan()?;
        let unwritten = self.read(|index| sync::python_rows(index, folder))?;
        for (record, learning) in &unwritten.rows {
            let path = files::path_of(&files::name_for(learning));
            // A file of that name which the index lacks is one that someone has to mend.
            if folder.stamp(&path).is_none() {
                folder.replace(&path, yaml::to_yaml(record).as_bytes())?;
            }
        }
        if let ids @ [_, ..] = unwritten.ids().as_slice() {
            python_db::note_written_out(folder, ids.iter().copied())?;
        }
        self.rescan()
    }

    pub(super) fn create(self, record: &Object, learning: &Learning) -> Result<String> {
        let name = files::name_for(learning);
        let path = files::path_of(&name);
        if self.project.folder.stamp(&path).is_some() {
            return Err(Error::malformed(&path, "it is in the way of a learning of that name"));
        }
        self.project.folder.replace(&path, yaml::to_yaml(record).as_bytes())?;
        self.publish(&name);
        Ok(path)
    }

    /// Sets the fields that `change` gives, from the file as it is now, and leaves the rest as written.
    fn edit(self, name: &str, change: impl FnOnce(&Object, &Learning) -> Object) -> Result<()> {
        let (folder, path) = (&self.project.folder, files::path_of(name));
        let bytes = files::read(folder, name)?;
        let (record, learning) = files::parse(name, &bytes)?;
        let mut changes = change(&record, &learning);
        changes.retain(|key, value| record.get(key) != Some(value));
        if changes.is_empty() {
            return Ok(());
        }
        let text = yaml::with_changes(&bytes, record, changes);
        if text.len() as u64 > yaml::MAX_BYTES {
            return Err(Error::too_many_bytes(&path, yaml::MAX_BYTES));
        }
        folder.replace(&path, text.as_bytes())?;
        self.publish(name);
        Ok(())
    }

    /// Changes the status alone, so that two branches which retire one learning make the same edit.
    pub(super) fn retire(self, learnings: &[Indexed], successor: &str) -> Result<()> {
        let obsolete = || Object::from_iter([("status".to_owned(), OBSOLETE.into())]);
        let mut others = learnings.iter().filter(|old| {
            old.learning.id != successor
                && ![OBSOLETE, POISONED].contains(&old.learning.status.as_str())
        });
        others.try_for_each(|old| self.edit(&old.source, |_, _| obsolete()))
    }
}

/// Each learning, then its copies. Recall shows one of them, so what is done to it must be done to all.
pub(super) fn find_all(index: &Index, ids: &[String]) -> Result<Vec<Indexed>> {
    let mut all = Vec::new();
    for id in ids {
        let found = index.by_id(id)?.ok_or_else(|| no_such_learning(id))?;
        let content = keys::content(&found.learning);
        let mut namesakes = index.by_key(keys::id(id), None)?.into_iter();
        if let Some(other) = namesakes
            .find(|other| other.learning.id == *id && keys::content(&other.learning) != content)
        {
            let message = format!(
                "{} and {} both have the id {id}; give one of them another.",
                found.source, other.source
            );
            return Err(Error::Refused { reason: "ambiguous_id", message });
        }
        let copies: Vec<_> =
            index.by_key(content, None)?.into_iter().filter(|copy| copy.doc != found.doc).collect();
        all.push(found);
        all.extend(copies);
    }
    Ok(all)
}
