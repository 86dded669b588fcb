//! The files that a call is about.

use std::path::Path;

use trw_pack::{Error, Result, workspace};

/// A folder, a file or a glob.
pub struct Scope {
    /// Relative to the workspace; empty for all of it.
    path: String,
    glob: Option<String>,
}

impl Scope {
    /// From a tool's `repo_root` and `path`.
    pub fn new(root: Option<&str>, path: Option<&str>) -> Result<Self> {
        let given = path.unwrap_or_default().trim().replace('\\', "/");
        let joined = Path::new(root.unwrap_or_default()).join(&given);
        let path = workspace::relative(&joined.to_string_lossy()).map_err(|error| {
            if error.code != "access_denied" {
                return error;
            }
            Error::invalid_arguments(error.message)
                .next_step("Give a path relative to the workspace, and leave repo_root out.")
        })?;
        let glob = given.contains(['*', '?', '[', '{']).then(|| match path.strip_suffix(&given) {
            // As in `.gitignore`, a pattern without a slash applies at any depth.
            Some(folder) if !given.contains('/') => format!("{folder}**/{given}"),
            _ => path.clone(),
        });
        Ok(Self { path, glob })
    }

    pub fn path(&self) -> &str {
        &self.path
    }

    /// The folder or file that holds all of it; empty for the workspace.
    pub fn root(&self) -> &str {
        let Some(glob) = &self.glob else { return &self.path };
        let plain = glob.split(['*', '?', '[', '{']).next().unwrap_or_default();
        &self.path[..plain.rfind('/').unwrap_or(0)]
    }

    pub fn holds(&self, path: &str) -> bool {
        let rest = path.strip_prefix(&self.path);
        self.path.is_empty()
            || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
            || self.glob.as_ref().is_some_and(|glob| fast_glob::glob_match(glob, path))
    }

    /// Refuses a path that selects nothing, which is more likely a slip than an answer.
    pub fn require_files(&self, count: usize) -> Result<()> {
        if count > 0 || self.path.is_empty() {
            return Ok(());
        }
        Err(Error::invalid_arguments(format!("No readable source file matches {}.", self.path))
            .next_step("Give a folder, a file or a glob such as *.rs, relative to the workspace.")
            .next_step("Ignored, private, binary, minified and huge files are not read."))
    }
}
