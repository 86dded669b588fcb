//! A digest of the tree's content: an edit changes it, a commit or a `touch` does not.

use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::io;
use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Entry, Stop, Tree};
use crate::{Error, Result, Stamp};

#[derive(Debug, Serialize, Deserialize)]
pub struct Snapshot {
    digest: String,
    files: Vec<Hashed>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Hashed {
    path: String,
    /// Present if it vouches for the hash.
    stamp: Option<Stamp>,
    hash: [u8; 32],
}

impl Tree {
    /// Leaves out the records under `runs_root`. `stored` gives an earlier process's snapshot to start from.
    pub(crate) fn snapshot(
        &self,
        runs_root: &str,
        stored: impl FnOnce() -> Option<Snapshot>,
        stop: Stop<'_>,
    ) -> Result<Arc<Snapshot>> {
        let mut entries = self.walk(stop)?;
        let runs_root = format!("{runs_root}/");
        entries.retain(|entry| {
            entry
                .path
                .strip_prefix(&runs_root)
                .is_none_or(|rest| rest.split('/').nth(2) != Some("meta"))
        });
        let earlier = self.last_snapshot.lock().clone();
        let earlier = earlier.or_else(|| stored().map(Arc::new));
        let known: HashMap<&str, &Hashed> = earlier
            .iter()
            .flat_map(|earlier| &earlier.files)
            .map(|file| (&*file.path, file))
            .collect();
        let hashed = entries.into_par_iter().with_min_len(16).map(|entry| {
            let hash = match known.get(&*entry.path) {
                Some(file) if file.stamp == Some(entry.stamp) => file.hash,
                _ if stop() => return Err(Error::Stopped),
                _ => hash_of(&entry),
            };
            Ok(Hashed { stamp: entry.settled.then_some(entry.stamp), path: entry.path, hash })
        });
        let files: Vec<Hashed> = hashed.collect::<Result<_>>()?;
        let mut listing = Vec::new();
        for file in &files {
            listing.extend([file.path.as_bytes(), b"\0", &file.hash].into_iter().flatten());
        }
        let snapshot =
            Arc::new(Snapshot { digest: blake3::hash(&listing).to_hex().to_string(), files });
        *self.last_snapshot.lock() = Some(snapshot.clone());
        Ok(snapshot)
    }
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
