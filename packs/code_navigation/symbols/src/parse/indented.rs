//! Python, whose blocks end with their indentation, and Ruby, whose `end` is found by it.

use super::{Found, constant_or, last_part, owner_of};
use crate::Kind;
use crate::tokens::{Class, Tokens};

/// The definitions whose end has not been seen: their place in `Found`, and their indentation.
#[derive(Default)]
struct Blocks(Vec<(usize, usize)>);

impl Blocks {
    fn open(&mut self, found: &Found<'_>, indentation: usize) {
        self.0.push((found.list.len() - 1, indentation));
    }

    /// Ends those that are indented this far or further at the token `last`.
    fn close(&mut self, found: &mut Found<'_>, indentation: usize, last: usize) {
        while let Some((at, _)) = self.0.pop_if(|(_, own)| *own >= indentation) {
            (found.list[at].extent.1, found.list[at].lines.1) =
                (last, found.tokens.last_line(last));
        }
    }

    fn innermost(&self, found: &Found<'_>) -> Option<Kind> {
        self.0.last().map(|(at, _)| found.list[*at].kind)
    }
}

fn indentation_of(tokens: &Tokens<'_>, at: usize) -> usize {
    let before = tokens.source.as_bytes()[..tokens.list[at].start as usize].iter().rev();
    before.take_while(|byte| matches!(byte, b' ' | b'\t')).count()
}

pub(super) fn python(tokens: &Tokens<'_>, found: &mut Found<'_>) {
    let mut blocks = Blocks::default();
    for first in (0..tokens.len()).filter(|at| tokens.starts_line(*at)) {
        let at = first + usize::from(tokens.is(first, "async"));
        // These two cannot stand in brackets, so they count even after one that was left open.
        let is_block = matches!(tokens.text(at), "def" | "class") && tokens.is_word(at + 1);
        let is_continued = tokens.enclosure(first).is_some()
            || tokens.list[first].partner < first
            || tokens.before(first) == "\\";
        if is_continued && !is_block {
            continue;
        }
        let indentation = indentation_of(tokens, first);
        blocks.close(found, indentation, first.saturating_sub(1));
        let outer = blocks.innermost(found);
        if is_block {
            let kind = match (tokens.text(at), tokens.text(at + 1)) {
                ("class", _) => Kind::Class,
                (_, "__init__") => Kind::Constructor,
                _ => Kind::Function,
            };
            found.add(kind, at + 1, at + 1);
            blocks.open(found, indentation);
        } else if tokens.is(at, "type") && tokens.is_word(at + 1) {
            found.add(Kind::Type, at + 1, tokens.statement_end(at + 1));
        } else if is_assigned(tokens, at) {
            let kind = match outer {
                _ if tokens.is(at + 2, "lambda") => Kind::Function,
                Some(Kind::Class) => Kind::Field,
                Some(_) => continue,
                None => constant_or(Kind::Variable, tokens.text(at)),
            };
            found.add(kind, at, tokens.statement_end(at));
        }
    }
    blocks.close(found, 0, tokens.len().saturating_sub(1));
}

fn is_assigned(tokens: &Tokens<'_>, name: usize) -> bool {
    let is_annotated = tokens.is(name + 1, ":")
        && !tokens.starts_line(name + 2)
        && !matches!(tokens.text(name), "else" | "try" | "finally" | "except" | "lambda");
    tokens.is_word(name) && (tokens.is(name + 1, "=") || is_annotated)
}

pub(super) fn ruby(tokens: &Tokens<'_>, found: &mut Found<'_>) {
    let (mut blocks, mut indentation) = (Blocks::default(), 0);
    for at in 0..tokens.len() {
        let starts_line = tokens.starts_line(at);
        if starts_line {
            indentation = indentation_of(tokens, at);
        }
        if !tokens.is_word(at) || matches!(tokens.before(at), "." | "::") || tokens.is(at + 1, ":")
        {
            continue;
        }
        let rest_of_line = || tokens.ahead(at + 1).take_while(|at| !tokens.starts_line(*at));
        match tokens.text(at) {
            "end" if starts_line => blocks.close(found, indentation, at),
            keyword @ ("def" | "class" | "module") => {
                if keyword != "def" && !tokens.is_word(at + 1) {
                    continue;
                }
                if starts_line {
                    blocks.close(found, indentation + 1, at.saturating_sub(1));
                }
                let name = last_part(tokens, at + 1, &[".", "::"]);
                // `def self.[]`.
                let name = name + 2 * usize::from(tokens.is(name + 1, "."));
                let (text, after) = ruby_name(tokens, name);
                let kind = match (keyword, text) {
                    ("class", _) => Kind::Class,
                    ("module", _) => Kind::Module,
                    (_, "initialize") => Kind::Constructor,
                    _ if blocks.innermost(found).is_some() => Kind::Method,
                    _ => Kind::Function,
                };
                let body = if tokens.is(after, "(") { tokens.after(after) } else { after };
                let last = match rest_of_line().filter(|at| tokens.is(*at, "end")).last() {
                    None if tokens.is(body, "=") => Some(tokens.statement_end(body)),
                    end => end,
                };
                let definition = found.add(kind, name, last.unwrap_or(name));
                definition.name = text.into();
                definition.owner = owner_of(tokens, name, &[".", "::"]);
                if last.is_none() {
                    blocks.open(found, indentation);
                }
            }
            maker @ ("attr_reader" | "attr_writer" | "attr_accessor" | "alias" | "alias_method"
            | "define_method" | "scope")
                if starts_line && !tokens.starts_line(at + 1) =>
            {
                let (kind, count) =
                    if maker.starts_with("attr") { (Kind::Field, 99) } else { (Kind::Method, 1) };
                let first = at + 1 + usize::from(tokens.is(at + 1, "("));
                let is_name = |at: &usize| {
                    tokens.is_word(*at) && (maker == "alias" || tokens.text(*at).starts_with(':'))
                };
                let names = (first..).step_by(2).take(count).take_while(is_name);
                for name in names.take_while(|name| *name == first || tokens.before(*name) == ",") {
                    found.add(kind, name, name).name = tokens.text(name).replace(':', "");
                }
            }
            name if starts_line
                && name.starts_with(char::is_uppercase)
                && tokens.is(at + 1, "=") =>
            {
                let is_class = matches!(tokens.text(at + 2), "Struct" | "Class" | "Data");
                let kind = if is_class { Kind::Class } else { Kind::Constant };
                found.add(kind, at, tokens.statement_end(at));
            }
            _ => {}
        }
    }
    blocks.close(found, 0, tokens.len().saturating_sub(1));
}

/// A method's name, which may be `size=`, `[]` or `<=>`, and the token after it.
fn ruby_name<'a>(tokens: &Tokens<'a>, first: usize) -> (&'a str, usize) {
    let Some(start) = tokens.list.get(first) else { return ("", first) };
    let joins = |at: &usize| {
        tokens.has_class(*at, Class::Mark)
            && tokens.list[*at].start == tokens.list[at - 1].end
            && !matches!(tokens.text(*at), "(" | ";")
            && (!tokens.is_word(first) || tokens.is(*at, "="))
    };
    let last = (first + 1..first + 4).take_while(joins).last().unwrap_or(first);
    let name = tokens.source.get(start.start as usize..tokens.list[last].end as usize);
    (name.unwrap_or_default(), last + 1)
}
