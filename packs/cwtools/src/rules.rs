//! Finds and reads the CWT rules.

use std::path::PathBuf;

use pdx_engine::query::Failure;
use pdx_engine::{Folder, Listed, Rules, Source};
use trw_pack::dirs;

use crate::sources::unreadable;

/// Empty if there are no rules.
#[derive(Default, Hash)]
pub(crate) struct RuleFiles {
    folder: PathBuf,
    files: Vec<Listed>,
}

impl RuleFiles {
    pub(crate) fn find() -> Result<Self, Failure> {
        if let Some(named) = dirs::named("rules").pop() {
            return Self::within(named);
        }
        let places = dirs::named("cache")
            .into_iter()
            .flat_map(|cache| [cache.join("stellaris/config"), cache.join("stellaris")]);
        let mut found = places.filter_map(|folder| Self::within(folder).ok());
        Ok(found
            .find(|rules| rules.files.iter().any(|file| file.path.ends_with(".cwt")))
            .unwrap_or_default())
    }

    fn within(folder: PathBuf) -> Result<Self, Failure> {
        let mut files =
            Folder(folder.clone()).list().map_err(|error| unreadable(&folder, error))?;
        files.retain(|file| Rules::wants(&file.path));
        Ok(Self { folder, files })
    }

    pub(crate) fn load(&self) -> Rules {
        let (folder, mut unread) = (Folder(self.folder.clone()), Vec::new());
        let read = |file: &Listed| {
            let bytes = folder
                .read(&file.path)
                .map_err(|error| unread.push(format!("{}: {error}", file.path)));
            Some((file.path.clone(), bytes.ok()?))
        };
        let mut rules = Rules::load(self.files.iter().filter_map(read));
        rules.problems.append(&mut unread);
        rules
    }
}
