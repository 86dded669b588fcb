//! What git ignores. The `ignore` crate's own walker differs from git in ways that would blind the
//! gate: it follows a linked `.gitignore`, expands braces, and knows nothing of tracked files.

use std::path::Path;
use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder, gitconfig_excludes_path};

use super::repository::Repository;

const MAX_BYTES: u64 = 16 << 20;

/// The rules in force in one folder, the innermost first.
#[derive(Debug, Clone, Default)]
pub(super) struct Rules(Option<Arc<(Gitignore, Rules)>>);

impl Rules {
    /// Those of the workspace's own folder.
    pub(super) fn at(root: &Path, repository: Option<&Repository>) -> Self {
        let top = repository.map_or(root, |repository| &repository.top);
        let users = gitconfig_excludes_path().and_then(|file| file.canonicalize().ok());
        let general = users.into_iter().chain(repository.map(Repository::exclude_file));
        let mut rules = general.fold(Self::default(), |rules, file| rules.with_file(top, &file));
        let mut above: Vec<_> =
            root.ancestors().skip(1).take_while(|folder| folder.starts_with(top)).collect();
        above.reverse();
        // A repository that ignores the whole workspace, as one of dotfiles does, has no say in it.
        let mut is_disowned = false;
        for folder in above {
            is_disowned |= folder != top && rules.ignores(folder, true);
            rules = rules.within(folder);
        }
        if root != top
            && (is_disowned
                || rules.ignores(root, true)
                || rules.ignores(&root.join("any-file"), false))
        {
            rules = Self::default();
        }
        rules.within(root)
    }

    /// These rules and those of `folder`.
    pub(super) fn within(&self, folder: &Path) -> Self {
        self.clone().with_file(folder, &folder.join(".gitignore"))
    }

    pub(super) fn ignores(&self, path: &Path, is_folder: bool) -> bool {
        let layers = std::iter::successors(self.0.as_deref(), |(_, outer)| outer.0.as_deref());
        let mut verdicts = layers.map(|(rules, _)| rules.matched(path, is_folder));
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }

    fn with_file(self, folder: &Path, file: &Path) -> Self {
        let is_usable =
            file.symlink_metadata().is_ok_and(|file| file.is_file() && file.len() <= MAX_BYTES);
        let Some(bytes) = is_usable.then(|| std::fs::read(file).ok()).flatten() else {
            return self;
        };
        let mut builder = GitignoreBuilder::new(folder);
        for line in String::from_utf8_lossy(crate::yaml::without_bom(&bytes)).lines() {
            let unescaped = line.replace("\\{", "{").replace("\\}", "}");
            builder.add_line(None, &unescaped.replace('{', "\\{").replace('}', "\\}")).ok();
        }
        match builder.build() {
            Ok(rules) if !rules.is_empty() => Self(Some(Arc::new((rules, self)))),
            _ => self,
        }
    }
}
