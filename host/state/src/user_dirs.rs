//! The user's own folders, none of which a repository can write.

use std::path::PathBuf;

use etcetera::BaseStrategy;

use crate::{Error, Folder, Result};

#[derive(Debug, Clone)]
pub struct UserDirs {
    pub home: PathBuf,
    /// Safe to delete at any moment.
    pub cache: Folder,
    /// Outside packs, by digest.
    pub data: Folder,
    /// What the user has trusted.
    pub state: Folder,
}

impl UserDirs {
    pub fn of_this_user() -> Result<Self> {
        let base = etcetera::choose_base_strategy()
            .map_err(|cause| Error::io("find", "the home folder")(std::io::Error::other(cause)))?;
        let home = base.home_dir();
        let ours = |parent: PathBuf| Folder::private(parent.join("trw-mcp"));
        Ok(Self {
            home: home.canonicalize().unwrap_or_else(|_| home.to_owned()),
            cache: ours(base.cache_dir()),
            data: ours(base.data_dir()),
            state: ours(base.state_dir().unwrap_or_else(|| base.data_dir())),
        })
    }
}
