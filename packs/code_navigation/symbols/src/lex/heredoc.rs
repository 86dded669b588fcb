//! Here-documents, whose text starts on the line after their opener.

use super::{Lexer, is_word_byte};
use crate::Language::{Php, Ruby};
use crate::tokens::Class;

pub(super) struct Label<'a> {
    text: &'a str,
    may_be_indented: bool,
}

impl Lexer<'_> {
    /// Moves past an opener whose arrows are `arrows` bytes long, and notes its label.
    pub(super) fn heredoc_opener(&mut self, arrows: usize) -> bool {
        let has_dash = b"-~".contains(&self.peek(arrows));
        let mut length = arrows + usize::from(has_dash);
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
        self.heredocs
            .push(Label { text: label, may_be_indented: has_dash || self.language != Ruby });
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
            let start = self.at.min(self.bytes.len());
            // With no end, it may have been a shift: `list <<item`.
            if !self.skip_past_label(&label) {
                self.go_back(start);
            }
        }
    }

    fn skip_past_label(&mut self, label: &Label<'_>) -> bool {
        while self.at < self.bytes.len() {
            self.skip_line();
            self.at += 1 + self.run_of(1, |byte| label.may_be_indented && b" \t".contains(&byte));
            let next = self.peek(label.text.len());
            let may_follow =
                b"\r\n\0".contains(&next) || (self.language == Php && !is_word_byte(next));
            if self.rest().starts_with(label.text.as_bytes()) && may_follow {
                self.at += label.text.len();
                return true;
            }
        }
        false
    }
}
