//! What a pack says about itself, and the lock file that records it. Shared by host and packs.

mod capability;
mod journal;
mod lint;
mod local_service;
mod lock;
mod manifest;
mod names;
mod plan;
mod reach;
mod schema;

pub use capability::{Access, Capability, EvidenceKind};
pub use journal::{Applied, AppliedStep, Outcome};
pub use local_service::*;
pub use lock::{Lock, LockError, LockedPack, Origin};
pub use manifest::{Effect, Limits, Manifest, PromptSpec, ResourceSpec, ToolSpec};
pub use names::{BadName, PackName, Sha256, TaskType, ToolName};
pub use plan::{Plan, PlanScope, Step};
pub use reach::{Dir, Route, Secret, is_made_of};
pub use schema::input_schema;

/// A JSON object, with its members in the order written.
pub type Object = serde_json::Map<String, serde_json::Value>;

/// The argument that the host adds to every pack tool, and takes away again before the call.
pub const RUN_ID_ARGUMENT: &str = "run_id";
