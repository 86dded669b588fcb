//! A rough reading of a script, which shares nothing with the parser that is being tested.

use std::ops::Range;

/// `key = value`, or `key = { ... }` with the value from brace to brace.
#[derive(Clone)]
pub(super) struct Pair {
    pub(super) key: Range<usize>,
    pub(super) value: Range<usize>,
    /// The pairs that it lies in, the outermost first.
    pub(super) parents: Vec<usize>,
}

fn tokens(text: &str) -> Vec<Range<usize>> {
    let (mut tokens, mut at) = (Vec::new(), 0);
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let length = match first {
            '#' => rest.find('\n').unwrap_or(rest.len()),
            '"' => rest
                .match_indices('"')
                .skip(1)
                .find(|(end, _)| !rest[..*end].ends_with('\\'))
                .map_or(rest.len(), |(end, _)| end + 1),
            _ => rest
                .find(|c: char| c.is_whitespace() || "{}=#\"".contains(c))
                .unwrap_or(rest.len())
                .max(first.len_utf8()),
        };
        tokens.extend((first != '#' && !first.is_whitespace()).then_some(at..at + length));
        at += length;
    }
    tokens
}

pub(super) fn pairs(text: &str) -> Vec<Pair> {
    let (tokens, mut pairs, mut open) = (tokens(text), Vec::<Pair>::new(), Vec::new());
    for (at, token) in tokens.iter().enumerate() {
        let is_value = at > 1 && &text[tokens[at - 1].clone()] == "=";
        if is_value {
            pairs.push(Pair {
                key: tokens[at - 2].clone(),
                value: token.clone(),
                parents: open.iter().flatten().copied().collect(),
            });
        }
        match &text[token.clone()] {
            "{" => open.push(is_value.then(|| pairs.len() - 1)),
            "}" => open
                .pop()
                .flatten()
                .into_iter()
                .for_each(|block: usize| pairs[block].value.end = token.end),
            _ => {}
        }
    }
    pairs
}
