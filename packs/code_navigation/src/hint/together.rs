//! The files that usually change with another.

use serde_json::{Value, json};
use trw_code_common::{Timeline, caveat};
use trw_pack::history::Extent;
use trw_pack::{Error, Result};

use crate::index::View;

const COMMITS_PER_FILE: u32 = 150;
const ENOUGH_PER_FILE: u32 = 20;
const MIN_SHARED: u32 = 2;
const MIN_SHARE: f64 = 0.15;
const MAX_SHOWN: usize = 8;

pub(super) struct History(Result<(Timeline, Extent)>);

pub(super) struct Partner<'a> {
    pub(super) path: &'a str,
    shared: u32,
    of: u32,
}

impl History {
    pub(super) fn read(paths: &[String]) -> Self {
        let files = paths.len().min(10) as u32;
        Self(Timeline::read(paths, COMMITS_PER_FILE * files, ENOUGH_PER_FILE * files))
    }

    /// Those that still exist, the closest first.
    pub(super) fn partners(&self, path: &str, view: &View<'_>) -> Vec<Partner<'_>> {
        let Ok((timeline, _)) = &self.0 else { return Vec::new() };
        let shared = timeline.shared_commits(|other| other == path).into_values().next();
        let mut shared = shared.unwrap_or_default();
        let of = shared.remove(path).unwrap_or(0);
        let partners = shared.into_iter().map(|(path, shared)| Partner { path, shared, of });
        let is_usual = |partner: &Partner<'_>| {
            partner.shared >= MIN_SHARED
                && f64::from(partner.shared) >= MIN_SHARE * f64::from(of)
                && view.all.contains_key(partner.path)
        };
        let mut partners: Vec<_> = partners.filter(is_usual).collect();
        partners.sort_by_key(|partner| std::cmp::Reverse(partner.shared));
        partners
    }

    /// A hint is worth having without a history, so its lack is only noted.
    pub(super) fn describe(&self, answer: &mut Value) {
        let note = match &self.0 {
            Ok((_, extent)) => caveat(*extent).map(|(_, sentence)| sentence),
            Err(Error { message, .. }) => Some(message.as_str()),
        };
        note.into_iter().for_each(|note| answer["history_note"] = note.into());
    }
}

pub(super) fn shown(partners: &[Partner<'_>]) -> Vec<Value> {
    let shown = partners.iter().take(MAX_SHOWN);
    shown.map(|it| json!({"path": it.path, "commits": it.shared, "of": it.of})).collect()
}
