//! Builds the tree. It never gives up: what it cannot place becomes an error, and the rest is kept.

use crate::braces::locate_unclosed;
use crate::lexer::{Dialect, Kind, Lexer, Token};
use crate::{Items, Node, Operator, Shape, Sym, words};

/// Whoever walks a tree may recurse this far.
pub const MAX_DEPTH: usize = 128;
/// Each costs one more reading of the file.
const MAX_REPAIRS: usize = 8;
const MAX_ERRORS: usize = 50;
const UNCLOSED: &str = "This `{` is never closed.";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SyntaxError {
    pub offset: u32,
    pub message: String,
}

#[derive(Debug, Default)]
pub struct Parsed {
    pub nodes: Vec<Node>,
    pub errors: Vec<SyntaxError>,
}

impl Parsed {
    pub fn items(&self) -> Items<'_> {
        Items(&self.nodes)
    }
}

pub fn parse(text: &str, dialect: Dialect) -> Parsed {
    let (mut repairs, mut errors) = (Vec::new(), Vec::new());
    loop {
        let mut lexer = Lexer::new(text, dialect, repairs.clone());
        let token = lexer.next();
        let nodes = Vec::with_capacity(text.len() / 24);
        let mut parser = Parser { text, lexer, token, nodes, open: Vec::new() };
        let unclosed = parser.run();
        if let Some(&block) = unclosed.last() {
            let (brace, end) = locate_unclosed(text, &parser.nodes[block..]);
            let line = text[..end].trim_end().lines().count();
            let message =
                format!("{UNCLOSED} By the indentation, a `}}` is missing after line {line}.");
            errors.push(SyntaxError { offset: brace, message });
            if repairs.len() < MAX_REPAIRS {
                repairs.push(end);
                repairs.sort_unstable_by(|a, b| b.cmp(a));
                continue;
            }
        }
        errors.append(&mut parser.lexer.errors);
        errors.sort_by_key(|error| error.offset);
        errors.dedup_by_key(|error| error.offset);
        errors.truncate(MAX_ERRORS);
        return Parsed { nodes: parser.nodes, errors };
    }
}

struct Parser<'a> {
    text: &'a str,
    lexer: Lexer<'a>,
    token: Token,
    nodes: Vec<Node>,
    open: Vec<usize>,
}

impl<'a> Parser<'a> {
    fn advance(&mut self) -> Token {
        std::mem::replace(&mut self.token, self.lexer.next())
    }

    /// Returns the blocks that the end of the text closed.
    fn run(&mut self) -> Vec<usize> {
        loop {
            let token = self.advance();
            match token.kind {
                Kind::Word | Kind::Quoted => match self.token.kind {
                    Kind::Operator(operator) => self.pair(token, operator),
                    _ => self.value(token, words::EMPTY, Operator::None, token),
                },
                Kind::Open => self.value(token, words::EMPTY, Operator::None, token),
                Kind::Close if self.open.is_empty() => {
                    self.lexer.error(token.start, "This `}` closes nothing.");
                }
                Kind::Close => self.close(token.end),
                Kind::Operator(operator) => {
                    self.lexer
                        .error(token.start, format!("This `{}` has no key.", operator.text()));
                }
                Kind::End => {
                    let unclosed = self.open.clone();
                    unclosed.iter().for_each(|_| self.close(self.text.len()));
                    return unclosed;
                }
            }
        }
    }

    fn content(&self, token: Token) -> &'a str {
        let text = &self.text[token.start..token.end];
        match token.kind {
            Kind::Quoted => text[1..].strip_suffix('"').unwrap_or(&text[1..]),
            _ => text,
        }
    }

    fn pair(&mut self, key: Token, operator: Operator) {
        let (name, operator) = match self.content(key).strip_suffix('?') {
            Some(name) if key.kind == Kind::Word => (name, Operator::IfExists),
            _ => (self.content(key), operator),
        };
        let missing =
            |parser: &mut Self| parser.lexer.error(key.start, format!("`{name}` has no value."));
        self.advance();
        if !matches!(self.token.kind, Kind::Word | Kind::Quoted | Kind::Open) {
            return missing(self);
        }
        let mut value = self.advance();
        match self.token.kind {
            Kind::Open if value.kind == Kind::Word && is_colour_tag(self.content(value)) => {
                value = self.advance();
            }
            // What looked like the value is the key of the next item.
            Kind::Operator(_)
                if value.kind != Kind::Open && self.text[key.end..value.start].contains('\n') =>
            {
                missing(self);
                let Kind::Operator(operator) = self.token.kind else { return };
                self.advance();
                if matches!(self.token.kind, Kind::Word | Kind::Quoted | Kind::Open) {
                    let next = self.advance();
                    self.value(value, Sym::new(self.content(value)), operator, next);
                }
                return;
            }
            _ => {}
        }
        self.value(key, Sym::new(name), operator, value);
    }

    fn value(&mut self, first: Token, key: Sym, operator: Operator, token: Token) {
        let (shape, value, end) = match token.kind {
            Kind::Open if self.open.len() >= MAX_DEPTH => {
                (Shape::Opaque, words::EMPTY, self.skip_block(token))
            }
            Kind::Open => (Shape::Block, words::EMPTY, token.end),
            Kind::Quoted => (Shape::Quoted, Sym::new(self.content(token)), token.end),
            _ => (Shape::Word, Sym::new(self.content(token)), token.end),
        };
        if shape == Shape::Block {
            self.open.push(self.nodes.len());
        }
        self.nodes.push(Node {
            key,
            value,
            descendants: 0,
            start: first.start as u32,
            value_start: token.start as u32,
            end: end as u32,
            operator,
            shape,
            conditional: first.conditional || token.conditional,
        });
    }

    fn skip_block(&mut self, brace: Token) -> usize {
        let message =
            format!("Blocks nest more than {MAX_DEPTH} deep here, so this one is not read.");
        self.lexer.error(brace.start, message);
        let mut depth = 1_usize;
        loop {
            let token = self.advance();
            match token.kind {
                Kind::Open => depth += 1,
                Kind::Close if depth > 1 => depth -= 1,
                Kind::Close | Kind::End => return token.end,
                _ => {}
            }
        }
    }

    fn close(&mut self, end: usize) {
        let Some(block) = self.open.pop() else { return };
        self.nodes[block].descendants = (self.nodes.len() - block - 1) as u32;
        self.nodes[block].end = end as u32;
    }
}

fn is_colour_tag(word: &str) -> bool {
    ["rgb", "hsv", "hsv360"].iter().any(|tag| tag.eq_ignore_ascii_case(word))
}
