//! Checks one item: finds the rules that take its key, and tries its value against them.

use pdx_rules::{BlockId, Field, Right, Rule, Scopes, Severity, Space};
use pdx_script::{Item, Node, Operator, Sym, words};

use super::field::{Fit, is_bool};
use super::unexpected::unexpected_code;
use super::{Checker, Cost};
use crate::findings::{Slot, code};

/// A rule that takes the item's key.
#[derive(Clone, Copy)]
pub(super) struct Candidate<'a> {
    rule: &'a Rule,
    pub(super) key: Fit,
}

fn has_shape(rule: &Rule, item: &Node) -> bool {
    rule.key.is_none() == item.is_bare()
        && match rule.right {
            Right::Field(Field::Ignored) => true,
            Right::Block(_) | Right::Field(Field::Colour) => item.is_block(),
            Right::Field(_) => !item.is_block(),
        }
}

/// Whether `<` and `>` can apply. The rules mark only some comparisons, so the value's form counts too.
fn has_order(rule: &Rule) -> bool {
    let Right::Field(field) = rule.right else { return rule.is_comparison };
    rule.is_comparison
        || match field {
            Field::Name { space: Space::Type(kind), .. } => {
                ["size", "level", "tier", "value"].iter().any(|end| kind.text().ends_with(end))
            }
            Field::Name { space: Space::Value(kind), .. } => kind == words::VARIABLE,
            Field::Literal(word) => !is_bool(word),
            Field::Bool | Field::ValueSet(_) | Field::Localisation { .. } | Field::File { .. } => {
                false
            }
            _ => true,
        }
}

fn is_scripted(space: Space) -> bool {
    matches!(space, Space::Type(words::SCRIPTED_EFFECT | words::SCRIPTED_TRIGGER))
}

impl<'a> Checker<'a> {
    pub(super) fn item(
        &mut self,
        parent: &Node,
        item: Item,
        block: BlockId,
        scopes: Scopes,
    ) -> Cost {
        let (rules, key) = (self.rules, item.key.folded());
        let literals = || {
            rules
                .with_groups(block)
                .flat_map(move |block| block.named(key))
                .map(|&id| rules.rule(id))
        };
        let mut candidates = Candidates::new();
        let is_literal = literals().next().is_some();
        for rule in literals().filter(|rule| has_shape(rule, &item) && rule.applies(&self.subtypes))
        {
            candidates.push(Candidate { rule, key: Fit::Yes });
        }
        let mark = self.notes.len();
        let literal_cost =
            (!candidates.is_empty()).then(|| self.overloads(item, block, scopes, &candidates));
        if let Some(cost) = literal_cost.filter(|cost| cost.faults == 0 || item.is_block()) {
            return cost;
        }
        let (mut unsure, mut misfit) = (Candidates::new(), None);
        candidates.clear();
        for rule in
            rules.with_groups(block).flat_map(|block| &block.patterns).map(|&id| rules.rule(id))
        {
            if has_shape(rule, &item) && rule.applies(&self.subtypes) {
                match rule.key.map_or(Fit::Yes, |field| self.fit(field, item.key, scopes)) {
                    Fit::No => {}
                    Fit::Unknown(..) if is_literal => {}
                    fit @ Fit::Unknown(..) => unsure.push(Candidate { rule, key: fit }),
                    fit if fit.is_fault() => misfit = misfit.or(Some(fit)),
                    fit => candidates.push(Candidate { rule, key: fit }),
                }
            }
        }
        if let Some(cost) = literal_cost {
            let rival = self.notes.len();
            if !candidates.is_empty()
                && self.overloads(item, block, scopes, &candidates).faults == 0
            {
                self.notes.drain(mark..rival);
                return Cost::default();
            }
            self.notes.truncate(rival);
            return cost;
        }
        if item.key.is_dynamic() {
            return self.dynamic(item, block, scopes, &candidates);
        }
        if !candidates.is_empty() {
            return self.overloads(item, block, scopes, &candidates);
        }
        if let Some(fit @ Fit::Link { .. }) = misfit {
            self.misfit(fit, item.key, item.start, Slot::Key(block), &[]);
            return Cost::FAULT;
        }
        let is_scripted_call = unsure
            .iter()
            .all(|candidate| matches!(candidate.key, Fit::Unknown(space, _) if is_scripted(space)));
        if !(unsure.is_empty()
            || is_scripted_call && (self.is_link(key) || self.of_other_group(block, key).is_some()))
        {
            let cost = self.overloads(item, block, scopes, &unsure);
            // No scripted effect or modifier of the base game could take such a value, so the key is none.
            if cost.faults == 0
                || !(is_scripted_call
                    || is_bool(item.value) && self.rules.block(block).admits(words::MODIFIER))
            {
                return Cost { strangers: 1, ..cost };
            }
            self.notes.truncate(mark);
        }
        if self.is_partial && !is_literal {
            return Cost::default();
        }
        // The subtypes of a rule set are rarely as strict in the game.
        if let Some(rule) = literals().find(|rule| has_shape(rule, &item)) {
            candidates.extend(
                literals()
                    .filter(|rule| has_shape(rule, &item))
                    .map(|rule| Candidate { rule, key: Fit::Yes }),
            );
            let unmet = rule
                .conditions
                .iter()
                .find(|(subtype, wanted)| self.subtypes.contains(subtype) != *wanted);
            if let Some((subtype, wanted)) = unmet {
                let message = || {
                    format!(
                        "The rules expect `{}` only if this is {}of subtype {subtype}.",
                        item.key,
                        if *wanted { "" } else { "not " }
                    )
                };
                self.report(unexpected_code(&item), Severity::Info, item.start, message);
            }
            return Cost { strangers: 1, ..self.overloads(item, block, scopes, &candidates) };
        }
        let cost = self.unexpected(parent, item, block, literals().collect());
        self.salvage(item, block, scopes);
        cost
    }

    pub(super) fn overloads(
        &mut self,
        item: Item,
        block: BlockId,
        scopes: Scopes,
        candidates: &[Candidate<'a>],
    ) -> Cost {
        let legal = |candidate: &Candidate| candidate.rule.scopes.admits(scopes.this());
        let misplaced = !candidates.iter().any(legal);
        if misplaced {
            let (table, wanted) = (&self.rules.scopes, candidates[0].rule.scopes);
            let message = || {
                format!(
                    "`{}` works in {} scope, but this is {} scope.",
                    item.key,
                    table.labels(wanted).join(", "),
                    table.label(scopes.this())
                )
            };
            self.report(code::WRONG_SCOPE, Severity::Error, item.start, message);
        }
        let is_miswritten = !self.takes_operator(&item, block, candidates);
        if is_miswritten {
            self.report(code::WRONG_VALUE, Severity::Error, item.start, || {
                format!("`{}` takes `=`, not `{}`.", item.key, item.operator.text())
            });
        }
        let faults = match item.is_block() {
            true => {
                self.best_of(candidates.len(), |checker, at| {
                    checker.nested(item, block, scopes, candidates[at])
                })
                .faults
            }
            false => self.scalar(item, block, scopes, candidates),
        };
        Cost { faults: faults + u32::from(misplaced) + u32::from(is_miswritten), strangers: 0 }
    }

    fn takes_operator(&self, item: &Node, block: BlockId, candidates: &[Candidate]) -> bool {
        use Operator::{Assign, Equal, IfExists, NotEqual};
        if matches!(item.operator, Operator::None | Assign | Equal | IfExists) {
            return true;
        }
        let block = self.rules.block(block);
        let only_acts = (block.admits(words::EFFECT) || block.admits(words::MODIFIER))
            && !block.admits(words::TRIGGER)
            && block.named(item.key.folded()).is_empty();
        !only_acts && (item.operator == NotEqual || candidates.iter().any(|it| has_order(it.rule)))
    }

    fn nested(
        &mut self,
        item: Item,
        outer: BlockId,
        scopes: Scopes,
        Candidate { rule, key }: Candidate,
    ) -> Cost {
        self.record_key(key, &item, outer);
        match rule.right {
            Right::Block(_) if matches!(key, Fit::Known(space, _) | Fit::Unknown(space, _) if is_scripted(space)) => {
                self.arguments(item)
            }
            Right::Block(block) => {
                let scopes = if let Fit::Scope(entered, _) = key { entered } else { scopes };
                self.block(&item, item.children(), block, rule.change.apply(scopes))
            }
            Right::Field(Field::Colour) => {
                let is_part = |part: Item| {
                    part.is_bare()
                        && (part.value.is_number()
                            || part.value.is_constant()
                            || part.value.is_dynamic())
                };
                if (3..=4).contains(&item.descendants) && item.children().all(is_part) {
                    return Cost::default();
                }
                self.report(code::WRONG_VALUE, Severity::Error, item.value_start, || {
                    format!("Expected {}.", Field::Colour)
                });
                Cost::FAULT
            }
            Right::Field(_) => Cost::default(),
        }
    }

    /// Those of a scripted effect or trigger: any names, each with a scalar.
    fn arguments(&mut self, call: Item) -> Cost {
        let mut faults = 0;
        for argument in call.children() {
            if argument.is_block()
                || !matches!(argument.operator, Operator::Assign | Operator::None)
            {
                faults += 1;
                let message = || {
                    format!(
                        "`{}` takes its arguments as `NAME = value`. Put anything longer in quotes.",
                        call.key
                    )
                };
                self.report(unexpected_code(&argument), Severity::Error, argument.start, message);
            } else {
                self.may_set(&argument);
            }
        }
        Cost { faults, strangers: faults }
    }

    /// Returns the number of faults.
    fn scalar(
        &mut self,
        item: Item,
        block: BlockId,
        scopes: Scopes,
        candidates: &[Candidate<'a>],
    ) -> u32 {
        let mut best: Option<(Candidate, Fit)> = None;
        for &candidate in candidates {
            let Right::Field(field) = candidate.rule.right else { continue };
            let fit = self.fit_value(field, &item, scopes);
            let rank = |rule: &Rule, fit: Fit| (fit.rank(), rule.error_if_only_match.is_some());
            if best.is_none_or(|(held, best)| rank(candidate.rule, fit) < rank(held.rule, best)) {
                best = Some((candidate, fit));
                if rank(candidate.rule, fit) == (0, false) {
                    break;
                }
            }
        }
        let Some((Candidate { rule, key }, fit)) = best else { return 0 };
        let slot = Slot::Value(block, item.key.folded());
        self.record_key(key, &item, block);
        if fit.is_fault() {
            self.misfit(
                fit,
                item.value,
                item.value_start,
                slot,
                &candidates.iter().map(|candidate| candidate.rule).collect::<Vec<_>>(),
            );
            return 1;
        }
        self.record(fit, item.value_start, slot, rule.severity);
        if let Fit::Known(Space::Type(words::MODIFIER), name) = key {
            self.modifier_use(name, &item, scopes);
        }
        if let Some(message) = rule.error_if_only_match {
            self.report(
                code::RULE_MESSAGE,
                rule.severity.unwrap_or(Severity::Error),
                item.start,
                || message.to_string(),
            );
        }
        0
    }

    fn record_key(&mut self, fit: Fit, item: &Node, block: BlockId) {
        match fit {
            Fit::Unknown(space @ Space::Type(_), name) => self.doubt(
                space,
                name,
                item.start,
                Slot::Key(block),
                (unexpected_code(item), Severity::Error),
            ),
            fit => self.record(fit, item.start, Slot::Key(block), None),
        }
    }

    pub(super) fn is_link(&self, key: Sym) -> bool {
        self.rules.links.contains_key(&key)
    }
}

type Candidates<'a> = smallvec::SmallVec<[Candidate<'a>; 6]>;
