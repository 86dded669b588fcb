//! A literal that is never closed is half written or was misread, and must not hide what follows it.

use super::Lexer;
use crate::tokens::Class;

impl Lexer<'_> {
    /// As [`Self::literal`], but one that runs out ends on its first line.
    pub(super) fn bounded_literal(&mut self) -> Option<Class> {
        let (start, heredocs) = (self.at, self.heredocs.len());
        self.ran_out = false;
        let class = self.literal()?;
        if self.ran_out && self.go_back(start) {
            self.heredocs.truncate(heredocs);
            let line = &self.rest()[..self.run_of(0, |byte| byte != b'\n')];
            self.at += closing_quote(line).map_or(line.len(), |last| last + 1);
            if self.at == start + line.len() {
                self.close_brackets_of_line(start);
            }
        }
        Some(class)
    }

    /// From the end of the file. Refuses once that has cost too much, so that time stays linear.
    pub(super) fn go_back(&mut self, to: usize) -> bool {
        let Some(spare) = self.spare_bytes.checked_sub(self.bytes.len() - to) else { return false };
        (self.spare_bytes, self.at) = (spare, to);
        true
    }

    /// In `print("text`, the literal that begins at `start` has taken the place of the `)` too.
    fn close_brackets_of_line(&mut self, start: usize) {
        let line = self.bytes[..start].iter().rposition(|byte| *byte == b'\n').unwrap_or(0);
        while let Some(open) = self.open.pop_if(|open| {
            let at = self.tokens[*open].start as usize;
            at >= line && self.bytes[at] != b'{'
        }) {
            self.tokens[open].partner = self.tokens.len();
        }
    }
}

/// The last quote of the kind that opens the literal.
fn closing_quote(line: &[u8]) -> Option<usize> {
    let first = line.iter().position(|byte| b"\"'`".contains(byte))?;
    let opener = line[first..].iter().take_while(|byte| **byte == line[first]).count();
    line.iter().rposition(|byte| *byte == line[first]).filter(|last| *last >= first + opener)
}
