//! Here-documents, whose text starts on the line after their opener.

use super::{Lexer, is_word_byte};
use crate::Language::{Php, Ruby};
use crate::tokens::Class;

impl Lexer<'_> {
    /// Moves past an opener whose arrows are `arrows` bytes long, and notes its label.
    pub(super) fn heredoc_opener(&mut self, arrows: usize) -> bool {
        let mut length = arrows + usize::from(b"-~".contains(&self.peek(arrows)));
        if self.language != Ruby {
            length += self.run_of(length, |byte| b" \t\\".contains(&byte));
        }
        let quote = Some(self.peek(length)).filter(|byte| b"'\"`".contains(byte));
        let quotes = usize::from(quote.is_some());
        let label = match quote {
            Some(quote) => self.run_of(length + 1, |byte| byte != quote && byte != b'\n'),
            None => self.run_of(length, |byte| {
                is_word_byte(byte) || (byte == b'-' && self.language != Ruby)
            }),
        };
        let start = self.at + length + quotes;
        let label = self.source.get(start..start + label).unwrap_or_default();
        if label.is_empty() || label.starts_with(|first: char| first.is_ascii_digit()) {
            return false;
        }
        self.heredocs.push(label);
        self.at = start + label.len() + quotes;
        true
    }

    pub(super) fn heredoc_bodies(&mut self) {
        let start = self.at;
        self.skip_heredoc_bodies();
        self.push(Class::Literal, start);
    }

    /// From the line break after the openers to the end of the last label.
    pub(super) fn skip_heredoc_bodies(&mut self) {
        for label in std::mem::take(&mut self.heredocs) {
            while self.at < self.bytes.len() {
                self.skip_line();
                self.at += 1 + self.run_of(1, |byte| byte == b' ' || byte == b'\t');
                let next = self.peek(label.len());
                let may_follow =
                    b"\r\n\0".contains(&next) || (self.language == Php && !is_word_byte(next));
                if self.rest().starts_with(label.as_bytes()) && may_follow {
                    self.at += label.len();
                    break;
                }
            }
        }
    }
}
