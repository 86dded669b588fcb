//! Localisation files, which look like YAML and are read line by line.

use std::ops::Range;

use crate::{Sym, SyntaxError};

pub const LANGUAGES: [&str; 10] = [
    "english",
    "french",
    "german",
    "spanish",
    "russian",
    "polish",
    "braz_por",
    "simp_chinese",
    "japanese",
    "korean",
];

#[derive(Debug)]
pub struct Entry {
    pub key: Sym,
    pub offset: u32,
    pub line: u32,
    pub column: u32,
    /// Without its quotes.
    pub text: Range<u32>,
    pub is_quoted: bool,
}

#[derive(Debug, Default)]
pub struct Localisation {
    /// The language that the header names, and where.
    pub header: Option<(Sym, u32)>,
    pub entries: Vec<Entry>,
    pub errors: Vec<SyntaxError>,
}

/// The language that a file's name declares.
pub fn language_of(path: &str) -> Option<&'static str> {
    let stem = path.strip_suffix(".yml")?;
    LANGUAGES
        .into_iter()
        .find(|language| stem.strip_suffix(language).is_some_and(|rest| rest.ends_with("l_")))
}

pub fn parse(text: &str) -> Localisation {
    let mut file = Localisation::default();
    let offset_of = |part: &str| (part.as_ptr().addr() - text.as_ptr().addr()) as u32;
    for (number, whole) in text.split('\n').enumerate() {
        let line = whole.trim();
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        let offset = offset_of(line);
        let Some((key, rest)) =
            line.split_once(':').filter(|(key, _)| is_key(key.trim_ascii_end()))
        else {
            let message = "This line is neither a comment nor an entry, `key: \"text\"`.".into();
            file.errors.push(SyntaxError { offset, message });
            continue;
        };
        let rest = rest.trim_start_matches(|c: char| c.is_ascii_digit()).trim_start();
        if let Some(language) =
            key.strip_prefix("l_").filter(|_| rest.is_empty() || rest.starts_with('#'))
        {
            if file.entries.is_empty() {
                file.header.get_or_insert((Sym::new(language), offset));
            }
            continue;
        }
        let quoted = rest.strip_prefix('"').and_then(|rest| Some(&rest[..rest.rfind('"')?]));
        let content = quoted.unwrap_or(rest);
        file.entries.push(Entry {
            key: Sym::new(key.trim_ascii_end()),
            offset,
            line: number as u32,
            column: offset - offset_of(whole),
            text: offset_of(content)..offset_of(content) + content.len() as u32,
            is_quoted: quoted.is_some(),
        });
    }
    file
}

fn is_key(key: &str) -> bool {
    !key.is_empty() && key.bytes().all(|byte| byte > b' ' && byte != b'"')
}

/// What a text refers to.
#[derive(Debug, PartialEq, Eq)]
pub enum Markup<'a> {
    /// `$key$` or `$@constant$`, without a format suffix.
    Embedded(&'a str),
    /// `[Root.Owner.GetName]`.
    Command(&'a str),
    /// `['concept_name']`.
    Concept(&'a str),
}

/// Each with its offset in `text`.
pub fn markup(text: &str) -> impl Iterator<Item = (usize, Markup<'_>)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            at += memchr::memchr2(b'$', b'[', &text.as_bytes()[at..])? + 1;
            let (start, rest) = (at, &text[at..]);
            let until = |rest: &'_ str, end: u8| {
                let stop = |byte: &u8| *byte == end || matches!(byte, b' ' | b'$' | b'[' | b'\\');
                rest.as_bytes()
                    .iter()
                    .position(stop)
                    .filter(|&length| length > 0 && rest.as_bytes()[length] == end)
            };
            let unformatted = |length| rest[..length].split('|').next().unwrap_or_default();
            if text.as_bytes()[at - 1] == b'$' {
                if let Some(length) = until(rest, b'$') {
                    at += length + 1;
                    return Some((start, Markup::Embedded(unformatted(length))));
                }
            } else if rest.starts_with('[') {
                at += 1;
            } else if let Some(name) = rest.strip_prefix('\'') {
                if let Some(length) = until(name, b'\'') {
                    return Some((start + 1, Markup::Concept(&name[..length])));
                }
            } else if let Some(length) = until(rest, b']') {
                return Some((start, Markup::Command(unformatted(length))));
            }
        }
    })
}
