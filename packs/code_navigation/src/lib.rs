//! Search, definitions and hints, over an index that each call brings up to date.

mod hint;
mod index;
mod search;
mod snippet;
mod symbol;

use trw_pack::{Access, Capability, Limits};

trw_pack::pack! {
    name: "code_navigation",
    tools: [search::trw_code_search, symbol::trw_code_symbol, hint::trw_before_edit_hint],
    task_types: ["coding", "rca", "research"],
    capabilities: [
        Capability::Workspace,
        Capability::Cache,
        Capability::History,
        Capability::Memory(Access::Read),
    ],
    settings: index::Settings,
    resident: true,
    limits: Limits { memory_mb: 768, ..Limits::default() },
}
