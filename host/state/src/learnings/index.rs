//! The SQLite cache that all of a workspace's processes share. Nothing in an answer depends on the
//! order in which it was filled, so deleting it changes none.

use std::time::Duration;

use rusqlite::{Connection, OptionalExtension, Row, params};

use super::Learning;
use super::keys::{self, Key};
use crate::folder::LOCK_PATIENCE;
use crate::{Folder, Result};

/// Raise the last number with any change to the schema, the keys or how text becomes terms.
const FILE: &str = concat!("memory/index-", env!("CARGO_PKG_VERSION"), "-2.sqlite");
const LOCK: &str = "memory/lock";

// `ranks` is kept narrow because a search visits it once for each match. `words` stores no text:
// a row is deleted by giving its terms again, which keeps BM25's totals exact.
const SCHEMA: &str = "
    PRAGMA synchronous = NORMAL;
    PRAGMA cache_size = -32000;
    PRAGMA temp_store = MEMORY;
    CREATE TABLE IF NOT EXISTS sources (name TEXT PRIMARY KEY, stamp INTEGER, hash INTEGER, problem TEXT) WITHOUT ROWID;
    CREATE INDEX IF NOT EXISTS problems ON sources (name) WHERE problem IS NOT NULL;
    CREATE TABLE IF NOT EXISTS bodies (doc INTEGER PRIMARY KEY, source TEXT NOT NULL, json TEXT NOT NULL);
    CREATE TABLE IF NOT EXISTS ranks (doc INTEGER PRIMARY KEY, status TEXT, impact REAL, day INTEGER, content INTEGER, tie INTEGER);
    CREATE TABLE IF NOT EXISTS counts (status TEXT PRIMARY KEY, count INTEGER NOT NULL) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS keys (key INTEGER, tie INTEGER, doc INTEGER, PRIMARY KEY (key, tie, doc)) WITHOUT ROWID;
    CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5 (summary, tags, detail, content = '', tokenize = 'ascii');
";

pub(super) struct Index {
    pub(super) sql: Connection,
    /// Of the shared file; none for an index in memory.
    inode: Option<u64>,
}

/// A learning as the index holds it.
pub(super) struct Indexed {
    pub(super) doc: i64,
    /// Its file's name, or the Python server's database.
    pub(super) source: String,
    pub(super) learning: Learning,
}

/// What a learning adds to the index, worked out before the database is locked.
pub(super) struct Prepared {
    pub(super) learning: Learning,
    words: [String; 3],
    keys: Vec<Key>,
    /// Orders equals, in the same way on every machine.
    tie: i64,
}

impl Prepared {
    pub(super) fn new(source: &str, learning: Learning) -> Self {
        let words = [&learning.summary, &learning.tags.join(" "), &learning.detail]
            .map(|text| trw_terms::terms(text).join(" "));
        let tie = keys::source(&learning.id) >> 40;
        Self { words, keys: keys::all(source, &learning), tie, learning }
    }
}

impl Index {
    pub(super) fn shared(cache: &Folder) -> Result<Self> {
        // SQLite does not wait for another process that is also switching to WAL.
        let _alone = cache.lock(LOCK, LOCK_PATIENCE)?;
        let sql = Connection::open(cache.absolute(FILE))?;
        sql.busy_timeout(Duration::from_secs(3))?;
        sql.pragma_update(None, "journal_mode", "WAL")?;
        Self::with_schema(sql, cache.stamp(FILE).map(|stamp| stamp.inode))
    }

    pub(super) fn private() -> Result<Self> {
        Self::with_schema(Connection::open_in_memory()?, None)
    }

    fn with_schema(sql: Connection, inode: Option<u64>) -> Result<Self> {
        sql.set_prepared_statement_cache_capacity(32);
        sql.execute_batch(SCHEMA)?;
        Ok(Self { sql, inode })
    }

    pub(super) fn delete_shared(cache: &Folder) -> Result<()> {
        let _alone = cache.lock(LOCK, LOCK_PATIENCE)?;
        ["", "-wal", "-shm"].iter().try_for_each(|ending| cache.remove(&format!("{FILE}{ending}")))
    }

    /// True once the shared file has been deleted or replaced.
    pub(super) fn is_orphaned(&self, cache: &Folder) -> bool {
        self.inode.is_some() && self.inode != cache.stamp(FILE).map(|stamp| stamp.inode)
    }

    pub(super) fn run(&self, statement: &str, values: impl rusqlite::Params) -> Result<()> {
        self.sql.prepare_cached(statement)?.execute(values)?;
        Ok(())
    }

    pub(super) fn rows<T>(
        &self,
        statement: &str,
        values: impl rusqlite::Params,
        read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        Ok(self
            .sql
            .prepare_cached(statement)?
            .query_map(values, read)?
            .collect::<rusqlite::Result<_>>()?)
    }

    pub(super) fn insert(
        &self,
        source: &str,
        Prepared { learning, words, keys, tie }: &Prepared,
    ) -> Result<()> {
        let json = serde_json::to_string(learning).expect("only string keys");
        self.run("INSERT INTO bodies (source, json) VALUES (?, ?)", [source, &json])?;
        let doc = self.sql.last_insert_rowid();
        let day = learning.created_on().map(super::search::day_number);
        let rank =
            params![doc, learning.status, learning.impact, day, keys::content(learning), tie];
        self.run("INSERT INTO ranks VALUES (?, ?, ?, ?, ?, ?)", rank)?;
        self.run(
            "INSERT INTO counts VALUES (?, 1) ON CONFLICT DO UPDATE SET count = count + 1",
            [&learning.status],
        )?;
        self.run(
            "INSERT INTO words (rowid, summary, tags, detail) VALUES (?, ?, ?, ?)",
            params![doc, words[0], words[1], words[2]],
        )?;
        keys.iter().try_for_each(|key| {
            self.run("INSERT OR IGNORE INTO keys VALUES (?, ?, ?)", [*key, *tie, doc])
        })
    }

    pub(super) fn remove_all_from(&self, source: &str) -> Result<()> {
        for Indexed { doc, learning, .. } in self.by_key(keys::source(source), None)? {
            let Prepared { learning, words, keys, tie } = Prepared::new(source, learning);
            let delete = "INSERT INTO words (words, rowid, summary, tags, detail) VALUES ('delete', ?, ?, ?, ?)";
            self.run(delete, params![doc, words[0], words[1], words[2]])?;
            self.run("UPDATE counts SET count = count - 1 WHERE status = ?", [&learning.status])?;
            self.run("DELETE FROM ranks WHERE doc = ?", [doc])?;
            self.run("DELETE FROM bodies WHERE doc = ?", [doc])?;
            for key in keys {
                self.run(
                    "DELETE FROM keys WHERE key = ? AND tie = ? AND doc = ?",
                    [key, tie, doc],
                )?;
            }
        }
        Ok(())
    }

    pub(super) fn by_key(&self, key: Key, limit: Option<u32>) -> Result<Vec<Indexed>> {
        let select = "SELECT doc, source, json FROM keys JOIN bodies USING (doc) WHERE key = ? ORDER BY tie, source LIMIT ?";
        self.rows(select, [key, limit.map_or(-1, i64::from)], indexed)
    }

    pub(super) fn by_doc(&self, doc: i64) -> Result<Indexed> {
        Ok(self
            .sql
            .prepare_cached("SELECT doc, source, json FROM bodies WHERE doc = ?")?
            .query_row([doc], indexed)?)
    }

    /// The learning with exactly this id.
    pub(super) fn by_id(&self, id: &str) -> Result<Option<Indexed>> {
        Ok(self.by_key(keys::id(id), None)?.into_iter().find(|found| found.learning.id == id))
    }

    /// Each source that could not be read, and why.
    pub(super) fn problems(&self) -> Result<Vec<(String, String)>> {
        self.rows(
            "SELECT name, problem FROM sources WHERE problem IS NOT NULL ORDER BY name",
            [],
            |row| row.try_into(),
        )
    }

    /// The stamp and the content hash under which a source was indexed.
    pub(super) fn source(&self, name: &str) -> Result<Option<(Option<i64>, i64)>> {
        let mut select =
            self.sql.prepare_cached("SELECT stamp, hash FROM sources WHERE name = ?")?;
        Ok(select.query_row([name], |row| row.try_into()).optional()?)
    }
}

fn indexed(row: &Row<'_>) -> rusqlite::Result<Indexed> {
    let learning = serde_json::from_str(row.get_ref(2)?.as_str()?).map_err(|error| {
        rusqlite::Error::FromSqlConversionFailure(2, rusqlite::types::Type::Text, error.into())
    })?;
    Ok(Indexed { doc: row.get(0)?, source: row.get(1)?, learning })
}
