//! Checks a block: its items, then how often each occurs.

use pdx_rules::{Block, BlockId, Field, Right, Scopes, Severity};
use pdx_script::{Item, Items, Node, Shape, Sym};

use super::{Checker, Cost};
use crate::findings::{Note, Visit, code};

const MAX_PASTED_ITEMS: usize = 8;

/// Whether a parameter stands for whole items.
pub(super) fn is_pasted(item: Item) -> bool {
    item.is_bare() && item.value.is_dynamic()
}

impl Checker<'_> {
    pub(super) fn block(&mut self, node: &Node, items: Items, id: BlockId, scopes: Scopes) -> Cost {
        if self.traces {
            self.notes.push(Note::Visit(Box::new(Visit {
                node: *node,
                block: id,
                scopes,
                subtypes: self.subtypes.clone(),
            })));
        }
        let (block, first) = (self.rules.block(id), self.counted.len());
        let (mut total, mut is_complete, mut varies) = (Cost::default(), true, false);
        for item in items.clone() {
            if item.shape == Shape::Opaque || item.key.is_dynamic() || is_pasted(item) {
                is_complete = false;
            }
            varies |= item.conditional;
            if item.shape == Shape::Opaque || item.key.is_constant() {
                continue;
            }
            self.steps = self.steps.saturating_sub(1);
            if item.is_bare()
                && !item.is_block()
                && (item.conditional || items.clone().take(MAX_PASTED_ITEMS).any(is_pasted))
            {
                // It may be one third of `value $OPERATOR$ 3`.
                is_complete = false;
                continue;
            }
            let key = item.key.folded();
            if !block.named(key).is_empty() {
                self.counted.push((key, item.start));
            } else if self.is_partial && block.patterns.is_empty() {
                continue;
            }
            let cost = self.item(node, item, id, scopes);
            (total.faults, total.strangers) =
                (total.faults + cost.faults, total.strangers + cost.strangers);
        }
        if is_complete || self.is_partial {
            total.faults += self.too_few(node, block, first);
        }
        if !varies {
            total.faults += self.too_many(block, first);
        }
        self.counted.truncate(first);
        if !block.groups.is_empty() && self.project.is_some() {
            self.lint(node, items, block);
        }
        total
    }

    fn too_few(&mut self, node: &Node, block: &Block, first: usize) -> u32 {
        let mut faults = 0;
        for rule in block.required.iter().map(|&id| self.rules.rule(id)) {
            let key = rule.written.0;
            let count = self.counted[first..]
                .iter()
                .filter(|(counted, _)| *counted == key.folded())
                .count();
            if count < rule.min as usize {
                faults += 1;
                let severity = rule.severity.unwrap_or(if rule.soft_min {
                    Severity::Warning
                } else {
                    Severity::Error
                });
                self.report(code::CARDINALITY, severity, node.start, || match rule.min {
                    1 => format!("{} needs `{key}`.", name_of(node)),
                    min => format!("{} needs `{key}` at least {min} times.", name_of(node)),
                });
            }
        }
        faults
    }

    fn too_many(&mut self, block: &Block, first: usize) -> u32 {
        let (rules, mut excess) = (self.rules, Vec::new());
        let counted = &mut self.counted[first..];
        counted.sort_by_key(|(key, _)| key.index());
        for same in
            counted.chunk_by(|a, b| a.0 == b.0).filter(|same| same.len() > 1 || self.is_partial)
        {
            let key: Sym = same[0].0;
            let limits = block.named(key).iter().map(|&id| rules.rule(id));
            let most = limits
                .map(|rule| if rule.conditions.is_empty() { rule.max } else { u32::MAX })
                .max()
                .unwrap_or(u32::MAX);
            let is_alias_too =
                || block.groups.iter().any(|&(_, group)| !rules.block(group).named(key).is_empty());
            if let Some(&(_, at)) = same.get(most as usize).filter(|_| !is_alias_too()) {
                // The rules' limits on blocks and lists are often guesses; a second value replaces the first.
                let is_replaced = most == 1
                    && block.named(key).iter().all(|&id| {
                        matches!(
                            rules.rule(id).right,
                            Right::Field(Field::Bool | Field::Number { .. } | Field::Name { .. })
                        )
                    });
                excess.push((
                    at,
                    key,
                    most,
                    if is_replaced { Severity::Warning } else { Severity::Info },
                ));
            }
        }
        excess.sort_unstable_by_key(|&(at, ..)| at);
        for &(at, key, most, severity) in &excess {
            self.report(code::CARDINALITY, severity, at, || match most {
                1 => format!("`{key}` is given more than once."),
                most => format!("`{key}` is given more than {most} times."),
            });
        }
        excess.len() as u32
    }
}

pub(super) fn name_of(node: &Node) -> String {
    if node.is_bare() { "This block".into() } else { format!("`{}`", node.key) }
}
