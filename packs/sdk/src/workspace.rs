//! The project's files. Needs [`Capability::Workspace`](crate::Capability::Workspace).

#[cfg(target_arch = "wasm32")]
use crate::bindings::trw::pack::workspace;
pub use crate::bindings::trw::pack::workspace::{Delta, File, Found, Hit};
#[cfg(not(target_arch = "wasm32"))]
use crate::fake::workspace;
use crate::{Error, Result};

/// Every file that git does not ignore, sorted by path, without keys and credentials.
pub fn list_files() -> Result<Vec<File>> {
    workspace::list_files().map_err(Error::from_host)
}

/// What has changed since the call that gave the cursor `since`; with none, every file. A resident
/// pack calls it first in each tool, and is then never stale.
pub fn changes(since: Option<u64>) -> Result<Delta> {
    workspace::changes(since).map_err(Error::from_host)
}

pub fn read(path: &str) -> Result<Vec<u8>> {
    workspace::read(path).map_err(Error::from_host)
}

/// The file as UTF-8, or as the UTF-16 that a byte order mark announces, and without that mark.
/// U+FFFD stands for bytes that are neither.
pub fn read_to_string(path: &str) -> Result<String> {
    workspace::read_text(path).map_err(Error::from_host)
}

/// The first `limit` lines of these files that match a regular expression, and how many there are.
pub fn find(pattern: &str, paths: &[String], limit: u32) -> Result<Found> {
    workspace::find(pattern, paths, limit).map_err(Error::from_host)
}

/// A path that the caller gave, in the form that [`list_files`] uses; empty for the workspace itself.
pub fn relative(path: &str) -> Result<String> {
    workspace::relative(path).map_err(Error::from_host)
}

/// The folder that the server was started in, in the form that [`list_files`] uses. `None` if that is
/// outside the workspace, or if `--workspace` named the workspace.
pub fn launch_folder() -> Option<String> {
    workspace::launch_folder()
}
