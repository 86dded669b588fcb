//! `trw_review`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use trw_pack::evidence::{self, Verdict};
use trw_pack::{EvidenceKind, Result, page, tool};

use crate::brief;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Review {
    #[serde(default)]
    findings: Vec<Finding>,
    /// Set it when a finished review found nothing.
    #[serde(default)]
    review_completed: bool,
}

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Finding {
    /// Such as correctness or security.
    category: String,
    severity: Severity,
    #[schemars(length(min = 1))]
    description: String,
    file_path: Option<String>,
    line: Option<u64>,
    suggestion: Option<String>,
}

#[derive(Clone, Copy, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Severity {
    Critical,
    Error,
    High,
    Warning,
    Medium,
    Info,
    Low,
}

impl Finding {
    fn verdict(&self) -> Verdict {
        match self.severity {
            Severity::Critical | Severity::Error | Severity::High => Verdict::Block,
            Severity::Warning | Severity::Medium => Verdict::Warn,
            Severity::Info | Severity::Low => Verdict::Pass,
        }
    }
}

/// As many as one record holds. A review must never be refused for its size, or an older one would stand.
fn kept(findings: &[Finding]) -> Vec<&Finding> {
    page::fitting(
        findings.iter().filter(|finding| json!(finding).to_string().len() < 200_000),
        200_000,
    )
}

/// Record the findings of a code review that you have done. A critical, error or high finding
/// blocks delivery until a later review no longer has one.
#[tool(record)]
pub(crate) fn trw_review(review: Review) -> Result<Value> {
    // Not recorded, or an empty call would clear a review that blocks.
    if review.findings.is_empty() && !review.review_completed {
        let reason = "Nothing was recorded: pass findings, or review_completed if there were none.";
        return Ok(json!({"substantive": false, "non_substantive_reason": reason}));
    }
    let with = |verdict| review.findings.iter().filter(move |finding| finding.verdict() == verdict);
    let (verdict, name) = [(Verdict::Block, "block"), (Verdict::Warn, "warn")]
        .into_iter()
        .find(|(verdict, _)| with(*verdict).next().is_some())
        .unwrap_or((Verdict::Pass, "pass"));
    let worst: Vec<_> = with(verdict).take(5).map(|finding| brief(&finding.description)).collect();
    let id = evidence::submit(
        EvidenceKind::Review,
        verdict,
        &worst.join("; "),
        &json!({"findings": kept(&review.findings)}),
    )?;
    Ok(json!({
        "review_id": id,
        "verdict": name,
        "total_findings": review.findings.len(),
        "critical_count": with(Verdict::Block).count(),
        "warning_count": with(Verdict::Warn).count(),
        "info_count": with(Verdict::Pass).count(),
        "findings_kept": kept(&review.findings).len(),
        "substantive": true,
    }))
}
