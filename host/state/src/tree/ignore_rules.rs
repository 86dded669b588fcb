//! What git ignores. The `ignore` crate's own walker differs from git in ways that would blind the
//! gate: it follows a linked `.gitignore`, expands braces, and knows nothing of tracked files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder, gitconfig_excludes_path};

use super::repository::{Repositories, Repository};

const MAX_BYTES: u64 = 16 << 20;

/// The rules in force in one folder.
#[derive(Debug, Clone)]
pub(super) struct Rules {
    /// The innermost last.
    files: Vec<Arc<Gitignore>>,
    repository: Option<Arc<Repository>>,
    /// The folder itself is ignored, so only what is tracked in it counts.
    all_ignored: bool,
    /// The files outside the walked folders that these were made from, present or not.
    sources: Vec<PathBuf>,
}

impl Rules {
    /// Those of the workspace's own folder.
    pub(super) fn at(root: &Path, repositories: &Repositories) -> Self {
        let mut rules = Self::above(root, repositories);
        for (inner, outer) in root.ancestors().zip(root.ancestors().skip(1)) {
            if inner.join(".git").exists() {
                break;
            }
            rules.sources.extend([outer.join(".gitignore"), outer.join(".git/HEAD")]);
        }
        rules
    }

    #[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "only a watch asks"))]
    pub(super) fn sources(&self) -> &[PathBuf] {
        &self.sources
    }

    fn above(root: &Path, repositories: &Repositories) -> Self {
        let Some((top, repository)) =
            root.ancestors().find_map(|top| Some((top, repositories.at(top)?)))
        else {
            return Self::starting_at(root, None);
        };
        let is_untracked = root != top && !repository.tracks(root);
        let down: Vec<_> = root.ancestors().take_while(|folder| *folder != top).collect();
        let rules = down.iter().rfold(Self::starting_at(top, Some(repository)), |rules, folder| {
            let mut inner = rules.within(folder, repositories);
            inner.sources.extend(rules.sources);
            inner
        });
        // A repository that ignores the whole workspace, as one of dotfiles does, has no say in it.
        if is_untracked && rules.hides(&root.join("any-file"), false) {
            Self::starting_at(root, None)
        } else {
            rules
        }
    }

    /// Those of `folder`, which lies directly in the folder of these.
    pub(super) fn within(&self, folder: &Path, repositories: &Repositories) -> Self {
        self.within_listed(folder, repositories, &|_| true)
    }

    /// `may_hold` spares looking for a name that a listing of the folder did not have.
    pub(super) fn within_listed(
        &self,
        folder: &Path,
        repositories: &Repositories,
        may_hold: &dyn Fn(&str) -> bool,
    ) -> Self {
        let nested = may_hold(".git").then(|| repositories.at(folder)).flatten();
        // A submodule has its own.
        if nested.is_some() && !self.hides(folder, true) {
            return Self::starting_at(folder, nested);
        }
        let rules = Self {
            files: self.files.clone(),
            repository: self.repository.clone(),
            all_ignored: self.matches(folder, true),
            sources: Vec::new(),
        };
        if may_hold(".gitignore") {
            rules.with_file(folder, &folder.join(".gitignore"))
        } else {
            rules
        }
    }

    pub(super) fn hides(&self, path: &Path, is_folder: bool) -> bool {
        self.matches(path, is_folder)
            && self.repository.as_ref().is_none_or(|repository| !repository.tracks(path))
    }

    fn matches(&self, path: &Path, is_folder: bool) -> bool {
        let mut verdicts = self.files.iter().rev().map(|rules| rules.matched(path, is_folder));
        self.all_ignored
            || verdicts
                .find(|verdict| !verdict.is_none())
                .is_some_and(|verdict| verdict.is_ignore())
    }

    fn starting_at(top: &Path, repository: Option<Repository>) -> Self {
        let users = repository
            .as_ref()
            .and_then(|repository| repository.users_rules.clone())
            .or_else(gitconfig_excludes_path);
        let own = repository.as_ref().map(|repository| repository.own_rules.clone());
        let of_git = repository.iter().flat_map(|repository| &repository.sources);
        let sources = users.iter().chain(&own).chain(of_git).cloned().collect();
        // These two are the user's, and git follows a link to them.
        let general = [users, own].into_iter().filter_map(|file| dunce::canonicalize(file?).ok());
        let rules = Self {
            files: Vec::new(),
            repository: repository.map(Arc::new),
            all_ignored: false,
            sources,
        };
        general
            .chain([top.join(".gitignore")])
            .fold(rules, |rules, file| rules.with_file(top, &file))
    }

    fn with_file(mut self, folder: &Path, file: &Path) -> Self {
        let is_usable =
            file.symlink_metadata().is_ok_and(|file| file.is_file() && file.len() <= MAX_BYTES);
        let Some(bytes) = is_usable.then(|| std::fs::read(file).ok()).flatten() else {
            return self;
        };
        let mut builder = GitignoreBuilder::new(folder);
        builder
            .case_insensitive(
                self.repository.as_ref().is_some_and(|repository| repository.ignores_case),
            )
            .ok();
        for line in String::from_utf8_lossy(crate::yaml::without_bom(&bytes)).lines() {
            let unescaped = line.replace("\\{", "{").replace("\\}", "}");
            builder.add_line(None, &unescaped.replace('{', "\\{").replace('}', "\\}")).ok();
        }
        self.files.extend(builder.build().ok().filter(|rules| !rules.is_empty()).map(Arc::new));
        self
    }
}
