//! Saves on this machine what a transfer replaces or deletes, and works out the transfer that undoes it.

use std::collections::BTreeSet;
use std::fs::File;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use trw_state::{Folder, Modes};

use crate::filter::{Filter, Rules};
use crate::listing::{Node, Walk, folders_of};
use crate::site::Place;
use crate::transfer::{Sides, copy};
use crate::{Error, Result, Site, Sites, Transfer, Watch};

#[derive(Serialize, Deserialize)]
struct Record {
    location: String,
    rules: Rules,
    saved: Vec<String>,
    added: Vec<String>,
    added_folders: Vec<String>,
    accesses: crate::access::Accesses,
}

fn record_of(site: &Site) -> String {
    format!("files/{}.json", site.name)
}

fn files_of(site: &Site) -> String {
    format!("files/{}", site.name)
}

impl Transfer {
    /// `kept` is the folder of the journal's entry.
    pub fn back_up(&self, kept: &Folder, watch: Watch<'_>) -> Result<()> {
        let replaced: BTreeSet<_> = self.replaced.iter().collect();
        let record = Record {
            location: self.to.place.to_string(),
            rules: self.rules.clone(),
            saved: self.replaced.clone(),
            added: self.files.iter().filter(|path| !replaced.contains(path)).cloned().collect(),
            accesses: self.accesses.clone(),
            added_folders: self.new_folders.clone(),
        };
        kept.replace(&record_of(&self.to), &serde_json::to_vec(&record).expect("only strings"))?;
        let folder = kept.absolute(&files_of(&self.to));
        std::fs::create_dir(&folder).map_err(Error::io("make", &folder))?;
        let mut seen = BTreeSet::new();
        if kept.absolute("FILES").exists()
            && let Some(twin) = record.saved.iter().find(|path| !seen.insert(path.to_lowercase()))
        {
            return Err(Error::Failed(format!(
                "{twin:?} differs only in case from another file, and this machine's disk cannot hold both"
            )));
        }
        match &self.to.place {
            Place::Folder(root) => {
                copy(root, &folder, &record.saved, (Modes::OfSource, None), watch)
            }
            Place::Remote(remote) => {
                remote.download(&folder, &record.saved, watch)?;
                // This also finds a file that rsync has skipped.
                record
                    .saved
                    .par_iter()
                    .map(|path| folder.join(path))
                    .filter(|file| !file.is_symlink())
                    .try_for_each(|file| {
                        File::open(&file)
                            // Windows syncs only what is open for writing.
                            .and_then(|file| if cfg!(unix) { file.sync_all() } else { Ok(()) })
                            .map_err(Error::io("save", &file))
                    })
            }
        }
    }
}

impl Sites {
    /// Puts back the backup in `kept`, wherever the site now differs from it.
    pub fn restoration(&self, name: &str, kept: &Folder, watch: Watch<'_>) -> Result<Transfer> {
        let site = self.get(name)?;
        let record = kept
            .read(&record_of(site), 1 << 30)?
            .and_then(|bytes| serde_json::from_slice::<Record>(&bytes).ok());
        let record = record.ok_or_else(|| {
            Error::Invalid(format!(
                "The backup in {} is missing or damaged.",
                kept.root().display()
            ))
        })?;
        if record.location != site.place.to_string() {
            return Err(Error::Invalid(format!(
                "That backup is of {}, and {} is now {}.",
                record.location, site.name, site.place
            )));
        }
        // A folder that has become another environment since is no longer this one's to put back.
        self.find_neighbours(site, watch)?;
        let nested = [record.rules.nested, self.nested_in(site)].concat();
        let is_own = |path: &String| {
            !folders_of(path).any(|folder| nested.iter().any(|(other, _)| other == folder))
        };
        let filter = Filter::new(Rules { nested: nested.clone(), ..record.rules })?;
        let (there, checksum) = site.list(&filter, watch)?;
        let root = kept.absolute(&files_of(site));
        let saved = Walk {
            root: &root,
            filter: &filter,
            checksum: Some(checksum),
            is_source: false,
            watch,
        }
        .list()?;
        let differs =
            |path: &String| saved.file(path).is_none_or(|node| there.file(path) != Some(node));
        let files: Vec<_> = record.saved.into_iter().filter(is_own).filter(differs).collect();
        let delete: Vec<_> =
            record.added.into_iter().filter(|path| there.file(path).is_some()).collect();
        let folders = record
            .added_folders
            .iter()
            .map(String::as_str)
            .filter(|path| there.nodes.get(*path) == Some(&Node::Folder));
        let sides = Sides {
            from: (Place::Folder(root), &saved),
            to: (site, &there),
            rules: filter.rules,
            modes: Modes::OfSource,
        };
        let transfer = sides.transfer(&files, &delete, folders.collect())?;
        Ok(Transfer { wanted: record.accesses, ..transfer })
    }
}
