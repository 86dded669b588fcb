//! The directives of C, C++ and C#. Every branch of a condition is read, unless it is `#if 0` or
//! would open the same bracket twice.

use super::{Lexer, is_word_byte};
use crate::tokens::Class;

/// An `#if` that has not met its `#endif`.
pub(super) struct Condition {
    /// How many brackets were open at it.
    depth: usize,
}

impl<'a> Lexer<'a> {
    pub(super) fn directive(&mut self) {
        let start = self.at;
        let name = self.directive_name();
        let is_never =
            matches!(self.rest().trim_ascii_start(), [b'0', next, ..] if !is_word_byte(*next));
        self.skip_directive(name == b"define");
        match name {
            b"define" => self.push(Class::Directive, start),
            b"if" | b"ifdef" | b"ifndef" => {
                self.conditions.push(Condition { depth: self.open.len() });
                if is_never {
                    self.skip_branches(true);
                }
            }
            b"else" | b"elif"
                if self.conditions.last().is_some_and(|open| open.depth != self.open.len()) =>
            {
                self.skip_branches(false);
            }
            b"endif" => _ = self.conditions.pop(),
            _ => {}
        }
    }

    fn directive_name(&mut self) -> &'a [u8] {
        self.at += 1 + self.run_of(1, |byte| byte == b' ' || byte == b'\t');
        let name = &self.rest()[..self.run_of(0, is_word_byte)];
        self.at += name.len();
        name
    }

    fn skip_directive(&mut self, has_code: bool) {
        while self.at < self.bytes.len() && (self.peek(0) != b'\n' || self.continues_line()) {
            let is_quote = matches!(self.peek(0), b'"' | b'\'');
            let is_skipped = (self.language.is_c() && self.comment())
                || (has_code && is_quote && self.literal().is_some());
            self.at += usize::from(!is_skipped);
        }
    }

    /// Moves to the `#endif` of the present condition, or with `only_one` to its next branch.
    fn skip_branches(&mut self, only_one: bool) {
        let mut depth = 0;
        while self.at < self.bytes.len() {
            self.skip_line();
            self.at += self.run_of(0, |byte| byte.is_ascii_whitespace());
            if self.peek(0) != b'#' {
                continue;
            }
            match self.directive_name() {
                b"if" | b"ifdef" | b"ifndef" => depth += 1,
                b"endif" if depth > 0 => depth -= 1,
                b"endif" => {
                    self.conditions.pop();
                    return;
                }
                b"else" | b"elif" if depth == 0 && only_one => return self.skip_directive(false),
                _ => {}
            }
        }
    }
}
