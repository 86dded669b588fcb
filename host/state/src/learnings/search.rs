//! Ranks learnings: BM25 over summary, tags and detail, with impact and age as light weights.

use std::collections::HashSet;

use jiff::civil::Date;
use rusqlite::{Row, named_params};

use super::index::Index;
use super::learning::{ACTIVE, split_tags, today};
use super::{Learning, keys};
use crate::Result;

/// The cost of each match grows with the square of the terms.
const MAX_TERMS: usize = 256;

const MATCHING: &str = "
    SELECT doc, -bm25(words, 2.0, 2.0, 1.0), impact, day, content, tie FROM words CROSS JOIN ranks ON doc = words.rowid
    WHERE words MATCH :words AND impact >= :impact AND status = coalesce(:status, status)";
const TAGGED: &str = "
    SELECT doc, 0, impact, day, content, ranks.tie FROM keys CROSS JOIN ranks USING (doc)
    WHERE key = :key AND impact >= :impact AND status = coalesce(:status, status)";
const EVERY: &str = "
    SELECT doc, 0, impact, day, content, tie FROM ranks WHERE impact >= :impact AND status = coalesce(:status, status)";

#[derive(Debug, Clone, Default)]
pub struct Query {
    /// Plain text, never syntax. Empty or `*` lists everything.
    pub text: String,
    /// All are required.
    pub tags: Vec<String>,
    pub min_impact: f64,
    /// `None` takes any.
    pub status: Option<String>,
    pub offset: usize,
    pub limit: usize,
}

#[derive(Debug)]
pub struct Found {
    pub learnings: Vec<Learning>,
    pub total_matches: usize,
    /// How many learnings have the status asked for.
    pub total_available: usize,
    /// Matches left out because another has the same text, as after a merge of two branches.
    pub duplicates_collapsed: usize,
}

struct Hit {
    doc: i64,
    score: f64,
    content: i64,
    tie: i64,
}

impl Query {
    pub fn active() -> Self {
        Self { status: Some(ACTIVE.into()), ..Self::default() }
    }

    pub fn lists_everything(&self) -> bool {
        matches!(self.text.trim(), "" | "*")
    }
}

pub(super) fn day_number(date: Date) -> i64 {
    date.duration_since(Date::constant(1970, 1, 1)).as_hours() / 24
}

pub(super) fn search(index: &Index, query: &Query) -> Result<Found> {
    let tags: Vec<_> = split_tags(&query.tags).iter().map(|tag| keys::tag(tag)).collect();
    let mut hits = candidates(index, query, tags.first())?;
    for tag in tags {
        let tagged: HashSet<i64> = index
            .rows("SELECT doc FROM keys WHERE key = ?", [tag], |row| row.get(0))?
            .into_iter()
            .collect();
        hits.retain(|hit| tagged.contains(&hit.doc));
    }
    hits.sort_unstable_by(|a, b| {
        b.score.total_cmp(&a.score).then((a.tie, a.content).cmp(&(b.tie, b.content)))
    });

    let named = named_by_id(index, &query.text)?;
    hits.retain(|hit| named.iter().all(|(doc, _)| *doc != hit.doc));
    let mut seen: HashSet<_> = named.iter().map(|(_, content)| *content).collect();
    seen.reserve(hits.len());
    let matched = hits.len();
    hits.retain(|hit| seen.insert(hit.content));

    let docs = named.iter().map(|(doc, _)| *doc).chain(hits.iter().map(|hit| hit.doc));
    let page = docs.skip(query.offset).take(query.limit).map(|doc| Ok(index.by_doc(doc)?.learning));
    let count = "SELECT coalesce(sum(count), 0) FROM counts WHERE status = coalesce(?, status)";
    Ok(Found {
        learnings: page.collect::<Result<_>>()?,
        total_matches: named.len() + hits.len(),
        total_available: index.rows(count, [&query.status], |row| row.get::<_, u32>(0))?[0]
            as usize,
        duplicates_collapsed: matched - hits.len(),
    })
}

fn candidates(index: &Index, query: &Query, a_tag: Option<&i64>) -> Result<Vec<Hit>> {
    let (today, is_listing) = (day_number(today()), query.lists_everything());
    let hit = |row: &Row<'_>| {
        let (doc, relevance, impact, day, content, tie): (_, f64, f64, Option<i64>, _, _) =
            row.try_into()?;
        // From 1 today, through a half after `days`, towards 0.
        let freshness =
            |days: f64| day.map_or(0.0, |day| days / (days + (today - day).max(0) as f64));
        let score = if is_listing {
            impact + 0.25 * freshness(7.0)
        } else {
            relevance * (0.9 + 0.2 * impact) * (0.95 + 0.05 * freshness(180.0))
        };
        Ok(Hit { doc, score, content, tie })
    };
    let (impact, status) = (query.min_impact, &query.status);
    if is_listing {
        return match a_tag {
            Some(tag) => index.rows(
                TAGGED,
                named_params! {":key": tag, ":impact": impact, ":status": status},
                hit,
            ),
            None => index.rows(EVERY, named_params! {":impact": impact, ":status": status}, hit),
        };
    }
    // A term holds only letters and digits, so in quotes it cannot be syntax.
    let words: Vec<_> = trw_terms::query_terms(&query.text)
        .iter()
        .take(MAX_TERMS)
        .map(|term| format!("\"{term}\""))
        .collect();
    if words.is_empty() {
        return Ok(Vec::new());
    }
    index.rows(
        MATCHING,
        named_params! {":words": words.join(" OR "), ":impact": impact, ":status": status},
        hit,
    )
}

/// The document and content key of each learning whose id is in the text. It is wanted whatever the filters.
fn named_by_id(index: &Index, text: &str) -> Result<Vec<(i64, i64)>> {
    let mut named = Vec::new();
    for word in text
        .split(|c: char| !c.is_alphanumeric() && c != '-' && c != '_')
        .filter(|word| word.contains('-'))
        .chain([text.trim()])
    {
        let mut found = index.by_key(keys::id(word), None)?;
        if found.iter().any(|found| found.learning.id == word) {
            found.retain(|found| found.learning.id == word);
        }
        for found in found.iter().map(|found| (found.doc, keys::content(&found.learning))) {
            if !named.contains(&found) {
                named.push(found);
            }
        }
    }
    Ok(named)
}
