//! Packs that are not bundled: the project's lock file names them, the user's store holds them.

use std::sync::Arc;

use sha2::Digest;
use trw_manifest::{Lock, Sha256};

use crate::{Error, Folder, Project, Result, UserDirs};

const LOCK: &str = ".trw/packs.lock";

/// The project's lock, or why it cannot be read.
pub(crate) type LockFile = std::result::Result<Lock, String>;

impl Project {
    /// `.trw/packs.lock`, trusted or not. The same `Arc` is returned until its content changes.
    pub fn lock_file(&self) -> Arc<LockFile> {
        self.lock_file.get(&[self.folder.absolute(LOCK)], |last| {
            let lock = self.read_lock().map_err(|error| error.to_string());
            last.filter(|last| ***last == lock).cloned().unwrap_or_else(|| Arc::new(lock))
        })
    }

    fn read_lock(&self) -> Result<Lock> {
        let bytes = self.folder.read(LOCK, 16 << 20)?.unwrap_or_default();
        Lock::parse(&String::from_utf8_lossy(crate::yaml::without_bom(&bytes)))
            .map_err(|error| Error::malformed(LOCK, error))
    }

    /// To be held from reading the lock file to writing it, or of two changes one would be lost.
    pub fn reserve_lock_file(&self) -> Result<std::fs::File> {
        self.for_writing()?.lock(".trw/runtime/packs.lock.lock", crate::folder::LOCK_PATIENCE)
    }

    pub fn write_lock(&self, lock: &Lock) -> Result<()> {
        self.for_writing()?.replace(LOCK, lock.to_text().as_bytes())
    }
}

/// Components by their SHA-256.
#[derive(Debug, Clone)]
pub struct PackStore(Folder);

impl PackStore {
    /// A Python component is about 18 MB.
    pub const MAX_BYTES: u64 = 256 << 20;

    pub fn new(user: &UserDirs) -> Self {
        Self(user.data.clone())
    }

    /// A component that a person has named, anywhere on this machine.
    pub fn read_file(file: &std::path::Path) -> Result<Vec<u8>> {
        let shown = file.display().to_string();
        match file.metadata().map_err(Error::io("read", &shown))? {
            found if !found.is_file() => Err(Error::malformed(&shown, "it is not a regular file")),
            found if found.len() > Self::MAX_BYTES => {
                Err(Error::too_many_bytes(&shown, Self::MAX_BYTES))
            }
            _ => std::fs::read(file).map_err(Error::io("read", &shown)),
        }
    }

    pub fn digest(component: &[u8]) -> Sha256 {
        format!("{:x}", sha2::Sha256::digest(component)).parse().expect("64 hex digits")
    }

    pub fn put(&self, component: &[u8]) -> Result<()> {
        self.0.replace(&path_of(&Self::digest(component)), component)
    }

    pub fn has(&self, digest: &Sha256) -> bool {
        self.get(digest).is_ok()
    }

    pub fn get(&self, digest: &Sha256) -> Result<Vec<u8>> {
        let path = path_of(digest);
        let shown = || self.0.absolute(&path).display().to_string();
        let component = self.0.read(&path, Self::MAX_BYTES)?;
        let component = component.ok_or_else(|| Error::NotFound { path: shown() })?;
        if Self::digest(&component) != *digest {
            return Err(Error::malformed(&shown(), "its SHA-256 is not the one in the lock"));
        }
        Ok(component)
    }
}

fn path_of(digest: &Sha256) -> String {
    format!("packs/{digest}.wasm")
}
