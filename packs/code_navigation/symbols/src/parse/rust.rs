//! Rust. Items inside a macro's call count, since that is where many crates keep them.

use super::Found;
use crate::Kind;
use crate::tokens::Tokens;

pub(super) fn parse(tokens: &Tokens<'_>, found: &mut Found<'_>) {
    for at in (0..tokens.len()).filter(|at| tokens.is_word(*at) && tokens.before(*at) != "$") {
        let mut name = at + 1;
        let kind = match tokens.text(at) {
            "fn" => Kind::Function,
            "struct" => Kind::Struct,
            "enum" => Kind::Enum,
            "union" if matches!(tokens.text(at + 2), "{" | "<") => Kind::Union,
            "trait" => Kind::Trait,
            "type" => Kind::Type,
            "mod" => Kind::Module,
            "const" | "static" if !matches!(tokens.before(at), "<" | "," | "*") => {
                name += usize::from(matches!(tokens.text(name), "mut" | "ref"));
                if !tokens.is(name + 1, ":") || tokens.is(name, "_") {
                    continue;
                }
                Kind::Constant
            }
            "macro_rules" if tokens.is(at + 1, "!") && tokens.is_word(at + 2) => {
                found.add(Kind::Macro, at + 2, at + 3);
                continue;
            }
            "impl" if matches!(tokens.before(at), "" | "}" | "{" | ";" | "]" | "unsafe") => {
                implementation(tokens, at, found);
                continue;
            }
            _ => continue,
        };
        if !tokens.is_word(name) {
            continue;
        }
        let last = match kind {
            Kind::Constant | Kind::Type => tokens.ahead(name).find(|at| tokens.is(*at, ";")),
            _ => tokens.body_or_end(tokens.past_angles(name + 1)),
        };
        let last = last.unwrap_or(name);
        found.add(kind, name, last);
        match kind {
            _ if !tokens.is(last, "{") => {}
            Kind::Enum => found.add_items(Kind::Variant, last),
            Kind::Struct | Kind::Union => found.add_items(Kind::Field, last),
            _ => {}
        }
    }
}

fn implementation(tokens: &Tokens<'_>, keyword: usize, found: &mut Found<'_>) {
    let (mut name, mut resume) = (None, keyword + 1);
    for at in tokens.ahead(keyword) {
        match tokens.text(at) {
            _ if at < resume => {}
            "<" => resume = tokens.past_angles(at),
            "{" | "where" => {
                name.zip(tokens.body_or_end(at))
                    .map(|(name, body)| found.add(Kind::Impl, name, body));
                return;
            }
            ";" => return,
            "for" | "dyn" | "mut" => {}
            _ if tokens.is_word(at) && tokens.before(at) != "+" => name = Some(at),
            _ => {}
        }
    }
}
