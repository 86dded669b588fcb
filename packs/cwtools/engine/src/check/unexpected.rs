//! Items that no rule takes, or whose key is known only when the script runs.

use pdx_rules::{BlockId, Right, Rule, Scope, Scopes, Severity, Space};
use pdx_script::{Item, Node, Sym, words};

use super::block::name_of;
use super::field::{Fit, base_name, is_bool};
use super::item::Candidate;
use super::{Checker, Cost};
use crate::findings::{Note, Slot, code};

impl<'a> Checker<'a> {
    /// What `$KEY$ = { ... }` is depends on the caller, so only the names in it are kept.
    pub(super) fn dynamic(
        &mut self,
        item: Item,
        block: BlockId,
        scopes: Scopes,
        candidates: &[Candidate<'a>],
    ) -> Cost {
        let switch = candidates.iter().find(|candidate| matches!(candidate.key, Fit::Scope(..)));
        if !item.is_block() {
            self.may_set(&item);
        } else if let Some(candidate) = switch.or(candidates.first()) {
            let mark = self.notes.len();
            self.overloads(item, block, scopes, &[*candidate]);
            let inner = self.notes.split_off(mark);
            self.notes.extend(
                inner.into_iter().filter(|note| !matches!(note, Note::Problem(_) | Note::Doubt(_))),
            );
        }
        Cost::default()
    }

    /// Checks what can be checked within an item that no rule takes. An unknown iterator is read as
    /// the one over countries is.
    pub(super) fn salvage(&mut self, item: Item, block: BlockId, scopes: Scopes) {
        let rules = self.rules;
        let model = item
            .key
            .folded()
            .text()
            .split_once('_')
            .map(|(verb, _)| Sym::new(&format!("{verb}_country")));
        let models = rules
            .with_groups(block)
            .flat_map(|block| block.named(model.unwrap_or_default()))
            .map(|&id| rules.rule(id));
        match models
            .filter(|rule| item.is_block() && rule.change.push.is_some())
            .map(|rule| rule.right)
            .next()
        {
            Some(Right::Block(inner))
                if item.children().get("limit").is_some()
                    || item.key.text().starts_with("every_")
                    || item.key.text().starts_with("any_") =>
            {
                self.block(&item, item.children(), inner, scopes.push(Scope::ANY));
            }
            _ => item.children().0.iter().chain([&*item]).for_each(|node| self.may_set(node)),
        }
    }

    /// For a value whose use is not known.
    pub(super) fn may_set(&mut self, node: &Node) {
        if !(node.value.is_empty() || node.value.is_number() || is_bool(node.value)) {
            self.record(
                Fit::Sets(Space::Argument, base_name(node.value), Scope::ANY),
                node.value_start,
                Slot::Elsewhere,
                None,
            );
        }
    }

    /// Says what `key` is, if it is a trigger among effects or an effect among triggers.
    pub(super) fn of_other_group(&mut self, block: BlockId, key: Sym) -> Option<&'static str> {
        let block = self.project?.rules.block(block);
        let (group, scripted, verdict) =
            match (block.admits(words::EFFECT), block.admits(words::TRIGGER)) {
                (true, false) => {
                    (words::TRIGGER, words::SCRIPTED_TRIGGER, "a trigger, not an effect")
                }
                (false, true) => {
                    (words::EFFECT, words::SCRIPTED_EFFECT, "an effect, not a trigger")
                }
                _ => return None,
            };
        let is_built_in = self.rules.group(group).is_some_and(|group| !group.named(key).is_empty());
        (is_built_in || self.knows(Space::Type(scripted), key)).then_some(verdict)
    }

    pub(super) fn unexpected(
        &mut self,
        parent: &Node,
        item: Item,
        block: BlockId,
        other_shapes: Vec<&Rule>,
    ) -> Cost {
        let (key, parent) = (item.key, name_of(parent));
        let groups = &self.rules.block(block).groups;
        let group = groups
            .iter()
            .map(|&(name, _)| name)
            .find(|name| matches!(*name, words::TRIGGER | words::EFFECT));
        let is_scripted = group.map(|group| {
            if group == words::EFFECT { words::SCRIPTED_EFFECT } else { words::SCRIPTED_TRIGGER }
        });
        let is_known = !other_shapes.is_empty()
            || self.is_link(key.folded())
            || is_scripted.is_some_and(|kind| self.knows(Space::Type(kind), key.folded()));
        let is_chain = item.is_block() && group.is_some() && key.text().contains('.');
        let code = if is_chain { code::UNKNOWN_SCOPE_SWITCH } else { unexpected_code(&item) };
        let other = self.of_other_group(block, key.folded()).filter(|_| !is_known);
        let word = (!is_known && other.is_none()).then_some(if item.is_bare() {
            (item.value, Slot::Value(block, key))
        } else {
            (key, Slot::Key(block))
        });
        self.report_word(code, Severity::Error, item.start, word, || {
            if let Some(other) = other {
                return format!("`{key}` is {other}.");
            }
            match (other_shapes.first().map(|rule| rule.right), group) {
                (Some(Right::Field(field)), _) => format!("`{key}` takes {field}, not a block."),
                (Some(_), _) => format!("`{key}` takes a block, not `{}`.", item.value),
                _ if item.is_bare() && item.is_block() => {
                    format!("A block without a key is not expected in {parent}.")
                }
                _ if item.is_bare() => {
                    format!("The bare value `{}` is not expected in {parent}.", item.value)
                }
                _ if is_chain => format!("`{key}` is not a chain of scopes."),
                (_, Some(group)) if !is_known => {
                    format!("`{key}` is not a known {group}, nor a key of {parent}.")
                }
                _ => format!("`{key}` is not expected in {parent}."),
            }
        });
        Cost { faults: 1, strangers: 1 }
    }
}

pub(super) fn unexpected_code(item: &Node) -> u16 {
    match (item.is_bare(), item.is_block()) {
        (false, false) => code::UNEXPECTED_PAIR,
        (false, true) => code::UNEXPECTED_BLOCK,
        (true, false) => code::UNEXPECTED_VALUE,
        (true, true) => code::UNEXPECTED_BARE_BLOCK,
    }
}
