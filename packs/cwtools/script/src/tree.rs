//! A script as one flat list, each block followed by what it holds.

use std::ops::Deref;

use crate::Sym;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    /// A bare value or block.
    None,
    Assign,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    IfExists,
}

impl Operator {
    pub fn text(self) -> &'static str {
        ["", "=", "==", "!=", "<", "<=", ">", ">=", "?="][self as usize]
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Word,
    Quoted,
    Block,
    /// Stands for items that cannot be seen, such as those of an inline script that is missing.
    Opaque,
}

#[derive(Debug, Clone, Copy)]
pub struct Node {
    pub key: Sym,
    /// Without its quotes, escapes as written; empty for a block.
    pub value: Sym,
    /// How many of the following nodes lie within this one.
    pub descendants: u32,
    /// Byte offsets: of the item, of its value or opening brace, and past its end.
    pub start: u32,
    pub value_start: u32,
    pub end: u32,
    pub operator: Operator,
    pub shape: Shape,
    /// Whether it is within `[[NAME] ... ]`.
    pub conditional: bool,
}

impl Node {
    pub fn is_block(&self) -> bool {
        self.shape == Shape::Block
    }

    pub fn is_bare(&self) -> bool {
        self.operator == Operator::None
    }
}

/// A node with its descendants.
#[derive(Debug, Clone, Copy)]
pub struct Item<'a>(&'a [Node]);

impl<'a> Item<'a> {
    pub fn children(self) -> Items<'a> {
        Items(&self.0[1..])
    }
}

impl Deref for Item<'_> {
    type Target = Node;

    fn deref(&self) -> &Node {
        &self.0[0]
    }
}

/// The items of one file or block.
#[derive(Debug, Clone)]
pub struct Items<'a>(pub &'a [Node]);

impl<'a> Items<'a> {
    /// The items with this key, which is given in lower case.
    pub fn named(self, key: Sym) -> impl Iterator<Item = Item<'a>> {
        self.filter(move |item| item.key.folded() == key)
    }

    pub fn get(&self, key: &str) -> Option<Item<'a>> {
        self.clone().named(Sym::new(key).folded()).next()
    }

    /// Every value of `key`, whether written as `key = a` or as `key = { a b }`.
    pub fn values(&self, key: &str) -> Vec<Sym> {
        let nodes = self.clone().named(Sym::new(key)).flat_map(|item| item.0);
        nodes.filter(|node| !node.is_block()).map(|node| node.value).collect()
    }
}

impl<'a> Iterator for Items<'a> {
    type Item = Item<'a>;

    #[inline]
    fn next(&mut self) -> Option<Item<'a>> {
        let (item, rest) = self.0.split_at(self.0.first()?.descendants as usize + 1);
        self.0 = rest;
        Some(Item(item))
    }
}
