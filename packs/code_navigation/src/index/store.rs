//! Keeps the index in the pack's cache, in shards, so that a restart reads few files.

use std::collections::BTreeMap;

use trw_pack::cache;
use trw_pack::workspace::File;

use super::Document;
use super::vocabulary::hash;

const SHARDS: usize = 32;
const FORMAT: &[u8] = env!("INDEX_FORMAT").as_bytes();
/// Less source than this is read again sooner than the cache is opened.
const WORTH_KEEPING: u64 = 512 << 10;
/// What opening a file costs, in bytes read.
const FILE_COST: u64 = 1024;

#[derive(Default)]
pub(super) struct Store {
    /// One bit for each shard.
    unsaved: u32,
    /// What a restart would have to do again, by file, since one file is often edited many times.
    work: BTreeMap<u64, u64>,
}

fn shard_of(path: &str) -> usize {
    hash(path) as usize % SHARDS
}

fn key_of(shard: usize) -> String {
    format!("index/{shard}")
}

impl Store {
    pub(super) fn load(&self, files: &[File]) -> BTreeMap<String, Document> {
        if files.iter().map(|file| file.size + FILE_COST).sum::<u64>() < WORTH_KEEPING {
            return BTreeMap::new();
        }
        let shards = (0..SHARDS).filter_map(|shard| {
            let bytes = cache::get(&key_of(shard))?;
            postcard::from_bytes::<Vec<(String, Document)>>(bytes.strip_prefix(FORMAT)?).ok()
        });
        shards.flatten().collect()
    }

    pub(super) fn note(&mut self, path: &str, document: &Document) {
        self.unsaved |= 1 << shard_of(path);
        let read = if document.unread.is_none() { document.size } else { 0 };
        self.work.insert(hash(path), read + FILE_COST);
    }

    /// Does nothing until enough has changed, since a stale entry only costs reading its file.
    pub(super) fn save(&mut self, documents: &BTreeMap<String, Document>) {
        if self.work.values().sum::<u64>() < WORTH_KEEPING {
            return;
        }
        let mut shards = vec![Vec::new(); SHARDS];
        documents.iter().for_each(|entry| shards[shard_of(entry.0)].push(entry));
        for (shard, entries) in shards.iter().enumerate() {
            if self.unsaved & 1 << shard != 0
                && let Ok(bytes) = postcard::to_extend(entries, FORMAT.to_vec())
            {
                cache::put(&key_of(shard), &bytes);
            }
        }
        *self = Self::default();
    }
}
