//! Terms as hashes, so that the index keeps no text.

use trw_terms::{Purpose, for_each_word, term_of};

pub(crate) type Term = u64;

const REMEMBERED_WORDS: usize = 1 << 16;

/// Stemming is most of the cost of indexing, and code repeats its words.
pub(crate) struct Vocabulary {
    stems: Vec<(u64, Option<Term>)>,
}

impl Default for Vocabulary {
    fn default() -> Self {
        Self { stems: vec![(0, None); REMEMBERED_WORDS] }
    }
}

impl Vocabulary {
    pub(crate) fn for_each_term(
        &mut self,
        text: &str,
        purpose: Purpose,
        mut emit: impl FnMut(Term),
    ) {
        for_each_word(text, purpose, |word| {
            let key = hash(word);
            let slot = &mut self.stems[key as usize % REMEMBERED_WORDS];
            if slot.0 != key {
                *slot = (key, term_of(word).map(|term| hash(&term)));
            }
            slot.1.into_iter().for_each(&mut emit);
        });
    }
}

fn hash(text: &str) -> u64 {
    use std::hash::BuildHasher;
    foldhash::quality::FixedState::default().hash_one(text)
}
