//! Looks after the project's learnings.

mod graph_related;
mod learn_update;

use trw_pack::{Access, Capability};

trw_pack::pack! {
    name: "memory_management",
    tools: [learn_update::trw_learn_update, graph_related::trw_graph_related],
    task_types: ["research"],
    capabilities: [Capability::Memory(Access::Write)],
}
