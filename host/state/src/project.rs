//! One workspace, and the stores that live in its `.trw/`.

use std::path::PathBuf;
use std::sync::{Arc, Once};

use crate::config::Config;
use crate::learnings::{Memory, MemoryCache};
use crate::pins::PinStore;
use crate::runs::{RunCache, Runs};
use crate::stamp::Watched;
use crate::tree::Tree;
use crate::{Error, Folder, Journal, Pins, Result, UserDirs};

const GITIGNORE: &str = ".trw/.gitignore";
const NEVER_COMMITTED: [&str; 3] = ["credentials.yaml", "runtime/", ".*.tmp"];

#[derive(Debug)]
pub struct Project {
    pub(crate) folder: Folder,
    pub(crate) pins: PinStore,
    pub(crate) memory: MemoryCache,
    pub(crate) run_cache: RunCache,
    pub(crate) lock_file: Watched<Arc<crate::outside_packs::LockFile>>,
    pub tree: Tree,
    /// This workspace's own part of the user's cache folder.
    pub cache: Folder,
    pub journal: Journal,
    gitignore: Watched<()>,
    first_write: Once,
}

impl Project {
    /// `root` is canonical. Nothing is read or created.
    pub fn new(root: PathBuf, user: &UserDirs) -> Self {
        let folder = Folder::existing(root);
        Self {
            cache: Folder::private(user.cache.absolute(&format!("workspaces/{}", key_of(&folder))))
                .labelled(&folder.root().to_string_lossy()),
            journal: Journal::new(
                Folder::private(user.state.absolute(&format!("workspaces/{}", key_of(&folder))))
                    .labelled(&folder.root().to_string_lossy()),
            ),
            tree: Tree::new(folder.clone()),
            pins: PinStore::default(),
            memory: MemoryCache::default(),
            first_write: Once::new(),
            run_cache: RunCache::default(),
            lock_file: Watched::default(),
            gitignore: Watched::default(),
            folder,
        }
    }

    pub fn folder(&self) -> &Folder {
        &self.folder
    }

    pub fn pins(&self) -> Pins<'_> {
        Pins::of(self)
    }

    pub fn memory(&self) -> Memory<'_> {
        Memory::of(self)
    }

    pub fn runs<'a>(&'a self, config: &'a Config) -> Runs<'a> {
        Runs::of(self, &config.runs_root)
    }

    /// The folder to write through, once the project has been readied for that.
    pub(crate) fn for_writing(&self) -> Result<&Folder> {
        self.keep_secrets_out_of_git()?;
        // A failure here must not cost a checkpoint. Each write of a learning tries again.
        self.first_write.call_once(|| {
            self.memory().write_out_python_rows().unwrap_or_else(|error| tracing::warn!("{error}"))
        });
        Ok(&self.folder)
    }

    pub fn keep_secrets_out_of_git(&self) -> Result<()> {
        self.gitignore.try_get(&[self.folder.absolute(GITIGNORE)], |_| {
            let mut content = self.folder.read(GITIGNORE, 1 << 20)?.unwrap_or_default();
            let text = String::from_utf8_lossy(&content).into_owned();
            let missing: Vec<_> = NEVER_COMMITTED
                .into_iter()
                .filter(|pattern| !text.lines().any(|line| line.trim_end() == *pattern))
                .collect();
            if missing.is_empty() {
                return Ok::<_, Error>(());
            }
            if !content.is_empty() && !content.ends_with(b"\n") {
                content.push(b'\n');
            }
            content.extend(format!("{}\n", missing.join("\n")).bytes());
            self.folder.replace(GITIGNORE, &content)
        })
    }
}

/// A file name that stands for a workspace's canonical path.
pub(crate) fn key_of(workspace: &Folder) -> String {
    blake3::hash(workspace.root().as_os_str().as_encoded_bytes()).to_hex()[..32].to_owned()
}
