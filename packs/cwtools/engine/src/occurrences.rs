//! Finds a name in a file's text: as a whole word, without case, outside comments.

use memchr::memmem;

const BYTES_PER_BIT: usize = 4;

fn is_part(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// Calls `each` with a hash of every word, in which case does not count.
fn hash_words(text: &str, mut each: impl FnMut(u64)) {
    let mut hash = 0_u64;
    for &byte in text.as_bytes() {
        if is_part(byte) {
            hash = (hash ^ u64::from(byte | 0x20)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        } else if hash != 0 {
            each(std::mem::take(&mut hash));
        }
    }
    if hash != 0 {
        each(hash);
    }
}

/// A Bloom filter of a file's words, so that a search reads few files.
pub(crate) struct WordFilter(Box<[u64]>);

impl WordFilter {
    pub(crate) fn new(text: &str) -> Self {
        let cells = (text.len() / BYTES_PER_BIT / 64 + 1).next_power_of_two();
        let mut filter = Self(vec![0; cells].into());
        hash_words(text, |hash| {
            let (cell, bits) = filter.place(hash);
            filter.0[cell] |= bits;
        });
        filter
    }

    fn place(&self, hash: u64) -> (usize, u64) {
        ((hash >> 32) as usize & (self.0.len() - 1), 1 << (hash >> 58) | 1 << (hash >> 52 & 63))
    }

    pub(crate) fn may_have(&self, name: &str) -> bool {
        let mut has_all = true;
        hash_words(name, |hash| {
            let (cell, bits) = self.place(hash);
            has_all &= self.0[cell] & bits == bits;
        });
        has_all
    }
}

/// The offsets of `name`, which is given in lower case.
pub(crate) fn occurrences(text: &str, name: &str) -> Vec<u32> {
    let text = text.as_bytes().to_ascii_lowercase();
    // `a.1` is no part of `a.1.desc`, but `x` is of the chain `x.owner`.
    let goes_on = |rest: &[u8]| match *rest {
        [b'.', next, ..] if name.contains('.') => is_part(next),
        [next, ..] => is_part(next),
        [] => false,
    };
    let (mut read, mut is_quoted, mut is_comment) = (0, false, false);
    let found = memmem::find_iter(&text, name).filter(|&at| {
        // Line by line, since a string of several lines is a script with comments of its own.
        if let Some(end) = memchr::memrchr(b'\n', &text[read..at]) {
            (read, is_quoted, is_comment) = (read + end, false, false);
        }
        for &byte in &text[std::mem::replace(&mut read, at)..at] {
            is_quoted ^= byte == b'"';
            is_comment |= byte == b'#' && !is_quoted;
        }
        !(is_comment || at > 0 && is_part(text[at - 1]) || goes_on(&text[at + name.len()..]))
    });
    found.map(|at| at as u32).collect()
}
