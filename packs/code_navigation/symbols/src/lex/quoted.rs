//! Strings, characters and patterns.

use super::{Lexer, is_word_byte};
use crate::Language::{C, CSharp, Cpp, Go, Java, Php, Python, Ruby, Rust, Shell};
use crate::tokens::Class;

/// How a kind of string is read.
#[derive(Clone, Copy)]
pub(super) struct Quoting {
    pub(super) has_escapes: bool,
    pub(super) spans_lines: bool,
    /// What opens code inside it; each ends with the opening bracket.
    pub(super) holes: &'static [&'static [u8]],
}

const ONE_LINE: Quoting = Quoting { has_escapes: true, spans_lines: false, holes: &[] };
pub(super) const ESCAPED: Quoting = Quoting { spans_lines: true, ..ONE_LINE };
pub(super) const RAW: Quoting = Quoting { has_escapes: false, ..ESCAPED };

impl Lexer<'_> {
    /// Moves past a literal if one starts here.
    pub(super) fn literal(&mut self) -> Option<Class> {
        let found = match self.language {
            Ruby => self.ruby_literal(),
            Shell => self.shell_literal(),
            Php if self.rest().starts_with(b"<<<") => self.heredoc_opener(3),
            language if language.is_ecmascript() && self.peek(0) == b'/' => {
                self.expects_value() && self.pattern()
            }
            _ => self.string(),
        };
        found.then_some(Class::Literal)
    }

    fn string(&mut self) -> bool {
        let letters: &[u8] = match self.language {
            C | Cpp => b"LuU8R",
            CSharp => b"@$",
            Python => b"rbfutRBFUT",
            Rust => b"rbc",
            _ => b"",
        };
        let prefix = self.rest().iter().take(3).take_while(|byte| letters.contains(byte)).count();
        let (prefix, rest) = self.rest().split_at(prefix);
        let has = |letter: u8| prefix.iter().any(|own| own.eq_ignore_ascii_case(&letter));
        let Some(&quote @ (b'"' | b'\'' | b'`' | b'#')) = rest.first() else { return false };
        let is_triple = rest.starts_with(&[quote; 3]);
        let holes: &[&[u8]] = if has(b'$') || has(b'f') { &[b"{"] } else { &[] };
        let (opener, quoting) = match (self.language, quote) {
            (Rust, b'#' | b'"') if has(b'r') => return self.rust_raw_string(prefix.len()),
            (_, b'#') => return false,
            (C | Cpp, b'"') if has(b'r') => return self.cpp_raw_string(prefix.len()),
            (Rust, b'\'') if is_lifetime(rest) => (0, ONE_LINE),
            (Rust, b'"') => (1, ESCAPED),
            (Php, b'"') => (1, Quoting { holes: &[b"{$"], ..ESCAPED }),
            (Php, _) => (1, ESCAPED),
            (Go, b'`') => (1, RAW),
            (language, b'`') if language.is_ecmascript() => {
                (1, Quoting { holes: &[b"${"], ..ESCAPED })
            }
            (_, b'`') => return false,
            (CSharp, b'"') if has(b'@') => (1, Quoting { holes, ..RAW }),
            (CSharp, b'"') if is_triple => (self.run_of(prefix.len(), |byte| byte == b'"'), RAW),
            (Python, _) | (Java, b'"') if is_triple => (3, ESCAPED),
            _ => (1, Quoting { holes, ..ONE_LINE }),
        };
        if opener == 0 {
            self.at += prefix.len() + 1 + self.run_of(prefix.len() + 1, is_word_byte);
        } else {
            self.at += prefix.len() + opener;
            self.quoted(&rest[..opener], quoting);
        }
        true
    }

    fn rust_raw_string(&mut self, prefix: usize) -> bool {
        let hashes = self.run_of(prefix, |byte| byte == b'#');
        if self.peek(prefix + hashes) != b'"' || hashes > 255 {
            return false;
        }
        self.at += prefix + hashes + 1;
        self.skip_past(&[&b"\""[..], &b"#".repeat(hashes)].concat());
        true
    }

    fn cpp_raw_string(&mut self, prefix: usize) -> bool {
        let rest = &self.rest()[prefix + 1..];
        let Some(tag) = rest.iter().take(17).position(|byte| *byte == b'(') else { return false };
        self.at += prefix + tag + 2;
        self.skip_past(&[b")", &rest[..tag], b"\""].concat());
        true
    }

    /// From inside a string, moves past `closer`.
    pub(super) fn quoted(&mut self, closer: &[u8], quoting: Quoting) {
        while let rest @ [byte, ..] = self.rest() {
            match byte {
                b'\\' if quoting.has_escapes => self.escape(),
                b'\n' if !quoting.spans_lines => return,
                // A verbatim C# string doubles its quotes, and any that has holes its braces.
                b'"' if self.language == CSharp && !quoting.has_escapes && closer.len() == 1 => {
                    self.at += 1;
                    if self.peek(0) != b'"' {
                        return;
                    }
                    self.at += 1;
                }
                b'{' if self.peek(1) == b'{' && quoting.holes == [b"{"] => self.at += 2,
                _ if *byte == closer[0] && rest.starts_with(closer) => {
                    return self.at += closer.len();
                }
                _ => match quoting.holes.iter().find(|hole| rest.starts_with(hole)) {
                    Some(hole) => self.hole(hole, quoting.spans_lines),
                    None => self.at += 1,
                },
            }
        }
        self.ran_out = true;
    }

    pub(super) fn escape(&mut self) {
        self.at += if self.peek(1) == b'\r' && self.peek(2) == b'\n' { 3 } else { 2 };
    }

    /// Moves past `/…/` if it closes on its line.
    pub(super) fn pattern(&mut self) -> bool {
        if self.at < self.unclosed_until {
            return false;
        }
        let (mut length, mut in_class) = (1, false);
        loop {
            match self.peek(length) {
                0 | b'\n' => break,
                b'\\' => length += 1,
                b'[' => in_class = true,
                b']' => in_class = false,
                b'/' if !in_class => {
                    self.at += length + 1;
                    return true;
                }
                _ => {}
            }
            length += 1;
        }
        self.unclosed_until = self.at + length;
        false
    }
}

/// `'a`, and not `'a'`.
fn is_lifetime(text: &[u8]) -> bool {
    let length = text[1..].iter().take_while(|byte| is_word_byte(**byte)).count();
    length > 0 && text.get(1 + length) != Some(&b'\'')
}
