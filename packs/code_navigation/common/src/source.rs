//! Reads a file if it is something that a person wrote.

use serde::{Deserialize, Serialize};
use trw_pack::workspace;
use trw_symbols::Language;

const MAX_CODE_BYTES: u64 = 4_000_000;
/// Beyond this, a file in no known language is data.
const MAX_OTHER_BYTES: u64 = 1_000_000;
/// Beyond this average a file is minified.
const MAX_MEAN_LINE_BYTES: usize = 4000;
const BINARY_ENDINGS: &[&str] = &[
    "png", "jpg", "jpeg", "gif", "webp", "ico", "pdf", "zip", "gz", "jar", "woff", "woff2", "ttf",
    "otf", "mp3", "mp4", "wasm", "so", "dll", "exe",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Unread {
    /// Binary, unreadable, or gone since it was listed.
    NotText,
    /// Minified or huge.
    TooLong,
}

pub fn source_text(path: &str, size: u64) -> Result<String, Unread> {
    if path.rsplit_once('.').is_some_and(|(_, ending)| BINARY_ENDINGS.contains(&ending)) {
        return Err(Unread::NotText);
    }
    if size > Language::of(path, "").map_or(MAX_OTHER_BYTES, |_| MAX_CODE_BYTES) {
        return Err(Unread::TooLong);
    }
    let text = workspace::read_to_string(path).ok().filter(|text| !text.contains('\0'));
    let text = text.ok_or(Unread::NotText)?;
    let has_enough_lines = text.split('\n').nth(text.len() / MAX_MEAN_LINE_BYTES).is_some();
    if has_enough_lines && !path.contains(".min.") { Ok(text) } else { Err(Unread::TooLong) }
}
