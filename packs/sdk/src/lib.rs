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
//! Build it as a `cdylib` for `wasm32-wasip2`, then run `trw-mcp pack add` on the `.wasm` file.

mod bindings;
pub mod cache;
mod error;
pub mod evidence;
mod export;
pub mod host;
pub mod memory;
pub mod run;
pub mod workspace;

pub use error::{Error, Result};
pub use trw_manifest::{Access, Capability, EvidenceKind, Limits};
pub use trw_pack_macros::tool;

/// What the macros expand to. Not for authors.
#[doc(hidden)]
pub mod __private {
    pub use trw_manifest::Effect;

    pub use crate::bindings::*;
    pub use crate::export::{Pack, Tool, invoke, schema_of};
}
