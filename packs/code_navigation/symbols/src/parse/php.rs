//! PHP.

use super::Found;
use crate::Kind;
use crate::tokens::{Class, Tokens};

pub(super) fn parse(tokens: &Tokens<'_>, found: &mut Found<'_>) {
    for at in (0..tokens.len()).filter(|at| tokens.is_word(*at)) {
        if matches!(tokens.before(at), "::" | "->" | "use" | "new" | "function" | "\\") {
            continue;
        }
        let mut name = at + 1;
        let is = |keyword: &str| tokens.text(at).eq_ignore_ascii_case(keyword);
        let types = [Kind::Class, Kind::Interface, Kind::Trait, Kind::Enum];
        let mut types = ["class", "interface", "trait", "enum"].into_iter().zip(types);
        let kind = if let Some((_, kind)) = types.find(|(keyword, _)| is(keyword)) {
            kind
        } else if is("function") {
            name += usize::from(tokens.is(name, "&"));
            if tokens.is(name, "__construct") { Kind::Constructor } else { Kind::Function }
        } else if is("const") {
            name = tokens.ahead(at).find(|at| tokens.is(at + 1, "=")).unwrap_or(usize::MAX);
            Kind::Constant
        } else if is("case") && matches!(tokens.text(at + 2), "=" | ";") {
            Kind::Variant
        } else {
            if is("define") && tokens.is(at + 1, "(") && tokens.has_class(at + 2, Class::Literal) {
                let name = tokens.text(at + 2).trim_matches(['\'', '"']);
                found.add(Kind::Constant, at + 2, at + 1).name = name.into();
            } else if is("public") || is("protected") || is("private") {
                property(tokens, at, found);
            }
            continue;
        };
        if tokens.is_word(name) && !tokens.text(name).starts_with('$') {
            found.add(kind, name, tokens.body_or_end(name).unwrap_or(name));
        }
    }
}

fn property(tokens: &Tokens<'_>, modifier: usize, found: &mut Found<'_>) {
    let is_signature = |at: &usize| !matches!(tokens.text(*at), "function" | "const" | ";" | "{");
    let mut signature = tokens.ahead(modifier).take(12).take_while(is_signature);
    if let Some(name) = signature.find(|at| tokens.text(*at).starts_with('$')) {
        found.add(Kind::Field, name, tokens.statement_end(name)).name.remove(0);
    }
}
