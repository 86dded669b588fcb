//! Rules out the files that cannot match a pattern, by the runs of three letters that they lack.

use regex_syntax::ast::parse::Parser;
use regex_syntax::ast::{Ast, RepetitionKind, RepetitionRange};
use serde::{Deserialize, Serialize};

const MAX_BYTES: usize = 4096;

/// One bit for each trigram's hash, in as few bytes as leave most bits clear.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Trigrams(#[serde(with = "serde_bytes")] Box<[u8]>);

/// What a file must hold to match.
pub(crate) enum Requirement {
    Trigram(usize),
    All(Vec<Requirement>),
    Any(Vec<Requirement>),
}

/// Only those within words count, and case does not.
fn for_each_trigram(text: &str, mut emit: impl FnMut(usize)) {
    let (mut window, mut letters) = (0u32, 0);
    for byte in text.bytes() {
        letters = if byte.is_ascii_alphanumeric() || byte == b'_' { letters + 1 } else { 0 };
        window = window << 8 | u32::from(byte | 0x20);
        if letters >= 3 {
            emit(((window & 0xff_ffff).wrapping_mul(0x9e37_79b1) >> 17) as usize);
        }
    }
}

impl Trigrams {
    pub(super) fn of(text: &str) -> Self {
        let mut bits = [0u8; MAX_BYTES];
        for_each_trigram(text, |hash| bits[hash / 8] |= 1 << (hash % 8));
        let set: u32 =
            bits.as_chunks().0.iter().map(|it| u64::from_le_bytes(*it).count_ones()).sum();
        let length = (set as usize / 4).next_power_of_two().min(MAX_BYTES);
        let mut folded = vec![0; length];
        for part in bits.chunks(length) {
            folded.iter_mut().zip(part).for_each(|(folded, byte)| *folded |= byte);
        }
        Self(folded.into())
    }

    pub(super) fn bytes(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn allow(&self, requirement: &Requirement) -> bool {
        match requirement {
            Requirement::Trigram(hash) => {
                let byte = self.0.get((hash / 8) & self.0.len().wrapping_sub(1));
                byte.is_some_and(|byte| byte & 1 << (hash % 8) != 0)
            }
            Requirement::All(all) => all.iter().all(|one| self.allow(one)),
            Requirement::Any(any) => any.iter().any(|one| self.allow(one)),
        }
    }
}

impl Requirement {
    pub(crate) fn of_text(text: &str) -> Self {
        let mut all = Vec::new();
        for_each_trigram(text, |hash| all.push(Self::Trigram(hash)));
        Self::All(all)
    }

    /// A pattern that does not parse requires nothing; the host says what is wrong with it.
    pub(crate) fn of_pattern(pattern: &str) -> Self {
        Parser::new().parse(pattern).map_or(Self::All(Vec::new()), |ast| Self::of_tree(&ast))
    }

    fn of_tree(ast: &Ast) -> Self {
        match ast {
            Ast::Group(group) => Self::of_tree(&group.ast),
            Ast::Alternation(choices) => {
                Self::Any(choices.asts.iter().map(Self::of_tree).collect())
            }
            Ast::Repetition(repeated) => match repeated.op.kind {
                RepetitionKind::OneOrMore
                | RepetitionKind::Range(
                    RepetitionRange::Exactly(1..)
                    | RepetitionRange::AtLeast(1..)
                    | RepetitionRange::Bounded(1.., _),
                ) => Self::of_tree(&repeated.ast),
                _ => Self::All(Vec::new()),
            },
            Ast::Concat(parts) => {
                let letter = |part: &Ast| if let Ast::Literal(it) = part { it.c } else { ' ' };
                let text: String = parts.asts.iter().map(letter).collect();
                let inner = parts.asts.iter().filter(|part| !matches!(part, Ast::Literal(_)));
                Self::All(inner.map(Self::of_tree).chain([Self::of_text(&text)]).collect())
            }
            _ => Self::All(Vec::new()),
        }
    }
}
