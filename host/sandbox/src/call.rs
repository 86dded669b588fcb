//! One call of a pack's tool, with all that its imports may reach.

use std::sync::Arc;

use tokio_util::sync::CancellationToken;
use trw_manifest::{Effect, Limits, Object, ToolName};
use trw_state::Project;
use trw_state::runs::Run;

/// Receives `(done, total, message)` on the guest's thread, and must not block.
pub type Progress = Arc<dyn Fn(u64, Option<u64>, String) + Send + Sync>;

pub struct Call {
    pub tool: ToolName,
    pub effect: Effect,
    pub arguments: Object,
    pub limits: Limits,
    pub settings: Object,
    pub project: Option<Arc<Project>>,
    pub run: Option<Arc<Run>>,
    pub progress: Option<Progress>,
    /// Once it is cancelled, the guest has one more second.
    pub closing: CancellationToken,
}
