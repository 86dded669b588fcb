//! The literals of Ruby and of the shell, where much depends on what came before.

use super::quoted::{ESCAPED, Quoting, RAW};
use super::{Lexer, is_word_byte};
use crate::tokens::Class;

const RUBY_STRING: Quoting = Quoting { holes: &[b"#{"], ..ESCAPED };
const SHELL_STRING: Quoting = Quoting { holes: &[b"$(", b"${"], ..ESCAPED };

impl Lexer<'_> {
    pub(super) fn ruby_literal(&mut self) -> bool {
        // An operator can be a method's name.
        let is_name = || b"`/%<".contains(&self.peek(0)) && matches!(self.last_text(), "def" | ".");
        if !b"\"'`$?/%<".contains(&self.peek(0)) || is_name() {
            return false;
        }
        match *self.rest() {
            [quote @ (b'"' | b'`'), ..] => self.delimited(1, quote, RUBY_STRING),
            [b'\'', ..] => self.delimited(1, b'\'', ESCAPED),
            // A global such as `$'`.
            [b'$', next, ..] if next.is_ascii_punctuation() && next != b'_' => self.at += 2,
            [b'<', b'<', b'~' | b'-' | b'"' | b'\'' | b'A'..=b'Z', ..] => {
                return self.last_text() != "class" && self.heredoc_opener(2);
            }
            _ if !self.expects_ruby_value() => return false,
            [b'<', b'<', b'a'..=b'z' | b'_', ..] => {
                return self.last_text() != "class" && self.heredoc_opener(2);
            }
            [b'?', b'\\', ..] => self.at += 3,
            [b'?', next, ..] if next.is_ascii_punctuation() && !is_word_byte(self.peek(2)) => {
                self.at += 2;
            }
            // The symbols `:/` and `:%`.
            _ if self.previous_byte() == b':' => return false,
            [b'/', ..] => self.delimited(1, b'/', RUBY_STRING),
            [b'%', b'q' | b'w' | b'i' | b's', open, ..] if open.is_ascii_punctuation() => {
                self.delimited(3, open, ESCAPED);
            }
            [b'%', b'Q' | b'W' | b'I' | b'r' | b'x', open, ..] if open.is_ascii_punctuation() => {
                self.delimited(3, open, RUBY_STRING);
            }
            [b'%', open, ..] if b"([{<|!/\"'".contains(&open) => {
                self.delimited(2, open, RUBY_STRING);
            }
            _ => return false,
        }
        true
    }

    /// Also at the start of a line, and as a command's argument: `split /,/`.
    fn expects_ruby_value(&self) -> bool {
        if self.nesting > 0 {
            return self.expects_value_in_hole();
        }
        let Some(last) = self.tokens.last() else { return true };
        let gap = &self.bytes[last.end as usize..self.at];
        let is_argument =
            last.class == Class::Word && !gap.is_empty() && !b" =".contains(&self.peek(1));
        self.expects_value() || gap.contains(&b'\n') || is_argument
    }

    /// Moves past an opener of `length` bytes that ends with `open`, and past what it opens.
    fn delimited(&mut self, length: usize, open: u8, quoting: Quoting) {
        self.at += length;
        let close = match open {
            b'(' => b')',
            b'[' | b'{' | b'<' => open + 2,
            _ => return self.quoted(&[open], quoting),
        };
        let mut depth = 1;
        while depth > 0 && self.at < self.bytes.len() {
            let byte = self.peek(0);
            depth += i32::from(byte == open) - i32::from(byte == close);
            self.at += if byte == b'\\' { 2 } else { 1 };
        }
        self.ran_out = depth > 0;
    }

    pub(super) fn shell_literal(&mut self) -> bool {
        match *self.rest() {
            [b'\\', ..] => self.escape(),
            [b'\'', ..] => self.delimited(1, b'\'', RAW),
            [b'$', b'\'', ..] => self.delimited(2, b'\'', ESCAPED),
            [b'"', ..] => self.delimited(1, b'"', SHELL_STRING),
            [b'$', b'{', ..] => self.hole(b"${", true),
            // Arithmetic, in which `<<` shifts.
            [b'$', b'(', b'(', ..] => self.delimited(2, b'(', ESCAPED),
            [b'(', b'(', ..] => self.delimited(1, b'(', ESCAPED),
            [b'<', b'<', b'<', ..] => self.at += 3,
            [b'<', b'<', ..] => return self.heredoc_opener(2),
            _ => return false,
        }
        true
    }
}
