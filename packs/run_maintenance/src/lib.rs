//! Tools for long runs. No task type selects them: each is unlocked when it is wanted.

mod heartbeat;
mod query_events;

use trw_pack::{Access, Capability};

trw_pack::pack! {
    name: "run_maintenance",
    tools: [heartbeat::trw_heartbeat, query_events::trw_query_events],
    capabilities: [Capability::Run(Access::Write)],
}
