//! The lines that a result shows.

use serde_json::{Value, json};
use trw_symbols::Symbol;

pub(crate) const LINES: u32 = 6;
const MAX_LINE_BYTES: usize = 160;
/// How much of a long line is kept before what was found in it.
const LEAD_BYTES: usize = 40;

/// A long line is cut down to the part around the offset `focus`.
pub(crate) fn clipped(line: &str, focus: usize) -> String {
    let line = line.trim_end();
    let latest = line.len().saturating_sub(MAX_LINE_BYTES);
    let is_early = focus + LEAD_BYTES <= MAX_LINE_BYTES;
    let start = line.floor_char_boundary(if is_early { 0 } else { latest.min(focus - LEAD_BYTES) });
    let end = line.floor_char_boundary(start + MAX_LINE_BYTES);
    let mark = |is_cut| if is_cut { "…" } else { "" };
    [mark(start > 0), &line[start..end], mark(end < line.len())].concat()
}

/// What every result starts with. Lines count from 1.
pub(crate) fn located(path: &str, (start, end): (u32, u32), symbol: Option<Symbol<'_>>) -> Value {
    let mut result = json!({"path": path, "line_range": {"start": start, "end": end}});
    if let Some(symbol) = symbol {
        result["symbol_name"] = symbol.name().into();
        result["symbol_kind"] = json!(symbol.kind());
        let qualified = symbol.qualified_name();
        if let Some(container) = qualified.strip_suffix(symbol.name()).filter(|it| !it.is_empty()) {
            result["container"] = container.trim_end_matches('.').into();
        }
    }
    result
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_long_line_keeps_the_part_that_matched() {
        for before in [0, 30, 59, 61, 300, 5000] {
            let line = format!("{}walrus{}", "é".repeat(before), "ß".repeat(5000 - before));
            let shown = super::clipped(&line, before * 2);
            assert!(shown.contains("walrus") && shown.len() <= 166, "{shown}");
        }
    }
}
