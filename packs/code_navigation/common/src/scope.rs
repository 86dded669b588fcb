//! The files that a call is about.

use std::path::Path;

use trw_pack::{Error, Result, workspace};

const SPECIAL: [char; 6] = ['*', '?', '[', ']', '{', '}'];

/// A folder, a file or a glob.
pub struct Scope {
    /// Relative to the workspace; empty for all of it.
    path: String,
    glob: Option<String>,
    /// How much of `path` comes before the first pattern.
    root_bytes: usize,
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
        if !given.contains(SPECIAL) {
            return Ok(Self { root_bytes: path.len(), path, glob: None });
        }
        // In `app/[id]/*.tsx`, the brackets are part of a name if something has that name.
        let may_be_name = |part: &str| part.contains(SPECIAL) && !part.contains('*');
        let files =
            if path.split('/').any(may_be_name) { workspace::list_files()? } else { Vec::new() };
        if files.iter().any(|file| lies_in(&file.path, &path)) {
            return Ok(Self { root_bytes: path.len(), path, glob: None });
        }
        let is_name = |part: &&str| {
            !part.contains(SPECIAL)
                || files.iter().any(|file| file.path.split('/').any(|own| own == *part))
        };
        let mut parts: Vec<_> = path
            .split('/')
            .map(|part| if is_name(&part) { escaped(part) } else { part.into() })
            .collect();
        // As in `.gitignore`, a pattern without a slash applies at any depth.
        if !given.contains('/') {
            parts.insert(parts.len() - 1, "**".into());
        }
        let folders = path.rsplit_once('/').map_or("", |(folders, _)| folders);
        let root_bytes = folders.split('/').take_while(is_name).collect::<Vec<_>>().join("/").len();
        Ok(Self { path, glob: Some(parts.join("/")), root_bytes })
    }

    pub fn path(&self) -> &str {
        &self.path
    }

    /// The folder or file that holds all of it; empty for the workspace.
    pub fn root(&self) -> &str {
        &self.path[..self.root_bytes]
    }

    pub fn holds(&self, path: &str) -> bool {
        self.path.is_empty()
            || lies_in(path, &self.path)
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

fn lies_in(path: &str, place: &str) -> bool {
    path.strip_prefix(place).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

fn escaped(name: &str) -> String {
    name.chars().flat_map(|c| SPECIAL.contains(&c).then_some('\\').into_iter().chain([c])).collect()
}

#[cfg(test)]
mod tests {
    use super::Scope;

    #[test]
    fn brackets_are_a_pattern_only_where_nothing_has_that_name() {
        let files = ["app/[id]/a.tsx", "app/i/a.tsx", "app/x/a.tsx", "pages/[n].ts", "pages/n.ts"];
        files.iter().for_each(|path| trw_pack::fake::workspace::write(path, ""));
        for (root, path, expected_root, expected) in [
            (None, "app/[id]/a.tsx", files[0], files[0]),
            (None, "app/[id]", "app/[id]", files[0]),
            (None, "app/[id]/*.tsx", "app/[id]", files[0]),
            (Some("app/[id]"), "*.tsx", "app/[id]", files[0]),
            (None, "**/[id]/*.{ts,tsx}", "", files[0]),
            (None, "app/[xy]/a.tsx", "app", files[2]),
            (None, "[n].ts", "", files[3]),
        ] {
            let scope = Scope::new(root, Some(path)).unwrap();
            let held: Vec<_> = files.into_iter().filter(|file| scope.holds(file)).collect();
            assert_eq!((scope.root(), held), (expected_root, vec![expected]), "{path}");
        }
    }
}
