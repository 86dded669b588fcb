//! Who may use a file. A site's server often reads its files through their group alone.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Access {
    /// The user's number and the group's.
    pub(crate) owner: (u32, u32),
    pub(crate) mode: u32,
}

/// By path.
pub(crate) type Accesses = BTreeMap<String, Access>;

impl Access {
    #[cfg(unix)]
    pub(crate) fn of(metadata: &std::fs::Metadata) -> Option<Self> {
        use std::os::unix::fs::MetadataExt;
        Some(Self { owner: (metadata.uid(), metadata.gid()), mode: metadata.mode() & 0o7777 })
    }

    #[cfg(not(unix))]
    pub(crate) fn of(_: &std::fs::Metadata) -> Option<Self> {
        None
    }

    /// From rsync's `1000`, `33` and `rwxr-s---`.
    pub(crate) fn parse(user: &str, group: &str, permissions: &str) -> Option<Self> {
        let bits = permissions.bytes().zip((0..9).rev()).map(|(letter, bit): (u8, u32)| {
            let is_granted = u32::from(letter.is_ascii_lowercase()) << bit;
            is_granted | u32::from(b"sStT".contains(&letter)) << (9 + bit / 3)
        });
        Some(Self { owner: (user.parse().ok()?, group.parse().ok()?), mode: bits.sum() })
    }
}

/// The paths that share each value.
pub(crate) fn batches<'a, T: Ord>(
    paths: impl IntoIterator<Item = &'a String>,
    value: impl Fn(&String) -> T,
) -> BTreeMap<T, Vec<String>> {
    let mut batches = BTreeMap::<_, Vec<_>>::new();
    paths.into_iter().for_each(|path| batches.entry(value(path)).or_default().push(path.clone()));
    batches
}
