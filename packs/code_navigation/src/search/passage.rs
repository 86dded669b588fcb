//! Finds the few lines of a file that best answer a query.

use serde_json::Value;
use trw_symbols::Symbol;

use super::ranked::{Found, Query};
use crate::index::{Entry, Vocabulary};
use crate::snippet::{LINES, clipped, located};

struct Line<'a> {
    text: &'a str,
    found: Found,
    /// The offset of its weightiest term.
    focus: usize,
}

/// The passage's score, from 0 to about 3, and the result. `None` if the file has no term after
/// all. `defined` is a symbol that the query names.
pub(super) fn best(
    (path, document): Entry<'_>,
    query: &Query<'_>,
    defined: Option<Symbol<'_>>,
    vocabulary: &mut Vocabulary,
) -> Option<(f64, Value)> {
    let text = document.text(path);
    let mut read = |text| Line::read(text, query, vocabulary);
    // With a definition to show, the rest of the file need not be split into terms.
    let wanted = defined.map_or(0..u32::MAX, |it| it.line() - 1..it.line() - 1 + LINES);
    let lines = (0..).zip(text.lines());
    let lines: Vec<_> =
        lines.map(|(at, line)| read(if wanted.contains(&at) { line } else { "" })).collect();
    let window = |start: usize| &lines[start..lines.len().min(start + LINES as usize)];
    let mut symbols = document.outline.symbols().peekable();
    let (mut best, mut best_score) = ((0, 0, "path"), 0.0);
    for (at, line) in lines.iter().enumerate().filter(|(_, line)| line.found != 0) {
        let number = at as u32 + 1;
        while symbols.next_if(|symbol| symbol.line() < number).is_some() {}
        let name = symbols.peek().filter(|symbol| symbol.line() == number).map(|it| it.name());
        let in_name = name.map_or(0.0, |name| query.share(read(name).found));
        let is_named = defined.is_some_and(|symbol| symbol.line() == number);
        let start = if in_name > 0.0 || is_named { at } else { at.saturating_sub(1) };
        let nearby = window(start).iter().fold(0, |all, line| all | line.found);
        let score = query.share(nearby)
            + 0.5 * query.share(line.found)
            + 0.6 * in_name
            + 0.5 * f64::from(is_named || line.text.contains(query.text))
            + 0.5 * f64::from(is_named)
            // Imports and licences lie outside every symbol.
            + 0.1 * f64::from(document.outline.around(number).is_some());
        if score > best_score {
            let reason = if is_named {
                "definition"
            } else if in_name > 0.0 {
                "name"
            } else {
                "text"
            };
            (best, best_score) = ((start, number, reason), score);
        }
    }
    if best_score == 0.0 && read(path).found == 0 {
        return None;
    }
    let (start, number, reason) = best;
    let shown: Vec<_> = window(start).iter().map(|line| clipped(line.text, line.focus)).collect();
    let snippet = shown.join("\n");
    let range = (start as u32 + 1, (start + snippet.trim_end().lines().count().max(1)) as u32);
    let symbol = defined.filter(|it| it.line() == number).or(document.outline.around(number));
    let mut result = located(path, range, symbol);
    result["reason"] = reason.into();
    result["snippet"] = snippet.trim_end().into();
    Some((best_score, result))
}

impl<'a> Line<'a> {
    fn read(text: &'a str, query: &Query<'_>, vocabulary: &mut Vocabulary) -> Self {
        let (mut line, mut weightiest) = (Self { text, found: 0, focus: 0 }, 0.0);
        vocabulary.for_each_term(text, |term, offset| {
            let bit = query.bit(term);
            if bit & !line.found != 0 {
                line.found |= bit;
                if query.share(bit) > weightiest {
                    (line.focus, weightiest) = (offset, query.share(bit));
                }
            }
        });
        line
    }
}
