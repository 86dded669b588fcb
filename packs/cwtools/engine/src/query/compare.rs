//! `compare_definition_with_vanilla`: what an override changes, and whether it takes effect.

use std::collections::BTreeMap;

use pdx_script::{Dialect, Item, Items, Sym, parse};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Answer, Failure, LIST_BYTES, joined, within};
use crate::expand::expand;
use crate::index::Found;
use crate::instances::instances;
use crate::project::Project;

const MAX_VALUE_BYTES: usize = 240;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Compare {
    /// Such as building or technology.
    entity_type: String,
    symbol_id: String,
}

/// A definition's fields in order: a path such as `resources.cost.minerals`, and its value.
type Fields = Vec<(String, String)>;

fn flatten(items: Items, prefix: &str, fields: &mut Fields) {
    let mut seen = BTreeMap::<&str, usize>::new();
    let bare: Vec<_> = items
        .clone()
        .filter(|item| item.is_bare() && !item.is_block())
        .map(|item| item.value.text())
        .collect();
    if !bare.is_empty() || (items.0.is_empty() && !prefix.is_empty()) {
        fields.push((prefix.trim_end_matches('.').to_owned(), format!("{{ {} }}", bare.join(" "))));
    }
    for item in items.filter(|item: &Item| !item.is_bare() || item.is_block()) {
        let key = item.key.folded().text();
        let path = match *seen.entry(key).and_modify(|count| *count += 1).or_insert(1) {
            1 => format!("{prefix}{key}"),
            count => format!("{prefix}{key}[{count}]"),
        };
        match (item.is_block(), item.operator.text()) {
            (true, _) => flatten(item.children(), &format!("{path}."), fields),
            (_, "=") => fields.push((path, item.value.to_string())),
            (_, operator) => fields.push((path, format!("{operator} {}", item.value))),
        }
    }
}

impl Project {
    pub fn compare(&self, query: Compare) -> Answer {
        let (space, name) =
            (self.type_space(&query.entity_type)?, Sym::new(query.symbol_id.trim()));
        let mut all: Vec<_> = self
            .index
            .named(name.folded())
            .filter(|found| found.definition.space == space)
            .collect();
        all.sort_by_key(Found::order);
        let Some(&first) = all.first() else {
            let message = format!("Nothing that is indexed defines the {} {name}.", space.label());
            return Err(Failure::new(
                "definition_not_found",
                message,
                "Look for it with query_types.",
            ));
        };
        let side = |wanted: &dyn Fn(&Found) -> bool| {
            let rivals: Vec<_> = all.iter().copied().filter(wanted).collect();
            self.winner(&rivals).or(rivals.last().copied())
        };
        let (own, vanilla) =
            (side(&|found| self.is_own(found.file)), side(&|found| self.is_vanilla(found.file)));
        let presence = |found: Option<Found>| {
            found.map_or(json!({"present": false}), |found| {
                joined(json!({"present": true}), self.location(found))
            })
        };
        let (winner, mode) = (self.winner(&all), self.override_mode(first.file.path.text()));
        let read = all.iter().filter(|found| !found.file.hidden).count();
        let resolution = match (read, mode) {
            (0, _) => "It is removed: its file is replaced, and nothing defines it again.",
            (1, _) if all.len() > 1 => "A file with the same path replaces the other whole.",
            (1, _) => "It is defined once.",
            (_, "LIOS") => "The file whose name sorts last wins.",
            (_, "FIOS") => "The file whose name sorts first wins.",
            (_, "DUPL") => "The game keeps both, which often does harm.",
            (_, "NO") => "Only replacing the whole file overrides it.",
            (_, "MERGE") => "The game combines them.",
            _ => "How this folder treats a repeated id is not established.",
        };
        let mut answer = json!({
            "workspace": presence(own),
            "vanilla": if self.has_base_game() { presence(vanilla) } else { json!({"present": null}) },
            "candidates": all.iter().take(10).map(|&found| joined(self.location(found), json!({"replaced": found.file.hidden}))).collect::<Vec<_>>(),
            "winner": winner.map(|found| self.location(found)),
            "overrideMode": mode,
            "resolution": resolution,
            "isRemoved": read == 0,
            "ambiguous": read > 0 && winner.is_none() && mode != "MERGE",
        });
        if let (Some(own), Some(vanilla)) = (own, vanilla) {
            answer = joined(answer, differences(&self.fields(vanilla), &self.fields(own)));
        }
        Ok(answer)
    }

    fn fields(&self, Found { file, definition }: Found) -> Fields {
        let (tree, text, mut fields) =
            (expand(&self.index, file), self.index.text(file), Fields::new());
        let found =
            instances(&self.rules, file.path.text(), tree.nodes.get().map_or(&[], Vec::as_slice));
        let is_there =
            |start| text.position(tree.origins.resolve(start).offset) == definition.position;
        match found
            .into_iter()
            .find(|instance| instance.name == definition.name && is_there(instance.node.start))
        {
            Some(instance) => flatten(instance.body, "", &mut fields),
            None => parse(text, Dialect::Script)
                .items()
                .filter(|item| text.position(item.start) == definition.position)
                .for_each(|item| flatten(item.children(), "", &mut fields)),
        }
        fields
    }
}

fn differences(old: &Fields, new: &Fields) -> Value {
    fn by_path(fields: &Fields) -> BTreeMap<&str, &str> {
        fields.iter().map(|(path, value)| (path.as_str(), &value[..])).collect()
    }
    let (before, after) = (by_path(old), by_path(new));
    let cut = |value: &str| value[..value.floor_char_boundary(MAX_VALUE_BYTES)].to_owned();
    let only = |fields: &Fields, other: &BTreeMap<&str, &str>| -> Vec<Value> {
        fields
            .iter()
            .filter(|(path, _)| !other.contains_key(&path[..]))
            .map(|(path, value)| json!({"field": path, "value": cut(value)}))
            .collect()
    };
    let modified = new.iter().filter_map(|(path, value)| {
        let was = before.get(&path[..]).filter(|was| !was.eq_ignore_ascii_case(value))?;
        Some(json!({"field": path, "vanillaValue": cut(was), "workspaceValue": cut(value)}))
    });
    let shared_old = old.iter().map(|(path, _)| path).filter(|path| after.contains_key(&path[..]));
    let shared_new = new.iter().map(|(path, _)| path).filter(|path| before.contains_key(&path[..]));
    let mut answer = json!({"orderChanged": !shared_old.eq(shared_new), "truncated": false});
    for (key, list) in [
        ("added", only(new, &before)),
        ("removed", only(old, &after)),
        ("modified", modified.collect()),
    ] {
        let total = list.len();
        let shown = within(list.into_iter(), LIST_BYTES / 4);
        answer["truncated"] = (answer["truncated"] == true || shown.len() < total).into();
        answer[key] = shown.into();
    }
    answer
}
