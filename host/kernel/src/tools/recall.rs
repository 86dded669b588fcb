//! `trw_recall`: ranked search of the learnings.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use trw_manifest::Effect;
use trw_state::learnings::{Learning, Query};

use super::{Described, Run, report};
use crate::context::Context;
use crate::failure::Result;
use crate::text::{LIST_BYTES, clip, fitting};

const DEFAULT_RESULTS: usize = 25;
const BYTES_A_TOKEN: usize = 4;
const MAX_TOKENS: usize = 1_000_000;
/// No learning takes less, so a budget bounds how many need be read.
const LEAST_BYTES: usize = 20;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Recall {
    /// Words, identifiers, paths or a learning's id; * lists everything.
    #[serde(default)]
    #[schemars(length(max = 4000))]
    query: String,
    /// Only learnings with all of these.
    #[serde(default)]
    #[schemars(length(max = 50), inner(length(max = 500)))]
    tags: Vec<String>,
    #[serde(default)]
    min_impact: f64,
    /// active by default.
    #[schemars(extend("enum" = ["active", "resolved", "obsolete", "obsolete_poisoned", "any"]))]
    status: Option<String>,
    /// 25 by default; 0 for no limit.
    max_results: Option<usize>,
    /// 2000 by default.
    #[schemars(range(min = 1))]
    token_budget: Option<usize>,
    /// The next_offset of the previous page.
    offset: Option<usize>,
    compact: Option<bool>,
    #[serde(default)]
    ultra_compact: bool,
    #[serde(default)]
    include_superseded: bool,
}

impl Described for Recall {
    const NAME: &str = "trw_recall";
    const DESCRIPTION: &str = "Search what earlier sessions learned about this project. Use it before \
        working on an unfamiliar part, and when an error puzzles you.";
    const EFFECT: Effect = Effect::Read;
    const RUN_SCOPED: bool = false;
    const UNLISTED: &[&str] = &["compact", "ultra_compact", "include_superseded", "run_id"];
}

impl Run for Recall {
    fn run(self, context: &Context) -> Result<Value> {
        let memory = context.project()?.memory();
        let budget =
            self.token_budget.map_or(LIST_BYTES, |tokens| tokens.min(MAX_TOKENS) * BYTES_A_TOKEN);
        let wanted = Some(self.max_results.unwrap_or(DEFAULT_RESULTS))
            .filter(|most| *most > 0)
            .unwrap_or(usize::MAX);
        let usual_status = if self.include_superseded { "any" } else { "active" };
        let query = Query {
            text: self.query,
            tags: self.tags,
            min_impact: self.min_impact,
            status: Some(self.status.unwrap_or_else(|| usual_status.into()))
                .filter(|status| status != "any"),
            offset: self.offset.unwrap_or(0),
            limit: wanted.min(budget / LEAST_BYTES + 1),
        };
        let found = memory.search(&query)?;
        let compact = self.compact.unwrap_or_else(|| query.lists_everything());
        let shown = found.learnings.iter().map(|learning| match (self.ultra_compact, compact) {
            (true, _) => json!({"id": learning.id, "summary": clip(&learning.summary, 300)}),
            (false, true) => report::headline(learning),
            (false, false) => within(learning, budget),
        });
        let shown = fitting(shown, budget);
        let end = query.offset.saturating_add(shown.len());
        let is_cut = shown.iter().any(|learning| learning["truncated"] == true);
        let mut result = json!({
            "total_matches": found.total_matches,
            "total_available": found.total_available,
            "duplicates_collapsed": found.duplicates_collapsed,
            "compact": compact,
            "tokens_used": shown.iter().map(|learning| learning.to_string().len()).sum::<usize>().div_ceil(BYTES_A_TOKEN),
            "tokens_budget": budget / BYTES_A_TOKEN,
            "tokens_truncated": is_cut || (shown.len() < wanted && end < found.total_matches),
            "next_offset": (end < found.total_matches).then_some(end),
            "count": shown.len(),
            "learnings": shown,
        });
        if is_cut {
            result["hint"] =
                "For all of a truncated learning, query its id with a larger token_budget.".into();
        }
        report::extend(&mut result, report::skipped_files(memory)?);
        Ok(result)
    }
}

/// The whole learning, or if that alone is over the budget, its headline and the start of its detail.
fn within(learning: &Learning, budget: usize) -> Value {
    let whole = json!(learning);
    if whole.to_string().len() <= budget {
        return whole;
    }
    let mut start = report::headline(learning);
    start["truncated"] = true.into();
    start["detail"] =
        clip(&learning.detail, budget.saturating_sub(start.to_string().len() + 20)).into();
    start
}
