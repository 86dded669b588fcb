//! File operations beneath one root, which no `..` or symbolic link can lead out of.

use std::fs::{File, TryLockError};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use cap_fs_ext::DirExt;
use cap_std::fs::{Dir, Metadata, OpenOptions};

use crate::{Error, Result, Stamp, random_hex};

/// The file that holds a folder's label.
pub(crate) const LABEL: &str = "label";

/// Paths given to a `Folder` are relative, with `/` between their parts.
#[derive(Debug, Clone)]
pub struct Folder {
    root: Arc<Path>,
    /// Made on first write, for its owner alone.
    private: bool,
    /// Written into a private folder as it is made.
    label: Option<Arc<str>>,
}

impl Folder {
    pub fn existing(root: PathBuf) -> Self {
        Self { root: root.into(), private: false, label: None }
    }

    pub(crate) fn private(root: PathBuf) -> Self {
        Self { root: root.into(), private: true, label: None }
    }

    pub(crate) fn labelled(self, label: &str) -> Self {
        Self { label: Some(label.into()), ..self }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// For showing and for stamps. Opening it would bypass the confinement.
    pub fn absolute(&self, path: &str) -> PathBuf {
        self.root.join(path)
    }

    pub(crate) fn stamp(&self, path: &str) -> Option<Stamp> {
        Stamp::at(&self.absolute(path))
    }

    // Opened each time, because the folder may have been deleted and made again.
    fn dir(&self) -> io::Result<Dir> {
        Dir::open_ambient_dir(&self.root, cap_std::ambient_authority())
    }

    /// Opens a regular file to read, if it exists.
    pub fn open(&self, path: &str) -> Result<Option<File>> {
        let opened = self.dir().and_then(|dir| dir.open_with(path, options().read(true)));
        let file = opened.map(cap_std::fs::File::into_std).and_then(|file| {
            let regular = file.metadata()?.is_file();
            regular.then_some(file).ok_or_else(|| io::Error::other("it is not a regular file"))
        });
        if_present(file).map_err(Error::io("read", path))
    }

    /// The file's content, if it exists and is no longer than `limit`.
    pub fn read(&self, path: &str, limit: u64) -> Result<Option<Vec<u8>>> {
        let Some(file) = self.open(path)? else { return Ok(None) };
        let size = file.metadata().map_err(Error::io("read", path))?.len();
        if size > limit {
            return Err(Error::too_many_bytes(path, limit));
        }
        let mut bytes = Vec::with_capacity(size as usize);
        file.take(limit).read_to_end(&mut bytes).map_err(Error::io("read", path))?;
        Ok(Some(bytes))
    }

    /// The names in a folder; none if it does not exist.
    pub fn names(&self, path: &str) -> Result<Vec<String>> {
        let entries = if_present(self.dir().and_then(|dir| dir.read_dir(path)));
        let entries = entries.map_err(Error::io("list", path))?.into_iter().flatten();
        let names: io::Result<Vec<_>> = entries.map(|entry| Ok(entry?.file_name())).collect();
        let names = names.map_err(Error::io("list", path))?;
        Ok(names.into_iter().filter_map(|name| name.into_string().ok()).collect())
    }

    /// Where `path` really leads, with symbolic links followed, if it exists.
    pub fn resolve(&self, path: &str) -> Result<Option<PathBuf>> {
        if_present(self.dir().and_then(|dir| dir.canonicalize(path)))
            .map_err(Error::io("read", path))
    }

    /// As [`Self::resolve`], for a file that may not exist yet.
    pub fn resolve_for_writing(&self, path: &str) -> Result<String> {
        let mut ends = path.match_indices('/').map(|(end, _)| end).chain([path.len()]).rev();
        let existing = ends
            .find_map(|end| Some(self.resolve(&path[..end]).transpose()?.map(|real| (real, end))));
        let Some((real, end)) = existing.transpose()? else { return Ok(path.to_owned()) };
        let parts = real.iter().map(|part| part.to_string_lossy()).filter(|part| part != ".");
        Ok(parts
            .chain(path[end..].split('/').skip(1).map(Into::into))
            .collect::<Vec<_>>()
            .join("/"))
    }

    /// As [`Self::open`], for a file whose lines are passed on, and which no link may stand in for.
    pub(crate) fn open_unlinked(&self, path: &str) -> Result<Option<File>> {
        let parent =
            if_present(self.parent(path, false).and_then(|(dir, name)| regular_file(&dir, name)));
        parent.map_err(Error::io("read", path))?;
        self.open(path)
    }

    /// Replaces the file in one step and syncs it: a crash leaves the old content or the new.
    pub fn replace(&self, path: &str, content: &[u8]) -> Result<()> {
        self.replace_with(path, content, false)
    }

    /// As [`Self::replace`], and only its owner can read it.
    pub fn replace_privately(&self, path: &str, content: &[u8]) -> Result<()> {
        self.replace_with(path, content, true)
    }

    fn replace_with(&self, path: &str, content: &[u8], is_secret: bool) -> Result<()> {
        let write = || {
            let (dir, name) = self.parent(path, true)?;
            let old = regular_file(&dir, name)?;
            let temporary = format!(".{}.tmp", random_hex(12));
            let mut options = options();
            #[cfg(unix)]
            cap_std::fs::OpenOptionsExt::mode(&mut options, if is_secret { 0o600 } else { 0o666 });
            let mut file = dir.open_with(&temporary, options.write(true).create_new(true))?;
            let outcome = (|| {
                if let Some(old) = old.filter(|_| !is_secret) {
                    file.set_permissions(old.permissions())?;
                }
                file.write_all(content)?;
                file.sync_all()?;
                dir.rename(&temporary, &dir, name)
            })();
            if outcome.is_err() {
                dir.remove_file(&temporary).ok();
            }
            outcome.and_then(|()| sync_names(&dir))
        };
        write().map_err(Error::io("write", path))
    }

    /// Opens a file to read and append, creating it durably if need be.
    pub fn open_to_append(&self, path: &str) -> Result<File> {
        let open = || {
            let (dir, name) = self.parent(path, true)?;
            let existing = regular_file(&dir, name)?;
            let file = dir.open_with(name, options().read(true).append(true).create(true))?;
            if existing.is_none() {
                sync_names(&dir)?;
            }
            Ok(file.into_std())
        };
        open().map_err(Error::io("write", path))
    }

    /// Takes an exclusive lock, which ends when the file is dropped or its process dies.
    pub fn lock(&self, path: &str, patience: Duration) -> Result<File> {
        let file = self.open_to_append(path)?;
        lock_within(&file, patience).map_err(Error::io("lock", path))?;
        Ok(file)
    }

    /// Gives a file another name in the same folder.
    pub(crate) fn rename(&self, path: &str, new_name: &str) -> Result<()> {
        self.parent(path, false)
            .and_then(|(dir, name)| dir.rename(name, &dir, new_name))
            .map_err(Error::io("rename", path))
    }

    /// Removes a file, if it exists.
    pub fn remove(&self, path: &str) -> Result<()> {
        self.remove_by(path, |dir, name| dir.remove_file(name))
    }

    /// Removes a folder with all that is in it, or a file or link of that name.
    pub fn remove_tree(&self, path: &str) -> Result<()> {
        self.remove_by(path, |dir, name| {
            if dir.symlink_metadata(name)?.is_dir() {
                dir.remove_dir_all(name)
            } else {
                dir.remove_file(name)
            }
        })
    }

    pub fn remove_if_empty(&self, path: &str) {
        self.remove_by(path, |dir, name| dir.remove_dir(name)).ok();
    }

    fn remove_by(
        &self,
        path: &str,
        remove: impl FnOnce(&Dir, &str) -> io::Result<()>,
    ) -> Result<()> {
        let removed =
            if_present(self.parent(path, false).and_then(|(dir, name)| remove(&dir, name)));
        removed.map(drop).map_err(Error::io("remove", path))
    }

    /// The folder that holds `path`, reached through no link at all. Even one that stays inside
    /// would let a cloned repository aim our writes and deletions at the user's own files.
    pub(crate) fn parent<'a>(&self, path: &'a str, make: bool) -> io::Result<(Dir, &'a str)> {
        let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
        let mut dir = match self.dir() {
            Err(error) if make && self.private && error.kind() == io::ErrorKind::NotFound => {
                self.make_root()?
            }
            other => other?,
        };
        for folder in folders.split_terminator('/') {
            dir = match dir.open_dir_nofollow(folder) {
                Err(error) if make && error.kind() == io::ErrorKind::NotFound => {
                    make_folder(&dir, folder)?
                }
                Err(_) if dir.symlink_metadata(folder).is_ok_and(|found| found.is_symlink()) => {
                    return Err(io::Error::other(format!(
                        "{folder} is a symbolic link; make it a real folder"
                    )));
                }
                other => other?,
            };
        }
        Ok((dir, name))
    }

    fn make_root(&self) -> io::Result<Dir> {
        let mut builder = std::fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&self.root)?;
        let dir = self.dir()?;
        if let Some(label) = &self.label {
            dir.write(LABEL, label.as_bytes())?;
        }
        Ok(dir)
    }
}

fn make_folder(parent: &Dir, name: &str) -> io::Result<Dir> {
    match parent.create_dir(name) {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => return Err(error),
        _ => sync_names(parent)?,
    }
    parent.open_dir_nofollow(name)
}

/// The file's metadata if it exists, and an error if something else has its name.
fn regular_file(dir: &Dir, name: &str) -> io::Result<Option<Metadata>> {
    match if_present(dir.symlink_metadata(name))? {
        Some(found) if !found.is_file() => {
            Err(io::Error::other("it is a link or a folder; make it a real file"))
        }
        found => Ok(found),
    }
}

/// A new name survives a power cut only once its folder is synced.
fn sync_names(dir: &Dir) -> io::Result<()> {
    if cfg!(unix) { dir.open(".")?.sync_all() } else { Ok(()) }
}

#[cfg_attr(not(unix), expect(unused_mut))]
fn options() -> OpenOptions {
    let mut options = OpenOptions::new();
    // Opening a named pipe would otherwise wait for ever.
    #[cfg(unix)]
    cap_std::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NONBLOCK);
    options
}

pub(crate) fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    use io::ErrorKind::{NotADirectory, NotFound};
    match result {
        Err(error) if matches!(error.kind(), NotFound | NotADirectory) => Ok(None),
        other => other.map(Some),
    }
}

/// Locks are held for milliseconds; this only runs out when their holder has been suspended.
pub(crate) const LOCK_PATIENCE: Duration = Duration::from_secs(10);

pub(crate) fn lock_within(file: &File, patience: Duration) -> io::Result<()> {
    let started = Instant::now();
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(()),
            Err(TryLockError::Error(error)) => return Err(error),
            Err(TryLockError::WouldBlock) if started.elapsed() > patience => {
                return Err(io::Error::other("another process keeps it locked"));
            }
            Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_micros(500)),
        }
    }
}
