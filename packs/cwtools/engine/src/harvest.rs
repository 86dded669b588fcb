//! Collects what a file defines.

use pdx_rules::{Rules, Space};
use pdx_script::localisation::{self, language_of};
use pdx_script::{Item, Items, Position, Sym, words};

use crate::file::{Definition, File, Kind};
use crate::index::Index;
use crate::instances::instances;

/// The type of the names that an economic category's `triggered_*_modifier` blocks make up.
pub(crate) const ECONOMIC_KEY: &str = "economic_modifier_key";

pub(crate) fn definitions(rules: &Rules, index: &Index, file: &File) -> Vec<Definition> {
    let mut found = vec![Definition::new(Space::File, file.path, Position::default())];
    match file.kind {
        Kind::Script | Kind::Constants => script(rules, index, file, &mut found),
        Kind::Localisation => {
            let parsed = localisation::parse(index.text(file));
            let named = || language_of(file.path.text()).map(Sym::new);
            let detail =
                parsed.header.map(|(language, _)| language).or_else(named).unwrap_or_default();
            found.extend(parsed.entries.iter().map(|entry| {
                let position = Position { line: entry.line, column: entry.column };
                Definition { detail, ..Definition::new(Space::Localisation, entry.key, position) }
            }));
        }
        Kind::Template | Kind::Other => {}
    }
    found.shrink_to_fit();
    found
}

fn script(rules: &Rules, index: &Index, file: &File, found: &mut Vec<Definition>) {
    let (path, text, nodes) = (file.path.text(), index.text(file), index.nodes(file));
    let place = |offset| text.position(file.tree.origins.resolve(offset).offset);
    let at = |space, name, offset| Definition::new(space, name, place(offset));
    for node in nodes.iter().filter(|node| node.key.is_constant() && !node.is_block()) {
        found.push(Definition { detail: node.value, ..at(Space::Constant, node.key, node.start) });
    }
    for instance in
        instances(rules, path, nodes).iter().filter(|instance| !instance.name.is_empty())
    {
        let subtypes = instance.subtypes.iter().map(|subtype| subtype.name).collect();
        let end = place(instance.node.end);
        found.push(Definition {
            subtypes,
            end,
            ..at(Space::Type(instance.kind.name), instance.name, instance.node.start)
        });
        if instance.kind.name.text() == "economic_category" {
            let keys =
                instance.body.clone().filter_map(|triggered| triggered.children().get("key"));
            found.extend(
                keys.map(|key| at(Space::Type(Sym::new(ECONOMIC_KEY)), key.value, key.value_start)),
            );
        }
    }
    if !rules.types.iter().any(|kind| kind.place.holds(path)) {
        found.extend(Items(nodes).filter_map(|item| {
            let (kind, name) = by_folder(path, item)?;
            Some(at(Space::Type(kind), name, item.start))
        }));
    }
    for wanted in rules.complex_enums.iter().filter(|wanted| wanted.place.holds(path)) {
        let mut collect = |name, offset| found.push(at(Space::Enum(wanted.name), name, offset));
        match wanted.from_root {
            true => members(Items(&wanted.pattern), Items(nodes), &mut collect),
            false => Items(nodes)
                .for_each(|item| members(Items(&wanted.pattern), item.children(), &mut collect)),
        }
    }
}

/// Where no rule says otherwise, a top-level block is a definition, and its folder is its type.
fn by_folder(path: &str, item: Item) -> Option<(Sym, Sym)> {
    let folder = path.rsplit('/').nth(1).filter(|_| item.is_block() && !item.is_bare())?;
    match path.starts_with("events/") {
        true => Some((words::EVENT, item.children().get("id")?.value)),
        false if path.starts_with("common/") => {
            let singular = folder.strip_suffix("ies").map(|stem| format!("{stem}y"));
            let singular =
                singular.as_deref().or_else(|| folder.strip_suffix('s')).unwrap_or(folder);
            Some((Sym::new(singular).folded(), item.key))
        }
        false => None,
    }
}

fn members(patterns: Items, items: Items, collect: &mut dyn FnMut(Sym, u32)) {
    for pattern in patterns {
        for item in items.clone().filter(|item| {
            item.is_block() == pattern.is_block() && item.is_bare() == pattern.is_bare()
        }) {
            if pattern.key == words::ENUM_NAME {
                collect(item.key, item.start);
            } else if pattern.key == words::SCALAR || pattern.key.folded() == item.key.folded() {
                match pattern.value {
                    words::ENUM_NAME if !item.value.is_empty() => {
                        collect(item.value, item.value_start)
                    }
                    _ => members(pattern.children(), item.children(), collect),
                }
            }
        }
    }
}
