//! `trw_graph_related`. The links are worked out from the learnings, so none can be out of date.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use trw_pack::memory::{self, Learning, Query};
use trw_pack::{Result, page, tool};

const DEFAULT_LIMIT: usize = 50;
const DEFAULT_BYTES: usize = 9000;
/// Of a tag's learnings, only the most important are compared.
const PER_TAG: u32 = 300;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Related {
    learning_id: String,
    /// How many links to follow: 1 by default, 3 at most.
    #[schemars(range(min = 1, max = 3))]
    depth: Option<u32>,
    /// All by default.
    edge_types: Option<Vec<Edge>>,
    /// 100 at most.
    #[schemars(range(min = 1, max = 100))]
    limit: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Edge {
    Supersedes,
    SupersededBy,
    TagCooccurrence,
}

struct Link {
    to: Learning,
    edge: Edge,
    weight: f64,
}

struct Walk {
    edges: Option<Vec<Edge>>,
    by_tag: BTreeMap<String, Vec<Learning>>,
}

/// Find the learnings linked to one learning: those that share its tags, that it replaced, or that
/// replaced it. The closest come first.
#[tool]
pub(crate) fn trw_graph_related(related: Related) -> Result<Value> {
    let limit = related.limit.unwrap_or(DEFAULT_LIMIT);
    let mut walk = Walk {
        edges: related.edge_types.filter(|edges| !edges.is_empty()),
        by_tag: BTreeMap::new(),
    };
    let mut seen = BTreeSet::from([related.learning_id.clone()]);
    let (mut frontier, mut found) = (vec![related.learning_id], Vec::new());
    for depth in 1..=related.depth.unwrap_or(1) {
        let mut links = Vec::new();
        for id in &frontier {
            links.extend(walk.links_from(&memory::get(id)?)?);
        }
        links.sort_by(|a, b| {
            b.weight.total_cmp(&a.weight).then(b.to.impact.total_cmp(&a.to.impact))
        });
        links.retain(|link| seen.insert(link.to.id.clone()));
        links.truncate(limit + 1 - found.len());
        found.extend(links.iter().map(|link| link.to_json(depth)));
        if found.len() > limit {
            break;
        }
        frontier = links.into_iter().map(|link| link.to.id).collect();
    }
    let all = found.len();
    found.truncate(limit);
    if related.limit.is_none() {
        found = page::fitting(found, DEFAULT_BYTES);
    }
    Ok(
        json!({"found": true, "count": found.len(), "truncated": found.len() < all, "related": found}),
    )
}

impl Walk {
    fn follows(&self, edge: Edge) -> bool {
        self.edges.as_ref().is_none_or(|edges| edges.contains(&edge))
    }

    fn links_from(&mut self, from: &Learning) -> Result<Vec<Link>> {
        let mut links = Vec::new();
        for (edge, ids) in
            [(Edge::Supersedes, &from.supersedes), (Edge::SupersededBy, &from.superseded_by)]
        {
            // A learning that was superseded may since have been deleted.
            let others =
                ids.iter().filter(|_| self.follows(edge)).filter_map(|id| memory::get(id).ok());
            links.extend(others.map(|to| Link { to, edge, weight: 1.0 }));
        }
        let tags = tags_of(from);
        for tag in tags.iter().filter(|_| self.follows(Edge::TagCooccurrence)).collect::<Vec<_>>() {
            if !self.by_tag.contains_key(tag) {
                let tagged = memory::search(&Query {
                    tags: vec![tag.clone()],
                    limit: PER_TAG,
                    ..Query::default()
                })?;
                self.by_tag.insert(tag.clone(), tagged.into_iter().map(without_detail).collect());
            }
            links.extend(self.by_tag[tag].iter().map(|to| {
                let theirs = tags_of(to);
                let weight =
                    tags.intersection(&theirs).count() as f64 / tags.union(&theirs).count() as f64;
                Link { to: to.clone(), edge: Edge::TagCooccurrence, weight }
            }));
        }
        Ok(links)
    }
}

impl Link {
    fn to_json(&self, depth: u32) -> Value {
        json!({
            "id": self.to.id,
            "summary": self.to.summary.chars().take(300).collect::<String>(),
            "importance": self.to.impact,
            "status": self.to.status,
            "tags": self.to.tags,
            "edge_type": self.edge,
            "weight": (self.weight * 100.0).round() / 100.0,
            "depth": depth,
        })
    }
}

fn tags_of(learning: &Learning) -> BTreeSet<String> {
    learning.tags.iter().map(|tag| tag.to_lowercase()).collect()
}

fn without_detail(mut learning: Learning) -> Learning {
    learning.detail = String::new();
    learning
}
