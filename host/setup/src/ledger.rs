//! `.trw/installed.json`: what we did to each file, so that it can be undone to the byte.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

pub(crate) const PATH: &str = ".trw/installed.json";

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Ledger {
    /// Absolute commands that we wrote, which would otherwise look like the user's own.
    pub(crate) commands: BTreeSet<String>,
    pub(crate) created_folders: BTreeSet<String>,
    pub(crate) files: BTreeMap<String, Change>,
}

/// Holds nothing of the file but the punctuation and spaces that our text displaced.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Change {
    pub(crate) created: bool,
    /// We added the key that holds the servers.
    pub(crate) added_section: bool,
    /// Of the file as we left it.
    digest: String,
    hunks: Vec<Hunk>,
}

/// Where our text starts, its length, and what it displaced.
type Hunk = (usize, usize, String);

impl Change {
    pub(crate) fn record(&mut self, before: &str, after: &str) {
        let (old, new) = (before.as_bytes(), after.as_bytes());
        let steps = similar::capture_diff_slices(similar::Algorithm::Myers, old, new)
            .into_iter()
            .map(|step| step.as_tag_tuple());
        let hunks =
            steps.filter(|(tag, ..)| *tag != similar::DiffTag::Equal).map(|(_, gone, added)| {
                let displaced =
                    before.get(gone).filter(|text| !text.contains(char::is_alphanumeric))?;
                Some((added.start, added.len(), displaced.to_owned()))
            });
        (self.digest, self.hunks) =
            hunks.collect::<Option<_>>().map(|hunks| (digest(after), hunks)).unwrap_or_default();
    }

    /// The text before our edit, if nobody has changed it since.
    pub(crate) fn undo(&self, text: &str) -> Option<String> {
        let mut bytes = (self.digest == digest(text)).then(|| text.as_bytes().to_vec())?;
        for (at, length, displaced) in self.hunks.iter().rev() {
            let end = at.checked_add(*length).filter(|end| *end <= bytes.len())?;
            bytes.splice(*at..end, displaced.bytes());
        }
        String::from_utf8(bytes).ok()
    }
}

fn digest(text: &str) -> String {
    blake3::hash(text.as_bytes()).to_hex()[..16].to_owned()
}
