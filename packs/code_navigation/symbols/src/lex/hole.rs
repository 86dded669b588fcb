//! Code inside a string. It gives no tokens, so what came before is told from the bytes.

use super::{BEFORE_VALUES, Lexer, MAX_NESTING, is_word_byte};
use crate::Language::{Ruby, Shell};
use crate::tokens::LOOKAHEAD;

impl<'a> Lexer<'a> {
    /// Moves past a hole, which may hold strings of its own.
    pub(super) fn hole(&mut self, opener: &[u8], spans_lines: bool) {
        self.at += opener.len();
        if self.nesting >= MAX_NESTING {
            return;
        }
        self.nesting += 1;
        let language = self.language;
        let (open, close) = if opener.ends_with(b"(") { (b'(', b')') } else { (b'{', b'}') };
        let (mut depth, mut brackets, mut in_format) = (1, 0, false);
        // The depth of each open `case`, whose patterns close parentheses that were never opened.
        let mut cases = Vec::new();
        while depth > 0 && self.at < self.bytes.len() {
            match self.peek(0) {
                b'\n' if !spans_lines => break,
                b'\n' if !self.heredocs.is_empty() && language == Shell => {
                    self.skip_heredoc_bodies()
                }
                b'\\' => self.escape(),
                byte if in_format && byte != open && byte != close => self.at += 1,
                // The format in `{day:dd'th}` is text.
                b':' if opener == b"{" && depth == 1 && brackets == 0 => in_format = true,
                b'/' if language.is_ecmascript()
                    && (self.comment() || (self.expects_value_in_hole() && self.pattern())) => {}
                b'#' if open == b'(' && self.comment() => {}
                b'c' | b'e' if open == b'(' && self.is_at_command() => {
                    let length = self.run_of(0, |byte| is_word_byte(byte) || b"-=".contains(&byte));
                    match &self.rest()[..length] {
                        b"case" => cases.push(depth),
                        b"esac" => drop(cases.pop()),
                        _ => {}
                    }
                    self.at += length;
                }
                b')' if cases.last() == Some(&depth) => self.at += 1,
                // As in `"${name:-it's}"`.
                b'\'' if language == Shell && open == b'{' && self.is_apostrophe() => self.at += 1,
                b'"' | b'\'' | b'`' if self.literal().is_some() => {}
                b'<' | b'$' if language == Shell && self.literal().is_some() => {}
                b'/' | b'%' | b'?' | b'$' if language == Ruby && self.literal().is_some() => {}
                byte => {
                    depth += i32::from(byte == open) - i32::from(byte == close);
                    brackets += i32::from(b"([".contains(&byte)) - i32::from(b")]".contains(&byte));
                    self.at += 1;
                }
            }
        }
        self.ran_out = depth > 0 && self.at >= self.bytes.len();
        self.nesting -= 1;
    }

    /// The word that ends before this place, or else the one byte, whatever blanks lie between.
    fn piece_before(&self) -> &'a [u8] {
        let before = &self.bytes[self.at.saturating_sub(LOOKAHEAD)..self.at];
        let end = before.iter().rposition(|byte| !b" \t".contains(byte)).map_or(0, |last| last + 1);
        let word = before[..end].iter().rev().take_while(|byte| is_word_byte(**byte)).count();
        &before[end.saturating_sub(word.max(1))..end]
    }

    pub(super) fn expects_value_in_hole(&self) -> bool {
        match self.piece_before() {
            [mark] if !is_word_byte(*mark) => b"([{,;:=~!&|?>\n".contains(mark),
            word => {
                // As a command's argument: `split /,/`.
                let is_argument = self.language == Ruby
                    && word.first().is_some_and(u8::is_ascii_lowercase)
                    && self.previous_byte() == b' '
                    && !b" =".contains(&self.peek(1));
                is_argument || BEFORE_VALUES.iter().any(|own| own.as_bytes() == word)
            }
        }
    }

    fn is_at_command(&self) -> bool {
        !is_word_byte(self.previous_byte())
            && matches!(
                self.piece_before(),
                [b'(' | b')' | b'{' | b';' | b'&' | b'|' | b'\n'] | b"then" | b"do" | b"else"
            )
    }

    /// A quote within a word, with no other after it on its line.
    fn is_apostrophe(&self) -> bool {
        let length = self.run_of(1, |byte| byte != b'\'' && byte != b'\n');
        is_word_byte(self.previous_byte()) && self.peek(1 + length) != b'\''
    }
}
