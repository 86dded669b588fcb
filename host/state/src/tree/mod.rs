//! The project's own files: those that git does not ignore, outside `.git/` and `.trw/`.

mod ignore_rules;
mod private;
mod repository;
mod snapshot;
mod visible;
mod walk;

use std::sync::Arc;

use parking_lot::Mutex;
pub use private::is_private;
pub use snapshot::Snapshot;
pub use visible::Reader;
pub use walk::Entry;

use crate::Folder;

/// Asked during long work, which ends with [`Error::Stopped`](crate::Error::Stopped) once it is true.
pub type Stop<'a> = &'a (dyn Fn() -> bool + Sync);

#[derive(Debug)]
pub struct Tree {
    folder: Folder,
    repositories: repository::Repositories,
    /// Spares the next snapshot from reading the files that have not changed.
    last_snapshot: Mutex<Option<Arc<Snapshot>>>,
}

impl Tree {
    pub(crate) fn new(folder: Folder) -> Self {
        Self { folder, repositories: Default::default(), last_snapshot: Mutex::new(None) }
    }
}
