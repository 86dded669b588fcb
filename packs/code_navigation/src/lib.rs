//! Ranked code search over an index that each call brings up to date.

mod definition;
mod index;
mod passage;
mod search;
mod vocabulary;

use trw_pack::Capability;

trw_pack::pack! {
    name: "code_navigation",
    tools: [search::trw_code_search],
    task_types: ["coding", "rca", "research"],
    capabilities: [Capability::Workspace],
    resident: true,
}
