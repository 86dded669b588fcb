//! Turns prose and code into search terms, the same way for learnings, tools and source files.
//!
//! Case and accents fold. `snake_case` and `camelCase` give their parts and the joined whole, so
//! either spelling finds the other. Chinese, Japanese, Korean and Thai, whose words are not reliably
//! spaced, give single characters and pairs.

mod fold;
mod split;

use std::borrow::Cow;

use rust_stemmers::{Algorithm, Stemmer};
pub use split::{Purpose, for_each_word};

/// The terms of a document, in order and with repeats.
pub fn terms(text: &str) -> Vec<String> {
    collect(text, Purpose::Document)
}

/// The terms of a query. Repeats stay, because a long query stresses what it is about by them.
pub fn query_terms(text: &str) -> Vec<String> {
    collect(text, Purpose::Query)
}

fn collect(text: &str, purpose: Purpose) -> Vec<String> {
    let mut terms = Vec::new();
    for_each_word(text, purpose, |word| terms.extend(term_of(word).map(Cow::into_owned)));
    terms
}

/// The English stem of a word that [`for_each_word`] gave, unless it is a stop word.
pub fn term_of(word: &str) -> Option<Cow<'_, str>> {
    let is_stop_word = matches!(
        word,
        "a" | "about"
            | "an"
            | "and"
            | "are"
            | "as"
            | "at"
            | "be"
            | "been"
            | "but"
            | "by"
            | "can"
            | "did"
            | "do"
            | "does"
            | "for"
            | "from"
            | "had"
            | "has"
            | "have"
            | "how"
            | "i"
            | "if"
            | "in"
            | "into"
            | "is"
            | "it"
            | "its"
            | "no"
            | "not"
            | "of"
            | "on"
            | "or"
            | "our"
            | "s"
            | "should"
            | "such"
            | "that"
            | "the"
            | "their"
            | "then"
            | "there"
            | "these"
            | "they"
            | "this"
            | "to"
            | "was"
            | "we"
            | "were"
            | "what"
            | "when"
            | "where"
            | "which"
            | "who"
            | "why"
            | "will"
            | "with"
            | "you"
    );
    match word {
        _ if is_stop_word => None,
        _ if word.bytes().all(|byte| byte.is_ascii_lowercase()) => {
            Some(Stemmer::create(Algorithm::English).stem(word))
        }
        _ => Some(word.into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_becomes_folded_stemmed_terms() {
        let cases = [
            ("Retrying the retries", "retri retri"),
            ("parse_args parseArgs", "pars arg parsearg pars arg parsearg"),
            ("HTTPServer utf8 URLs", "http server httpserver utf8 utf url"),
            ("src/main.rs:42", "src main rs 42"),
            ("Café cafe\u{301} Straße Łódź", "cafe cafe strass lodz"),
            ("ＡＰＩ缓存", "api 缓 缓存 存"),
            ("ﾃﾞｰﾀ", "デ デー ー ータ タ"),
            ("__init__ \"NEAR(*)\"", "init near"),
        ];
        for (text, expected) in cases {
            assert_eq!(terms(text).join(" "), expected, "{text}");
        }
    }

    #[test]
    fn a_query_asks_for_pairs_of_ideographs_unless_it_has_only_one() {
        assert_eq!(query_terms("数据库"), ["数据", "据库"]);
        assert_eq!(query_terms("猫"), ["猫"]);
    }
}
