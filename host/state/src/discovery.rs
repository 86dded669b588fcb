//! Finds the workspace. Clients start the server wherever the user happened to be.

use std::path::{Path, PathBuf};

use crate::{Error, Result};

/// The places to look, as the process was given them.
#[derive(Debug, Clone, Default)]
pub struct Discovery {
    /// `--workspace`, else `TRW_PROJECT_ROOT`.
    pub named: Option<PathBuf>,
    pub working_dir: Option<PathBuf>,
    /// `CLAUDE_PROJECT_DIR`.
    pub client_dir: Option<PathBuf>,
    pub home: PathBuf,
    /// Names of files that mark a workspace, as `.trw/` and `.git` do.
    pub markers: Vec<String>,
}

impl Discovery {
    /// The workspace, if it can be known without asking the client.
    pub fn at_start(&self) -> Result<Option<PathBuf>> {
        let Some(named) = &self.named else {
            return Ok(self
                .working_dir
                .as_deref()
                .and_then(|start| self.marked_at_or_above(start)));
        };
        let root = dunce::canonicalize(named).and_then(|root| root.read_dir().map(|_| root));
        root.map(Some).map_err(Error::io("open the workspace", &named.to_string_lossy()))
    }

    /// The last resorts, given the client's MCP roots.
    pub fn with_roots(&self, roots: &[PathBuf]) -> Option<PathBuf> {
        let marked =
            roots.iter().chain(&self.client_dir).find_map(|dir| self.marked_at_or_above(dir));
        marked.or_else(|| {
            dunce::canonicalize(self.working_dir.as_ref()?).ok().filter(|dir| self.may_be(dir))
        })
    }

    fn marked_at_or_above(&self, start: &Path) -> Option<PathBuf> {
        let start = dunce::canonicalize(start).ok()?;
        let marked = |dir: &&Path| {
            dir.join(".trw").is_dir()
                || dir.join(".git").exists()
                || self.markers.iter().any(|name| dir.join(name).exists())
        };
        start.ancestors().filter(|dir| self.may_be(dir)).find(marked).map(Path::to_owned)
    }

    /// `~/.trw` is user config, and a repository of dotfiles is not the project.
    fn may_be(&self, dir: &Path) -> bool {
        dir != self.home && dir.parent().is_some()
    }
}
