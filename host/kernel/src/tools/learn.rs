//! `trw_learn`: stores a learning.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use trw_manifest::{Effect, Object};

use super::{Described, Run};
use crate::Failure;
use crate::context::Context;
use crate::failure::Result;
use crate::text::clip;

#[derive(Serialize, Deserialize, JsonSchema)]
pub(super) struct Learn {
    /// The lesson, in one sentence.
    summary: String,
    /// Cause, fix and context.
    detail: Option<String>,
    tags: Option<Vec<String>>,
    /// From 0 to 1; 0.5 by default.
    #[schemars(range(min = 0, max = 1))]
    impact: Option<f64>,
    /// incident, pattern, convention, hypothesis or workaround.
    #[serde(rename = "type")]
    kind: Option<Kind>,
    #[schemars(extend("enum" = ["unverified", "low", "medium", "high", "verified"]))]
    confidence: Option<String>,
    /// Files, commits or links.
    evidence: Option<Vec<String>>,
    /// Ids of learnings that this one replaces.
    supersedes: Option<Vec<String>>,
    /// This server has no memory but the project's.
    #[serde(skip_serializing)]
    #[schemars(extend("enum" = ["auto", "project"]))]
    #[expect(dead_code, reason = "the schema refuses any other scope")]
    scope: Option<String>,
    #[serde(flatten)]
    #[schemars(skip)]
    stored_as_given: Object,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(with = "String")]
enum Kind {
    Incident,
    Pattern,
    #[serde(alias = "project")]
    Convention,
    Hypothesis,
    #[serde(alias = "gotcha", alias = "gotchas")]
    Workaround,
}

impl Described for Learn {
    const NAME: &str = "trw_learn";
    const DESCRIPTION: &str = "Store a lasting lesson about this project for later sessions and teammates: \
        a pitfall, cause or convention. Not for progress notes, and no secrets, as it gets committed.";
    const EFFECT: Effect = Effect::Record;
    const UNLISTED: &[&str] = &[
        "scope",
        "protection_tier",
        "source_type",
        "source_identity",
        "nudge_line",
        "expires",
        "task_type",
        "phase_origin",
        "team_origin",
        "domain",
        "phase_affinity",
        "assertions",
        "consolidated_from",
        "client_profile",
        "model_id",
        "shard_id",
    ];
}

impl Run for Learn {
    fn run(self, context: &Context) -> Result<Value> {
        let project = context.project()?;
        let Value::Object(mut fields) = json!(self) else { unreachable!("a struct") };
        let run_id = context.open_run().map(|run| &run.id);
        fields.insert("source_run_id".into(), json!(run_id));
        fields.retain(|_, value| !value.is_null());
        if let Some(Value::Array(ids)) = fields.get_mut("supersedes") {
            ids.retain(|id| id != "");
        }
        let learned = project.memory().learn(fields).map_err(|error| match error {
            trw_state::Error::NotFound { .. } => {
                Failure::invalid_arguments(format!("Nothing was stored: {error}."))
                    .step("Find the id to supersede with trw_recall, or leave supersedes out.")
            }
            other => other.into(),
        })?;
        let mut result = json!({"status": "recorded", "learning_id": learned.id, "path": learned.path, "run_id": run_id});
        if learned.merged {
            result["status"] = "merged".into();
            result["merged_into"] = learned.id.into();
        }
        if learned.revived {
            result["hint"] =
                "This learning had been retired, and is active again. Retire any that replaced it."
                    .into();
        }
        if !learned.similar.is_empty() {
            let shown = learned.similar.iter().map(|old| json!({"id": old.id, "summary": clip(&old.summary, 300), "similarity": old.similarity}));
            result["similar"] = shown.collect();
            result["hint"] = "If this replaces a similar learning, call again with the same text and supersedes.".into();
        }
        Ok(result)
    }
}
