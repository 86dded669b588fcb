//! Terms as hashes, so that the index keeps no text.

use std::hash::BuildHasher;

use foldhash::HashMap;
use trw_terms::{Purpose, for_each_word, term_of};

/// Two terms in 67 million collide, which only earns a file a closer look.
pub(crate) type Term = u32;
pub(super) const TERM_BITS: u32 = !0 << 6;

/// Beyond this many, the remembered runs are forgotten.
const MAX_RUNS: usize = 400_000;

/// Splitting and stemming are most of the cost of indexing, and code repeats its names.
#[derive(Default)]
pub(crate) struct Vocabulary {
    /// Where in `terms` those of each run of letters lie.
    runs: HashMap<u64, (u32, u32)>,
    terms: Vec<Term>,
    stems: HashMap<u64, Option<Term>>,
}

impl Vocabulary {
    /// Gives each term of a document with the offset of the name that it is part of.
    pub(crate) fn for_each_term(&mut self, text: &str, mut emit: impl FnMut(Term, usize)) {
        if self.runs.len() > MAX_RUNS {
            *self = Self::default();
        }
        let (bytes, mut at) = (text.as_bytes(), 0);
        while at < bytes.len() {
            let start = at;
            while at < bytes.len() && IS_LETTER[usize::from(bytes[at])] {
                at += 1;
            }
            if at > start {
                self.terms_of_run(&text[start..at]).iter().for_each(|term| emit(*term, start));
            }
            at += 1;
        }
    }

    fn terms_of_run(&mut self, run: &str) -> &[Term] {
        let Self { runs, terms, stems } = self;
        let (start, end) = *runs.entry(hash(run)).or_insert_with(|| {
            let start = terms.len();
            for_each_word(run, Purpose::Document, |word| {
                terms.extend(*stems.entry(hash(word)).or_insert_with(|| term(word)));
            });
            (start as u32, terms.len() as u32)
        });
        &terms[start as usize..end as usize]
    }

    /// The distinct terms of a query.
    pub(crate) fn of_query(text: &str) -> Vec<Term> {
        let mut terms = Vec::new();
        for_each_word(text, Purpose::Query, |word| {
            terms.extend(term(word).filter(|term| !terms.contains(term)));
        });
        terms
    }
}

const IS_LETTER: [bool; 256] = {
    let (mut table, mut byte) = ([true; 256], 0u8);
    while byte < 0x80 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
        byte += 1;
    }
    table
};

fn term(word: &str) -> Option<Term> {
    term_of(word).map(|term| hash(&term) as u32 & TERM_BITS)
}

pub(super) fn hash(text: &str) -> u64 {
    foldhash::quality::FixedState::default().hash_one(text)
}
