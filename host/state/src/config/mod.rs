//! Layered configuration: flags, then `TRW_*` variables, the project's file, the user's, defaults.

mod document;
mod edit;
mod effective;
mod environment;
mod keys;
mod layer;
mod listing;
mod problem;
mod reference;
mod sources;
mod values;

pub use edit::Edit;
pub use effective::{Config, PackConfig};
pub use environment::{Command, Environment, Stage};
pub use keys::{GateMode, ResolutionMode, ReviewMode, Setting};
pub use layer::Entry;
pub use listing::{Row, Secrecy};
pub use problem::{Place, Problem};
pub use reference::{KEYS, Key, is_guarded};
pub use sources::{Overrides, Sources, variables};
