//! A host in memory, so that a pack's logic runs under plain `cargo test`. Each thread, and so each
//! test, has its own, which starts empty. It does not hold a pack to its manifest: `trw-mcp pack test` does.
//!
//! ```
//! trw_pack::fake::workspace::write("notes.txt", "one\ntwo\n");
//! assert_eq!(trw_pack::workspace::read_to_string("notes.txt").unwrap().lines().count(), 2);
//! ```

pub mod cache;
pub mod config;
pub mod dirs;
pub mod environments;
pub mod evidence;
pub mod history;
pub mod host;
pub mod http;
pub mod local_service;
pub mod memory;
pub mod run;
pub mod secrets;
pub mod workspace;

type Answer<T> = Result<T, crate::bindings::trw::pack::types::Error>;
