//! Layered configuration: flags, then `TRW_*` variables, the project's file, the user's, defaults.

mod document;
mod effective;
mod keys;
mod layer;
mod problem;
mod sources;

pub use effective::{Config, PackConfig};
pub use keys::{GateMode, ResolutionMode, ReviewMode, Setting};
pub use layer::Entry;
pub use problem::{Place, Problem};
pub use sources::{Overrides, Sources, variables};
