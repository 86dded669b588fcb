//! The project's own files: those that git does not ignore, outside `.git/` and `.trw/`.

mod find;
mod follow;
mod ignore_rules;
mod listing;
mod private;
mod repository;
mod snapshot;
mod visible;
mod walk;
#[cfg_attr(not(target_os = "linux"), path = "no_watch.rs")]
mod watch;

pub use find::Hit;
pub use listing::{Changes, Version};
use parking_lot::Mutex;
pub use private::is_private;
pub use snapshot::{Scrutiny, Snapshot};
pub use visible::Reader;
use walk::Entry;

use crate::Folder;

/// Asked during long work, which ends with [`Error::Stopped`](crate::Error::Stopped) once it is true.
pub type Stop<'a> = &'a (dyn Fn() -> bool + Sync);

#[derive(Debug)]
pub struct Tree {
    folder: Folder,
    repositories: repository::Repositories,
    follower: Mutex<follow::Follower>,
    last_snapshot: Mutex<snapshot::Last>,
    listing: Mutex<Option<listing::Listing>>,
}

impl Tree {
    pub(crate) fn new(folder: Folder) -> Self {
        Self {
            folder,
            repositories: Default::default(),
            follower: Mutex::default(),
            last_snapshot: Mutex::default(),
            listing: Mutex::new(None),
        }
    }

    pub(crate) fn root(&self) -> &std::path::Path {
        self.folder.root()
    }
}
