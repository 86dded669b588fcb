//! What a pack says about itself, and the lock file that records it. Shared by host and packs.

mod capability;
mod lint;
mod lock;
mod manifest;
mod names;
mod schema;

pub use capability::{Access, Capability, EvidenceKind};
pub use lock::{Lock, LockError, LockedPack, Origin};
pub use manifest::{Effect, Limits, Manifest, ToolSpec};
pub use names::{BadName, PackName, Sha256, TaskType, ToolName};
pub use schema::input_schema;

/// A JSON object, with its members in the order written.
pub type Object = serde_json::Map<String, serde_json::Value>;

/// The argument that the host adds to every pack tool, and takes away again before the call.
pub const RUN_ID_ARGUMENT: &str = "run_id";
