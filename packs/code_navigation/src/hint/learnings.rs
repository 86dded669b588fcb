//! The learnings that name a file, something that it defines, or its folder.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use trw_code_common::stem;
use trw_pack::Result;
use trw_pack::memory::{self, Learning, Query};

use super::Subject;
use crate::snippet::clipped;

/// Evidence is not searchable, so this many of the best learnings are always looked at.
const BEST: u32 = 300;
const PER_SEARCH: u32 = 50;
/// Stems that are about no file in particular.
const PLAIN_STEMS: &[&str] = &[
    "main", "index", "mod", "lib", "test", "tests", "util", "utils", "common", "core", "base",
    "types", "error", "errors", "file", "files", "data", "code", "app", "src", "__init__",
];

/// Each learning seen so far, by its id, with all its text.
pub(super) struct Known(BTreeMap<String, (Learning, String)>);

impl Known {
    pub(super) fn read() -> Result<Self> {
        let mut known = Self(BTreeMap::new());
        known.add(String::new(), BEST)?;
        Ok(known)
    }

    fn add(&mut self, text: String, limit: u32) -> Result<()> {
        for learning in memory::search(&Query { text, limit, ..Query::default() })? {
            let Learning { summary, detail, tags, evidence, .. } = &learning;
            let text = format!("{summary}\n{detail}\n{}\n{}", tags.join(" "), evidence.join(" "));
            let text = text.replace('\\', "/");
            self.0.insert(learning.id.clone(), (learning, text));
        }
        Ok(())
    }

    /// The closest first, and how many there are.
    pub(super) fn about(&mut self, subject: &Subject<'_>) -> Result<(Vec<Value>, usize)> {
        if self.0.len() >= BEST as usize {
            for text in
                [subject.path.to_owned(), stem(subject.path).into(), subject.names.join(" ")]
            {
                self.add(text, PER_SEARCH)?;
            }
        }
        let bearing = self.0.values().filter_map(|(learning, text)| {
            let (closeness, reason) = bearing(learning, text, subject)?;
            Some((f64::from(closeness) + learning.impact, learning, reason))
        });
        let mut found: Vec<_> = bearing.collect();
        found.sort_by(|a, b| b.0.total_cmp(&a.0));
        let shown = found.iter().map(|(_, learning, reason)| {
            let mut shown =
                json!({"id": learning.id, "summary": learning.summary, "reason": reason});
            if !learning.detail.is_empty() {
                shown["detail"] = clipped(&learning.detail, 0).into();
            }
            shown
        });
        Ok((shown.collect(), found.len()))
    }
}

fn bearing(learning: &Learning, text: &str, subject: &Subject<'_>) -> Option<(u8, String)> {
    let is_in_path = |c: char| c.is_alphanumeric() || "_-./".contains(c);
    let paths = text.split(|c| !is_in_path(c));
    let mut paths = paths.map(|it| it.trim_end_matches(['.', '/']).trim_start_matches("./"));
    let ends_with = |long: &str, short: &str| {
        long.strip_suffix(short).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
    };
    let (folder, name) = subject.path.rsplit_once('/').unwrap_or(("", subject.path));
    let is_own = |it: &str| {
        ends_with(subject.path, it) || (it.starts_with('/') && ends_with(it, subject.path))
    };
    let has_odd_path = !subject.path.chars().all(is_in_path) && text.contains(subject.path);
    if has_odd_path || paths.clone().any(|it| it.ends_with(name) && is_own(it)) {
        return Some((4, "names the file".into()));
    }
    let words = || text.split(|c: char| !c.is_alphanumeric() && c != '_');
    if let Some(name) = words().find(|word| subject.names.contains(word)) {
        return Some((3, format!("names {name}")));
    }
    // It is about another file of the same name.
    if paths.clone().any(|it| ends_with(it, name)) {
        return None;
    }
    let stem = stem(subject.path);
    let is_topic = |word: &str| word.eq_ignore_ascii_case(stem);
    let mut heading = learning.summary.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c));
    if stem.len() > 2
        && !PLAIN_STEMS.contains(&stem)
        && (heading.any(is_topic) || learning.tags.iter().any(|tag| is_topic(tag)))
    {
        return Some((2, format!("is about {stem}")));
    }
    let is_above = |it: &str| {
        (it.contains('/') || text.contains(&format!("{it}/ ")))
            && folder.strip_prefix(it).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    };
    paths.find(|it| !it.is_empty() && is_above(it)).map(|it| (1, format!("names {it}/")))
}
