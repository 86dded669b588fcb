//! What a pack may list and read.

use std::collections::HashMap;
use std::path::{Component, Path};
use std::sync::Arc;

use super::Tree;
use super::ignore_rules::Rules;
use super::listing::Files;
use super::private::is_private;
use super::walk::is_bookkeeping;
use crate::{Error, Result};

const MAX_FILE_BYTES: u64 = 32 << 20;

/// What a call has learnt of which files are visible. It does not notice an edit, so keep it for
/// one call only.
#[derive(Debug, Default, Clone)]
pub struct Reader {
    /// Of each folder that it has read from.
    rules: HashMap<String, Arc<Rules>>,
    pub(super) listed: Arc<Files>,
}

impl Tree {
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

    /// As UTF-8, or as the UTF-16 that a byte order mark announces, and without that mark.
    pub fn read_text(&self, reader: &mut Reader, path: &str) -> Result<String> {
        let text = encoding_rs::UTF_8.decode(&self.read(reader, path)?).0.into_owned();
        Ok(if text.contains('\n') { text } else { text.replace('\r', "\n") })
    }

    pub(crate) fn why_hidden(&self, reader: &mut Reader, path: &str) -> Option<&'static str> {
        if reader.listed.contains_key(path) {
            return None;
        }
        let folders = || path.match_indices('/').map(|(end, _)| &path[..end]);
        if folders().chain([path]).any(is_bookkeeping) {
            return Some("it is in .git/ or .trw/");
        }
        if is_private(path) {
            return Some("it may hold a key or a credential");
        }
        let known = &mut reader.rules;
        let mut rules = known.entry(String::new()).or_insert_with(|| self.rules().into()).clone();
        for folder in folders() {
            let absolute = self.folder.absolute(folder);
            if !known.contains_key(folder) {
                if !absolute.symlink_metadata().is_ok_and(|found| found.is_dir()) {
                    break;
                }
                known.insert(folder.to_owned(), rules.within(&absolute, &self.repositories).into());
            }
            rules = known[folder].clone();
        }
        rules.hides(&self.folder.absolute(path), false).then_some("git ignores it")
    }
}
