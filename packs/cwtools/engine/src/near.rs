//! Finds the words that are one slip of the keyboard away from another.

use pdx_script::{HashMap, Sym};

const CHAIN_BITS: u32 = 16;

/// Whether one letter is added, dropped or changed, or two are swapped. Case does not count.
pub(crate) fn is_near(a: &str, b: &str) -> bool {
    matches!(difference(a, b), (b"" | [_], b"" | [_]))
        || matches!(difference(a, b), ([p, q], [r, s]) if p.eq_ignore_ascii_case(s) && q.eq_ignore_ascii_case(r))
}

/// What is left of each without their common start and end.
pub(crate) fn difference<'a>(a: &'a str, b: &'a str) -> (&'a [u8], &'a [u8]) {
    let same = |(a, b): &(&u8, &u8)| a.eq_ignore_ascii_case(b);
    let (a, b) = (a.as_bytes(), b.as_bytes());
    let head = a.iter().zip(b).take_while(same).count();
    let tail = a[head..].iter().rev().zip(b[head..].iter().rev()).take_while(same).count();
    (&a[head..a.len() - tail], &b[head..b.len() - tail])
}

/// One bit for each letter that occurs an odd number of times. A slip changes two at most.
fn parity(text: &str) -> u32 {
    text.bytes().fold(0, |bits, byte| bits ^ 1 << (byte & 31))
}

/// With two bits changed at most, one third of the parity is the same.
fn chains(length: usize, parity: u32) -> [usize; 3] {
    [0, 1, 2].map(|third| {
        let key = (length as u32) << 13 | third << 11 | parity >> (11 * third) & 0x7ff;
        (key.wrapping_mul(0x9e37_79b9) >> (32 - CHAIN_BITS)) as usize
    })
}

struct Link {
    word: Sym,
    parity: u32,
    /// The next older word of each of its chains. The empty word ends them.
    next: [u32; 3],
}

/// Searches every word that was ever met. Those only grow in number, so no answer goes stale.
#[derive(Default)]
pub(crate) struct Near {
    heads: Vec<[u32; 3]>,
    links: Vec<Link>,
    /// For each word asked about: how many words it has been compared with, and its neighbours.
    answers: HashMap<Sym, (usize, Vec<Sym>)>,
}

impl Near {
    pub(crate) fn of(&mut self, word: Sym) -> &[Sym] {
        let text = word.text();
        if text.is_empty() {
            return &[];
        }
        self.catch_up();
        let (compared, found) = self.answers.entry(word).or_insert((1, Vec::new()));
        if *compared == self.links.len() {
            return found;
        }
        let own = self.links[word.index()].parity;
        for (third, chain) in (text.len() - 1..=text.len() + 1)
            .flat_map(|length| chains(length, own).into_iter().enumerate())
        {
            let mut at = self.heads[chain][third] as usize;
            while at >= *compared {
                let Link { word: other, parity, next } = self.links[at];
                if (parity ^ own).count_ones() <= 2
                    && other != word
                    && is_near(text, other.text())
                    && !found.contains(&other)
                {
                    found.push(other);
                }
                at = next[third] as usize;
            }
        }
        *compared = self.links.len();
        found
    }

    fn catch_up(&mut self) {
        self.heads.resize(1 << CHAIN_BITS, [0; 3]);
        for word in Sym::since(self.links.len()) {
            let (text, mut next) = (word.text(), [0; 3]);
            let parity = parity(text);
            for (third, chain) in chains(text.len(), parity).into_iter().enumerate() {
                next[third] = std::mem::replace(&mut self.heads[chain][third], word.index() as u32);
            }
            self.links.push(Link { word, parity, next });
        }
    }
}
