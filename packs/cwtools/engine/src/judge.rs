//! Decides whether a name that was not found is a fault.
//!
//! With every layer at hand, it is. Otherwise it takes a reason to think that nothing unseen defines
//! it: it is a slip away from a known name, or it bears the mod's own prefix.

use std::cell::OnceCell;
use std::rc::Rc;

use pdx_rules::{Field, Right, Severity, Space, words_of};
use pdx_script::localisation::LANGUAGES;
use pdx_script::{HashMap, Sym, words};

use crate::file::{File, Kind};
use crate::findings::{Doubt, Slot, code};
use crate::near::difference;
use crate::project::Project;

/// Any short name is near some other.
const SHORTEST_MISSPELLING: usize = 4;

enum Verdict {
    Fine,
    Unverifiable,
    Fault { severity: Severity, message: Rc<str>, suggestion: Option<Sym> },
}

pub(crate) struct Fault {
    pub(crate) severity: Severity,
    pub(crate) code: u16,
    pub(crate) at: u32,
    pub(crate) message: Rc<str>,
    pub(crate) suggestion: Option<Sym>,
}

/// All that is wrong with one file. It holds until a name changes that is, or is near, one of the
/// file's doubtful ones.
#[derive(Default)]
pub(crate) struct Judged {
    pub(crate) faults: Vec<Fault>,
    /// How often a name could not be verified, by what it should name.
    pub(crate) unverifiable: HashMap<Space, usize>,
}

pub(crate) struct Judge<'a> {
    project: &'a Project,
    /// The fixed start and end of each flag or variable that is set under a name with parameters.
    patterns: OnceCell<Vec<(Space, &'static str, &'static str)>>,
}

impl<'a> Judge<'a> {
    pub(crate) fn new(project: &'a Project) -> Self {
        Self { project, patterns: OnceCell::new() }
    }

    pub(crate) fn file(&self, file: &File) -> Judged {
        let mut judged = Judged::default();
        for problem in file.tree.problems.iter().chain(&file.findings.problems) {
            let suggestion =
                problem.word.and_then(|(word, slot)| self.suggest(word, None, slot, true));
            judged.faults.push(Fault {
                severity: problem.severity,
                code: problem.code,
                at: problem.at,
                message: problem.message.as_str().into(),
                suggestion,
            });
        }
        for alike in file.findings.doubts.chunk_by(|a, b| a.question() == b.question()) {
            match self.verdict(&alike[0]) {
                Verdict::Fault { severity, message, suggestion } => {
                    judged.faults.extend(alike.iter().map(|doubt| Fault {
                        severity,
                        code: doubt.code,
                        at: doubt.at,
                        message: message.clone(),
                        suggestion,
                    }));
                }
                Verdict::Unverifiable => {
                    *judged.unverifiable.entry(alike[0].space).or_default() += alike.len()
                }
                Verdict::Fine => {}
            }
        }
        judged
    }

    fn verdict(&self, doubt: &Doubt) -> Verdict {
        let (project, Doubt { space, name, slot, .. }) = (self.project, *doubt);
        let is_set = matches!(space, Space::Value(_));
        if is_set
            && (self.has(space, name) || self.has(Space::Argument, name) || self.suits(name, slot))
        {
            return Verdict::Fine;
        }
        let marker = project
            .markers
            .iter()
            .find(|marker| words_of(name.text()).any(|word| word.eq_ignore_ascii_case(marker)));
        // Images and sounds are often kept out of a mod's repository.
        let marker = marker.filter(|_| space != Space::File);
        let mild = doubt.severity.max(Severity::Warning);
        if space == Space::Localisation && self.has(space, name) {
            let missing = project.untranslated(name);
            let is_mostly_there = 2 * missing.count_ones() < project.languages.count_ones();
            if !project.sees_everything() && marker.is_none() && !is_mostly_there {
                return Verdict::Unverifiable;
            }
            let languages = LANGUAGES
                .iter()
                .enumerate()
                .filter(|(bit, _)| missing >> bit & 1 == 1)
                .map(|(_, name)| *name);
            let message = format!(
                "The localisation key `{name}` is missing in {}.",
                languages.collect::<Vec<_>>().join(", ")
            );
            return Verdict::Fault { severity: mild, message: message.into(), suggestion: None };
        }
        let marker = marker.filter(|_| project.missing.is_empty());
        let is_sure = project.sees_everything() || marker.is_some();
        let suggestion = self.suggest(name, Some(space), slot, is_sure);
        if !is_sure && suggestion.is_none() {
            return Verdict::Unverifiable;
        }
        if is_set && (self.suits(name, slot) || self.may_be_set(space, name)) {
            return Verdict::Fine;
        }
        let mut message = match (space, slot) {
            (Space::Value(kind), _) => format!("The {kind} `{name}` is never set."),
            (Space::File, _) => format!("The file `{name}` does not exist."),
            (Space::Type(words::SCRIPTED_EFFECT), Slot::Key(_)) => {
                format!("`{name}` is not a known effect.")
            }
            (Space::Type(words::SCRIPTED_TRIGGER), _) => {
                format!("`{name}` is not a known trigger.")
            }
            (Space::Type(kind), Slot::Key(_)) if kind.text().ends_with("modifier") => {
                format!("`{name}` is not a known modifier.")
            }
            _ if doubt.code == code::UNKNOWN_COMMAND => {
                format!("`{name}` is not a known command or concept.")
            }
            _ => format!("The {} `{name}` is not defined.", space.label()),
        };
        if let Some(marker) = marker.filter(|_| !project.sees_everything() && suggestion.is_none())
        {
            message +=
                &format!(" It has this mod's `{marker}`, so the base game would not define it.");
        }
        Verdict::Fault {
            severity: if project.sees_everything() { doubt.severity } else { mild },
            message: message.into(),
            suggestion,
        }
    }

    /// A known name that would be right here and is one slip away. Unless `word` is sure to be
    /// wrong, the slip must also make it unlike the game's own names: `tech_lasers_2` is no
    /// misspelling of `tech_lasers_1`.
    fn suggest(&self, word: Sym, space: Option<Space>, slot: Slot, is_sure: bool) -> Option<Sym> {
        if !is_sure
            && (word.text().len() < SHORTEST_MISSPELLING
                || self.strange_words(word).next().is_none())
        {
            return None;
        }
        let mut near = self.project.near.borrow_mut();
        let fitting = near.of(word).iter().copied().filter(|&other| {
            let (wrong, right) = difference(word.text(), other.text());
            let is_variant = wrong.iter().chain(right).any(u8::is_ascii_digit);
            (space.is_some_and(|space| self.has(space, other)) || self.suits(other, slot))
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

    fn strange_words(&self, name: Sym) -> impl Iterator<Item = &'static str> {
        let (written, lower) = (name.text(), name.folded().text());
        let is_strange = move |word: &&str| {
            let start = word.as_ptr().addr() - written.as_ptr().addr();
            !self.project.rules.vocabulary.contains(&lower[start..start + word.len()])
        };
        words_of(written).filter(is_strange)
    }

    fn has(&self, space: Space, name: Sym) -> bool {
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
    fn suits(&self, word: Sym, slot: Slot) -> bool {
        let (rules, key) = (&self.project.rules, word.folded());
        let takes = |field: Field| match field {
            Field::Literal(literal) => literal == key,
            Field::Bool => matches!(key, words::YES | words::NO),
            Field::Name { space, prefix: words::EMPTY, suffix: words::EMPTY, .. } => {
                self.has(space, word)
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
        match slot {
            Slot::Key(block) => rules.with_groups(block).any(|block| {
                block.literals.contains_key(&key)
                    || block.patterns.iter().any(|&id| rules.rule(id).key.is_some_and(takes))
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

    fn may_be_set(&self, space: Space, name: Sym) -> bool {
        let patterns = self.patterns.get_or_init(|| {
            let sets = self
                .project
                .index
                .files
                .iter()
                .flat_map(|file| &file.sets)
                .filter(|set| set.name.is_dynamic());
            let ends = sets.filter_map(|set| {
                let text = set.name.folded().text();
                Some((set.space, text.split_once('$')?.0, text.rsplit_once('$')?.1))
            });
            ends.filter(|(_, start, end)| start.len() + end.len() > 0).collect()
        });
        let name = name.folded().text();
        patterns.iter().any(|&(of, start, end)| {
            (of == space || of == Space::Argument) && name.starts_with(start) && name.ends_with(end)
        })
    }
}
