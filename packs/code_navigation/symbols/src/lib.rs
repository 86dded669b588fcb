//! Finds what a source file defines, and where its code mentions a name.
//!
//! A lexer for each language sets comments and strings aside and pairs the brackets; small parsers
//! then look for the shapes of definitions. Nothing needs the file to compile, and the time is
//! linear in its size.

mod language;
mod lex;
mod mentions;
mod outline;
mod parse;
mod tokens;

pub use language::Language;
pub use mentions::mentions;
pub use outline::{Kind, Outline, Symbol, folded, letters_of};
