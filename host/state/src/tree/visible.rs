//! What a pack may list and read.

use std::collections::HashMap;
use std::path::{Component, Path};

use super::ignore_rules::Rules;
use super::private::is_private;
use super::walk::is_bookkeeping;
use super::{Entry, Stop, Tree};
use crate::{Error, Result};

const MAX_FILE_BYTES: u64 = 32 << 20;

/// The rules of each folder that a call has read from.
/// It does not notice an edit, so keep it for one call only.
#[derive(Debug, Default)]
pub struct Reader(HashMap<String, Rules>);

impl Tree {
    pub fn visible_files(&self, stop: Stop<'_>) -> Result<Vec<Entry>> {
        let mut entries = self.walk(stop)?;
        entries.retain(|entry| {
            !entry.is_link && entry.absolute.to_str().is_some() && !is_private(&entry.path)
        });
        Ok(entries)
    }

    /// `path` as a listing would give it. It is not looked for on the disk.
    pub fn relative(&self, path: &Path) -> Result<String> {
        let parts = path.strip_prefix(self.folder.root()).unwrap_or(path).components();
        let names = parts.filter(|part| *part != Component::CurDir).map(|part| match part {
            Component::Normal(name) => Ok(name.to_string_lossy()),
            _ => Err(Error::Outside { path: path.display().to_string() }),
        });
        Ok(names.collect::<Result<Vec<_>>>()?.join("/"))
    }

    pub fn read(&self, reader: &mut Reader, path: &str) -> Result<Vec<u8>> {
        let missing = || Error::NotFound { path: path.to_owned() };
        let hidden = |why| Error::Hidden { path: path.to_owned(), why };
        let relative = self.relative(Path::new(path))?;
        let real = self.folder.resolve(&relative)?.map(|real| self.relative(&real)).transpose()?;
        // Also for a file that is not there, so that the answer does not tell which hidden ones are.
        for path in
            [Some(&relative), real.as_ref().filter(|real| **real != relative)].into_iter().flatten()
        {
            self.why_hidden(reader, path).map(hidden).map_or(Ok(()), Err)?;
        }
        self.folder.read(&real.ok_or_else(missing)?, MAX_FILE_BYTES)?.ok_or_else(missing)
    }

    fn why_hidden(&self, Reader(known): &mut Reader, path: &str) -> Option<&'static str> {
        let folders = || path.match_indices('/').map(|(end, _)| &path[..end]);
        if folders().chain([path]).any(is_bookkeeping) {
            return Some("it is in .git/ or .trw/");
        }
        if is_private(path) {
            return Some("it may hold a key or a credential");
        }
        let mut rules = known.entry(String::new()).or_insert_with(|| self.rules()).clone();
        let is_real = |folder: &&str| {
            self.folder.absolute(folder).symlink_metadata().is_ok_and(|found| found.is_dir())
        };
        for folder in folders().take_while(is_real) {
            let inner = || rules.within(&self.folder.absolute(folder), &self.repositories);
            rules = known.entry(folder.to_owned()).or_insert_with(inner).clone();
        }
        rules.hides(&self.folder.absolute(path), false).then_some("git ignores it")
    }
}
