//! Tells HTML from what only looks like it: `<TBD>`, `--out <file>` and `List<String>`.

use std::collections::HashSet;

/// These need no closing tag.
const UNPAIRED: [&str; 8] = ["br", "hr", "wbr", "p", "li", "tr", "td", "th"];

/// The names of the elements that a document closes.
#[derive(Default)]
pub(crate) struct Html(HashSet<String>);

fn name_of(tag: &str) -> &str {
    tag.split(|c: char| !c.is_ascii_alphanumeric() && c != '-').next().unwrap_or_default()
}

impl Html {
    pub(crate) fn of(source: &str) -> Self {
        Self(source.split("</").skip(1).map(|tag| name_of(tag).to_owned()).collect())
    }

    /// `tag` is what follows the `<`.
    fn is_markup(&self, tag: &str) -> bool {
        let (name, inside) = (name_of(tag), tag.split(['<', '>']).next().unwrap_or_default());
        let is_element = || {
            self.0.contains(name)
                || UNPAIRED.iter().any(|own| own.eq_ignore_ascii_case(name))
                || (inside[name.len()..].starts_with(char::is_whitespace) && inside.contains('='))
                || inside.ends_with('/')
        };
        tag.starts_with(['/', '!'])
            || (name.starts_with(|c: char| c.is_ascii_alphabetic()) && is_element())
    }

    /// Tags and comments each leave a space, and their line breaks.
    pub(crate) fn without_tags(&self, html: &str) -> String {
        let (mut text, mut rest) = (String::new(), html);
        while let Some((before, tag)) = rest.split_once('<') {
            text.push_str(before);
            if !self.is_markup(tag) {
                text.push('<');
                rest = tag;
                continue;
            }
            let (inside, after) = tag
                .split_once(if tag.starts_with("!--") { "-->" } else { ">" })
                .unwrap_or((tag, ""));
            text.push(' ');
            text.extend(inside.matches('\n'));
            rest = after;
        }
        text + rest
    }
}

/// Where the links and images in a piece of HTML lead.
pub(crate) fn targets(html: &str) -> impl Iterator<Item = &str> {
    let html = if html.trim_start().starts_with("<!--") { "" } else { html };
    let values = [" href=", " src="].into_iter().flat_map(move |name| html.split(name).skip(1));
    values.filter_map(|value| value.split(['"', '\'', ' ', '>']).find(|part| !part.is_empty()))
}
