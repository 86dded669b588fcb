//! Indexes a mod over the base game, validates it against CWT rules and answers questions about it.
//!
//! A file is parsed, its inline scripts are expanded (`expand`), its definitions are indexed
//! (`harvest`) and its tree is checked (`check`). Each step notes the names that it looked up, so
//! that an edit repeats only the work that depended on it (`project`). Whether a name that nothing
//! defines is a fault is decided when diagnostics are asked for (`judge`).

mod check;
mod diagnostics;
mod expand;
mod file;
mod findings;
mod harvest;
mod index;
mod instances;
mod judge;
mod layer;
mod markers;
mod near;
mod occurrences;
mod origins;
mod project;
pub mod query;
mod suggest;
mod template;

pub use layer::{Cache, Descriptor, Folder, Layer, Listed, Source};
pub use pdx_rules::Rules;
pub use project::Project;
