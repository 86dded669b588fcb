//! The shells of the Bourne family.

use super::{Found, is_shouted};
use crate::Kind;
use crate::tokens::Tokens;

pub(super) fn parse(tokens: &Tokens<'_>, found: &mut Found<'_>) {
    let starts_command = |at: usize| {
        tokens.starts_line(at)
            || matches!(tokens.before(at), ";" | "&" | "|" | "{" | "then" | "else" | "do")
    };
    for name in (0..tokens.len()).filter(|at| tokens.is_word(*at)) {
        let has_parentheses = tokens.is(name + 1, "(") && tokens.is(name + 2, ")");
        let has_keyword = tokens.before(name) == "function" && starts_command(name - 1);
        if has_keyword || (has_parentheses && starts_command(name)) {
            found.add(Kind::Function, name, name + if has_parentheses { 3 } else { 1 });
        } else if tokens.is(name + 1, "=")
            && tokens.enclosure(name).is_none()
            && is_shouted(tokens.text(name))
            && (tokens.starts_line(name) || matches!(tokens.before(name), "export" | "readonly"))
        {
            found.add(Kind::Variable, name, name);
        }
    }
}
