//! The git repository around the workspace, and the files that it tracks.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

#[derive(Debug)]
pub(super) struct Repository {
    pub(super) top: PathBuf,
    git_dir: PathBuf,
}

/// Paths relative to the workspace. No ignore rule applies to them.
#[derive(Debug, Default)]
pub(super) struct Tracked(BTreeSet<String>);

impl Repository {
    pub(super) fn around(root: &Path) -> Option<Self> {
        let top = root.ancestors().find(|folder| folder.join(".git").exists())?;
        // In a linked worktree or a submodule, `.git` is a file that names the folder.
        let git_dir = top.join(pointer(&top.join(".git"), "gitdir: ").unwrap_or(".git".into()));
        Some(Self { top: top.to_owned(), git_dir })
    }

    pub(super) fn index_file(&self) -> PathBuf {
        self.git_dir.join("index")
    }

    pub(super) fn exclude_file(&self) -> PathBuf {
        self.git_dir
            .join(pointer(&self.git_dir.join("commondir"), "").unwrap_or_default())
            .join("info/exclude")
    }
}

fn pointer(file: &Path, prefix: &str) -> Option<PathBuf> {
    let text = file.is_file().then(|| std::fs::read_to_string(file).ok())??;
    Some(text.strip_prefix(prefix)?.trim_end().into())
}

impl Tracked {
    /// Empty if git cannot be run.
    pub(super) fn in_folder(root: &Path) -> Self {
        let mut git = Command::new("git");
        // A repository's config could otherwise name a program for git to run.
        git.args([
            "-c",
            "core.fsmonitor=false",
            "-c",
            "safe.bareRepository=explicit",
            "ls-files",
            "-z",
        ]);
        let listing = git
            .current_dir(root)
            .stdin(Stdio::null())
            .output()
            .map(|output| output.stdout)
            .unwrap_or_default();
        Self(String::from_utf8_lossy(&listing).split_terminator('\0').map(str::to_owned).collect())
    }

    /// Whether `path` is a tracked file, or a folder with one in it.
    pub(super) fn covers(&self, path: &str) -> bool {
        let folder = format!("{path}/");
        self.0.contains(path)
            || self.0.range(folder.clone()..).next().is_some_and(|next| next.starts_with(&folder))
    }
}
