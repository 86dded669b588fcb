//! JavaScript and TypeScript.

use std::collections::BTreeSet;

use super::{Found, last_part, owner_of};
use crate::Kind;
use crate::tokens::{Class, Tokens};

const MODIFIERS: &[&str] = &[
    "static",
    "async",
    "get",
    "set",
    "public",
    "private",
    "protected",
    "readonly",
    "abstract",
    "override",
    "declare",
    "accessor",
    "*",
];
/// What looks like a method when parentheses and a block follow it.
const STATEMENTS: &[&str] =
    &["if", "for", "while", "switch", "catch", "with", "function", "return", "await", "async"];

pub(super) fn parse(tokens: &Tokens<'_>, found: &mut Found<'_>) {
    // The braces that hold the members of a class or an interface.
    let mut bodies = BTreeSet::new();
    for at in 0..tokens.len() {
        let is_quoted_key = tokens.text(at).starts_with(['"', '\''])
            && matches!(tokens.before(at), "{" | ",")
            && matches!(tokens.text(at + 1), ":" | "(");
        if !tokens.is_word(at) && !is_quoted_key {
            continue;
        }
        let before = found.list.len();
        let is_in_body = tokens.enclosure(at).is_some_and(|open| bodies.contains(&open));
        if is_in_body && starts_member(tokens, at) {
            member(tokens, at, found);
        } else if tokens.before(at) == "." || declaration(tokens, at, &mut bodies, found).is_none()
        {
            binding(tokens, at, found);
        }
        if is_quoted_key && let Some(added) = found.list.get_mut(before) {
            added.name = added.name.trim_matches(['"', '\'']).into();
        }
    }
}

/// What a keyword at `at` declares.
fn declaration(
    tokens: &Tokens<'_>,
    at: usize,
    bodies: &mut BTreeSet<usize>,
    found: &mut Found<'_>,
) -> Option<()> {
    let mut name = at + 1;
    let is_named = tokens.is_word(name) && !tokens.starts_line(name);
    let (kind, last) = match tokens.text(at) {
        "function" => {
            name += usize::from(tokens.is(name, "*"));
            let parameters = tokens.past_angles(name + 1);
            (tokens.is_word(name) && tokens.is(parameters, "(")).then_some(())?;
            match body_after(tokens, parameters) {
                Some(body) => (Kind::Function, body),
                None => (Kind::Declaration, tokens.statement_end(parameters)),
            }
        }
        keyword @ ("class" | "interface") if is_named || tokens.is(name, "{") => {
            let body = brace_after(tokens, name)?;
            bodies.insert(body);
            (is_named && !matches!(tokens.text(name), "extends" | "implements")).then_some(())?;
            (if keyword == "class" { Kind::Class } else { Kind::Interface }, body)
        }
        "enum" if is_named && tokens.is(name + 1, "{") => {
            found.add_items(Kind::Variant, name + 1);
            (Kind::Enum, name + 1)
        }
        "type" if is_named && tokens.is(past_type_parameters(tokens, name + 1), "=") => {
            let equals = past_type_parameters(tokens, name + 1);
            if tokens.is(equals + 1, "{") {
                bodies.insert(equals + 1);
            }
            (Kind::Type, tokens.statement_end(equals))
        }
        "namespace" | "module" if is_named => {
            name = last_part(tokens, name, &["."]);
            (Kind::Module, Some(name + 1).filter(|body| tokens.is(*body, "{"))?)
        }
        _ => return None,
    };
    found.add(kind, name, last);
    Some(())
}

fn past_type_parameters(tokens: &Tokens<'_>, at: usize) -> usize {
    tokens.past_angles(at + usize::from(tokens.is(at, "?") || tokens.is(at, "!")))
}

/// The first of `wanted` that is not part of the type which starts at `from`.
fn past_type(tokens: &Tokens<'_>, from: usize, wanted: &str) -> Option<usize> {
    let mut resume = from;
    for at in tokens.ahead(from) {
        let expects_type = matches!(tokens.before(at), ":" | "|" | "&" | "=>" | "?" | "is");
        match tokens.text(at) {
            _ if at < resume || (expects_type && !tokens.is(at, "<")) => {}
            text if text == wanted => return Some(at),
            "<" => resume = tokens.past_angles(at),
            ";" | "=" => return None,
            "," if wanted != "{" => return None,
            "extends" | "implements" => {}
            _ if tokens.starts_line(at) && tokens.is_word(at) && at > from => {
                matches!(tokens.before(at), "," | "extends" | "implements").then_some(())?;
            }
            _ => {}
        }
    }
    None
}

fn brace_after(tokens: &Tokens<'_>, from: usize) -> Option<usize> {
    past_type(tokens, from, "{")
}

/// The block after a list of parameters and any return type.
fn body_after(tokens: &Tokens<'_>, parameters: usize) -> Option<usize> {
    let next = tokens.after(parameters);
    match tokens.text(next) {
        "{" => Some(next),
        ":" => brace_after(tokens, next),
        _ => None,
    }
}

/// The kind and last token of the value at `at`, if it is a function or a class.
fn callable(tokens: &Tokens<'_>, at: usize) -> Option<(Kind, usize)> {
    let at = tokens.past_angles(at + usize::from(tokens.is(at, "async")));
    let arrow = match tokens.text(at) {
        "function" => {
            let parameters = tokens.ahead(at).find(|at| tokens.is(*at, "("))?;
            return Some((Kind::Function, body_after(tokens, parameters)?));
        }
        "class" => return Some((Kind::Class, brace_after(tokens, at + 1)?)),
        "(" if tokens.is(tokens.after(at), ":") => past_type(tokens, tokens.after(at), "=>")?,
        _ => tokens.after(at),
    };
    tokens.is(arrow, "=>").then(|| (Kind::Function, tokens.statement_end(arrow)))
}

fn starts_member(tokens: &Tokens<'_>, at: usize) -> bool {
    let before = tokens.before(at);
    let follows_a_value =
        !tokens.has_class(at - 1, Class::Mark) || matches!(before, ")" | "]" | ">");
    matches!(before, "{" | "}" | ";" | ",")
        || MODIFIERS.contains(&before)
        || (follows_a_value && (tokens.starts_line(at) || before == ")"))
}

fn member(tokens: &Tokens<'_>, name: usize, found: &mut Found<'_>) {
    let next = past_type_parameters(tokens, name + 1);
    let (kind, last) = match tokens.text(next) {
        "(" if tokens.is(name, "constructor") => (Kind::Constructor, body_after(tokens, next)),
        "(" => (Kind::Method, body_after(tokens, next)),
        ":" | "=" | ";" => {
            match past_type(tokens, next, "=").and_then(|at| callable(tokens, at + 1)) {
                Some((kind, last)) => (kind, Some(last)),
                None if tokens.is(next, ";") => (Kind::Field, Some(name)),
                None => (Kind::Field, None),
            }
        }
        _ => return,
    };
    found.add(kind, name, last.unwrap_or_else(|| tokens.statement_end(next)));
}

/// A name that is given a function, a method of an object, or a variable of the module.
fn binding(tokens: &Tokens<'_>, name: usize, found: &mut Found<'_>) -> Option<()> {
    let before = tokens.before(name);
    let is_declared = matches!(before, "const" | "let" | "var");
    let is_in_braces = tokens.enclosure(name).is_some_and(|open| tokens.is(open, "{"));
    let is_key = is_in_braces && (matches!(before, "{" | ",") || MODIFIERS.contains(&before));
    let value = match tokens.text(name + 1) {
        // After a colon it is the type of what is declared.
        "=" if !matches!(before, ":" | "|" | "&") => name + 2,
        ":" if is_declared => past_type(tokens, name + 1, "=").map_or(name + 1, |at| at + 1),
        ":" if is_key => name + 2,
        "(" | "<" if is_key && !STATEMENTS.contains(&tokens.text(name)) => {
            let parameters = Some(tokens.past_angles(name + 1)).filter(|at| tokens.is(*at, "("))?;
            found.add(Kind::Method, name, body_after(tokens, parameters)?);
            return Some(());
        }
        _ => return None,
    };
    // A wrapper, such as `memo(() => …)`, still makes a function.
    let wrapped = || {
        let call = tokens.past_angles(last_part(tokens, value, &["."]) + 1);
        let wrappers = ["useCallback", "memo", "forwardRef", "debounce", "throttle"];
        let is_wrapper = wrappers.contains(&tokens.text(last_part(tokens, value, &["."])));
        (is_wrapper && tokens.is(call, "(")).then_some((Kind::Function, call))
    };
    if let Some((kind, last)) = callable(tokens, value).or_else(wrapped) {
        let own_name = tokens.text(value + 1 + usize::from(tokens.is(value, "async")));
        // A default for a parameter defines nothing, and a named function is found by its keyword.
        let is_parameter = before != "." && tokens.enclosure(name).is_some() && !is_in_braces;
        if !is_parameter && own_name != tokens.text(name) && !tokens.is(name, "exports") {
            found.add(kind, name, last).owner = owner_of(tokens, name, &["."]);
        }
    } else if is_declared
        && !tokens.is(value, "require")
        && (tokens.enclosure(name).is_none() || tokens.before(name - 1) == "export")
    {
        let kind = if before == "const" { Kind::Constant } else { Kind::Variable };
        found.add(kind, name, tokens.statement_end(value - 1));
    }
    Some(())
}
