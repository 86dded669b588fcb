//! What the packs `code_navigation` and `code_risk` share.

mod page;
mod role;
mod scope;
mod source;
mod timeline;

pub use page::{Page, rounded};
pub use role::{Role, stem, tested_stem};
pub use scope::Scope;
pub use source::{Unread, source_text};
pub use timeline::{Timeline, caveat};
