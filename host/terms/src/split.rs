//! Finds the words of a text.

use unicode_normalization::char::is_combining_mark;

use crate::fold::{push_lowercase, without_accents};

/// Anything longer is data, such as base64.
const MAX_IDENTIFIER_BYTES: usize = 128;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Document,
    Query,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Identifier,
    Unspaced,
    Gap,
}

fn class_of(c: char) -> Class {
    match c {
        'a'..='z' | 'A'..='Z' | '0'..='9' | '_' => Class::Identifier,
        _ if c.is_ascii() || !(c.is_alphanumeric() || is_combining_mark(c)) => Class::Gap,
        '\u{e00}'..='\u{e7f}'
        | '\u{3005}'
        | '\u{3040}'..='\u{9fff}'
        | '\u{ac00}'..='\u{d7af}'
        | '\u{20000}'..='\u{3ffff}' => Class::Unspaced,
        _ => Class::Identifier,
    }
}

/// Gives each word folded and in lower case, but not stemmed.
pub fn for_each_word(text: &str, purpose: Purpose, mut emit: impl FnMut(&str)) {
    let text = without_accents(text);
    let mut buffer = String::new();
    let (mut start, mut class) = (0, Class::Gap);
    for (at, next) in
        text.char_indices().map(|(at, c)| (at, class_of(c))).chain([(text.len(), Class::Gap)])
    {
        if next != class {
            match class {
                Class::Identifier => identifier(&text[start..at], purpose, &mut buffer, &mut emit),
                Class::Unspaced => unspaced(&text[start..at], purpose, &mut emit),
                Class::Gap => {}
            }
            (start, class) = (at, next);
        }
    }
}

fn identifier(text: &str, purpose: Purpose, joined: &mut String, emit: &mut impl FnMut(&str)) {
    if text.len() > MAX_IDENTIFIER_BYTES {
        return;
    }
    joined.clear();
    let mut parts = 0;
    for mut rest in text.split('_') {
        while !rest.is_empty() {
            let part;
            (part, rest) = rest.split_at(first_hump(rest));
            let start = joined.len();
            push_lowercase(joined, part);
            emit(&joined[start..]);
            short_form(&joined[start..], purpose).into_iter().for_each(&mut *emit);
            parts += 1;
        }
    }
    if parts > 1 {
        emit(joined);
        short_form(joined, purpose).into_iter().for_each(emit);
    }
}

/// What people also search by: `3ba159b` for a commit's hash, and `oauth` for `oauth2`.
fn short_form(word: &str, purpose: Purpose) -> Option<&str> {
    let first_digit = word.bytes().position(|byte| byte.is_ascii_digit())?;
    if word.len() > 7
        && word.bytes().all(|byte| byte.is_ascii_hexdigit())
        && word.bytes().any(|byte| byte.is_ascii_alphabetic())
    {
        return Some(&word[..7]);
    }
    (purpose == Purpose::Document && first_digit >= 3).then(|| &word[..first_digit])
}

/// The length of `camel` in `camelCase`, of `HTTP` in `HTTPServer`, and of all of `URLs`.
fn first_hump(text: &str) -> usize {
    let mut previous = ' ';
    for (at, c) in text.char_indices() {
        let starts_word =
            || text[at..].chars().skip(1).take(2).filter(|c| c.is_lowercase()).count() == 2;
        if at > 0 && c.is_uppercase() && (previous.is_lowercase() || starts_word()) {
            return at;
        }
        previous = c;
    }
    text.len()
}

fn unspaced(text: &str, purpose: Purpose, emit: &mut impl FnMut(&str)) {
    let mut previous = None;
    for (at, c) in text.char_indices() {
        let end = at + c.len_utf8();
        if let Some(previous) = previous.replace(at) {
            emit(&text[previous..end]);
        }
        // Between kana, a single kanji is a word.
        let is_kanji = |c: char| c >= '\u{3400}' && !('\u{ac00}'..='\u{d7af}').contains(&c);
        let stands_alone =
            is_kanji(c) && !text[..at].ends_with(is_kanji) && !text[end..].starts_with(is_kanji);
        if purpose == Purpose::Document || stands_alone || c.len_utf8() == text.len() {
            emit(&text[at..end]);
        }
    }
}
