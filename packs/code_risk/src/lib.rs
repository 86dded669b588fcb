//! Ranks files and symbols by churn, fixes, size and coupling, from git's history alone.

mod entities;
mod files;
mod lines;
mod record;
mod survey;

use trw_pack::Capability;

trw_pack::pack! {
    name: "code_risk",
    tools: [files::trw_codebase_risk_report, entities::trw_entity_risk_map],
    capabilities: [Capability::Workspace, Capability::History],
}
