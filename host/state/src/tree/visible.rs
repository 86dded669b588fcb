//! What a pack may list and read.

use std::path::{Component, Path};

use ignore::IncrementalIgnore;

use super::private::is_private;
use super::walk::{is_bookkeeping, slashed};
use super::{Entry, Stop, Tree};
use crate::{Error, Folder, Result};

const MAX_FILE_BYTES: u64 = 32 << 20;

impl Tree {
    pub fn visible_files(&self, stop: Stop<'_>) -> Result<Vec<Entry>> {
        let mut entries = self.walk(stop)?;
        entries.retain(|entry| {
            !entry.is_link && entry.absolute.to_str().is_some() && !is_private(&entry.path)
        });
        Ok(entries)
    }

    /// Reads each ignore file once, so keep it for one call only.
    pub fn reader(&self) -> Reader {
        let ignored = self.walker().build_matchers().pop().expect("one matcher for each root");
        Reader { folder: self.folder.clone(), ignored }
    }
}

#[derive(Debug)]
pub struct Reader {
    folder: Folder,
    ignored: IncrementalIgnore,
}

impl Reader {
    pub fn read(&mut self, path: &str) -> Result<Vec<u8>> {
        let given = Path::new(path);
        let relative = given.strip_prefix(self.folder.root()).unwrap_or(given);
        if !relative
            .components()
            .all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
        {
            return Err(Error::Outside { path: path.to_owned() });
        }
        let missing = || Error::NotFound { path: path.to_owned() };
        // Before looking at the disk, so that the answer does not tell which hidden files exist.
        self.check(path, relative)?;
        let real = self.folder.resolve(&slashed(relative))?.ok_or_else(missing)?;
        if real != relative {
            self.check(path, &real)?;
        }
        self.folder.read(&slashed(&real), MAX_FILE_BYTES)?.ok_or_else(missing)
    }

    fn check(&mut self, shown: &str, path: &Path) -> Result<()> {
        let why = if path.iter().any(is_bookkeeping) {
            "it is in .git/ or .trw/"
        } else if is_private(&slashed(path)) {
            "it may hold a key or a credential"
        } else if self.ignored.matched(path, false).is_ignore() {
            "git ignores it"
        } else {
            return Ok(());
        };
        Err(Error::Hidden { path: shown.to_owned(), why })
    }
}
