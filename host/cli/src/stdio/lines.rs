//! Splits the input into lines, in bounded memory.

use tokio::io::{AsyncBufReadExt, BufReader};

use super::streams::Input;

pub(crate) const MAX_LINE_BYTES: usize = 16 << 20;
/// Of a longer line, this much of each end is kept: clients put the id first or last.
const END_BYTES: usize = 256;

pub(super) enum Line {
    Whole(Vec<u8>),
    Oversized { head: Vec<u8>, tail: Vec<u8> },
}

pub(super) struct Lines {
    input: BufReader<Input>,
    line: Vec<u8>,
    /// Present once the line has outgrown the limit.
    head: Option<Vec<u8>>,
}

impl Lines {
    pub(super) fn new(input: Input) -> Self {
        Self { input: BufReader::with_capacity(64 << 10, input), line: Vec::new(), head: None }
    }

    /// `None` at the end of input. Dropping the future loses nothing.
    pub(super) async fn next(&mut self) -> Option<Line> {
        loop {
            let available = self.input.fill_buf().await.unwrap_or_default();
            if available.is_empty() {
                return (!self.line.is_empty()).then(|| self.take());
            }
            let newline = memchr::memchr(b'\n', available);
            let used = newline.map_or(available.len(), |at| at + 1);
            self.line.extend_from_slice(&available[..used]);
            self.input.consume(used);
            if self.head.is_none() && self.line.len() > MAX_LINE_BYTES {
                self.head = Some(self.line[..END_BYTES].to_vec());
            }
            if self.head.is_some() {
                self.line = self.line.split_off(self.line.len().saturating_sub(END_BYTES));
            }
            if newline.is_some() {
                return Some(self.take());
            }
        }
    }

    fn take(&mut self) -> Line {
        let line = std::mem::take(&mut self.line);
        match self.head.take() {
            Some(head) => Line::Oversized { head, tail: line },
            None => Line::Whole(line),
        }
    }
}
