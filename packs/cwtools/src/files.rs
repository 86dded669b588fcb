//! The workspace's files, kept current from the host's reports of what changed.

use pdx_engine::Listed;
use trw_pack::Result;
use trw_pack::workspace::{self, File};

#[derive(Default)]
pub(crate) struct Files {
    /// Sorted by path.
    pub(crate) all: Vec<File>,
    /// For each, a stamp that differs whenever its content may.
    stamps: Vec<u64>,
    cursor: Option<u64>,
    /// Grows whenever a file may have changed.
    pub(crate) version: u64,
}

impl Files {
    pub(crate) fn poll(&mut self) -> Result<()> {
        let delta = workspace::changes(self.cursor)?;
        self.cursor = Some(delta.cursor);
        if !delta.is_everything && delta.files.is_empty() && delta.removed.is_empty() {
            return Ok(());
        }
        self.version += 1;
        // Size and time alone do not tell apart two edits of a file that has not settled.
        let version = self.version;
        let stamp = |file: &File| {
            Listed::stamp(file.size, file.changed) ^ if file.settled { 0 } else { version }
        };
        if delta.is_everything {
            (self.stamps, self.all) = (delta.files.iter().map(stamp).collect(), delta.files);
            return Ok(());
        }
        for path in &delta.removed {
            if let Ok(at) = self.position(path) {
                self.all.remove(at);
                self.stamps.remove(at);
            }
        }
        for file in delta.files {
            match self.position(&file.path) {
                Ok(at) => (self.stamps[at], self.all[at]) = (stamp(&file), file),
                Err(at) => {
                    self.stamps.insert(at, stamp(&file));
                    self.all.insert(at, file);
                }
            }
        }
        Ok(())
    }

    fn position(&self, path: &str) -> std::result::Result<usize, usize> {
        self.all.binary_search_by(|file| file.path.as_str().cmp(path))
    }

    /// Those of the mod in `folder`.
    pub(crate) fn listing(&self, folder: &str) -> Vec<Listed> {
        let listed = |(file, &stamp): (&File, &u64)| {
            Some(Listed { path: file.path.strip_prefix(folder)?.to_owned(), stamp: Some(stamp) })
        };
        self.all.iter().zip(&self.stamps).filter_map(listed).collect()
    }
}
