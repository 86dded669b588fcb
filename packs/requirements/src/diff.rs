//! `trw_prd_diff`.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::hash::Hash;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use trw_pack::{Result, page, tool};

use crate::document::{Document, Requirement, clipped, one_line, unnumbered};
use crate::topic::spaced;

const EXCERPT_BYTES: usize = 300;
/// How far among the unpaired a reworded requirement is looked for.
const NEIGHBOURS: usize = 25;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Diff {
    /// The older Markdown file.
    before_path: String,
    /// The newer one.
    after_path: String,
    /// The next_offset of the previous page.
    #[serde(default)]
    offset: usize,
}

struct Entry<'a> {
    requirement: &'a Requirement,
    text: String,
    /// The headings above it, which may say how much it matters or when it is due.
    section: String,
}

/// Compare two requirements documents by requirement: which were added, removed, changed, moved or
/// renumbered. Order, wrapping and emphasis do not count.
#[tool]
pub(crate) fn trw_prd_diff(diff: Diff) -> Result<Value> {
    let documents = [Document::open(&diff.before_path)?, Document::open(&diff.after_path)?];
    let [before, after] = documents.each_ref().map(|document| {
        let entries = document.requirements.iter().map(|requirement| {
            let mut headings: Vec<_> = document.headings_above(requirement.blocks[0]).collect();
            headings.reverse();
            let section = one_line([headings.join(" > ").as_str()]);
            Entry { requirement, text: document.text_of(requirement), section }
        });
        entries.collect::<Vec<_>>()
    });
    let mut pairs = Pairing {
        before: before.iter().collect(),
        after: after.iter().collect(),
        pairs: Vec::new(),
    };
    let id = |entry: &Entry<'_>| entry.requirement.id.as_ref().map(|(id, _)| id.clone());
    pairs.by(|entry| Some((id(entry), entry.text.clone(), spaced(&entry.section))));
    let unchanged = std::mem::take(&mut pairs.pairs).len();
    pairs.by(|entry| Some((id(entry), entry.text.clone())));
    pairs.by(|entry| Some(entry.text.clone()));
    pairs.by(id);
    pairs.by_likeness();

    let both = pairs.pairs.iter().map(|(old, new)| (Some(*old), Some(*new)));
    let mut all: Vec<_> = both.chain(pairs.after.iter().map(|new| (None, Some(*new)))).collect();
    all.sort_by_key(|(_, new)| new.map(|new| new.requirement.line));
    all.extend(pairs.before.iter().map(|old| (Some(*old), None)));
    let count = |kind| pairs.pairs.iter().filter(|(old, new)| kind_of(old, new) == kind).count();
    let changes = page::fitting(
        all.iter().skip(diff.offset).map(|(old, new)| change(*old, *new)),
        page::LIST_BYTES,
    );
    let sections = changed_sections(&documents);
    let mut result = json!({
        "added_count": pairs.after.len(),
        "removed_count": pairs.before.len(),
        "changed_count": count("changed"),
        "moved_count": count("moved"),
        "renumbered_count": count("renumbered"),
        "unchanged_count": unchanged,
        "next_offset": page::next_offset(diff.offset, changes.len(), all.len()),
        "changes": changes,
        "sections_changed_count": sections.len(),
        "sections_changed": page::fitting(sections, 1000),
    });
    if before.is_empty() && after.is_empty() {
        result["hint"] =
            "No requirement was found in either file. trw_prd_validate says what is missing."
                .into();
    }
    Ok(result)
}

/// Those that are still single, and the pairs.
struct Pairing<'a> {
    before: Vec<&'a Entry<'a>>,
    after: Vec<&'a Entry<'a>>,
    pairs: Vec<(&'a Entry<'a>, &'a Entry<'a>)>,
}

impl Pairing<'_> {
    fn by<K: Hash + Eq>(&mut self, key: impl Fn(&Entry<'_>) -> Option<K>) {
        let mut waiting = HashMap::<K, VecDeque<usize>>::new();
        for (index, old) in self.before.iter().enumerate() {
            if let Some(key) = key(old) {
                waiting.entry(key).or_default().push_back(index);
            }
        }
        self.pair(|_, new| waiting.get_mut(&key(new)?)?.pop_front());
    }

    /// Where an id is lacking on one side, more than half of the words make it the same requirement.
    fn by_likeness(&mut self) {
        let words = |entry: &Entry<'_>| {
            spaced(&entry.text).split_whitespace().map(str::to_owned).collect::<HashSet<_>>()
        };
        let mut olds: Vec<_> = self
            .before
            .iter()
            .map(|old| Some((old.requirement.id.is_some(), words(old))))
            .collect();
        self.pair(|position, new| {
            let own = words(new);
            let near = position.saturating_sub(NEIGHBOURS)..olds.len().min(position + NEIGHBOURS);
            let likenesses = near.filter_map(|index| {
                let (_, other) = olds[index]
                    .as_ref()
                    .filter(|(has_id, _)| !has_id || new.requirement.id.is_none())?;
                let shared = own.intersection(other).count();
                Some((100 * shared / (own.len() + other.len() - shared).max(1), index))
            });
            let (_, index) = likenesses.max().filter(|(percent, _)| *percent > 50)?;
            olds[index] = None;
            Some(index)
        });
    }

    fn pair(&mut self, mut partner_of: impl FnMut(usize, &Entry<'_>) -> Option<usize>) {
        let mut olds: Vec<_> = self.before.drain(..).map(Some).collect();
        for (position, new) in std::mem::take(&mut self.after).into_iter().enumerate() {
            match partner_of(position, new).and_then(|index| olds[index].take()) {
                Some(old) => self.pairs.push((old, new)),
                None => self.after.push(new),
            }
        }
        self.before.extend(olds.into_iter().flatten());
    }
}

fn is_moved(old: &Entry<'_>, new: &Entry<'_>) -> bool {
    spaced(&old.section) != spaced(&new.section)
}

/// Of a pair that differs in some way.
fn kind_of(old: &Entry<'_>, new: &Entry<'_>) -> &'static str {
    match (old.text == new.text, is_moved(old, new)) {
        (false, _) => "changed",
        (true, true) => "moved",
        (true, false) => "renumbered",
    }
}

fn change(old: Option<&Entry<'_>>, new: Option<&Entry<'_>>) -> Value {
    let (kind, alike) = match (old, new) {
        (None, _) => ("added", 0),
        (_, None) => ("removed", 0),
        (Some(old), Some(new)) if old.text == new.text => (kind_of(old, new), 0),
        (Some(old), Some(new)) => {
            ("changed", old.text.bytes().zip(new.text.bytes()).take_while(|(a, b)| a == b).count())
        }
    };
    // In a long text, from shortly before the first difference.
    let skipped = if alike < EXCERPT_BYTES / 2 { 0 } else { alike - 60 };
    let excerpt = |entry: &Entry<'_>| {
        let rest = &entry.text[entry.text.floor_char_boundary(skipped)..];
        format!("{}{}", if skipped > 0 { "…" } else { "" }, clipped(rest, EXCERPT_BYTES))
    };
    let id = new.or(old).and_then(|entry| entry.requirement.name());
    let moved = old.zip(new).filter(|(old, new)| is_moved(old, new));
    let mut change = json!({
        "change": kind,
        "id": id,
        "before_id": old.and_then(|old| old.requirement.name()).filter(|name| Some(*name) != id),
        "before_line": old.map(|old| old.requirement.line),
        "after_line": new.map(|new| new.requirement.line),
        "before_section": moved.map(|(old, _)| clipped(&old.section, EXCERPT_BYTES)),
        "after_section": moved.map(|(_, new)| clipped(&new.section, EXCERPT_BYTES)),
        "before": old.filter(|old| new.is_none_or(|new| new.text != old.text)).map(excerpt),
        "after": new.map(excerpt),
    });
    change.as_object_mut().expect("an object").retain(|_, value| !value.is_null());
    change
}

/// The headings under which other text than requirements differs, such as acceptance criteria.
fn changed_sections(documents: &[Document; 2]) -> BTreeSet<String> {
    let [before, after] = documents.each_ref().map(|Document { blocks, places, .. }| {
        let mut sections = BTreeMap::<String, Vec<String>>::new();
        for (block, place) in blocks
            .iter()
            .zip(places)
            .filter(|(block, place)| place.owner.is_none() && block.level().is_none())
        {
            let heading = place
                .heading
                .map_or("(before the first section)", |index| unnumbered(&blocks[index].text));
            sections
                .entry(clipped(heading, 80))
                .or_default()
                .push(one_line([block.with_targets(0).as_str()]));
        }
        sections
    });
    before
        .keys()
        .chain(after.keys())
        .filter(|name| before.get(*name) != after.get(*name))
        .cloned()
        .collect()
}
