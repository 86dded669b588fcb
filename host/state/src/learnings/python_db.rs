//! The Python server's `memory.db`, which holds learnings whose files it overwrote. Never changed.

use std::collections::HashSet;
use std::io;

use rusqlite::types::ValueRef;
use rusqlite::{Connection, Row};
use serde_json::Value;
use trw_manifest::Object;

use super::credentials::credential_in;
use super::{Learning, Record};
use crate::{Error, Folder, Result, Stamp};

/// Its name in the index, which no file can have.
pub(super) const SOURCE: &str = "memory/memory.db";
const DATABASE: &str = ".trw/memory/memory.db";
const LOG: &str = ".trw/memory/memory.db-wal";
/// Lists of the ids that have been written out, so that deleting such a file does not bring its row back.
const WRITTEN_OUT: &str = ".trw/learnings/from-memory-db";

/// Each column that a file has under another name.
const RENAMED: [(&str, &str); 6] = [
    ("content", "summary"),
    ("importance", "impact"),
    ("source", "source_type"),
    ("expires_at", "expires"),
    ("created_at", "created"),
    ("updated_at", "updated"),
];
const KEPT: &[&str] = &[
    "id",
    "detail",
    "status",
    "recurrence",
    "type",
    "confidence",
    "protection_tier",
    "nudge_line",
    "task_type",
    "phase_origin",
    "team_origin",
    "source_identity",
    "client_profile",
    "model_id",
    "consolidated_into",
    "invalidated_by",
    "helpful_count",
    "unhelpful_count",
];
const KEPT_AS_JSON: &[&str] = &[
    "tags",
    "evidence",
    "domain",
    "phase_affinity",
    "merged_from",
    "consolidated_from",
    "assertions",
    "anchors",
];

/// Of all that [`unwritten`] reads. The first is the database's.
pub(super) fn stamps(folder: &Folder) -> [Option<Stamp>; 3] {
    let database = folder.stamp(DATABASE);
    [
        database,
        database.and_then(|_| folder.stamp(LOG)),
        database.and_then(|_| folder.stamp(WRITTEN_OUT)),
    ]
}

/// The rows that are not listed as written out.
#[derive(Default)]
pub(super) struct Unwritten {
    /// Those with no file, in the form of a file's record.
    pub(super) rows: Vec<Record>,
    with_files: Vec<String>,
    /// Why others with no file are left out.
    flaws: Vec<String>,
}

pub(super) fn unwritten(
    folder: &Folder,
    has_file: impl Fn(&str) -> Result<bool>,
) -> Result<Unwritten> {
    let Some(mut database) = folder.open(DATABASE)? else { return Ok(Unwritten::default()) };
    // A copy, because even a read-only SQLite makes files beside a database in WAL mode.
    let log = folder.open(LOG)?;
    let copy = tempfile::tempdir().and_then(|copy| {
        io::copy(&mut database, &mut std::fs::File::create(copy.path().join("db"))?)?;
        if let Some(mut log) = log {
            io::copy(&mut log, &mut std::fs::File::create(copy.path().join("db-wal"))?)?;
        }
        Ok(copy)
    });
    let copy = copy.map_err(Error::io("make a temporary copy of", DATABASE))?;
    let records = Connection::open(copy.path().join("db")).and_then(|sql| records(&sql));
    let written = written_out(folder)?;
    let mut unwritten = Unwritten::default();
    for record in records.map_err(|error| Error::malformed(DATABASE, error))? {
        let id = record["id"].as_str().unwrap_or_default();
        // The canaries are the Python server's tamper check.
        if id.starts_with("canary-") || written.contains(id) {
            continue;
        }
        if has_file(id)? {
            unwritten.with_files.push(id.to_owned());
            continue;
        }
        let credential = record.values().find_map(credential_in);
        match Learning::from_record(&record) {
            Ok(learning) if credential.is_none() => unwritten.rows.push((record, learning)),
            Ok(_) => unwritten.flaws.push(format!(
                "the row {id} holds what looks like {}",
                credential.unwrap_or_default()
            )),
            Err(reason) => unwritten.flaws.push(format!("in the row {id}, {reason}")),
        }
    }
    Ok(unwritten)
}

impl Unwritten {
    pub(super) fn problem(&self) -> Option<Error> {
        (!self.flaws.is_empty()).then(|| Error::Refused {
            reason: "left_out",
            message: format!("{DATABASE} is read in part: {}", self.flaws.join("; ")),
        })
    }

    /// Every id that is to be listed as written out.
    pub(super) fn ids(&self) -> Vec<&str> {
        let mut ids: Vec<_> = self
            .rows
            .iter()
            .map(|(_, learning)| &learning.id)
            .chain(&self.with_files)
            .map(String::as_str)
            .collect();
        ids.sort_unstable();
        ids
    }
}

/// Named by its content, so that teammates' lists merge in git.
pub(super) fn note_written_out<'a>(
    folder: &Folder,
    ids: impl Iterator<Item = &'a str>,
) -> Result<()> {
    let list: String = ids.flat_map(|id| [id, "\n"]).collect();
    folder.replace(
        &format!("{WRITTEN_OUT}/{}.txt", &blake3::hash(list.as_bytes()).to_hex()[..16]),
        list.as_bytes(),
    )
}

fn written_out(folder: &Folder) -> Result<HashSet<String>> {
    let mut ids = HashSet::new();
    for name in folder.names(WRITTEN_OUT)?.iter().filter(|name| name.ends_with(".txt")) {
        let list = folder.read(&format!("{WRITTEN_OUT}/{name}"), 64 << 20)?.unwrap_or_default();
        ids.extend(String::from_utf8_lossy(&list).lines().map(str::to_owned));
    }
    Ok(ids)
}

fn records(sql: &Connection) -> rusqlite::Result<Vec<Object>> {
    // The file comes with the repository, and a view could compute for ever.
    sql.set_db_config(rusqlite::config::DbConfig::SQLITE_DBCONFIG_ENABLE_VIEW, false)?;
    if !sql.table_exists(None, "memories")? {
        return Ok(Vec::new());
    }
    sql.prepare("SELECT * FROM memories ORDER BY id")?
        .query_map([], |row| Ok(record(row)))?
        .collect()
}

fn record(row: &Row<'_>) -> Object {
    let value = |column: &str| match row.get_ref(column).ok()? {
        ValueRef::Integer(number) => Some(Value::from(number)),
        ValueRef::Real(number) => Some(number.into()),
        ValueRef::Text(text) => Some(String::from_utf8_lossy(text).into()),
        ValueRef::Null | ValueRef::Blob(_) => None,
    };
    let mut record =
        Object::from_iter([("id".to_owned(), Value::Null), ("summary".to_owned(), "".into())]);
    let renamed = RENAMED.iter().map(|(column, key)| (*key, value(column)));
    let kept = KEPT.iter().map(|column| (*column, value(column)));
    let parsed = KEPT_AS_JSON.iter().map(|column| {
        (
            *column,
            value(column).map(|text| {
                text.as_str().and_then(|json| serde_json::from_str(json).ok()).unwrap_or(text)
            }),
        )
    });
    for (key, value) in renamed.chain(kept).chain(parsed) {
        match value {
            Some(Value::String(time)) if matches!(key, "created" | "updated") => {
                record.insert(key.into(), time.get(..10).unwrap_or(&time).into());
            }
            Some(value) if value != "" && value != Value::Array(Vec::new()) => {
                drop(record.insert(key.into(), value))
            }
            _ => {}
        }
    }
    record
}
