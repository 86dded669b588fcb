//! Decides which files take no part in a comparison, and so are never sent or deleted.

use std::path::Path;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use serde::{Deserialize, Serialize};
use trw_state::configures_a_client;
use trw_state::tree::is_private;

/// What a filter is made from. A backup keeps it, so that a later `exclude` hides nothing from a rollback.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Rules {
    pub(crate) exclude: Vec<String>,
    /// Folders, each with the reason.
    pub(crate) nested: Vec<(String, String)>,
}

pub(crate) struct Filter {
    pub(crate) rules: Rules,
    excluded: Gitignore,
}

impl Filter {
    pub(crate) fn new(rules: Rules) -> crate::Result<Self> {
        let mut builder = GitignoreBuilder::new("");
        let built = rules
            .exclude
            .iter()
            .try_for_each(|line| builder.add_line(None, line).map(drop))
            .and_then(|()| builder.build());
        Ok(Self {
            excluded: built.map_err(|error| crate::Error::Invalid(format!("exclude: {error}")))?,
            rules,
        })
    }

    /// For a path none of whose folders is left out. A link may stand for a folder.
    pub(crate) fn why_left_out(&self, path: &str, may_be_folder: bool) -> Option<String> {
        let name = path.rsplit('/').next().unwrap_or_default();
        let fixed = if name.eq_ignore_ascii_case(".git") || name.eq_ignore_ascii_case(".trw") {
            "it is git's or this server's own"
        } else if self.is_secret(path, may_be_folder) {
            "it may hold a key or a credential"
        } else if configures_a_client(path) {
            "it configures a coding client"
        } else if let Some((_, why)) = self.rules.nested.iter().find(|(folder, _)| folder == path) {
            why
        } else {
            let matched = self.excluded.matched(Path::new(path), may_be_folder);
            return matched
                .inner()
                .filter(|_| matched.is_ignore())
                .map(|glob| format!("exclude has {}", glob.original()));
        };
        Some(fixed.to_owned())
    }

    /// The operator takes one back by its very name, as in `!certs/public.pem`, and never by a wildcard.
    fn is_secret(&self, path: &str, is_folder: bool) -> bool {
        const PUBLIC: [&str; 4] =
            ["cacert.pem", "ca-bundle.pem", "ca-certificates.pem", "roots.pem"];
        if is_folder {
            return is_private(&format!("{path}/"));
        }
        let is_named = || {
            let matched = self.excluded.matched(Path::new(path), false);
            matched.is_whitelist()
                && matched
                    .inner()
                    .is_some_and(|glob| !glob.original().contains(['*', '?', '[', '{']))
        };
        is_private(path)
            && !PUBLIC.contains(&path.rsplit('/').next().unwrap_or_default())
            && !is_named()
    }

    pub(crate) fn why_link_is_left_out(&self, path: &str) -> Option<String> {
        self.why_left_out(path, false).or_else(|| self.why_left_out(path, true))
    }

    /// Patterns that spare rsync from reading what would be dropped anyway. Only those that mean
    /// the same to it as to git are passed on.
    pub(crate) fn for_rsync(&self) -> Vec<String> {
        let is_plain = |pattern: &&String| {
            !pattern.is_empty()
                && !pattern.contains("**")
                && pattern.chars().all(|c| c.is_ascii_alphanumeric() || "._-/*".contains(c))
        };
        let takes_back = self.rules.exclude.iter().any(|pattern| pattern.starts_with('!'));
        let declared =
            self.rules.exclude.iter().filter(|_| !takes_back).filter(is_plain).map(|pattern| {
                let is_anchored = pattern.trim_end_matches('/').contains('/');
                if is_anchored {
                    format!("/{}", pattern.trim_start_matches('/'))
                } else {
                    pattern.clone()
                }
            });
        let nested = self
            .rules
            .nested
            .iter()
            .map(|(folder, _)| folder)
            .filter(is_plain)
            .filter(|folder| !folder.contains('*'));
        [".git", ".trw"]
            .map(String::from)
            .into_iter()
            .chain(declared)
            .chain(nested.map(|folder| format!("/{folder}")))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bookkeeping_secrets_nested_sites_and_excluded_paths_are_left_out() {
        let exclude = [
            "*.log",
            "!keep.log",
            "!*.key",
            "!certs/public.pem",
            "wp-content/uploads/",
            "/config.php",
        ]
        .map(String::from)
        .into();
        let filter =
            Filter::new(Rules { exclude, nested: vec![("staging".into(), "nested".into())] })
                .unwrap();
        for (path, is_folder, expected) in [
            ("theme/.git", true, "git's"),
            (".trw", true, "server's"),
            (".env.production", false, "key"),
            (".ssh", true, "key"),
            ("site.key", false, "key"),
            (".mcp.json", false, "client"),
            ("staging", true, "nested"),
            ("a/debug.log", false, "*.log"),
            ("wp-content/uploads", true, "uploads/"),
            ("config.php", false, "/config.php"),
        ] {
            assert!(
                filter.why_left_out(path, is_folder).unwrap_or_default().contains(expected),
                "{path}"
            );
        }
        for (path, is_folder) in [
            ("keep.log", false),
            ("certs/public.pem", false),
            ("vendor/cacert.pem", false),
            ("a/config.php", false),
            ("a/staging", true),
            (".htaccess", false),
            ("credentials", true),
        ] {
            assert_eq!(filter.why_left_out(path, is_folder), None, "{path}");
        }
        assert_eq!(filter.for_rsync(), [".git", ".trw", "/staging"]);
    }
}
