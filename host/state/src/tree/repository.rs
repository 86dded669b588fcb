//! What only git can say of a repository: the files that it tracks, and its settings.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use super::walk::slashed;
use crate::stamp::Watched;

/// Each repository seen so far, by its top folder. git is run again only when its files change.
#[derive(Debug, Default)]
pub(super) struct Repositories(Mutex<HashMap<PathBuf, Arc<Remembered>>>);

#[derive(Debug, Default)]
struct Remembered {
    tracked: Watched<Arc<BTreeSet<String>>>,
    settings: Watched<(Option<PathBuf>, bool)>,
}

#[derive(Debug)]
pub(super) struct Repository {
    top: PathBuf,
    tracked: Arc<BTreeSet<String>>,
    /// `core.excludesFile`.
    pub(super) users_rules: Option<PathBuf>,
    /// `info/exclude`.
    pub(super) own_rules: PathBuf,
    pub(super) ignores_case: bool,
    /// Its index, and then the config files.
    pub(super) sources: Vec<PathBuf>,
}

impl Repositories {
    /// The repository whose top is `folder`, if it is one. Without git, it tracks nothing.
    pub(super) fn at(&self, folder: &Path) -> Option<Repository> {
        let marker = Some(folder.join(".git")).filter(|marker| marker.exists())?;
        // In a linked worktree or a submodule, `.git` is a file that names the folder.
        let git_dir = pointer(&marker, "gitdir: ").map_or(marker, |named| folder.join(named));
        let common = git_dir.join(pointer(&git_dir.join("commondir"), "").unwrap_or_default());
        let known = self.0.lock().entry(folder.to_owned()).or_default().clone();
        let own = [git_dir.join("index"), common.join("config")];
        let sources: Vec<_> = own.into_iter().chain(users_configs()).collect();
        let tracked = known.tracked.get(&sources[..1], |_| {
            Arc::new(
                git(folder, &["ls-files", "-z"])
                    .split_terminator('\0')
                    .map(str::to_owned)
                    .collect(),
            )
        });
        let (users_rules, ignores_case) = known.settings.get(&sources[1..], |_| {
            let setting = |kind, key| git(folder, &["config", kind, key]).trim_end().to_owned();
            let file = Some(setting("--path", "core.excludesFile")).filter(|file| !file.is_empty());
            (file.map(|file| folder.join(file)), setting("--bool", "core.ignoreCase") == "true")
        });
        Some(Repository {
            top: folder.to_owned(),
            tracked,
            users_rules,
            own_rules: common.join("info/exclude"),
            ignores_case,
            sources,
        })
    }
}

impl Repository {
    /// Whether `path` is a tracked file, or a folder with one in it.
    pub(super) fn tracks(&self, path: &Path) -> bool {
        let path = slashed(path.strip_prefix(&self.top).unwrap_or(path));
        let folder = format!("{path}/");
        self.tracked.contains(&path)
            || self
                .tracked
                .range(folder.clone()..)
                .next()
                .is_some_and(|next| next.starts_with(&folder))
    }
}

fn users_configs() -> impl Iterator<Item = PathBuf> {
    let (home, named) = (std::env::home_dir().unwrap_or_default(), |name| {
        std::env::var_os(name).map(PathBuf::from)
    });
    let xdg = named("XDG_CONFIG_HOME").unwrap_or_else(|| home.join(".config"));
    [home.join(".gitconfig"), xdg.join("git/config")].into_iter().chain(named("GIT_CONFIG_GLOBAL"))
}

fn pointer(file: &Path, prefix: &str) -> Option<PathBuf> {
    let text = file.is_file().then(|| std::fs::read_to_string(file).ok())??;
    Some(text.strip_prefix(prefix)?.trim_end().into())
}

fn git(folder: &Path, arguments: &[&str]) -> String {
    let output = crate::history::git::command(folder).args(arguments).output();
    output.map(|output| String::from_utf8_lossy(&output.stdout).into_owned()).unwrap_or_default()
}
