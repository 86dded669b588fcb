//! Cuts a script into tokens.

use memchr::{memchr, memchr2};

use crate::{Operator, SyntaxError, maths};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Script,
    /// CWT rules, where `<type>` and `enum[name]` are words.
    Rules,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Word,
    Quoted,
    Operator(Operator),
    Open,
    Close,
    End,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Token {
    pub(crate) kind: Kind,
    pub(crate) start: usize,
    pub(crate) end: usize,
    pub(crate) conditional: bool,
}

const MAX_MATHS_BYTES: usize = 2048;
const MAX_CONDITION_BYTES: usize = 128;

/// The bytes at which a word may end.
const NOTABLE: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < 256 {
        table[byte] = matches!(
            byte as u8,
            0..=b' ' | b'{' | b'}' | b'=' | b'<' | b'>' | b'#' | b'"' | b'!' | b'?' | b'[' | b']'
        );
        byte += 1;
    }
    table
};

pub(crate) struct Lexer<'a> {
    bytes: &'a [u8],
    at: usize,
    is_script: bool,
    /// Where each open `[[NAME]` is. They are no part of the tree, since braces may cross them.
    conditions: Vec<usize>,
    /// Offsets at which to supply a missing `}`, the last first.
    repairs: Vec<usize>,
    pub(crate) errors: Vec<SyntaxError>,
}

impl<'a> Lexer<'a> {
    pub(crate) fn new(text: &'a str, dialect: Dialect, repairs: Vec<usize>) -> Self {
        let (bytes, is_script) = (text.as_bytes(), dialect == Dialect::Script);
        Self { bytes, at: 0, is_script, conditions: Vec::new(), repairs, errors: Vec::new() }
    }

    pub(crate) fn error(&mut self, offset: usize, message: impl Into<String>) {
        self.errors.push(SyntaxError { offset: offset as u32, message: message.into() });
    }

    fn peek(&self, ahead: usize) -> u8 {
        self.bytes.get(self.at + ahead).copied().unwrap_or(0)
    }

    fn line_end(&self) -> usize {
        memchr(b'\n', &self.bytes[self.at..]).map_or(self.bytes.len(), |length| self.at + length)
    }

    pub(crate) fn next(&mut self) -> Token {
        let last_end = self.at;
        self.skip_gaps();
        if self.repairs.pop_if(|offset| *offset <= self.at).is_some() {
            // To the end of its line, where someone may still be typing.
            let gap = &self.bytes[last_end..self.at];
            let end = last_end + memchr2(b'\r', b'\n', gap).unwrap_or(gap.len());
            return Token { kind: Kind::Close, start: end, end, conditional: false };
        }
        let start = self.at;
        let (kind, length) = match (self.peek(0), self.peek(1)) {
            (0, _) => (Kind::End, 0),
            (b'{', _) => (Kind::Open, 1),
            (b'}', _) => (Kind::Close, 1),
            (b'=', b'=') => (Kind::Operator(Operator::Equal), 2),
            (b'=', _) => (Kind::Operator(Operator::Assign), 1),
            (b'!', b'=') => (Kind::Operator(Operator::NotEqual), 2),
            (b'?', b'=') => (Kind::Operator(Operator::IfExists), 2),
            (b'<', b'=') => (Kind::Operator(Operator::LessOrEqual), 2),
            (b'>', b'=') => (Kind::Operator(Operator::GreaterOrEqual), 2),
            (b'<', b'>') => (Kind::Operator(Operator::NotEqual), 2),
            (b'<', _) if self.is_script => (Kind::Operator(Operator::Less), 1),
            (b'>', _) if self.is_script => (Kind::Operator(Operator::Greater), 1),
            (b'"', _) => (Kind::Quoted, self.quoted()),
            _ => (Kind::Word, self.word()),
        };
        self.at += length;
        if kind == Kind::End {
            while let Some(offset) = self.conditions.pop() {
                self.error(offset, "This `[[` is never closed. End the conditional text with `]`.");
            }
        }
        Token { kind, start, end: self.at, conditional: !self.conditions.is_empty() }
    }

    fn skip_gaps(&mut self) {
        while let Some(&byte) = self.bytes.get(self.at) {
            match byte {
                ..=b' ' => self.at += 1,
                b'#' => self.at = self.line_end(),
                b']' if self.conditions.pop().is_some() => self.at += 1,
                b'[' if self.is_script && self.peek(1) == b'[' => {
                    let rest = &self.bytes[self.at + 2..];
                    let name = rest
                        .iter()
                        .take(MAX_CONDITION_BYTES)
                        .take_while(|&&b| matches!(b, b'!' | b' ') || !NOTABLE[b as usize])
                        .count();
                    if rest.get(name) != Some(&b']') {
                        return;
                    }
                    self.conditions.push(self.at);
                    self.at += name + 3;
                }
                // A no-break space, which comes with text pasted from the wiki.
                0xc2 if self.peek(1) == 0xa0 => self.at += 2,
                _ => return,
            }
        }
    }

    fn quoted(&mut self) -> usize {
        let rest = &self.bytes[self.at..];
        let mut length = 1;
        while let Some(found) = rest.get(length..).and_then(|rest| memchr2(b'"', b'\\', rest)) {
            length += found + 1;
            match rest[length - 1] {
                b'"' => return length,
                _ => length += usize::from(rest.get(length) == Some(&b'"')),
            }
        }
        self.error(self.at, "This quotation mark is never closed.");
        self.line_end() - self.at
    }

    fn word(&mut self) -> usize {
        let rest = &self.bytes[self.at..];
        let (mut length, mut brackets) = (0, 0);
        loop {
            length += rest[length..].iter().take_while(|&&byte| !NOTABLE[byte as usize]).count();
            match rest.get(length) {
                Some(b'[') if matches!(rest[..length], [.., b'@'] | [.., b'@', b'\\']) => {
                    match maths_length(&rest[length..]) {
                        Some(close) => {
                            let inside = &rest[length + 1..length + close];
                            if str::from_utf8(inside).is_ok_and(maths::is_malformed) {
                                self.error(
                                    self.at,
                                    "This inline maths lacks a term, an operator or a bracket.",
                                );
                            }
                            length += close;
                        }
                        None => self.error(self.at, "This inline maths is never closed with `]`."),
                    }
                }
                Some(b'[') => brackets += 1,
                Some(b']') if brackets > 0 => brackets -= 1,
                Some(b']') if self.conditions.is_empty() => {}
                Some(b'!' | b'?') if rest.get(length + 1) != Some(&b'=') => {}
                Some(b'<' | b'>') if !self.is_script => {}
                _ => return length,
            }
            length += 1;
        }
    }
}

/// The offset of the `]` that closes the `[` at the start. An argument may bring maths into maths.
fn maths_length(text: &[u8]) -> Option<usize> {
    let mut depth = 0;
    let mut inside =
        text.iter().take(MAX_MATHS_BYTES).take_while(|byte| !matches!(byte, b'{' | b'}' | b'='));
    inside.position(|&byte| {
        depth += i32::from(byte == b'[') - i32::from(byte == b']');
        depth == 0
    })
}
