//! What the index keeps of one file.

use foldhash::{HashMap, HashMapExt};
use serde::{Deserialize, Serialize};
use trw_code_common::{Role, Unread, source_text};
use trw_pack::workspace::File;
use trw_symbols::{Language, Outline};

use super::trigrams::Trigrams;
use super::vocabulary::{TERM_BITS, Term, Vocabulary};

/// A document's place in the map, and its path.
const OVERHEAD_BYTES: usize = 300;

const IN_PATH: u32 = 1 << 4;
const IN_DEFINED_NAME: u32 = 1 << 5;
const MAX_COUNT: u32 = IN_PATH - 1;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Document {
    pub(crate) size: u64,
    changed: u64,
    /// Whether `size` and `changed` vouch for the content.
    settled: bool,
    pub(crate) unread: Option<Unread>,
    pub(crate) role: Role,
    /// In a programming language, and not prose or data.
    pub(crate) is_code: bool,
    /// In terms.
    pub(crate) length: u32,
    /// Sorted [`Posting`]s, as bytes so that loading them is one copy.
    #[serde(with = "serde_bytes")]
    postings: Box<[u8]>,
    pub(crate) trigrams: Trigrams,
    pub(crate) outline: Outline,
}

/// A term in the high bits; below it, where it stands and how often.
#[derive(Clone, Copy)]
pub(crate) struct Posting(u32);

impl Posting {
    pub(crate) fn count(self) -> u32 {
        self.0 & MAX_COUNT
    }

    pub(crate) fn is_in_path(self) -> bool {
        self.0 & IN_PATH != 0
    }

    pub(crate) fn is_in_defined_name(self) -> bool {
        self.0 & IN_DEFINED_NAME != 0
    }
}

impl Document {
    pub(super) fn read(file: &File, vocabulary: &mut Vocabulary) -> Self {
        let File { path, size, changed, settled } = file;
        let (size, changed, settled) = (*size, *changed, *settled);
        let listed = Self { size, changed, settled, role: Role::of(path), ..Self::default() };
        let text = match source_text(path, size) {
            Ok(text) => text,
            Err(unread) => return Self { unread: Some(unread), ..listed },
        };
        let language = Language::of(path, &text);
        let is_code = language.is_some_and(|language| language != Language::Markdown);
        let outline = language.map(|language| Outline::of(language, &text)).unwrap_or_default();
        let (mut found, mut length) = (HashMap::with_capacity(text.len().isqrt() * 6), 0);
        let mut add = |text: &str, place: u32| {
            vocabulary.for_each_term(text, |term, _| {
                let facts: &mut u32 = found.entry(term).or_default();
                *facts = (*facts + u32::from(*facts & MAX_COUNT < MAX_COUNT)) | place;
                length += 1;
            });
        };
        add(path, IN_PATH);
        add(&text, 0);
        outline.symbols().for_each(|symbol| add(symbol.name(), IN_DEFINED_NAME));
        let mut postings: Vec<u32> = found.into_iter().map(|(term, facts)| term | facts).collect();
        postings.sort_unstable();
        let postings = postings.into_iter().flat_map(u32::to_le_bytes).collect();
        Self { is_code, length, postings, trigrams: Trigrams::of(&text), outline, ..listed }
    }

    pub(super) fn is_of(&self, file: &File) -> bool {
        self.settled && (self.size, self.changed) == (file.size, file.changed)
    }

    pub(super) fn file(&self, path: String) -> File {
        File { path, size: self.size, changed: self.changed, settled: self.settled }
    }

    pub(super) fn bytes(&self) -> usize {
        OVERHEAD_BYTES + self.postings.len() + self.trigrams.bytes() + self.outline.bytes()
    }

    /// Empty if the file has gone since it was read.
    pub(crate) fn text(&self, path: &str) -> String {
        source_text(path, self.size).unwrap_or_default()
    }

    pub(crate) fn posting(&self, term: Term) -> Option<Posting> {
        let (postings, _) = self.postings.as_chunks();
        let at_or_none = |at: usize| postings.get(at).map(|bytes| u32::from_le_bytes(*bytes));
        // Terms are hashes, so each lies close to where its value says. That touches one or two
        // cache lines, where a binary search touches eight.
        let mut at = ((u64::from(term) * postings.len() as u64) >> 32) as usize;
        while at > 0 && at_or_none(at - 1)? >= term {
            at -= 1;
        }
        while at_or_none(at)? < term {
            at += 1;
        }
        at_or_none(at).filter(|posting| posting & TERM_BITS == term).map(Posting)
    }
}
