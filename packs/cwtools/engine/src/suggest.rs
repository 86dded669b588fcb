//! What would have been right where a word stands, and which of that was meant.

use pdx_rules::{Field, Right, Space, words_of};
use pdx_script::{Sym, words};

use crate::file::Kind;
use crate::findings::Slot;
use crate::judge::Judge;
use crate::near::difference;
use crate::project::Project;

/// Any short name is near some other.
const SHORTEST_MISSPELLING: usize = 4;

impl Judge<'_> {
    /// A known name that would be right here and is one slip away. Unless `word` is sure to be
    /// wrong, the slip must also make it unlike the game's own names: `tech_lasers_2` is no
    /// misspelling of `tech_lasers_1`.
    pub(crate) fn suggest(
        &self,
        word: Sym,
        space: Option<Space>,
        slot: Slot,
        is_sure: bool,
    ) -> Option<Sym> {
        // A doubled underscore is a slip that leaves every word whole.
        let is_sure = is_sure || word.text().contains("__");
        if !is_sure
            && (word.text().len() < SHORTEST_MISSPELLING
                || self.strange_words(word).next().is_none())
        {
            return None;
        }
        let wants_subtype = self.any_form(slot, &|field| {
            matches!(field, Field::Name { space: of, subtype, .. } if Some(of) == space && !subtype.is_empty())
        });
        let mut near = self.project.near.borrow_mut();
        let fitting = near.of(word).iter().copied().filter(|&other| {
            let (wrong, right) = difference(word.text(), other.text());
            let is_variant = wrong.iter().chain(right).any(u8::is_ascii_digit);
            (space.is_some_and(|space| !wants_subtype && self.has(space, other))
                || self.suits(other, slot))
                && (space == Some(Space::Localisation) || other.folded() != word.folded())
                && !is_variant
                && (is_sure
                    || self.strange_words(word).any(|strange| {
                        !words_of(other.text()).any(|kept| kept.eq_ignore_ascii_case(strange))
                    }))
        });
        let found =
            fitting.map(|other| self.spelling(other, space)).min_by_key(|other| other.text())?;
        Some(found)
    }

    /// As its definition writes it, whichever way it was met first.
    fn spelling(&self, word: Sym, space: Option<Space>) -> Sym {
        if matches!(space, Some(Space::Localisation | Space::File)) {
            return word;
        }
        let written = self
            .project
            .index
            .named(word.folded())
            .filter(|found| found.definition.space != Space::Localisation);
        written
            .min_by_key(|found| found.order())
            .map_or(word.folded(), |found| found.definition.name)
    }

    pub(crate) fn strange_words(&self, name: Sym) -> impl Iterator<Item = &'static str> {
        let (written, lower) = (name.text(), name.folded().text());
        let is_strange = move |word: &&str| {
            let start = word.as_ptr().addr() - written.as_ptr().addr();
            !self.project.rules.vocabulary.contains(&lower[start..start + word.len()])
        };
        words_of(written).filter(is_strange)
    }

    pub(crate) fn has(&self, space: Space, name: Sym) -> bool {
        let Project { index, rules, .. } = self.project;
        match space {
            Space::Constant => {
                index.find(space, name.folded()).any(|found| found.file.kind == Kind::Constants)
            }
            Space::Type(words::SCRIPTED_LOC)
                if rules.localisation_commands.contains(&name.folded()) =>
            {
                true
            }
            _ => index.knows(rules, space, space.key(name)),
        }
    }

    /// Whether some rule of the slot knows the word.
    pub(crate) fn suits(&self, word: Sym, slot: Slot) -> bool {
        let (rules, key) = (&self.project.rules, word.folded());
        let takes = |field: Field| match field {
            Field::Literal(literal) => literal == key,
            Field::Bool => matches!(key, words::YES | words::NO),
            Field::Name { space, subtype, prefix: words::EMPTY, suffix: words::EMPTY } => {
                let mut found = self.project.index.find(space, key);
                self.has(space, word)
                    && (subtype.is_empty()
                        || found.any(|found| found.definition.subtypes.contains(&subtype)))
            }
            Field::Scope(_) => {
                rules.links.contains_key(&key)
                    || pdx_rules::Scopes::default().slot(key.text()).is_some()
            }
            Field::AliasKey(group) => rules
                .groups
                .get(&group)
                .is_some_and(|&group| rules.block(group).literals.contains_key(&key)),
            _ => false,
        };
        matches!(slot, Slot::Key(block) if rules.with_groups(block).any(|block| block.literals.contains_key(&key)))
            || self.any_form(slot, &takes)
    }

    fn any_form(&self, slot: Slot, takes: &dyn Fn(Field) -> bool) -> bool {
        let rules = &self.project.rules;
        match slot {
            Slot::Key(block) => rules.with_groups(block).any(|block| {
                block.patterns.iter().any(|&id| rules.rule(id).key.is_some_and(takes))
            }),
            Slot::Value(block, of) => {
                let overloads = rules.with_groups(block).flat_map(|block| {
                    if of.is_empty() { &block.patterns } else { block.named(of) }
                });
                overloads
                    .map(|&id| rules.rule(id))
                    .any(|rule| matches!(rule.right, Right::Field(field) if takes(field)))
            }
            Slot::Elsewhere => false,
        }
    }
}
