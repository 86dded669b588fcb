//! Runs: `<runs_root>/<task>/<run id>/meta/` holds `run.yaml` and the append-only logs.

mod evidence;
mod history;
mod record;
mod store;

pub use evidence::{Checker, Evidence, Freshness, Submission, Verdict};
pub use history::{Checkpoint, KernelEvent};
pub use record::{Complexity, NewRun, Run, RunId, TaskName};
pub(crate) use store::RunCache;
pub use store::{Listing, Runs};
