//! Notices changes outside the workspace, of which the host reports none.

use std::hash::{BuildHasher, Hash};
use std::time::{Duration, Instant};

use foldhash::quality::FixedState;
use pdx_engine::query::Failure;

/// A look costs more than most answers, so it is trusted for this long, or for `THRIFT` times as
/// long as it took: listing the whole game is slow.
const TRUSTED_FOR: Duration = Duration::from_secs(5);
const THRIFT: u32 = 100;

pub(crate) struct Watch {
    pub(crate) digest: u64,
    due: Instant,
}

impl Watch {
    pub(crate) fn look<T: Hash>(
        find: impl FnOnce() -> Result<T, Failure>,
    ) -> Result<(T, Self), Failure> {
        let start = Instant::now();
        let found = find()?;
        let due = start + TRUSTED_FOR.max(start.elapsed() * THRIFT);
        let digest = FixedState::default().hash_one(&found);
        Ok((found, Self { digest, due }))
    }

    pub(crate) fn expire(&mut self) {
        self.due = Instant::now();
    }

    /// What can no longer be read has changed too.
    pub(crate) fn has_changed<T: Hash>(
        &mut self,
        find: impl FnOnce() -> Result<T, Failure>,
    ) -> bool {
        Instant::now() >= self.due
            && Self::look(find)
                .ok()
                .is_none_or(|(_, new)| std::mem::replace(self, new).digest != self.digest)
    }
}
