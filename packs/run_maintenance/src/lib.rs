//! Tools for long runs. No task type selects them: each is unlocked when it is wanted.

mod heartbeat;
mod instructions_sync;
mod pre_compact;
mod query_events;

use trw_pack::{Access, Capability, PlanScope};

trw_pack::pack! {
    name: "run_maintenance",
    tools: [
        heartbeat::trw_heartbeat,
        pre_compact::trw_pre_compact_checkpoint,
        query_events::trw_query_events,
        instructions_sync::trw_instructions_sync,
    ],
    capabilities: [
        Capability::Run(Access::Write),
        Capability::Workspace,
        // An instruction file may be a link to Markdown of any name.
        Capability::Plan(PlanScope::files(&["**/*.md"])),
    ],
}
