//! Finds the instances of the rules' types in a file.

use pdx_rules::{Rules, Subtype, Type};
use pdx_script::{Items, Node, Operator, Shape, Sym, words};

use crate::check::Checker;

pub(crate) struct Instance<'a> {
    pub(crate) kind: &'a Type,
    /// Empty if the field that names it is missing.
    pub(crate) name: Sym,
    pub(crate) node: Node,
    pub(crate) body: Items<'a>,
    pub(crate) subtypes: Vec<&'a Subtype>,
}

/// In the order of the file. Several types may claim one block.
pub(crate) fn instances<'a>(rules: &'a Rules, path: &str, nodes: &'a [Node]) -> Vec<Instance<'a>> {
    let mut found = Vec::new();
    let mut tester = Checker::for_subtypes(rules);
    for kind in rules.types.iter().filter(|kind| kind.place.holds(path)) {
        let mut add = |name, node: Node, body: Items<'a>| {
            let mut subtypes: Vec<&Subtype> = Vec::new();
            for subtype in kind.subtypes.iter().filter(|subtype| subtype.filter.admits(node.key)) {
                if !subtypes.iter().any(|held| subtype.only_if_not.contains(&held.name))
                    && tester.passes(&node, body.clone(), subtype.body)
                {
                    subtypes.push(subtype);
                }
            }
            found.push(Instance { kind, name, node, body, subtypes });
        };
        if kind.per_file {
            let name = path.rsplit('/').next().unwrap_or(path);
            let stem = Sym::new(name.rsplit_once('.').map_or(name, |(stem, _)| stem));
            add(stem, whole_file(stem), Items(nodes));
            continue;
        }
        let chains = kind
            .root_keys
            .iter()
            .map(Vec::as_slice)
            .chain(kind.root_keys.is_empty().then_some(&[][..]));
        for item in chains.flat_map(|chain| descend(Items(nodes), chain)).flatten() {
            if item.is_block() && !item.is_bare() && kind.filter.admits(item.key) {
                let name = kind.name_field.map_or(Some(item.key), |field| {
                    item.children().named(field).next().map(|name| name.value)
                });
                add(name.unwrap_or_default(), *item, item.children());
            }
        }
    }
    found.sort_by_key(|instance| (instance.body.0.as_ptr().addr(), instance.node.start));
    found
}

fn descend<'a>(items: Items<'a>, chain: &[Sym]) -> Vec<Items<'a>> {
    let Some((&key, rest)) = chain.split_first() else { return vec![items] };
    let matching = items.filter(|item| key.text() == "any" || item.key.folded() == key);
    matching.flat_map(|item| descend(item.children(), rest)).collect()
}

fn whole_file(key: Sym) -> Node {
    Node {
        key,
        value: words::EMPTY,
        descendants: 0,
        start: 0,
        value_start: 0,
        end: u32::MAX,
        operator: Operator::Assign,
        shape: Shape::Block,
        conditional: false,
    }
}
