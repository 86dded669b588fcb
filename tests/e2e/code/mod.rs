//! The packs `code_navigation` and `code_risk`.
