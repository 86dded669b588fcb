//! The project's commits. Needs [`Capability::History`](crate::Capability::History).

#[cfg(target_arch = "wasm32")]
use crate::bindings::trw::pack::history;
pub use crate::bindings::trw::pack::history::{Change, Commit, Extent, Hunk, Log, Query};
#[cfg(not(target_arch = "wasm32"))]
use crate::fake::history;
use crate::{Error, Result};

/// The workspace's last 1000 commits.
impl Default for Query {
    fn default() -> Self {
        Self { paths: Vec::new(), since: None, limit: 1000, with_hunks: false }
    }
}

pub fn commits(query: &Query) -> Result<Log> {
    history::commits(query).map_err(Error::from_host)
}

/// How the text files differ from the last commit. An untracked file has only its path.
pub fn uncommitted() -> Result<Vec<Change>> {
    history::uncommitted().map_err(Error::from_host)
}
