//! Brings the index up to date with the files, and with the Python server's database.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::SystemTime;

use rayon::prelude::*;
use rusqlite::{Transaction, TransactionBehavior, params};

use super::changes::Suspects;
use super::index::{Index, Indexed, Prepared};
use super::python_db::Unwritten;
use super::{files, keys, python_db};
use crate::{Error, Folder, Result, Stamp};

/// Files in one transaction: few enough that other processes get their turn.
const BATCH: usize = 4000;
/// Fewer items than this are not worth waking another thread for.
const WORTH_A_THREAD: usize = 64;

struct Reading<'a> {
    name: &'a str,
    stamp: Option<Stamp>,
    /// The stamp, if it vouches for the content.
    vouched: Option<i64>,
    hash: i64,
    learning: Result<Prepared>,
}

pub(super) fn sync(index: &Index, folder: &Folder, suspects: Suspects) -> Result<()> {
    let outdated = outdated(index, folder, suspects)?;
    let mut has_changed = false;
    for batch in outdated.chunks(BATCH) {
        let mut readings = map_quickly(batch, |name| read(folder, name));
        let transaction = Transaction::new_unchecked(&index.sql, TransactionBehavior::Immediate)?;
        for reading in &mut readings {
            // Another process may have changed the file, and indexed that, since it was read.
            if folder.stamp(&files::path_of(reading.name)) != reading.stamp {
                *reading = read(folder, reading.name);
            }
            has_changed |= store(index, reading)?;
        }
        transaction.commit()?;
    }
    sync_python_db(index, folder, has_changed)
}

fn map_quickly<'a, T: Send>(
    names: &'a [String],
    work: impl Fn(&'a String) -> T + Sync + Send,
) -> Vec<T> {
    if names.len() < WORTH_A_THREAD {
        names.iter().map(work).collect()
    } else {
        names.par_iter().map(work).collect()
    }
}

/// The names whose files differ from what the index holds, sorted.
fn outdated(index: &Index, folder: &Folder, suspects: Suspects) -> Result<Vec<String>> {
    let (names, mut known): (Vec<String>, HashMap<String, Option<i64>>) = match suspects {
        Suspects::All => {
            let known = index.rows(
                "SELECT name, stamp FROM sources WHERE name != ?",
                [python_db::SOURCE],
                |row| row.try_into(),
            )?;
            (files::names(folder)?, known.into_iter().collect())
        }
        Suspects::Only(names) => {
            let known = names.iter().filter_map(|name| {
                Some(index.source(name).transpose()?.map(|(stamp, _)| (name.clone(), stamp)))
            });
            let known = known.collect::<Result<_>>()?;
            (names.into_iter().collect(), known)
        }
    };
    let stamps = map_quickly(&names, |name| folder.stamp(&files::path_of(name)).map(digest));
    let differs = names
        .into_iter()
        .zip(stamps)
        .filter(|(name, now)| known.remove(name).flatten().is_none_or(|then| Some(then) != *now));
    let mut outdated: Vec<_> = differs.map(|(name, _)| name).collect();
    outdated.extend(known.into_keys());
    outdated.sort_unstable();
    Ok(outdated)
}

fn read<'a>(folder: &Folder, name: &'a str) -> Reading<'a> {
    let (now, stamp) = (SystemTime::now(), folder.stamp(&files::path_of(name)));
    let bytes = files::read(folder, name);
    // A failure to read may pass, as when the process is out of file handles.
    let vouched = stamp.filter(|stamp| stamp.is_settled(now) && bytes.is_ok()).map(digest);
    let hash = digest(bytes.as_ref().map_err(ToString::to_string));
    let learning = bytes
        .and_then(|bytes| files::parse(name, &bytes))
        .map(|(_, learning)| Prepared::new(name, learning));
    Reading { name, stamp, vouched, hash, learning }
}

/// True if the file's content was not what the index held.
fn store(
    index: &Index,
    Reading { name, vouched, hash, learning, .. }: &Reading<'_>,
) -> Result<bool> {
    let before = index.source(name)?.map(|(_, hash)| hash);
    if before == Some(*hash) {
        index.run(
            "UPDATE sources SET stamp = ?1 WHERE name = ?2 AND stamp IS NOT ?1",
            params![vouched, name],
        )?;
        return Ok(false);
    }
    if before.is_some() {
        index.remove_all_from(name)?;
    }
    match learning {
        Err(Error::NotFound { .. }) => index.run("DELETE FROM sources WHERE name = ?", [name])?,
        _ => set_source(index, name, *vouched, *hash, learning.as_ref().err())?,
    }
    if let Ok(prepared) = learning {
        index.insert(name, prepared)?;
    }
    Ok(true)
}

fn set_source(
    index: &Index,
    name: &str,
    stamp: Option<i64>,
    hash: i64,
    problem: Option<&Error>,
) -> Result<()> {
    index.run(
        "INSERT OR REPLACE INTO sources VALUES (?, ?, ?, ?)",
        params![name, stamp, hash, problem.map(Error::to_string)],
    )
}

/// How many of the database's rows have not been written out. It is kept where a file's hash is.
pub(super) fn unwritten_python_rows(index: &Index) -> Result<i64> {
    Ok(index.source(python_db::SOURCE)?.map_or(0, |(_, count)| count))
}

/// Indexes the rows that have no file, which is why a change among the files matters here.
fn sync_python_db(index: &Index, folder: &Folder, files_have_changed: bool) -> Result<()> {
    let (now, stamps) = (SystemTime::now(), python_db::stamps(folder));
    let is_current = match index.source(python_db::SOURCE)? {
        None => stamps[0].is_none(),
        Some((stamp, unwritten)) => {
            stamp == Some(digest(stamps)) && !(files_have_changed && unwritten > 0)
        }
    };
    if is_current {
        return Ok(());
    }
    let (unwritten, problem, was_read) = match python_rows(index, folder) {
        Ok(unwritten) => {
            let problem = unwritten.problem();
            (unwritten, problem, true)
        }
        Err(error @ Error::Index(_)) => return Err(error),
        Err(error) => (Unwritten::default(), Some(error), false),
    };
    let transaction = Transaction::new_unchecked(&index.sql, TransactionBehavior::Immediate)?;
    index.remove_all_from(python_db::SOURCE)?;
    for (_, learning) in &unwritten.rows {
        // Another process may have written it out meanwhile.
        if index.by_id(&learning.id)?.is_none() {
            index.insert(python_db::SOURCE, &Prepared::new(python_db::SOURCE, learning.clone()))?;
        }
    }
    let is_settled = was_read && stamps.iter().flatten().all(|stamp| stamp.is_settled(now));
    set_source(
        index,
        python_db::SOURCE,
        is_settled.then(|| digest(stamps)),
        unwritten.ids().len() as i64,
        problem.as_ref(),
    )?;
    Ok(transaction.commit()?)
}

pub(super) fn python_rows(index: &Index, folder: &Folder) -> Result<Unwritten> {
    // A file that awaits mending still holds the better text.
    let claimed: Vec<_> =
        index.problems()?.iter().flat_map(|(name, _)| files::claimed_ids(folder, name)).collect();
    python_db::unwritten(folder, |id| {
        let is_its_file =
            |found: &Indexed| found.learning.id == id && found.source != python_db::SOURCE;
        Ok(claimed.iter().any(|other| other == id)
            || index.by_key(keys::id(id), None)?.iter().any(is_its_file))
    })
}

fn digest(value: impl Hash) -> i64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish().cast_signed()
}
