//! `trw_publish_learnings`.

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use trw_pack::memory::{self, Learning, Query};
use trw_pack::{Error, Plan, Result, page, tool};

use crate::backend::{self, Backend, require_consent};
use crate::credential;
use crate::redact::redacted;

pub(crate) const PATH: &str = "/v1/learnings";
const LEAST_IMPACT: f64 = 0.5;
const MOST_IN_A_PLAN: usize = 1000;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Publish {
    /// Just these learnings, whatever their status and impact. Default: the active ones.
    ids: Vec<String>,
    /// Only those with all of these tags.
    tags: Vec<String>,
    /// From 0 to 1. Default 0.5.
    #[schemars(range(min = 0, max = 1))]
    min_impact: Option<f64>,
    /// Only those changed on or after this date, such as 2027-01-31.
    since: Option<String>,
    /// The next_offset of the previous page.
    offset: usize,
    /// Up to 1000. Default: as many as one result shows whole.
    #[schemars(range(min = 1, max = 1000))]
    limit: Option<usize>,
}

/// Plan to publish this project's learnings to the configured platform. The plan shows each request
/// exactly as it would leave, with e-mail addresses, IP addresses and local paths taken out.
#[tool(plan)]
pub(crate) fn trw_publish_learnings(publish: Publish) -> Result<Plan> {
    let backend = Backend::configured()?;
    let settings = &backend.settings;
    require_consent(
        settings.learning_sharing_enabled,
        "learning_sharing_enabled",
        "publishing learnings",
    )?;
    let learnings = publish.learnings()?;
    let project = settings.source_project.as_deref().unwrap_or("unknown");
    let asked = learnings.iter().skip(publish.offset).take(publish.limit.unwrap_or(MOST_IN_A_PLAN));
    // The host shows each step with a summary that repeats its URL.
    let shown = asked.map(|learning| {
        (
            backend.post(PATH, body(learning, project)),
            format!("summary: send POST {}{PATH}", backend.urls[0]),
        )
    });
    let room = if publish.limit.is_some() { usize::MAX } else { page::LIST_BYTES };
    let steps: Vec<_> = page::fitting(shown, room).into_iter().map(|(step, _)| step).collect();
    // The host would refuse too, but knows only the number of the step.
    for learning in learnings.iter().skip(publish.offset).take(steps.len()) {
        let holder = format!("The learning {}", learning.id);
        let mut texts = [&learning.summary, &learning.detail].into_iter().chain(&learning.tags);
        texts.try_for_each(|text| credential::refuse_in(text, &holder))?;
    }
    let (count, total) = (steps.len(), learnings.len());
    let next_offset = page::next_offset(publish.offset, count, total);
    let rest =
        next_offset.map(|next| format!("; the rest begin at offset {next}")).unwrap_or_default();
    Ok(backend::plan(format!("Publish {count} of {total} learnings{rest}"), steps)
        .with("count", count)
        .with("total_matches", total)
        .with("next_offset", next_offset))
}

impl Publish {
    /// Oldest first, so that learning something between two pages shifts neither.
    fn learnings(&self) -> Result<Vec<Learning>> {
        let since = self.since.as_deref().map(str::parse::<Date>).transpose().map_err(|_| {
            Error::invalid_arguments("since is not a date.").next_step("Write it as 2027-01-31.")
        })?;
        let (mut all, least) = match self.ids.as_slice() {
            [] => (active(&self.tags)?, LEAST_IMPACT),
            _ if !self.tags.is_empty() => {
                return Err(Error::invalid_arguments("Both ids and tags are given.")
                    .next_step("Pass one of them."));
            }
            ids => (ids.iter().map(|id| memory::get(id)).collect::<Result<_>>()?, 0.0),
        };
        all.retain(|learning| {
            let changed = [&learning.updated, &learning.created]
                .into_iter()
                .find_map(|date| date.get(..10)?.parse::<Date>().ok());
            learning.impact >= self.min_impact.unwrap_or(least) && changed >= since
        });
        all.sort_by(|a, b| (&a.created, &a.id).cmp(&(&b.created, &b.id)));
        all.dedup_by(|a, b| a.id == b.id);
        Ok(all)
    }
}

fn active(tags: &[String]) -> Result<Vec<Learning>> {
    let mut all = Vec::new();
    loop {
        let query = Query {
            tags: tags.to_vec(),
            offset: all.len() as u32,
            limit: u32::MAX,
            ..Query::default()
        };
        let page = memory::search(&query)?;
        if page.is_empty() {
            return Ok(all);
        }
        all.extend(page);
    }
}

fn body(learning: &Learning, project: &str) -> Value {
    json!({
        "summary": redacted(&learning.summary),
        "detail": redacted(&learning.detail),
        "tags": learning.tags.iter().map(|tag| redacted(tag)).collect::<Vec<_>>(),
        "impact": learning.impact,
        "embedding": null,
        "source_project": project,
        "source_learning_id": learning.id,
        "status": learning.status,
    })
}
