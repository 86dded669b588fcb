//! The plans that this process has shown and not yet applied.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use parking_lot::{MappedMutexGuard, Mutex, MutexGuard};
use serde_json::Value;
use trw_manifest::{Object, ToolName};
use trw_sandbox::Chance;
use trw_state::runs::RunId;

use super::prepare::ID_DIGITS;

const LIFETIME: Duration = Duration::from_hours(1);
const MOST: usize = 64;

pub(super) struct Proposal {
    pub(super) tool: ToolName,
    pub(super) arguments: Object,
    pub(super) run: Option<RunId>,
    pub(super) chance: Chance,
    pub(super) digest: String,
    /// Of the journal, when the plan was made.
    pub(super) newest_entry: u64,
    pub(super) is_slow: bool,
    pub(super) whole: Value,
    /// By the wall clock, which runs on while a laptop sleeps.
    pub(super) made: SystemTime,
}

/// Oldest first.
#[derive(Default)]
pub(crate) struct Pending(Mutex<Vec<Arc<Proposal>>>);

impl Proposal {
    pub(super) fn id(&self) -> &str {
        &self.digest[..ID_DIGITS]
    }
}

impl Pending {
    fn live(&self) -> MappedMutexGuard<'_, Vec<Arc<Proposal>>> {
        MutexGuard::map(self.0.lock(), |all| {
            all.retain(|proposal| proposal.made.elapsed().unwrap_or_default() < LIFETIME);
            all
        })
    }

    pub(super) fn keep(&self, proposal: Arc<Proposal>) {
        let mut all = self.live();
        all.retain(|other| other.id() != proposal.id());
        if all.len() == MOST {
            all.remove(0);
        }
        all.push(proposal);
    }

    pub(super) fn find(&self, id: &str) -> Option<Arc<Proposal>> {
        self.live().iter().find(|proposal| proposal.id() == id).cloned()
    }

    pub(super) fn take(&self, id: &str) -> Option<Arc<Proposal>> {
        self.live().extract_if(.., |proposal| proposal.id() == id).next()
    }
}
