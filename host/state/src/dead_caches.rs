//! What in the user's cache folder is no longer worth its room.

use std::path::Path;
use std::time::Duration;

use crate::folder::LABEL;
use crate::{Folder, Result};

const UNUSED: Duration = Duration::from_hours(30 * 24);

/// The caches of workspaces that are gone, and compiled code that has lain unused for 30 days.
pub fn dead_caches(cache: &Folder) -> Result<Vec<String>> {
    let within = |folder: &'static str| {
        Ok::<_, crate::Error>(
            cache.names(folder)?.into_iter().map(move |name| format!("{folder}/{name}")),
        )
    };
    let is_gone = |path: &String| {
        let workspace = cache.read(&format!("{path}/{LABEL}"), 1 << 16).ok().flatten();
        workspace.is_some_and(|workspace| {
            Path::new(&*String::from_utf8_lossy(&workspace))
                .try_exists()
                .is_ok_and(|exists| !exists)
        })
    };
    let is_unused = |path: &String| {
        let used = cache
            .absolute(path)
            .metadata()
            .ok()
            .and_then(|file| file.accessed().ok().max(file.modified().ok()));
        used.is_some_and(|used| used.elapsed().is_ok_and(|idle| idle > UNUSED))
    };
    Ok(within("workspaces")?.filter(is_gone).chain(within("compiled")?.filter(is_unused)).collect())
}
