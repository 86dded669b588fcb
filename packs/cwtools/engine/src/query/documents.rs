//! Questions about one file: its outline, one of its blocks, and what it uses and sets.

use pdx_rules::Space;
use pdx_script::{Dialect, Item, Items, Node, Sym, Text, parse, words};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Answer, Failure, LIST_BYTES, MAX_ITEMS, joined, kind_of, listing, nearest, within};
use crate::check::Checker;
use crate::file::{File, Kind};
use crate::project::Project;

const MAX_BLOCK_BYTES: usize = 16_000;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OfFile {
    file: String,
    /// For each list. Default: as many as fit in 10 KB.
    limit: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct BlockOf {
    file: String,
    /// A key, or an event's id.
    symbol: String,
}

/// An event goes by its id and a sprite by its name, not by their keys.
fn title(item: Item) -> Sym {
    let is_wrapper =
        ["event", "type"].iter().any(|ending| item.key.folded().text().ends_with(ending));
    let named = ["id", "key", "name"]
        .iter()
        .find_map(|key| item.children().get(key).filter(|_| is_wrapper || *key == "key"));
    named.map(|name| name.value).filter(|name| !name.is_empty()).unwrap_or(item.key)
}

fn range(text: &Text, node: &Node) -> Value {
    let (start, end) = (text.position(node.start), text.position(node.end));
    json!({"startLine": start.line, "endLine": end.line, "startColumn": start.column, "endColumn": end.column})
}

/// The outermost block that goes by `name`.
fn block_named(items: Items, name: Sym) -> Option<Node> {
    let is_it = |item: &Item| {
        item.key.folded() == name || (item.is_block() && title(*item).folded() == name)
    };
    items
        .clone()
        .find(is_it)
        .map(|item| *item)
        .or_else(|| items.into_iter().find_map(|item| block_named(item.children(), name)))
}

impl Project {
    pub fn document_symbols(&self, query: OfFile) -> Answer {
        let file = self.file(&query.file)?;
        let text = self.index.text(file);
        let answer = |symbols| Ok(joined(json!({"lineNumberBase": 0}), symbols));
        if file.kind == Kind::Localisation {
            let keys = file.definitions[1..].iter().map(|key| {
                let (line, column) = (key.position.line, key.position.column);
                let end = text.lines_between(line, line).chars().count();
                json!({"name": key.name, "kind": "localisation", "range": {"startLine": line, "endLine": line, "startColumn": column, "endColumn": end}, "children": []})
            });
            return answer(listing("symbols", keys, query.limit, MAX_ITEMS));
        }
        let parsed = parse(text, Dialect::Script);
        let top: Vec<_> = parsed.items().filter(|item| !item.is_bare()).collect();
        let outline = |item: Item, children: Vec<Value>| {
            let name = if item.is_block() { title(item) } else { item.key };
            let defined = self.index.named(name.folded()).filter(|found| {
                found.file.path == file.path
                    && matches!(found.definition.space, Space::Type(_) | Space::Constant)
            });
            let kind = defined
                .map(|found| kind_of(found.definition.space))
                .min()
                .unwrap_or(if item.is_block() { "block" } else { "property" });
            json!({"name": name, "kind": kind, "range": range(text, &item), "children": children})
        };
        let nested = |item: &Item| {
            outline(
                *item,
                item.children()
                    .filter(|child| child.is_block() && !child.is_bare())
                    .map(|child| outline(child, Vec::new()))
                    .collect(),
            )
        };
        let full = listing("symbols", top.iter().map(nested), query.limit, MAX_ITEMS);
        if full["truncated"] == false || query.limit.is_some() {
            return answer(full);
        }
        // More of the top level is of more use than a little of everything.
        answer(joined(
            json!({"childrenOmitted": true}),
            listing("symbols", top.iter().map(|item| outline(*item, Vec::new())), None, MAX_ITEMS),
        ))
    }

    pub fn block(&self, query: BlockOf) -> Answer {
        let file = self.file(&query.file)?;
        let (text, name) = (self.index.text(file), Sym::new(query.symbol.trim()));
        let Some((first, last)) = self.lines_of(file, name) else {
            let names = file.definitions[1..]
                .iter()
                .take(MAX_ITEMS)
                .map(|definition| definition.name.text());
            let failure = Failure::new(
                "symbol_not_found",
                format!("{} has no {name}.", file.path),
                "List its symbols with document_symbols.",
            );
            return Err(failure.suggesting(nearest(name.text(), names, 5)));
        };
        let whole = text.lines_between(first, last);
        let cut = &whole[..whole.floor_char_boundary(MAX_BLOCK_BYTES)];
        let content = if cut.len() < whole.len() {
            cut.rsplit_once('\n').map_or(cut, |(lines, _)| lines)
        } else {
            cut
        };
        Ok(
            json!({"content": content.replace('\r', ""), "truncated": content.len() < whole.len(), "startLine": first + 1, "endLine": last + 1, "lineNumberBase": 1}),
        )
    }

    /// For what an inline script defines, the lines of the call.
    fn lines_of(&self, file: &File, name: Sym) -> Option<(u32, u32)> {
        let defined = file.definitions[1..]
            .iter()
            .find(|definition| definition.key() == definition.space.key(name))
            .map(|definition| definition.position);
        if file.kind == Kind::Localisation {
            return defined.map(|position| (position.line, position.line));
        }
        let text = self.index.text(file);
        let parsed = parse(text, Dialect::Script);
        let start = defined.and_then(|position| text.offset(position));
        let exact = parsed.nodes.iter().find(|node| Some(node.start) == start).copied();
        let node = exact.or_else(|| block_named(parsed.items(), name.folded())).or_else(|| {
            parsed
                .items()
                .map(|item| *item)
                .find(|node| start.is_some_and(|at| (node.start..node.end).contains(&at)))
        })?;
        Some((text.position(node.start).line, text.position(node.end).line))
    }

    pub fn entity_info(&self, query: OfFile) -> Answer {
        self.need_rules()?;
        let file = self.file(&query.file)?;
        let mut used: Vec<_> = file
            .findings
            .mentions
            .iter()
            .filter(|mention| matches!(mention.space, Space::Type(kind) if kind != words::MODIFIER))
            .map(|mention| (mention.space.label(), mention.key.text()))
            .collect();
        used.sort_unstable();
        used.dedup();
        let visits = Checker::new(self).trace(&self.index, file);
        let blocks = |group| {
            let mut end = 0;
            let own = visits.iter().filter(|visit| {
                !file.tree.origins.is_expanded(visit.node.start)
                    && self.rules.block(visit.block).admits(group)
            });
            let outermost = own
                .filter(|visit| (visit.node.start >= end).then(|| end = visit.node.end).is_some());
            outermost.map(|visit| json!({"key": visit.node.key, "line": self.index.text(file).position(visit.node.start).line + 1})).collect()
        };
        let (targets, others): (Vec<_>, Vec<_>) = file
            .sets
            .iter()
            .filter(|set| set.space != Space::Argument)
            .partition(|set| set.space == Space::Value(words::EVENT_TARGET));
        let lists: [(&str, Vec<Value>); 5] = [
            (
                "referencedTypes",
                used.iter().map(|(kind, name)| json!({"typeGroup": kind, "name": name})).collect(),
            ),
            (
                "definedVars",
                others
                    .iter()
                    .map(|set| json!({"varType": set.space.label(), "name": set.name}))
                    .collect(),
            ),
            ("effectBlocks", blocks(words::EFFECT)),
            ("triggerBlocks", blocks(words::TRIGGER)),
            (
                "eventTargets",
                targets.iter().map(|set| json!({"name": set.name, "scope": set.detail})).collect(),
            ),
        ];
        let (mut answer, mut left) = (json!({"truncated": false}), LIST_BYTES);
        let mut lists = Vec::from(lists);
        // The short lists first, so that the long ones get the room that those leave.
        lists.sort_by_key(|(_, list)| std::cmp::Reverse(list.len()));
        while let Some((key, list)) = lists.pop() {
            let (total, room) =
                (list.len(), query.limit.map_or(left / (lists.len() + 1), |_| usize::MAX));
            let shown = within(
                list.into_iter().take(query.limit.unwrap_or(MAX_ITEMS).min(MAX_ITEMS)),
                room,
            );
            answer["truncated"] = (answer["truncated"] == true || shown.len() < total).into();
            answer[key] = shown.into();
            left = left.saturating_sub(answer[key].to_string().len());
        }
        Ok(answer)
    }
}
