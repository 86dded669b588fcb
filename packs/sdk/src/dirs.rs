//! Folders that the operator named. Needs [`Capability::Dirs`](crate::Capability::Dirs).

use std::path::PathBuf;

#[cfg(target_arch = "wasm32")]
use crate::bindings::trw::pack::dirs;
#[cfg(not(target_arch = "wasm32"))]
use crate::fake::dirs;

/// The folders that `setting` names or, if it is unset, those of its defaults that exist. Read them
/// with [`std::fs`].
pub fn named(setting: &str) -> Vec<PathBuf> {
    dirs::named(setting).into_iter().map(PathBuf::from).collect()
}
