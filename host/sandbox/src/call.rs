//! One call of a pack, with all that its imports may reach, and what comes back.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, UNIX_EPOCH};

use tokio_util::sync::CancellationToken;
use trw_manifest::{Effect, Limits, Object, Plan};
use trw_sites::Sites;
use trw_state::config::Config;
use trw_state::runs::Run;
use trw_state::{Project, UserDirs};

pub use crate::bindings::exports::trw::pack::tools::Attachment;

/// Receives `(done, total, message)` on the guest's thread, and must not block.
pub type Progress = Arc<dyn Fn(u64, Option<u64>, String) + Send + Sync>;

pub struct Call {
    /// A tool's name, `prompt:<name>` or `resource:<uri>`.
    pub tool: String,
    pub effect: Effect,
    pub arguments: Object,
    pub limits: Limits,
    pub settings: Object,
    pub config: Arc<Config>,
    pub project: Option<Arc<Project>>,
    pub run: Option<Arc<Run>>,
    /// For a pack that declares `environments`, in a workspace.
    pub sites: Option<Arc<Sites>>,
    pub launch: Arc<Launch>,
    /// The client's MCP roots, for a pack that declares `local-service`.
    pub roots: Vec<PathBuf>,
    /// For a tool that plans.
    pub chance: Option<Chance>,
    pub progress: Option<Progress>,
    /// Once it is cancelled, the guest has one more second.
    pub closing: CancellationToken,
}

/// How the process was started.
pub struct Launch {
    pub user: UserDirs,
    /// `--workspace`, else `TRW_PROJECT_ROOT`, as it was given.
    pub named_workspace: Option<PathBuf>,
    pub working_dir: Option<PathBuf>,
}

/// A wall clock that stands still, and a seed, so that planning can be repeated exactly.
#[derive(Debug, Clone, Copy)]
pub struct Chance {
    pub(crate) since_1970: Duration,
    pub(crate) seed: [u8; 32],
}

impl Chance {
    pub fn now() -> Self {
        Self { since_1970: UNIX_EPOCH.elapsed().unwrap_or_default(), seed: rand::random() }
    }
}

impl wasmtime_wasi::HostWallClock for Chance {
    fn resolution(&self) -> Duration {
        Duration::from_nanos(1)
    }

    fn now(&self) -> Duration {
        self.since_1970
    }
}

pub enum Reply {
    Output(Output),
    Plan(Plan),
}

#[derive(Debug, Default)]
pub struct Output {
    pub data: Object,
    pub attachments: Vec<Attachment>,
    /// The data is an error, in a form of the pack's own.
    pub failed: bool,
}
