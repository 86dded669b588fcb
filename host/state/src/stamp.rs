//! Tells that a file has changed without reading it.

use std::fs::Metadata;
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Stamp {
    pub size: u64,
    /// Nanoseconds since 1970. On Unix the inode's change time, which no program can set back.
    pub changed: u64,
    pub(crate) inode: u64,
}

impl Stamp {
    #[cfg(unix)]
    pub(crate) fn of(metadata: &Metadata) -> Self {
        use std::os::unix::fs::MetadataExt;
        let seconds = metadata.ctime().unsigned_abs().wrapping_mul(1_000_000_000);
        let changed = seconds.wrapping_add(metadata.ctime_nsec().unsigned_abs());
        Self { size: metadata.len(), changed, inode: metadata.ino() }
    }

    #[cfg(not(unix))]
    pub(crate) fn of(metadata: &Metadata) -> Self {
        let modified = metadata.modified().ok().and_then(|at| at.duration_since(UNIX_EPOCH).ok());
        Self {
            size: metadata.len(),
            changed: modified.unwrap_or_default().as_nanos() as u64,
            inode: 0,
        }
    }

    pub fn at(path: &Path) -> Option<Self> {
        path.metadata().ok().as_ref().map(Self::of)
    }

    fn changed_at(&self) -> SystemTime {
        UNIX_EPOCH + Duration::from_nanos(self.changed)
    }

    /// File times advance in ticks, so a second edit within one tick can leave the stamp as it
    /// was. A stamp vouches for content only if it was taken at least a tick after the change.
    pub fn is_settled(&self, taken: SystemTime) -> bool {
        let whole_seconds = self.changed.is_multiple_of(1_000_000_000);
        self.changed_at() + Duration::from_millis(if whole_seconds { 2000 } else { 20 }) < taken
    }
}

/// A value read from files, and read again only when one of them has changed.
#[derive(Debug)]
pub(crate) struct Watched<T>(Mutex<Option<Reading<T>>>);

#[derive(Debug)]
struct Reading<T> {
    stamps: Vec<Option<Stamp>>,
    settled: bool,
    value: T,
}

impl<T> Default for Watched<T> {
    fn default() -> Self {
        Self(Mutex::new(None))
    }
}

impl<T: Clone> Watched<T> {
    /// `load` is given the value that it replaces. A failure is not remembered.
    pub(crate) fn try_get<E>(
        &self,
        paths: &[impl AsRef<Path>],
        load: impl FnOnce(Option<&T>) -> Result<T, E>,
    ) -> Result<T, E> {
        let mut last = self.0.lock();
        let now = SystemTime::now();
        let stamps: Vec<_> = paths.iter().map(|path| Stamp::at(path.as_ref())).collect();
        if let Some(reading) = last.as_ref().filter(|last| last.settled && last.stamps == stamps) {
            return Ok(reading.value.clone());
        }
        let value = load(last.as_ref().map(|reading| &reading.value))?;
        let settled = stamps.iter().flatten().all(|stamp| stamp.is_settled(now));
        *last = Some(Reading { stamps, settled, value: value.clone() });
        Ok(value)
    }

    pub(crate) fn get(&self, paths: &[impl AsRef<Path>], load: impl FnOnce(Option<&T>) -> T) -> T {
        let Ok(value) = self.try_get::<std::convert::Infallible>(paths, |last| Ok(load(last)));
        value
    }
}
