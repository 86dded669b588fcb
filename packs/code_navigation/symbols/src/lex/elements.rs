//! JSX, whose text is neither code nor quoted.

use super::quoted::RAW;
use super::{Lexer, MAX_NESTING, is_word_byte};
use crate::Language::{JavaScript, Tsx};
use crate::tokens::{Class, LOOKAHEAD};

impl Lexer<'_> {
    pub(super) fn opens_element(&self) -> bool {
        if !matches!(self.language, JavaScript | Tsx)
            || self.nesting >= MAX_NESTING
            || self.previous_byte() == b'<'
            || !self.expects_value()
        {
            return false;
        }
        let name = self.run_of(1, is_word_byte);
        let rest = &self.rest()[1 + name..];
        let rest = rest[..rest.len().min(LOOKAHEAD)].trim_ascii_start();
        // Type parameters: `<T,>`, `<T extends U>`, `<T = U>` and `<T>(`.
        let is_generic =
            [&b","[..], b"extends ", b"=", b">("].iter().any(|it| rest.starts_with(it));
        (self.peek(1).is_ascii_alphabetic() && !is_generic) || self.peek(1) == b'>'
    }

    /// Moves past an element and its children. Names in tags and code in braces become tokens.
    pub(super) fn element(&mut self) {
        self.nesting += 1;
        let mut depth = 0;
        while self.at < self.bytes.len() {
            let start = self.at;
            match self.peek(0) {
                b'<' => depth += self.tag(),
                b'{' => self.embedded_code(),
                _ => {
                    self.at += self.run_of(0, |byte| byte != b'<' && byte != b'{');
                    self.push(Class::Literal, start);
                }
            }
            if depth <= 0 {
                break;
            }
        }
        self.nesting -= 1;
        // The element as a whole is a value.
        if self.at < self.bytes.len() {
            self.push(Class::Literal, self.at);
        }
    }

    /// Returns how the tag changes the depth.
    fn tag(&mut self) -> i32 {
        let change = if self.peek(1) == b'/' { -1 } else { 1 };
        let mut angles = 0;
        while self.at < self.bytes.len() {
            let start = self.at;
            match self.peek(0) {
                b'/' if self.peek(1) == b'>' && angles == 1 => {
                    self.at += 2;
                    return change.min(0);
                }
                b'/' if self.comment() => {}
                b'{' => self.embedded_code(),
                quote @ (b'"' | b'\'') => {
                    self.at += 1;
                    self.quoted(&[quote], RAW);
                }
                byte if is_word_byte(byte) => {
                    self.at += self.run_of(0, is_word_byte);
                    self.push(Class::Word, start);
                }
                byte => {
                    self.at += 1;
                    angles += i32::from(byte == b'<') - i32::from(byte == b'>');
                    if angles == 0 {
                        break;
                    }
                }
            }
        }
        change
    }

    fn embedded_code(&mut self) {
        let outside = self.open.len();
        self.step();
        while self.open.len() > outside && self.at < self.bytes.len() {
            self.step();
        }
    }
}
