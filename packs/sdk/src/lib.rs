//! Write a trw-mcp capability pack as typed functions. The manifest and schemas are derived.
//!
//! ```
//! use schemars::JsonSchema;
//! use serde::{Deserialize, Serialize};
//! use trw_pack::{Capability, Result, tool, workspace};
//!
//! #[derive(Deserialize, JsonSchema)]
//! struct CountLines {
//!     /// Relative to the workspace.
//!     path: String,
//! }
//!
//! #[derive(Serialize)]
//! struct LineCount {
//!     lines: usize,
//! }
//!
//! /// Count the lines of a file in the workspace.
//! #[tool]
//! fn count_lines(args: CountLines) -> Result<LineCount> {
//!     let text = workspace::read_to_string(&args.path)?;
//!     Ok(LineCount { lines: text.lines().count() })
//! }
//!
//! trw_pack::pack! {
//!     name: "lines",
//!     tools: [count_lines],
//!     task_types: ["coding"],
//!     capabilities: [Capability::Workspace],
//! }
//! # fn main() {}
//! ```
//!
//! `trw-mcp pack new` starts such a crate, and `trw-mcp pack add` builds and adds it. Compiled for
//! the author's own machine, as unit tests are, every module here talks to the [`fake`] host.

mod bindings;
pub mod cache;
pub mod config;
pub mod dirs;
pub mod environments;
mod error;
pub mod evidence;
mod export;
#[cfg(not(target_arch = "wasm32"))]
pub mod fake;
pub mod history;
pub mod host;
pub mod http;
pub mod local_service;
pub mod memory;
pub mod page;
mod reply;
pub mod run;
pub mod secrets;
#[cfg(target_arch = "wasm32")]
mod wasi_http;
pub mod workspace;

pub use error::{Error, Result};
pub use reply::Output;
pub use trw_manifest::{
    Access, Capability, Dir, EvidenceKind, Limits, LocalService, Plan, PlanScope, Route, Secret,
    Step,
};
pub use trw_pack_macros::{prompt, resource, tool};

/// What the macros expand to. Not for authors.
#[doc(hidden)]
pub mod __private {
    pub use trw_manifest::{Effect, input_schema};

    pub use crate::bindings::*;
    pub use crate::export::{Entry, Kind, Pack, invoke, schema_of};
    pub use crate::reply::{IntoReply, plan_reply, text_reply};
}
