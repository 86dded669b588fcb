//! The ways to look a learning up other than by its words, each as a 64-bit hash.

use std::collections::BTreeSet;

use super::Learning;

/// With two hashes to a band, summaries that share 60% of their terms meet in 97% of cases, and
/// those that share 75% in 99.9%.
const BANDS: usize = 8;

pub(super) type Key = i64;

fn key(kind: &str, parts: &[&[u8]]) -> Key {
    let mut hasher = blake3::Hasher::new();
    for part in [kind.as_bytes()].iter().chain(parts) {
        hasher.update(part).update(b"\xff");
    }
    Key::from_le_bytes(*hasher.finalize().as_bytes().first_chunk().expect("32 bytes"))
}

/// Ignores case; compare the ids that it finds where that matters.
pub(super) fn id(id: &str) -> Key {
    key("id", &[id.to_lowercase().as_bytes()])
}

pub(super) fn tag(tag: &str) -> Key {
    key("tag", &[tag.trim().to_lowercase().as_bytes()])
}

pub(super) fn superseding(id: &str) -> Key {
    key("supersedes", &[id.as_bytes()])
}

pub(super) fn source(name: &str) -> Key {
    key("source", &[name.as_bytes()])
}

/// Equal for exact duplicates.
pub(super) fn content(learning: &Learning) -> Key {
    key("content", &[learning.summary.trim().as_bytes(), learning.detail.trim().as_bytes()])
}

pub(super) fn summary_terms(learning: &Learning) -> BTreeSet<String> {
    trw_terms::terms(&learning.summary).into_iter().collect()
}

/// MinHash bands, which find similar summaries at a cost that does not grow with the store.
pub(super) fn bands(terms: &BTreeSet<String>) -> Vec<Key> {
    let mut least = [[u8::MAX; 4]; BANDS * 2];
    for term in terms {
        let mut hashes = [[0; 4]; BANDS * 2];
        blake3::Hasher::new()
            .update(term.as_bytes())
            .finalize_xof()
            .fill(hashes.as_flattened_mut());
        least = std::array::from_fn(|at| least[at].min(hashes[at]));
    }
    least
        .chunks(2)
        .filter(|_| !terms.is_empty())
        .map(|band| key("band", &[band.as_flattened()]))
        .collect()
}

pub(super) fn all(source_name: &str, learning: &Learning) -> Vec<Key> {
    let mut keys = bands(&summary_terms(learning));
    keys.extend([source(source_name), id(&learning.id), content(learning)]);
    keys.extend(learning.tags.iter().map(|name| tag(name)));
    keys.extend(learning.supersedes.iter().map(|id| superseding(id)));
    keys
}
