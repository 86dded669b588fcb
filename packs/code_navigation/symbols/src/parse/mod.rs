//! The shapes of definitions, one file for each family of languages.

mod c_family;
mod c_head;
mod ecmascript;
mod go;
mod indented;
mod markdown;
mod php;
mod rust;
mod shell;

use crate::outline::Definition;
use crate::tokens::Tokens;
use crate::{Kind, Language, lex};

pub(crate) fn definitions(language: Language, text: &str) -> Vec<Definition> {
    let parse = match language {
        Language::Markdown => return markdown::headings(text),
        Language::C | Language::Cpp | Language::CSharp | Language::Java => c_family::parse,
        Language::JavaScript | Language::TypeScript | Language::Tsx => ecmascript::parse,
        Language::Go => go::parse,
        Language::Php => php::parse,
        Language::Python => indented::python,
        Language::Ruby => indented::ruby,
        Language::Rust => rust::parse,
        Language::Shell => shell::parse,
    };
    let tokens = lex::tokens(language, text);
    let mut found = Found { tokens: &tokens, list: Vec::new() };
    parse(&tokens, &mut found);
    found.list
}

struct Found<'a> {
    tokens: &'a Tokens<'a>,
    list: Vec<Definition>,
}

impl Found<'_> {
    /// A definition that runs from its name to the token `last`, or to the bracket that closes it.
    fn add(&mut self, kind: Kind, name: usize, last: usize) -> &mut Definition {
        let tokens = self.tokens;
        let (name, last) = (name.min(tokens.len() - 1), tokens.close(last).max(name));
        self.list.push_mut(Definition {
            kind,
            owner: String::new(),
            name: tokens.text(name).trim_start_matches("r#").to_owned(),
            extent: (name, last),
            lines: (tokens.list[name].line, tokens.last_line(last)),
        })
    }

    /// The first name of each item in the comma-separated list that `open` holds.
    fn add_items(&mut self, kind: Kind, open: usize) {
        let tokens = self.tokens;
        let (mut name, mut last, mut resume) = (None, open, open);
        for at in tokens.siblings(open + 1) {
            match tokens.text(at) {
                _ if at < resume => {}
                ";" => break,
                "," => drop(name.take().map(|name| self.add(kind, name, last))),
                "<" => resume = tokens.past_angles(at),
                "pub" => {}
                _ if name.is_none() && tokens.is_word(at) && tokens.before(at) != "@" => {
                    name = Some(at);
                }
                _ => {}
            }
            last = at;
        }
        name.map(|name| self.add(kind, name, last));
    }
}

/// `A.B` for the `c` of `A::B::c`, with any of `separators` between the parts.
fn owner_of(tokens: &Tokens<'_>, mut name: usize, separators: &[&str]) -> String {
    let mut parts = Vec::new();
    while separators.contains(&tokens.before(name))
        && tokens.is_word(name.wrapping_sub(2))
        && parts.len() < 16
    {
        name -= 2;
        parts.insert(0, tokens.text(name));
    }
    parts.retain(|part| !["prototype", "this", "self", "module", "exports"].contains(part));
    parts.join(".")
}

/// The last part of a name such as `A::B::c` that starts at `first`.
fn last_part(tokens: &Tokens<'_>, mut first: usize, separators: &[&str]) -> usize {
    while separators.contains(&tokens.text(first + 1))
        && !tokens.starts_line(first + 1)
        && tokens.is_word(first + 2)
    {
        first += 2;
    }
    first
}

fn is_shouted(name: &str) -> bool {
    name.contains(char::is_uppercase) && !name.contains(char::is_lowercase)
}

fn constant_or(kind: Kind, name: &str) -> Kind {
    if is_shouted(name) { Kind::Constant } else { kind }
}
