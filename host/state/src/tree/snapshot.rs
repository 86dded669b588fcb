//! A digest of the tree's content: an edit changes it, a commit or a `touch` does not.

use std::collections::BTreeSet;
use std::fs::File;
use std::io;
use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::follow::{Seen, User};
use super::{Entry, Stop, Tree};
use crate::{Error, Result, Stamp};

#[derive(Debug, Serialize, Deserialize)]
pub struct Snapshot {
    digest: String,
    files: Vec<Hashed>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Hashed {
    path: String,
    /// Present if it vouches for the hash.
    stamp: Option<Stamp>,
    hash: [u8; 32],
}

/// Which files a snapshot looks at again.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scrutiny {
    /// Those that the system reports as touched. It does not report a write through a memory map
    /// that is still open, or through a new hard link that is outside or ignored.
    Reported,
    Everything,
}

/// Spares the next snapshot from reading the files that have not changed.
#[derive(Debug, Default)]
pub(super) struct Last {
    snapshot: Option<Arc<Snapshot>>,
    /// The `runs_root` that it left out. Absent if it may have missed a change.
    current_for: Option<String>,
}

impl Tree {
    /// Leaves out the records under `runs_root`. `stored` gives an earlier process's snapshot to start from.
    pub(crate) fn snapshot(
        &self,
        runs_root: &str,
        scrutiny: Scrutiny,
        stored: impl FnOnce() -> Option<Snapshot>,
        stop: Stop<'_>,
    ) -> Result<Arc<Snapshot>> {
        let mut last = self.last_snapshot.lock();
        let is_current = last.current_for.take().is_some_and(|left_out| left_out == runs_root);
        let seen =
            self.look(User::Snapshot, !is_current || scrutiny == Scrutiny::Everything, stop)?;
        let earlier = last.snapshot.clone().or_else(|| stored().map(Arc::new));
        let snapshot = match (seen, earlier) {
            (Seen::Suspects(paths), Some(earlier)) if paths.is_empty() => earlier,
            (seen, earlier) => {
                let known = earlier.as_ref().map_or(&[][..], |earlier| &earlier.files);
                Arc::new(Snapshot::of(updated(known, seen, runs_root, stop)?))
            }
        };
        *last = Last { snapshot: Some(snapshot.clone()), current_for: Some(runs_root.to_owned()) };
        Ok(snapshot)
    }
}

/// `known` is sorted by path, as the result is.
fn updated(known: &[Hashed], seen: Seen, runs_root: &str, stop: Stop<'_>) -> Result<Vec<Hashed>> {
    let (mut entries, mut files) = match seen {
        Seen::Everything(entries) => (entries, Vec::new()),
        Seen::Suspects(paths) => {
            let is_untouched =
                |file: &&Hashed| paths.binary_search_by(|(path, _)| path.cmp(&file.path)).is_err();
            let untouched = known.iter().filter(is_untouched).cloned().collect();
            (paths.into_iter().filter_map(|(_, entry)| entry).collect(), untouched)
        }
    };
    let runs_root = format!("{runs_root}/");
    let is_record = |path: &str| {
        path.strip_prefix(&runs_root).is_some_and(|rest| rest.split('/').nth(2) == Some("meta"))
    };
    entries.retain(|entry| !is_record(&entry.path));
    let hashed = entries.into_par_iter().with_min_len(16).map(|entry| {
        let hash = match known.binary_search_by(|file| file.path.cmp(&entry.path)) {
            Ok(at) if known[at].stamp == Some(entry.stamp) => known[at].hash,
            _ if stop() => return Err(Error::Stopped),
            _ => hash_of(&entry),
        };
        Ok(Hashed { stamp: entry.settled.then_some(entry.stamp), path: entry.path, hash })
    });
    files.extend(hashed.collect::<Result<Vec<_>>>()?);
    files.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(files)
}

fn hash_of(entry: &Entry) -> [u8; 32] {
    let mut hasher = blake3::Hasher::new();
    let read: io::Result<_> = if entry.is_link {
        let target = entry.absolute.read_link();
        target.map(|target| hasher.update(b"link\0").update(target.as_os_str().as_encoded_bytes()))
    } else {
        File::open(&entry.absolute).and_then(|file| hasher.update_reader(file))
    };
    // A file that we may not read still shows that it changed.
    if read.is_err() {
        hasher.update(format!("{:?}", entry.stamp).as_bytes());
    }
    hasher.finalize().into()
}

impl Snapshot {
    fn of(files: Vec<Hashed>) -> Self {
        let mut listing = Vec::new();
        for file in &files {
            [file.path.as_bytes(), b"\0", &file.hash]
                .iter()
                .for_each(|part| listing.extend_from_slice(part));
        }
        Self { digest: blake3::hash(&listing).to_hex().to_string(), files }
    }

    pub(crate) fn digest(&self) -> &str {
        &self.digest
    }

    /// The paths added, changed or removed, sorted.
    pub fn differences(&self, other: &Self) -> Vec<String> {
        let [ours, theirs] = [self, other].map(|snapshot| {
            snapshot.files.iter().map(|file| (&file.path, &file.hash)).collect::<BTreeSet<_>>()
        });
        let mut paths: Vec<_> =
            ours.symmetric_difference(&theirs).map(|(path, _)| (*path).clone()).collect();
        paths.dedup();
        paths
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        postcard::to_stdvec(self).expect("every length is known")
    }

    pub(crate) fn from_bytes(bytes: &[u8]) -> Option<Self> {
        postcard::from_bytes(bytes).ok()
    }
}
