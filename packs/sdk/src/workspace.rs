//! The project's files. Needs [`Capability::Workspace`](crate::Capability::Workspace).

#[cfg(target_arch = "wasm32")]
use crate::bindings::trw::pack::workspace;
pub use crate::bindings::trw::pack::workspace::File;
#[cfg(not(target_arch = "wasm32"))]
use crate::fake::workspace;
use crate::{Error, Result};

/// Every file that git does not ignore, sorted by path, without keys and credentials.
pub fn list_files() -> Result<Vec<File>> {
    workspace::list_files().map_err(Error::from_host)
}

pub fn read(path: &str) -> Result<Vec<u8>> {
    workspace::read(path).map_err(Error::from_host)
}

/// The file as UTF-8, with U+FFFD for any bytes that are not.
pub fn read_to_string(path: &str) -> Result<String> {
    Ok(String::from_utf8_lossy(&read(path)?).into_owned())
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
