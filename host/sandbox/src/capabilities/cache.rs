//! A pack's key-value store. sled admits one process, so the database is open only from a call's
//! first use of it to that call's end, under our own lock. Whatever goes wrong is a miss.
//!
//! sled reads a large value two or three times over whenever it is opened, so it holds only the
//! digest of one, and the value is a file beside it.

use std::fs::{self, File};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use trw_manifest::{Capability, PackName};
use trw_state::Folder;

use super::Imports;
use crate::bindings::trw::pack::cache::Host;

const PATIENCE: Duration = Duration::from_millis(250);
const MAX_BYTES: u64 = 1 << 30;
const MAX_INLINE_BYTES: usize = 64 << 10;
const LARGE_VALUES: &str = "large";
/// The first byte of what sled holds.
const INLINE: u8 = 0;
const IN_FILE: u8 = 1;

pub(super) enum Connection {
    Unopened,
    Unavailable,
    Open(Database),
}

pub(super) struct Database {
    sled: Option<sled::Db>,
    path: PathBuf,
    bytes: u64,
    damaged: bool,
    _lock: File,
}

impl Host for Imports {
    fn get(&mut self, key: String) -> Option<Vec<u8>> {
        self.with_cache(0, |sled, folder| {
            Ok(sled.get(&key)?.and_then(|stored| match stored.split_first()? {
                (&INLINE, value) => Some(value.to_vec()),
                (_, digest) => {
                    let value = fs::read(file_of(folder, &key)).ok()?;
                    (blake3::hash(&value) == *digest).then_some(value)
                }
            }))
        })?
    }

    fn put(&mut self, key: String, value: Vec<u8>) {
        self.with_cache(key.len() + value.len(), |sled, folder| {
            if value.len() <= MAX_INLINE_BYTES {
                let old = sled.insert(&key, [&[INLINE], &value[..]].concat())?;
                return forget(old, folder, &key);
            }
            fs::create_dir_all(folder.join(LARGE_VALUES))?;
            fs::write(file_of(folder, &key), &value)?;
            sled.insert(&key, [&[IN_FILE], blake3::hash(&value).as_slice()].concat()).map(drop)
        });
    }

    fn remove(&mut self, key: String) {
        self.with_cache(0, |sled, folder| forget(sled.remove(&key)?, folder, &key));
    }

    fn keys(&mut self, prefix: String) -> Vec<String> {
        let text = |key: sled::IVec| String::from_utf8_lossy(&key).into_owned();
        self.with_cache(0, |sled, _| {
            sled.scan_prefix(prefix).keys().map(|key| key.map(text)).collect()
        })
        .unwrap_or_default()
    }
}

fn file_of(folder: &Path, key: &str) -> PathBuf {
    folder.join(LARGE_VALUES).join(blake3::hash(key.as_bytes()).to_hex().as_str())
}

/// Removes the file of a value that sled no longer holds, if it had one.
fn forget(old: Option<sled::IVec>, folder: &Path, key: &str) -> sled::Result<()> {
    if old.is_some_and(|old| old.starts_with(&[IN_FILE])) {
        fs::remove_file(file_of(folder, key))?;
    }
    Ok(())
}

impl Imports {
    fn with_cache<T>(
        &mut self,
        growth: usize,
        action: impl FnOnce(&sled::Db, &Path) -> sled::Result<T>,
    ) -> Option<T> {
        let scope = self.scope(&Capability::Cache).ok()?;
        if let Connection::Unopened = scope.cache {
            let database = Database::open(&scope.project().ok()?.cache, &scope.manifest.name);
            scope.cache = database.map_or(Connection::Unavailable, Connection::Open);
        }
        let Connection::Open(database) = &mut scope.cache else { return None };
        database.bytes += growth as u64;
        let sled = database.sled.as_ref().filter(|_| database.bytes <= MAX_BYTES);
        let outcome = sled.and_then(|sled| guarded(|| action(sled, &database.path)).ok());
        if outcome.is_none() {
            database.damaged = true;
            scope.cache = Connection::Unavailable;
        }
        outcome
    }
}

impl Database {
    fn open(cache: &Folder, pack: &PackName) -> Option<Self> {
        let lock = cache.lock(&format!("packs/{pack}.lock"), PATIENCE).ok()?;
        let path = cache.absolute(&format!("packs/{pack}"));
        let sled = match open_sled(&path) {
            Err(error) if !is_busy(&error) => {
                tracing::info!("starting the cache of {pack} afresh: {error}");
                fs::remove_dir_all(&path).or_else(|_| fs::remove_file(&path)).ok()?;
                open_sled(&path)
            }
            other => other,
        };
        let sled = sled.ok()?;
        let files = fs::read_dir(path.join(LARGE_VALUES)).into_iter().flatten().flatten();
        let in_files: u64 = files.filter_map(|file| Some(file.metadata().ok()?.len())).sum();
        let bytes = sled.size_on_disk().ok()? + in_files;
        Some(Self { sled: Some(sled), path, bytes, damaged: false, _lock: lock })
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        let closed = self.sled.take().map(|sled| guarded(move || sled.flush()));
        if self.damaged || matches!(closed, Some(Err(_))) {
            fs::remove_dir_all(&self.path).ok();
        }
    }
}

fn open_sled(path: &Path) -> sled::Result<sled::Db> {
    // A kill can leave a half-written snapshot, which sled would then take for the newest.
    for entry in fs::read_dir(path).into_iter().flatten().flatten() {
        if entry.path().extension().is_some_and(|extension| extension == "generating") {
            fs::remove_file(entry.path())?;
        }
    }
    let started = Instant::now();
    loop {
        let config = sled::Config::new().path(path).flush_every_ms(None).cache_capacity(16 << 20);
        match guarded(|| config.open()) {
            // sled's background work can hold its own lock a little beyond the last close.
            Err(error) if is_busy(&error) && started.elapsed() < PATIENCE => {
                std::thread::sleep(Duration::from_millis(1));
            }
            outcome => return outcome,
        }
    }
}

/// sled reports its lock as an error of kind `Other`.
fn is_busy(error: &sled::Error) -> bool {
    matches!(error, sled::Error::Io(error) if error.to_string().starts_with("could not acquire lock"))
}

/// sled panics on some damaged files, and when its last sync fails.
fn guarded<T>(action: impl FnOnce() -> sled::Result<T>) -> sled::Result<T> {
    catch_unwind(AssertUnwindSafe(action))
        .unwrap_or_else(|_| Err(sled::Error::ReportableBug("it panicked".into())))
}
