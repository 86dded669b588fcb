//! A fresh instance for each call.

mod acts;

use trw_pack::{Access, Capability, EvidenceKind};

trw_pack::pack! {
    name: "unruly",
    tools: [acts::unruly, acts::unruly_record],
    task_types: ["coding"],
    capabilities: [
        Capability::Workspace,
        Capability::Run(Access::Write),
        Capability::Evidence(vec![EvidenceKind::Review]),
        Capability::Cache,
    ],
}
