//! Go.

use super::Found;
use crate::Kind;
use crate::tokens::Tokens;

pub(super) fn parse(tokens: &Tokens<'_>, found: &mut Found<'_>) {
    for at in (0..tokens.len()).filter(|at| tokens.is_word(*at)) {
        let is_top = || tokens.enclosure(at).is_none();
        let kind = match tokens.text(at) {
            "func" if tokens.starts_line(at) || tokens.before(at) == ";" => {
                function(tokens, at + 1, found);
                continue;
            }
            "type" => Kind::Type,
            "const" if is_top() => Kind::Constant,
            "var" if is_top() => Kind::Variable,
            _ => continue,
        };
        if tokens.is(at + 1, "(") {
            lines_in(tokens, at + 1).for_each(|name| specification(tokens, kind, name, found));
        } else if tokens.is_word(at + 1) {
            specification(tokens, kind, at + 1, found);
        }
    }
}

/// The words that start the lines directly inside a bracket.
fn lines_in(tokens: &Tokens<'_>, open: usize) -> impl Iterator<Item = usize> {
    tokens.siblings(open + 1).filter(move |at| {
        let is_continued = matches!(tokens.before(*at), "+" | "|" | "," | "=" | "." | "&");
        let starts = tokens.starts_line(*at) || *at == open + 1 || tokens.before(*at) == ";";
        tokens.is_word(*at) && starts && !is_continued
    })
}

fn end_of_line(tokens: &Tokens<'_>, at: usize) -> usize {
    let rest = tokens.ahead(at).skip(1);
    rest.take_while(|at| !tokens.starts_line(*at) && !tokens.is(*at, ";")).last().unwrap_or(at)
}

fn function(tokens: &Tokens<'_>, first: usize, found: &mut Found<'_>) {
    let has_receiver = tokens.is(first, "(");
    let name = if has_receiver { tokens.after(first) } else { first };
    if tokens.is_word(name)
        && !tokens.is(name, "func")
        && matches!(tokens.text(name + 1), "(" | "[")
    {
        let function = found.add(Kind::Function, name, end_of_line(tokens, name));
        if has_receiver {
            let receiver = tokens.ahead(first + 1).filter(|at| tokens.is_word(*at)).last();
            function.owner = receiver.map(|at| tokens.text(at)).unwrap_or_default().into();
        }
    }
}

fn specification(tokens: &Tokens<'_>, kind: Kind, name: usize, found: &mut Found<'_>) {
    let last = end_of_line(tokens, name);
    let kind = match (kind, tokens.before(last)) {
        (Kind::Type, "struct") => Kind::Struct,
        (Kind::Type, "interface") => Kind::Interface,
        _ => kind,
    };
    names(tokens, kind, name, found);
    if matches!(kind, Kind::Struct | Kind::Interface) {
        for member in lines_in(tokens, last) {
            match tokens.text(member + 1) {
                // An embedded type defines nothing.
                "." | "}" | "|" => {}
                _ if tokens.starts_line(member + 1) => {}
                "(" if kind == Kind::Interface => names(tokens, Kind::Method, member, found),
                _ if kind == Kind::Struct => names(tokens, Kind::Field, member, found),
                _ => {}
            }
        }
    }
}

/// Each of `a, b, c`.
fn names(tokens: &Tokens<'_>, kind: Kind, mut name: usize, found: &mut Found<'_>) {
    while tokens.is(name + 1, ",") && tokens.is_word(name + 2) {
        found.add(kind, name, name);
        name += 2;
    }
    if !tokens.is(name, "_") {
        found.add(kind, name, end_of_line(tokens, name));
    }
}
