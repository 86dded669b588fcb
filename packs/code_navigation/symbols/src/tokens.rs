//! A file's tokens, and moving among them. Asking beyond either end gives an empty token.

use crate::Language;

/// No signature has more tokens outside its brackets. The bound keeps broken files linear.
pub(crate) const LOOKAHEAD: usize = 300;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Class {
    Word,
    /// A string, number, pattern or the text of an element.
    Literal,
    /// Punctuation.
    Mark,
    /// A whole line for the preprocessor.
    Directive,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Token {
    pub(crate) class: Class,
    pub(crate) starts_line: bool,
    pub(crate) start: u32,
    pub(crate) end: u32,
    pub(crate) line: u32,
    /// The other bracket of a pair, or the token itself.
    pub(crate) partner: usize,
    /// The bracket that it lies in, or `usize::MAX`.
    pub(crate) enclosure: usize,
}

pub(crate) struct Tokens<'a> {
    pub(crate) language: Language,
    pub(crate) source: &'a str,
    pub(crate) list: Vec<Token>,
}

impl<'a> Tokens<'a> {
    pub(crate) fn len(&self) -> usize {
        self.list.len()
    }

    pub(crate) fn text(&self, at: usize) -> &'a str {
        let text = |token: &Token| self.source.get(token.start as usize..token.end as usize);
        self.list.get(at).and_then(text).unwrap_or_default()
    }

    pub(crate) fn is(&self, at: usize, text: &str) -> bool {
        self.text(at) == text
    }

    pub(crate) fn before(&self, at: usize) -> &'a str {
        self.text(at.wrapping_sub(1))
    }

    pub(crate) fn has_class(&self, at: usize, class: Class) -> bool {
        self.list.get(at).is_some_and(|token| token.class == class)
    }

    pub(crate) fn is_word(&self, at: usize) -> bool {
        self.has_class(at, Class::Word)
    }

    pub(crate) fn starts_line(&self, at: usize) -> bool {
        self.list.get(at).is_none_or(|token| token.starts_line)
    }

    pub(crate) fn enclosure(&self, at: usize) -> Option<usize> {
        self.list.get(at).map(|token| token.enclosure).filter(|open| *open != usize::MAX)
    }

    /// The bracket that closes the one at `at`; for any other token, itself.
    pub(crate) fn close(&self, at: usize) -> usize {
        self.list.get(at).map_or(at, |token| token.partner.max(at))
    }

    /// The next token at the same depth.
    pub(crate) fn after(&self, at: usize) -> usize {
        self.close(at) + 1
    }

    /// The tokens from `at` to the end of its enclosure, without what lies in brackets.
    pub(crate) fn siblings(&self, at: usize) -> impl Iterator<Item = usize> {
        let all = std::iter::successors(Some(at), |at| Some(self.after(*at)));
        all.take_while(|at| self.list.get(*at).is_some_and(|token| token.partner >= *at))
    }

    pub(crate) fn ahead(&self, at: usize) -> impl Iterator<Item = usize> {
        self.siblings(at).take(LOOKAHEAD)
    }

    /// The token after the type arguments that open at `at`, or `at` if none do.
    pub(crate) fn past_angles(&self, at: usize) -> usize {
        if !self.is(at, "<") {
            return at;
        }
        let mut depth = 0;
        for inner in self.ahead(at) {
            match self.text(inner) {
                "<" => depth += 1,
                ">" if depth == 1 => return inner + 1,
                ">" => depth -= 1,
                ";" => break,
                _ => {}
            }
        }
        at
    }

    /// The `{` or `;` that ends the signature in which `at` lies.
    pub(crate) fn body_or_end(&self, at: usize) -> Option<usize> {
        self.ahead(at).find(|at| matches!(self.text(*at), "{" | ";"))
    }

    /// The last token of a statement, in a language where a line break can end one.
    pub(crate) fn statement_end(&self, at: usize) -> usize {
        let joins = |at: usize| {
            self.has_class(at, Class::Mark)
                && !matches!(self.text(at), "(" | ")" | "[" | "]" | "{" | "}" | "@" | "*" | ">")
        };
        let mut last = self.close(at);
        for next in self.ahead(at).skip(1) {
            if matches!(self.text(next), ";" | ",")
                || (self.starts_line(next) && !joins(last) && !joins(next))
            {
                break;
            }
            last = self.close(next);
        }
        last
    }

    /// The line on which a token ends.
    pub(crate) fn last_line(&self, at: usize) -> u32 {
        let at = at.min(self.len() - 1);
        self.list[at].line + self.text(at).trim_end().matches('\n').count() as u32
    }
}
