//! Puts calls back into the order in which they arrived.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::Notify;

#[derive(Debug, Clone, Default)]
pub(crate) struct Queue(Arc<Mutex<Waiting>>);

#[derive(Debug, Default)]
struct Waiting {
    next: u64,
    turns: BTreeMap<u64, Arc<Notify>>,
}

/// A place in the queue. Later places wait until it is dropped.
#[derive(Debug)]
pub struct Turn {
    number: u64,
    first: Arc<Notify>,
    queue: Arc<Mutex<Waiting>>,
}

impl Queue {
    pub(crate) fn join(&self) -> Turn {
        let mut waiting = self.0.lock();
        let (number, first) = (waiting.next, Arc::new(Notify::new()));
        waiting.next += 1;
        waiting.turns.insert(number, first.clone());
        Turn { number, first, queue: self.0.clone() }
    }
}

impl Turn {
    pub(crate) fn is_first(&self) -> bool {
        self.queue.lock().turns.keys().next() == Some(&self.number)
    }

    pub(crate) async fn wait(&self) {
        while !self.is_first() {
            self.first.notified().await;
        }
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        let mut waiting = self.queue.lock();
        waiting.turns.remove(&self.number);
        if let Some(first) = waiting.turns.values().next() {
            first.notify_one();
        }
    }
}
