//! Reads Paradox script and localisation files. Knows nothing of what they mean.

mod braces;
mod lexer;
pub mod localisation;
pub mod maths;
mod parser;
mod symbol;
mod text;
mod tree;

pub use lexer::Dialect;
pub use parser::{MAX_DEPTH, Parsed, SyntaxError, parse};
pub use symbol::{Sym, words};
pub use text::{Position, Text};
pub use tree::{Item, Items, Node, Operator, Shape};

pub type HashMap<K, V> = std::collections::HashMap<K, V, foldhash::fast::RandomState>;
pub type HashSet<T> = std::collections::HashSet<T, foldhash::fast::RandomState>;
