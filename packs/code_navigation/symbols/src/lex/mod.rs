//! Splits source into tokens, dropping comments and pairing brackets.

mod elements;
mod heredoc;
mod hole;
mod preprocessor;
mod quoted;
mod scripts;
mod unclosed;

use crate::Language::{self, CSharp, Go, Java, Php, Python, Ruby, Rust, Shell};
use crate::tokens::{Class, Token, Tokens};

/// How deep strings and the code inside them may nest before the rest is taken as plain.
const MAX_NESTING: usize = 24;
/// A closing bracket looks this far out for its partner.
const MAX_UNCLOSED: usize = 8;

const BEFORE_VALUES: &[&str] = &[
    "return", "typeof", "case", "in", "of", "yield", "await", "else", "default", "when", "if",
    "elsif", "unless", "while", "until", "and", "or", "not", "then",
];

struct Lexer<'a> {
    language: Language,
    source: &'a str,
    bytes: &'a [u8],
    at: usize,
    tokens: Vec<Token>,
    open: Vec<usize>,
    /// Lines are counted up to this offset.
    counted: usize,
    line: u32,
    nesting: usize,
    /// A quote that opens before this offset is known not to close on its line.
    unclosed_until: usize,
    /// Whether the last literal met the end of the file before its own.
    ran_out: bool,
    /// How many bytes may still be read a second time, after a literal that was never closed.
    spare_bytes: usize,
    heredocs: Vec<heredoc::Label<'a>>,
    conditions: Vec<preprocessor::Condition>,
}

pub(crate) fn tokens(language: Language, source: &str) -> Tokens<'_> {
    let mut lexer = Lexer {
        language,
        source,
        bytes: source.as_bytes(),
        at: if source.starts_with('\u{feff}') { 3 } else { 0 },
        tokens: Vec::with_capacity(source.len() / 8),
        open: Vec::new(),
        counted: 0,
        line: 1,
        nesting: 0,
        unclosed_until: 0,
        ran_out: false,
        spare_bytes: (1 << 20) + 4 * source.len(),
        heredocs: Vec::new(),
        conditions: Vec::new(),
    };
    if language == Php {
        lexer.skip_past(b"<?");
    }
    while lexer.at < lexer.bytes.len() {
        lexer.step();
    }
    // In a file that is being written, what is still open runs to the end.
    for open in lexer.open {
        lexer.tokens[open].partner = lexer.tokens.len() - 1;
    }
    Tokens { language, source, list: lexer.tokens }
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte >= 0x80
}

impl<'a> Lexer<'a> {
    fn peek(&self, ahead: usize) -> u8 {
        self.bytes.get(self.at + ahead).copied().unwrap_or(0)
    }

    /// The start of the file counts as a line break.
    fn previous_byte(&self) -> u8 {
        self.bytes.get(self.at.wrapping_sub(1)).copied().unwrap_or(b'\n')
    }

    fn rest(&self) -> &'a [u8] {
        self.bytes.get(self.at..).unwrap_or_default()
    }

    fn run_of(&self, from: usize, belongs: impl Fn(u8) -> bool) -> usize {
        self.rest().iter().skip(from).take_while(|byte| belongs(**byte)).count()
    }

    fn skip_line(&mut self) {
        self.at += self.run_of(0, |byte| byte != b'\n');
    }

    fn skip_past(&mut self, end: &[u8]) {
        let is_end = |window: &[u8]| window[0] == end[0] && window == end;
        let found = self.rest().windows(end.len()).position(is_end);
        self.ran_out = found.is_none();
        self.at = found.map_or(self.bytes.len(), |found| self.at + found + end.len());
    }

    fn last_text(&self) -> &'a str {
        let text = |token: &Token| self.source.get(token.start as usize..token.end as usize);
        self.tokens.last().and_then(text).unwrap_or_default()
    }

    fn step(&mut self) {
        let start = self.at;
        match self.peek(0) {
            b'\n' if !self.heredocs.is_empty() => self.heredoc_bodies(),
            b' ' | b'\t' | b'\r' | b'\n' | 0x0c => self.at += 1,
            _ if self.comment() => {}
            b'#' if self.language.is_c() || self.language == CSharp => self.directive(),
            b'<' if self.opens_element() => self.element(),
            _ => {
                let class =
                    self.bounded_literal().or_else(|| self.word()).unwrap_or_else(|| self.mark());
                self.push(class, start);
            }
        }
    }

    fn comment(&mut self) -> bool {
        let has_slashes = !matches!(self.language, Python | Ruby | Shell);
        match (self.peek(0), self.peek(1), self.language) {
            (b'/', b'/', Php) | (b'#', ..=b'Z' | b'\\'.., Php) => {
                while self.at < self.bytes.len()
                    && self.peek(0) != b'\n'
                    && !self.rest().starts_with(b"?>")
                {
                    self.at += 1;
                }
            }
            (b'/', b'/', _) if has_slashes => {
                self.skip_line();
                while self.language.is_c() && self.continues_line() {
                    self.at += 1;
                    self.skip_line();
                }
            }
            (b'/', b'*', Rust) => self.nested_comment(),
            (b'/', b'*', _) if has_slashes => {
                self.at += 2;
                self.skip_past(b"*/");
            }
            (b'#', b'!', _) if self.at == 0 && self.language != Rust => self.skip_line(),
            (b'#', _, Python | Ruby) => self.skip_line(),
            (b'#', _, Shell) if b" \t\n;&|(".contains(&self.previous_byte()) => self.skip_line(),
            (b'?', b'>', Php) => self.skip_past(b"<?"),
            (b'=' | b'_', _, Ruby) if self.previous_byte() == b'\n' => match self.rest() {
                rest if rest.starts_with(b"=begin") => self.skip_past(b"\n=end"),
                rest if rest.starts_with(b"__END__") => self.at = self.bytes.len(),
                _ => return false,
            },
            _ => return false,
        }
        true
    }

    /// At a line break: whether a backslash escapes it.
    fn continues_line(&self) -> bool {
        let line = &self.bytes[..self.at.min(self.bytes.len())];
        self.peek(0) == b'\n' && (line.ends_with(b"\\") || line.ends_with(b"\\\r"))
    }

    fn nested_comment(&mut self) {
        let mut depth = 0;
        loop {
            let (change, length) = match self.rest() {
                [b'/', b'*', ..] => (1, 2),
                [b'*', b'/', ..] => (-1, 2),
                _ => (0, 1),
            };
            (depth, self.at) = (depth + change, self.at + length);
            if depth == 0 || self.at >= self.bytes.len() {
                return;
            }
        }
    }

    fn word(&mut self) -> Option<Class> {
        let language = self.language;
        let has_dollars = language.is_ecmascript() || matches!(language, Java | Php);
        let sigil = match (language, self.rest()) {
            (Ruby, [b':', b':', ..]) => 0,
            (Ruby, [b':' | b'@' | b'$', next, ..]) if is_word_byte(*next) => 1,
            (Rust, [b'r', b'#', next, ..]) if is_word_byte(*next) => 2,
            (_, [b'#', next, ..]) if language.is_ecmascript() && is_word_byte(*next) => 1,
            _ => 0,
        };
        let is_number = self.peek(0).is_ascii_digit() && language != Shell;
        let length = self.run_of(sigil, |byte| {
            is_word_byte(byte)
                || (byte == b'$' && has_dollars)
                || (byte == b'\'' && is_number && language.is_c())
                || (language == Shell && b"-.:/+@".contains(&byte))
        });
        self.at += sigil + length;
        if language == Ruby && length > 0 && b"?!".contains(&self.peek(0)) && self.peek(1) != b'=' {
            self.at += 1;
        }
        (length > 0).then_some(if is_number { Class::Literal } else { Class::Word })
    }

    fn mark(&mut self) -> Class {
        self.at += match self.rest() {
            [b':', b':', ..] | [b'-' | b'=', b'>', ..] | [b'=' | b'!' | b'<', b'=', ..] => 2,
            [b':', b'=', ..] if matches!(self.language, Go | Python) => 2,
            _ => 1,
        };
        Class::Mark
    }

    /// Adds the token that runs from `start` to the present position.
    fn push(&mut self, class: Class, start: usize) {
        self.at = self.at.min(self.bytes.len());
        let breaks = |bytes: &[u8]| bytes.iter().filter(|byte| **byte == b'\n').count() as u32;
        let gap = breaks(&self.bytes[self.counted..start]);
        let at = self.tokens.len();
        let mut token = Token {
            class,
            starts_line: gap > 0 || at == 0,
            start: start as u32,
            end: self.at as u32,
            line: self.line + gap,
            partner: at,
            enclosure: self.open.last().copied().unwrap_or(usize::MAX),
        };
        (self.line, self.counted) = (token.line, self.at);
        match (class, self.bytes.get(start).copied().unwrap_or(0)) {
            (Class::Literal | Class::Directive, _) => {
                self.line += breaks(&self.bytes[start..self.at]);
            }
            // The patterns of a `case` close parentheses that were never opened.
            (Class::Mark, b'(' | b')' | b'[' | b']') if self.language == Shell => {}
            (Class::Mark, b'(' | b'[' | b'{') => self.open.push(at),
            (Class::Mark, closer @ (b')' | b']' | b'}')) => {
                if let Some(open) = self.close(closer) {
                    self.tokens[open].partner = at;
                    (token.partner, token.enclosure) = (open, self.tokens[open].enclosure);
                }
            }
            _ => {}
        }
        self.tokens.push(token);
    }

    /// Braces are trusted most: one closes whatever was left open inside it, and nothing else
    /// closes across one.
    fn close(&mut self, closer: u8) -> Option<usize> {
        let opener = if closer == b')' { b'(' } else { closer - 2 };
        for depth in (0..self.open.len()).rev().take(MAX_UNCLOSED) {
            match self.bytes[self.tokens[self.open[depth]].start as usize] {
                found if found == opener => return self.open.drain(depth..).next(),
                b'{' => return None,
                _ => {}
            }
        }
        None
    }

    /// Whether a value may start here, so that `/` opens a pattern and does not divide.
    fn expects_value(&self) -> bool {
        let Some(last) = self.tokens.last() else { return true };
        match (last.class, self.last_text()) {
            (Class::Mark, ")" | "]" | "}") => false,
            // `count++ / 2`, and TypeScript's `count! / 2`.
            (Class::Mark, "+" | "-" | "!") => {
                !matches!(self.bytes[..last.start as usize].last(), Some(byte) if is_word_byte(*byte) || b"+-)]".contains(byte))
            }
            (Class::Mark, _) => true,
            (_, word) => BEFORE_VALUES.contains(&word),
        }
    }
}
