//! What stands before the body, initialiser or semicolon of a declaration in C, C++, C# or Java.

use super::is_shouted;
use crate::tokens::{Class, LOOKAHEAD, Tokens};
use crate::{Kind, Language};

/// Words whose parentheses hold no parameters.
const DECORATIONS: &[&str] = &[
    "__attribute__",
    "__attribute",
    "__declspec",
    "alignas",
    "_Alignas",
    "decltype",
    "noexcept",
    "throw",
    "typeof",
    "__typeof__",
    "asm",
    "__asm__",
    "__asm",
    "_Pragma",
    "requires",
    "static_assert",
    "_Static_assert",
    "explicit",
];
/// Words that name nothing, though parentheses may follow them.
const RESERVED: &[&str] = &[
    "if", "for", "while", "switch", "return", "sizeof", "void", "int", "char", "long", "const",
    "static", "else", "do",
];
/// In C#, where a tuple may follow a modifier. Elsewhere, `lock` and `await` are good names.
const RESERVED_IN_CSHARP: &[&str] = &[
    "foreach",
    "catch",
    "new",
    "public",
    "private",
    "protected",
    "internal",
    "async",
    "override",
    "virtual",
    "readonly",
    "abstract",
    "lock",
    "using",
    "fixed",
    "when",
    "await",
];

pub(super) struct Head<'a> {
    tokens: &'a Tokens<'a>,
    /// Without annotations and type arguments; a bracket stands for all that it holds.
    pub(super) parts: Vec<usize>,
    /// The `{`, `;`, `=` or `=>` after it, or where its enclosure ends.
    pub(super) end: usize,
}

pub(super) struct Callable {
    pub(super) name: usize,
    /// For operators and destructors, whose names are several tokens.
    pub(super) spelling: Option<String>,
    pub(super) has_return_type: bool,
}

impl<'a> Head<'a> {
    pub(super) fn read(tokens: &'a Tokens<'a>, mut at: usize, limit: usize) -> Self {
        let language = tokens.language;
        let mut parts: Vec<usize> = Vec::new();
        let mut has_initialisers = false;
        while at < limit && parts.len() < LOOKAHEAD {
            let mut next = tokens.after(at);
            let last = parts.last().map_or("", |last| tokens.text(*last));
            match tokens.text(at) {
                _ if tokens.has_class(at, Class::Directive) => {}
                "operator" if language != Language::Java && language != Language::C => {
                    parts.push(at);
                    let mut first = super::last_part(tokens, at + 1, &["::"]) + 1;
                    if tokens.is_word(first - 1) {
                        first = tokens.past_angles(first);
                    }
                    let parameters = (first..first + 12).find(|at| tokens.is(*at, "("));
                    next = parameters.unwrap_or(next);
                }
                "{" if has_initialisers && (tokens.is_word(at - 1) || tokens.before(at) == ">") => {
                }
                "{" if last == "requires" => {}
                "{" | ";" | "=" | "=>" => break,
                "@" if language == Language::Java && !tokens.is(next, "interface") => {
                    next = super::last_part(tokens, next, &["."]) + 1;
                    next = if tokens.is(next, "(") { tokens.after(next) } else { next };
                }
                "[" if parts.is_empty() || tokens.is(at + 1, "[") => {}
                "<" if tokens.past_angles(at) > at => next = tokens.past_angles(at),
                "template" if language == Language::Cpp => {}
                ":" if matches!(last, "public" | "private" | "protected" | "slots" | "signals") => {
                    parts.clear();
                }
                word if language.is_c() && tokens.is(next, "(") && DECORATIONS.contains(&word) => {
                    next = tokens.after(next);
                }
                text => {
                    has_initialisers |= text == ":"
                        && language == Language::Cpp
                        && matches!(tokens.before(at), ")" | "noexcept");
                    parts.push(at);
                }
            }
            at = next;
        }
        Self { tokens, parts, end: at.min(limit) }
    }

    pub(super) fn text(&self, part: usize) -> &'a str {
        self.parts.get(part).map_or("", |at| self.tokens.text(*at))
    }

    fn word(&self, part: usize) -> Option<usize> {
        self.parts.get(part).copied().filter(|at| self.tokens.is_word(*at))
    }

    pub(super) fn position(&self, text: &str) -> Option<usize> {
        (0..self.parts.len()).find(|part| self.text(*part) == text)
    }

    pub(super) fn has(&self, text: &str) -> bool {
        self.position(text).is_some()
    }

    /// The kind of type that it opens, and its name if it has one.
    pub(super) fn declared_type(&self) -> Option<(Kind, Option<usize>)> {
        let language = self.tokens.language;
        let kind_at = |part: usize| match self.text(part) {
            "enum" => Some(Kind::Enum),
            "class" if language != Language::C => Some(Kind::Class),
            "struct" if language != Language::Java => Some(Kind::Struct),
            "union" if language.is_c() => Some(Kind::Union),
            "interface" if !language.is_c() => Some(Kind::Interface),
            "record" if !language.is_c() && self.word(part + 1).is_some() => Some(Kind::Class),
            _ => None,
        };
        let count = self.position(":").unwrap_or(self.parts.len());
        let (keyword, kind) = (0..count).find_map(|part| Some((part, kind_at(part)?)))?;
        let first = keyword + 1 + usize::from(matches!(self.text(keyword + 1), "class" | "struct"));
        if !language.is_c() {
            return Some((kind, Some(self.word(first)?)));
        }
        // Macros may stand before the name, but parameters after it make a function.
        let mut after =
            (first..count).filter(|part| !matches!(self.text(*part), "final" | "sealed"));
        let is_call = |part: usize| self.text(part) == "(" && !is_shouted(self.text(part - 1));
        match after.clone().next_back() {
            None => Some((kind, None)),
            Some(_) if after.any(is_call) => None,
            Some(last) => Some((kind, Some(self.word(last)?))),
        }
    }

    pub(super) fn callable(&self) -> Option<Callable> {
        let tokens = self.tokens;
        let mut chosen = None;
        for part in 1..self.parts.len() {
            match self.text(part) {
                ":" | "->" | "where" | "throws" if chosen.is_some() => break,
                "(" => {}
                _ => continue,
            }
            // `void (*handler(int))(int)` and `int (name)(void)`, but not `void (*pointer)(int)`.
            if self.text(part + 1) == "(" && tokens.language.is_c() {
                let open = self.parts[part];
                let is_name = |at: &usize| {
                    tokens.is_word(*at)
                        && (tokens.is(at + 1, "(") || tokens.close(open) == open + 2)
                };
                let name = tokens.ahead(open + 1).find(is_name)?;
                return Some(Callable { name, spelling: None, has_return_type: true });
            }
            let name = self.text(part - 1);
            let is_reserved = RESERVED.contains(&name)
                || (name == "catch" && tokens.language == Language::Cpp)
                || (tokens.language == Language::CSharp && RESERVED_IN_CSHARP.contains(&name));
            if self.word(part - 1).is_some() && !is_reserved {
                chosen = Some(part - 1);
                // A macro may stand on either side of the real name.
                if !tokens.language.is_c() || !(is_shouted(name) || name.starts_with("__")) {
                    break;
                }
                if part > 1 && tokens.language.is_c() && self.text(part - 2) == "::" {
                    break;
                }
            }
        }
        let part = chosen?;
        let (name, before) = (self.parts[part], self.text(part.wrapping_sub(1)));
        let spelling = if tokens.is(name, "operator") {
            let rest = (name + 1..self.parts[part + 1]).map(|at| tokens.text(at));
            let gap = if tokens.is_word(name + 1) { " " } else { "" };
            Some(format!("operator{gap}{}", rest.collect::<String>()))
        } else {
            (before == "~").then(|| format!("~{}", tokens.text(name)))
        };
        Some(Callable { name, spelling, has_return_type: part > 0 })
    }

    /// `A.B` for `A<T>::B::name`.
    pub(super) fn owner_of(&self, name: usize) -> String {
        let mut part = self.parts.iter().position(|at| *at == name).unwrap_or(0);
        part -= usize::from(self.text(part.wrapping_sub(1)) == "~");
        let mut owners = Vec::new();
        while part >= 2 && self.text(part - 1) == "::" && self.word(part - 2).is_some() {
            part -= 2;
            owners.insert(0, self.text(part));
        }
        owners.join(".")
    }

    /// The name in each of the comma-separated declarators.
    pub(super) fn declarators(&self) -> impl Iterator<Item = usize> {
        let tokens = self.tokens;
        self.parts.split(|at| tokens.is(*at, ",")).filter_map(move |parts| {
            let parts = parts.split(|at| tokens.is(*at, ":")).next()?;
            let inner = parts
                .windows(2)
                .find(|pair| tokens.is(pair[0], "(") && matches!(tokens.text(pair[1]), "(" | "["));
            if let Some(pair) = inner {
                return tokens.ahead(pair[0] + 1).filter(|at| tokens.is_word(*at)).last();
            }
            let is_macro = |at: usize| tokens.is(at + 1, "(") && is_shouted(tokens.text(at));
            parts.iter().copied().rfind(|at| tokens.is_word(*at) && !is_macro(*at))
        })
    }
}
