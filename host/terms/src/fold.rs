//! Removes the differences that people do not type when they search.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

/// Keeps case, which splitting still needs.
pub(crate) fn without_accents(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.into();
    }
    // Only these marks are accents. Those of kana and of Indic scripts make another letter.
    let bare = text.nfkd().filter(|c| !('\u{300}'..='\u{36f}').contains(c));
    bare.nfc().collect::<String>().into()
}

pub(crate) fn push_lowercase(word: &mut String, text: &str) {
    if text.is_ascii() {
        return word.extend(text.bytes().map(|byte| char::from(byte.to_ascii_lowercase())));
    }
    for c in text.chars().flat_map(char::to_lowercase) {
        // Letters that Unicode does not decompose.
        match c {
            'ß' => word.push_str("ss"),
            'æ' => word.push_str("ae"),
            'œ' => word.push_str("oe"),
            'ø' => word.push('o'),
            'ł' => word.push('l'),
            'đ' => word.push('d'),
            'ı' => word.push('i'),
            'ς' => word.push('σ'),
            other => word.push(other),
        }
    }
}
