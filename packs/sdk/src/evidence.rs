//! What the delivery gate reads. Needs [`Capability::Evidence`](crate::Capability::Evidence) and a
//! `#[tool(record)]`.

use serde::Serialize;

#[cfg(target_arch = "wasm32")]
use crate::bindings::trw::pack::evidence;
use crate::bindings::trw::pack::evidence::Kind;
pub use crate::bindings::trw::pack::evidence::Verdict;
#[cfg(not(target_arch = "wasm32"))]
use crate::fake::evidence;
use crate::{Error, EvidenceKind, Result};

/// Records a check of the workspace as it is now, and returns the record's id.
pub fn submit(
    kind: EvidenceKind,
    verdict: Verdict,
    summary: &str,
    details: &impl Serialize,
) -> Result<String> {
    let kind = match kind {
        EvidenceKind::Build => Kind::Build,
        EvidenceKind::Review => Kind::Review,
    };
    evidence::submit(kind, verdict, summary, &serde_json::to_string(details)?)
        .map_err(Error::from_host)
}
