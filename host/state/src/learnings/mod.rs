//! Project memory: one YAML file for each learning, and a search index that is only a cache.

mod admission;
mod changes;
mod credentials;
mod duplicates;
mod files;
mod index;
mod keys;
mod learning;
mod memory;
mod python_db;
mod search;
mod sync;
mod transfer;
mod write;

pub use credentials::credential_in;
pub use duplicates::Similar;
pub use learning::{Learning, Record};
pub(crate) use memory::MemoryCache;
pub use memory::{Memory, Skipped};
pub use search::{Found, Query};
pub use transfer::{Imported, Importer};
pub use write::Learned;
