//! The user's own folders, none of which a repository can write.

use std::path::{Component, Path, PathBuf};

use etcetera::BaseStrategy;

use crate::{Error, Folder, Result};

#[derive(Debug, Clone)]
pub struct UserDirs {
    pub home: PathBuf,
    /// Where the system keeps applications' settings.
    pub app_config: PathBuf,
    /// Safe to delete at any moment.
    pub cache: Folder,
    /// Outside packs, by digest.
    pub data: Folder,
    /// What the user has trusted, and each workspace's journal and backups.
    pub state: Folder,
}

impl UserDirs {
    /// Replaces a leading `~` or `{config}`.
    pub fn expand(&self, path: &str) -> PathBuf {
        match path.split_once(['/', '\\']).unwrap_or((path, "")) {
            ("~", rest) => self.home.join(rest),
            ("{config}", rest) => self.app_config.join(rest),
            _ => path.into(),
        }
    }

    /// Where a folder that the config names really is, as far as it exists. `None` if the way leads
    /// through a link of the workspace: trust covers the config, and a pull could plant a link since.
    pub fn locate(&self, workspace: &Path, path: &str) -> Option<PathBuf> {
        let mut place = workspace.to_owned();
        for part in self.expand(path).components() {
            match part {
                Component::CurDir => {}
                Component::ParentDir => drop(place.pop()),
                _ => {
                    let is_in_the_workspace = place.starts_with(workspace);
                    place.push(part);
                    if is_in_the_workspace && place.is_symlink() {
                        return None;
                    }
                    place = dunce::canonicalize(&place).unwrap_or(place);
                }
            }
        }
        Some(place)
    }

    pub fn of_this_user() -> Result<Self> {
        let base = etcetera::choose_base_strategy()
            .map_err(|cause| Error::io("find", "the home folder")(std::io::Error::other(cause)))?;
        let home = base.home_dir();
        let ours = |parent: PathBuf| Folder::private(parent.join("trw-mcp"));
        Ok(Self {
            home: dunce::canonicalize(home).unwrap_or_else(|_| home.to_owned()),
            app_config: if cfg!(target_os = "macos") {
                home.join("Library/Application Support")
            } else {
                base.config_dir()
            },
            cache: ours(base.cache_dir()),
            data: ours(base.data_dir()),
            state: ours(base.state_dir().unwrap_or_else(|| base.data_dir())),
        })
    }
}
