//! The one instance that a resident pack keeps between calls.

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use tokio::sync::{Mutex, OwnedMutexGuard};
use tokio::time::{Instant, sleep_until, timeout};

use crate::instance::Instance;

const IDLE: Duration = Duration::from_secs(600);
/// After this a call takes a fresh instance, so that one stuck call delays no other.
const PATIENCE: Duration = Duration::from_millis(250);

#[derive(Default)]
pub(crate) struct Resident {
    slot: Arc<Mutex<Slot>>,
    /// Whether the call that holds the slot found it empty, and so is building the pack's index.
    is_warming: AtomicBool,
}

#[derive(Default)]
struct Slot {
    kept: Option<(Instance, Instant)>,
    watched: bool,
}

/// The right to use the resident instance. Unless one is put back, the next call starts afresh.
pub(crate) struct Lease(OwnedMutexGuard<Slot>);

impl Resident {
    /// A first call is worth waiting for, up to half of `limit`: a fresh instance would repeat its work.
    pub(crate) async fn lease(&self, limit: Duration) -> Option<Lease> {
        let (started, mut turn) = (Instant::now(), pin!(self.slot.clone().lock_owned()));
        loop {
            let was_warming = self.is_warming.load(Relaxed);
            if let Ok(slot) = timeout(PATIENCE, &mut turn).await {
                self.is_warming.store(slot.kept.is_none(), Relaxed);
                return Some(Lease(slot));
            }
            if !was_warming || started.elapsed() > limit / 2 {
                return None;
            }
        }
    }
}

impl Lease {
    pub(crate) fn take(&mut self) -> Option<Instance> {
        self.0.kept.take().map(|(instance, _)| instance)
    }

    pub(crate) fn put_back(mut self, instance: Instance) {
        self.0.kept = Some((instance, Instant::now() + IDLE));
        if std::mem::replace(&mut self.0.watched, true) {
            return;
        }
        let slot = Arc::downgrade(OwnedMutexGuard::mutex(&self.0));
        tokio::spawn(async move {
            while let Some(slot) = slot.upgrade() {
                let mut slot = slot.lock_owned().await;
                match slot.kept {
                    Some((_, until)) if until > Instant::now() => {
                        drop(slot);
                        sleep_until(until).await;
                    }
                    _ => return *slot = Slot::default(),
                }
            }
        });
    }
}
