//! Files to copy and delete, checked against what both sides hold.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use serde::Serialize;
use trw_state::{Folder, Modes};

use crate::access::{Access, Accesses, batches};
use crate::filter::Rules;
use crate::listing::{Listing, Node, folders_of};
use crate::site::Place;
use crate::{Error, LOCAL, Result, Site, Sites, Watch};

/// Serialised, it is all that the step rests on.
#[derive(Serialize)]
pub struct Transfer {
    pub(crate) from: Place,
    pub to: Site,
    pub files: Vec<String>,
    pub delete: Vec<String>,
    /// To be removed if they are then empty, innermost first.
    pub(crate) folders: Vec<String>,
    /// Those of `files` and `delete` that are there now.
    pub(crate) replaced: Vec<String>,
    pub(crate) new_folders: Vec<String>,
    /// Of each file, on either side.
    pub(crate) contents: Vec<(Option<Node>, Option<Node>)>,
    /// Of what it replaces or removes, as that is now.
    pub(crate) accesses: Accesses,
    /// For the files that it writes, and the folders that it makes again.
    pub(crate) wanted: Accesses,
    pub(crate) rules: Rules,
    #[serde(skip)]
    pub(crate) modes: Modes,
}

pub(crate) struct Sides<'a> {
    pub(crate) from: (Place, &'a Listing),
    pub(crate) to: (&'a Site, &'a Listing),
    pub(crate) rules: Rules,
    pub(crate) modes: Modes,
}

impl Sites {
    pub fn transfer(
        &self,
        from: &str,
        to: &str,
        files: &[String],
        delete: &[String],
        watch: Watch<'_>,
    ) -> Result<Transfer> {
        if (from == LOCAL) == (to == LOCAL) {
            return Err(Error::Invalid(
                "Files are copied between `local` and one other environment.".into(),
            ));
        }
        let comparison = self.compare(if to == LOCAL { from } else { to }, watch)?;
        let (source, target) = if to == LOCAL {
            (&comparison.there, &comparison.local)
        } else {
            (&comparison.local, &comparison.there)
        };
        if let Some(link) = files
            .iter()
            .find(|path| to == LOCAL && matches!(source.file(path), Some(Node::Link(_))))
        {
            return Err(Error::LeftOut(format!(
                "{link:?} is a link, and none is copied into the workspace."
            )));
        }
        let emptied = delete
            .iter()
            .flat_map(|path| folders_of(path))
            .filter(|folder| source.nodes.get(*folder) != Some(&Node::Folder));
        let sides = Sides {
            from: (self.get(from)?.files()?.clone(), source),
            to: (self.get(to)?, target),
            rules: comparison.rules.clone(),
            modes: Modes::OfTarget,
        };
        sides.transfer(files, delete, emptied.collect())
    }
}

impl Sides<'_> {
    pub(crate) fn transfer<'p>(
        self,
        files: &'p [String],
        delete: &[String],
        mut folders: BTreeSet<&'p str>,
    ) -> Result<Transfer>
    where
        Self: 'p,
    {
        let ((from, source), (to, target)) = (self.from, self.to);
        let lacking = files
            .iter()
            .find(|path| source.file(path).is_none())
            .or_else(|| delete.iter().find(|path| target.file(path).is_none()));
        if let Some(path) = lacking {
            return Err(Error::LeftOut(format!(
                "{path:.200?} does not exist, or is among the files that are never copied or deleted."
            )));
        }
        let deleted: BTreeSet<_> = delete.iter().map(String::as_str).collect();
        // On a disk that ignores case, such a file would be replaced with no backup.
        let added: BTreeMap<_, _> = files
            .iter()
            .filter(|path| target.file(path).is_none())
            .map(|path| (path.to_lowercase(), path))
            .collect();
        let is_only_there = |path: &&String| {
            target.file(path).is_some()
                && source.file(path).is_none()
                && !deleted.contains(path.as_str())
        };
        let twin = target
            .nodes
            .keys()
            .filter(is_only_there)
            .find_map(|there| Some((there, added.get(&there.to_lowercase())?)));
        if let Some((there, path)) = twin {
            return Err(Error::Invalid(format!(
                "{there:?} in {} differs only in case from {path:?}, and may be the same file. Exclude it, or have it deleted.",
                to.name
            )));
        }
        let mut new_folders = BTreeSet::new();
        for path in files {
            // Writing through a link could reach any folder of that machine.
            let inside = format!("{path}/");
            let beneath = target
                .nodes
                .range(inside.clone()..)
                .map(|(other, _)| other.as_str())
                .take_while(|other| other.starts_with(&inside));
            let mut in_the_way = folders_of(path)
                .chain(beneath.clone())
                .filter(|other| target.file(other).is_some());
            if let Some(other) = in_the_way
                .find(|other| !deleted.contains(other))
                .or(deleted.get(path.as_str()).copied())
            {
                return Err(Error::Invalid(format!(
                    "{other:?} in {} is in the way of {path:?}: one side has a folder where the other has a file or a link. Exclude it, or have it deleted.",
                    to.name
                )));
            }
            folders.extend(beneath.filter(|other| target.file(other).is_none()));
            new_folders.extend(
                folders_of(path).filter(|folder| target.nodes.get(*folder) != Some(&Node::Folder)),
            );
        }
        let touched = || files.iter().chain(delete);
        let access_of = |path: &str| match &to.place {
            Place::Remote(_) => target.accesses.get(path).copied(),
            Place::Folder(root) => Access::of(&root.join(path).symlink_metadata().ok()?),
        };
        let existing = touched()
            .map(String::as_str)
            .filter(|path| target.file(path).is_some())
            .chain(folders.iter().copied());
        let accesses: Accesses =
            existing.filter_map(|path| Some((path.to_owned(), access_of(path)?))).collect();
        Ok(Transfer {
            wanted: files
                .iter()
                .filter_map(|path| {
                    Some((
                        path.clone(),
                        *accesses.get(path).filter(|_| target.file(path).is_some())?,
                    ))
                })
                .collect(),
            accesses,
            from,
            to: to.clone(),
            folders: folders.into_iter().rev().map(str::to_owned).collect(),
            replaced: touched().filter(|path| target.file(path).is_some()).cloned().collect(),
            new_folders: new_folders.into_iter().map(str::to_owned).collect(),
            contents: touched()
                .map(|path| (source.file(path).cloned(), target.file(path).cloned()))
                .collect(),
            files: files.to_vec(),
            delete: delete.to_vec(),
            rules: self.rules,
            modes: self.modes,
        })
    }
}

impl Transfer {
    pub fn replaces(&self) -> usize {
        self.replaced.len()
    }

    /// What is in the way goes first. The rest goes last, so that a running site misses no file.
    pub fn apply(&self, watch: Watch<'_>) -> Result<()> {
        // Without case, or on a disk that ignores it the old name of a renamed file would take the new one along.
        let [files, needed] = [&self.files, &self.new_folders]
            .map(|paths| paths.iter().map(|path| path.to_lowercase()).collect::<BTreeSet<_>>());
        let blocks = |path: &String| {
            let path = path.to_lowercase();
            needed.contains(&path)
                || folders_of(&path).chain([&*path]).any(|part| files.contains(part))
        };
        let [(first, last), (first_folders, last_folders)] = [&self.delete, &self.folders]
            .map(|paths| paths.iter().cloned().partition::<Vec<_>, _>(blocks));
        self.to.place.remove(&first, &first_folders, watch)?;
        let known_folders =
            self.new_folders.iter().filter(|folder| self.wanted.contains_key(*folder));
        for (access, folders) in batches(known_folders, |folder| self.wanted[folder]) {
            self.to.place.make_folders(&folders, access, watch)?;
        }
        let between = tempfile::tempdir().map_err(Error::io("write in", &std::env::temp_dir()))?;
        let from = match &self.from {
            Place::Folder(from) => from,
            Place::Remote(from) => {
                from.download(between.path(), &self.files, watch).map(|()| between.path())?
            }
        };
        // New files come first, as those that they replace may need them.
        for (owner, files) in
            batches(&self.files, |path| self.wanted.get(path).map(|access| access.owner))
        {
            match &self.to.place {
                Place::Remote(to) => to.upload(from, &files, self.modes, owner, watch)?,
                Place::Folder(to) => copy(from, to, &files, (self.modes, owner), watch)?,
            }
        }
        self.to.place.remove(&last, &last_folders, watch)
    }
}

impl Place {
    fn make_folders(&self, folders: &[String], access: Access, watch: Watch<'_>) -> Result<()> {
        match self {
            Self::Remote(remote) => remote.make_folders(folders, access, watch),
            Self::Folder(root) => Ok(folders.iter().try_for_each(|path| {
                Folder::existing(root.clone()).make_as(path, access.mode, access.owner)
            })?),
        }
    }

    fn remove(&self, files: &[String], folders: &[String], watch: Watch<'_>) -> Result<()> {
        match self {
            Self::Remote(remote) => remote.remove(files, folders, watch),
            Self::Folder(root) => {
                let root = Folder::existing(root.clone());
                files.iter().try_for_each(|path| root.remove(path))?;
                folders.iter().for_each(|path| root.remove_if_empty(path));
                Ok(())
            }
        }
    }
}

pub(crate) fn copy(
    from: &Path,
    to: &Path,
    files: &[String],
    (modes, owner): (Modes, Option<(u32, u32)>),
    watch: Watch<'_>,
) -> Result<()> {
    std::fs::create_dir_all(to).map_err(Error::io("make", to))?;
    let (to, done) = (Folder::existing(to.to_owned()), AtomicUsize::new(0));
    files.par_iter().try_for_each(|path| {
        to.copy_in(path, &from.join(path), modes, owner)?;
        let done = done.fetch_add(1, Ordering::Relaxed) + 1;
        if done.is_multiple_of(100) {
            (watch.report)(&format!("{done} of {} files", files.len()));
        }
        Ok(())
    })
}
