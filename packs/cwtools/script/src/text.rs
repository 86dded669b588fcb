//! A file's text, and the way between offsets and lines.

use std::cell::OnceCell;
use std::ops::Deref;

use serde::{Deserialize, Serialize};

const BOM: &str = "\u{feff}";
/// Further into a line, a column counts bytes, so that a file of one line costs no more than others.
const MAX_COUNTED_BYTES: usize = 16 << 10;

/// Both count from 0; the column is in characters.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

#[derive(Default)]
pub struct Text {
    content: String,
    /// Whether the file was UTF-8 with a byte order mark.
    pub has_bom: bool,
    line_starts: OnceCell<Vec<u32>>,
}

impl Text {
    /// UTF-8, or else Windows-1252, as the game's own files are.
    pub fn decode(bytes: Vec<u8>) -> Self {
        let has_bom = bytes.starts_with(BOM.as_bytes());
        let mut content = String::from_utf8(bytes).unwrap_or_else(|error| {
            encoding_rs::WINDOWS_1252.decode(error.as_bytes()).0.into_owned()
        });
        mend_line_ends(&mut content);
        Self { content, has_bom, line_starts: OnceCell::new() }
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let breaks = memchr::memchr_iter(b'\n', self.as_bytes());
            let mut starts = Vec::with_capacity(breaks.clone().count() + 1);
            starts.extend([0].into_iter().chain(breaks.map(|offset| offset as u32 + 1)));
            starts
        })
    }

    pub fn line_count(&self) -> u32 {
        self.line_starts().len() as u32
    }

    pub fn position(&self, offset: u32) -> Position {
        let starts = self.line_starts();
        let line = starts.partition_point(|&start| start <= offset) - 1;
        let before = &self[starts[line] as usize..self.floor_char_boundary(offset as usize)];
        let column =
            if before.len() > MAX_COUNTED_BYTES { before.len() } else { before.chars().count() };
        Position { line: line as u32, column: column as u32 }
    }

    /// A column past the end of its line is that end.
    pub fn offset(&self, Position { line, column }: Position) -> Option<u32> {
        let start = *self.line_starts().get(line as usize)?;
        let text = self.lines_between(line, line);
        let within = text.char_indices().nth(column as usize).map_or(text.len(), |(at, _)| at);
        Some(start + within as u32)
    }

    /// Whole lines, both ends included, without the last line break.
    pub fn lines_between(&self, first: u32, last: u32) -> &str {
        let start_of =
            |line: u32| self.line_starts().get(line as usize).map_or(self.len(), |&at| at as usize);
        self[start_of(first)..start_of(last + 1)].trim_end_matches(['\r', '\n'])
    }
}

/// A CR with no LF after it ends a line too. Offsets stay as they are.
fn mend_line_ends(text: &mut String) {
    let mut from = 0;
    while let Some(found) = memchr::memchr(b'\r', &text.as_bytes()[from..]) {
        let start = from + found;
        from = start + text[start..].bytes().take_while(|&byte| byte == b'\r').count();
        if !text[from..].starts_with('\n') {
            text.replace_range(start..from, &"\n".repeat(from - start));
        }
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        self.content.strip_prefix(BOM).unwrap_or(&self.content)
    }
}

impl PartialEq for Text {
    fn eq(&self, other: &Self) -> bool {
        (&self.content, self.has_bom) == (&other.content, other.has_bom)
    }
}
