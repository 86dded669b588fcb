//! What is on disk: the workspace, config, trust, runs, pins and learnings. Knows no MCP and no WebAssembly.

mod client_files;
pub mod config;
mod credentials;
mod dead_caches;
mod discovery;
mod error;
mod folder;
mod folder_copy;
pub mod history;
mod journal;
mod jsonl;
pub mod learnings;
mod nearest;
mod outside_packs;
mod pins;
mod project;
pub mod runs;
mod stamp;
pub mod tree;
mod trust;
mod user_dirs;
mod yaml;

pub use client_files::configures_a_client;
pub use config::variables;
pub use dead_caches::dead_caches;
pub use discovery::Discovery;
pub use error::{Error, Result};
pub use folder::Folder;
pub use folder_copy::Modes;
pub use journal::{Entry as JournalEntry, Journal, JournalLock};
pub use nearest::nearest;
pub use outside_packs::PackStore;
pub use pins::{Holder, PinSet, Pins, SessionId};
pub use project::Project;
pub use stamp::Stamp;
pub use trust::{Trust, TrustStore};
pub use user_dirs::UserDirs;
pub use yaml::{YamlError, parse as parse_yaml, to_yaml};

/// The present, in the form and precision that every record uses.
pub fn timestamp() -> String {
    format!("{:.6}", jiff::Timestamp::now())
}

/// Up to 12 random lower-case hex digits, which are safe in a name on a case-blind disk.
pub fn random_hex(digits: usize) -> String {
    // The UUID's thirteenth digit is its version.
    uuid::Uuid::new_v4().simple().to_string()[..12][..digits].to_owned()
}
