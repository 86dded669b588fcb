//! Records what the agent reports of its tests and its review. It runs nothing itself.

mod build_check;
mod review;

use trw_pack::{Capability, EvidenceKind};

trw_pack::pack! {
    name: "verification",
    tools: [build_check::trw_build_check, review::trw_review],
    task_types: ["coding", "docs", "eval", "rca", "deploy"],
    capabilities: [Capability::Evidence(vec![EvidenceKind::Build, EvidenceKind::Review])],
}

/// The start of a text that is quoted in a result.
fn brief(text: &str) -> String {
    text.chars().take(200).collect()
}
