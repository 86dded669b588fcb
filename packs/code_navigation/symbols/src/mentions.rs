//! Where code uses a name.

use crate::tokens::{Class, Tokens};
use crate::{Language, lex};

/// How far back in a string an interpolation may have opened.
const REACH: usize = 200;

/// The offsets at which `name` stands as a whole word, outside comments and the plain parts of
/// strings. In prose, and with no language, every whole word counts.
pub fn mentions(language: Option<Language>, text: &str, name: &str) -> Vec<usize> {
    let continues = |c: char| c.is_alphanumeric() || c == '_';
    let is_whole = |at: &usize| {
        !text[..*at].ends_with(continues) && !text[at + name.len()..].starts_with(continues)
    };
    let mut found: Vec<_> = text.match_indices(name).map(|(at, _)| at).filter(is_whole).collect();
    if let Some(language) = language.filter(|it| *it != Language::Markdown && !found.is_empty()) {
        let tokens = lex::tokens(language, text);
        found.retain(|at| is_code(&tokens, *at));
    }
    found
}

fn is_code(tokens: &Tokens<'_>, at: usize) -> bool {
    let after = tokens.list.partition_point(|token| token.end as usize <= at);
    let Some(token) = tokens.list.get(after).filter(|token| token.start as usize <= at) else {
        return false;
    };
    if token.class != Class::Literal {
        return true;
    }
    let bytes = tokens.source.as_bytes();
    let (start, before) = (token.start as usize, &bytes[token.start as usize..at]);
    let before = &before[before.len().saturating_sub(REACH)..];
    let is_within = |opener: &[u8], closer: u8| {
        let mut open = before.rsplit(|byte| *byte == closer).take(1);
        open.any(|open| open.windows(opener.len()).any(|window| window == opener))
    };
    match (tokens.language, bytes[start]) {
        (Language::Shell | Language::Php, b'\'') => false,
        (Language::Shell, _) => {
            before.ends_with(b"$") || is_within(b"$(", b')') || is_within(b"${", b'}')
        }
        (Language::Php, _) => {
            before.ends_with(b"$") || before.ends_with(b"->") || is_within(b"{$", b'}')
        }
        (Language::Ruby, quote) => quote != b'\'' && is_within(b"#{", b'}'),
        (Language::Python, b'f' | b'F' | b'r' | b't') | (Language::CSharp, b'$' | b'@') => {
            is_within(b"{", b'}')
        }
        (Language::Rust, _) => before.ends_with(b"{"),
        (language, b'`') if language.is_ecmascript() => is_within(b"${", b'}'),
        _ => false,
    }
}
