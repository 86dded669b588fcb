//! Whether a word fits a field form.

use pdx_rules::{Field, Right, Rule, Scope, ScopeSet, Scopes, Severity, Space};
use pdx_script::{Node, Shape, Sym, words};

use super::Checker;
use super::chain::is_malformed_number;
use crate::findings::{Note, Slot, code};
use crate::project::language_bit;

#[derive(Debug, Clone, Copy)]
pub(super) enum Fit {
    Yes,
    Known(Space, Sym),
    Sets(Space, Sym, Scope),
    /// A chain: the scopes after it, and the event target that it begins with, if any.
    Scope(Scopes, Sym),
    /// A flag or variable, which is looked for later.
    Reads(Space, Sym),
    /// Something unseen may define it.
    Unknown(Space, Sym),
    /// A link that was used from the wrong scope.
    Link {
        name: Sym,
        from: Scope,
    },
    /// A chain that ends in the wrong scope.
    Target {
        ends: Scope,
    },
    No,
}

impl Fit {
    /// Less is better.
    pub(super) fn rank(self) -> u8 {
        match self {
            Self::Yes | Self::Known(..) | Self::Sets(..) | Self::Scope(..) => 0,
            Self::Unknown(..) | Self::Reads(..) => 1,
            Self::Link { .. } | Self::Target { .. } => 2,
            Self::No => 3,
        }
    }

    pub(super) fn is_fault(self) -> bool {
        self.rank() > 1
    }

    fn when(condition: bool) -> Self {
        if condition { Self::Yes } else { Self::No }
    }
}

pub(super) fn is_bool(word: Sym) -> bool {
    matches!(word.folded(), words::YES | words::NO)
}

/// Both kinds of event target are used alike.
fn set_space(name: Sym) -> Space {
    Space::Value(if name == words::GLOBAL_EVENT_TARGET { words::EVENT_TARGET } else { name })
}

/// A dynamic name without its `@scope`.
pub(super) fn base_name(word: Sym) -> Sym {
    if word.is_compound() {
        word.text().split_once('@').map_or(word, |(base, _)| Sym::new(base))
    } else {
        word
    }
}

impl Checker<'_> {
    pub(super) fn fit_value(&mut self, field: Field, item: &Node, scopes: Scopes) -> Fit {
        match field {
            _ if item.value.is_constant() => {
                Fit::when(!self.is_partial || !matches!(field, Field::Literal(_)))
            }
            // The game shows a text that is no key as it stands.
            Field::Localisation { inline }
                if item.shape == Shape::Quoted && (inline || item.value.text().contains(' ')) =>
            {
                Fit::Yes
            }
            _ => self.fit(field, item.value, scopes),
        }
    }

    pub(super) fn fit(&mut self, field: Field, word: Sym, scopes: Scopes) -> Fit {
        match field {
            Field::ValueSet(name) => {
                let base = base_name(word);
                let last = if name == words::VARIABLE && base.is_compound() {
                    base.text().rsplit('.').next().map_or(base, Sym::new)
                } else {
                    base
                };
                Fit::Sets(set_space(name), last, scopes.this())
            }
            Field::Scope(_) if word.is_dynamic() => {
                Fit::Scope(scopes.push(Scope::ANY), words::EMPTY)
            }
            _ if word.is_dynamic() => Fit::Yes,
            // Rules often say `yes` where `no` is merely the default.
            Field::Literal(words::YES) if !self.is_partial => Fit::when(is_bool(word)),
            Field::Literal(literal) => Fit::when(word.folded() == literal),
            Field::Scalar | Field::Ignored => Fit::Yes,
            Field::Colour => Fit::No,
            Field::Bool => Fit::when(is_bool(word)),
            Field::Number { whole, min, max } => Fit::when(word.number().is_some_and(|value| {
                (min..=max).contains(&(value as f32)) && (!whole || value.fract() == 0.0)
            })),
            Field::Percentage => Fit::when(word.text().ends_with('%')),
            Field::Date => Fit::when(
                word.text().split('.').map(|part| part.parse::<i32>().is_ok()).eq([true; 3]),
            ),
            Field::Name { space, subtype, prefix, suffix }
                if prefix.is_empty() && suffix.is_empty() =>
            {
                self.name(space, subtype, word, scopes)
            }
            Field::Name { space, subtype, prefix, suffix } => {
                let inner = word
                    .folded()
                    .text()
                    .strip_prefix(prefix.text())
                    .and_then(|rest| rest.strip_suffix(suffix.text()));
                inner.map_or(Fit::No, |inner| self.name(space, subtype, Sym::new(inner), scopes))
            }
            Field::Scope(wanted) => self.target(word, scopes, wanted),
            Field::Value => self.term(word, scopes),
            Field::Localisation { .. } if word.is_empty() => Fit::Yes,
            Field::Localisation { .. } => self.localised(word),
            Field::File { prefix, suffix } => {
                let path = [prefix.text(), word.text(), suffix.text()]
                    .concat()
                    .replace('\\', "/")
                    .replace("//", "/");
                self.look_up(Space::File, Sym::new(path.trim_start_matches('/')))
            }
            Field::AliasKey(group) => self.alias_key(group, word, scopes),
        }
    }

    pub(super) fn look_up(&mut self, space: Space, name: Sym) -> Fit {
        if self.knows(space, space.key(name)) {
            Fit::Known(space, name)
        } else {
            Fit::Unknown(space, name)
        }
    }

    fn name(&mut self, space: Space, subtype: Sym, word: Sym, scopes: Scopes) -> Fit {
        let key = word.folded();
        match space {
            Space::Value(words::VARIABLE) if word.is_compound() || is_malformed_number(word) => {
                return self.term(word, scopes);
            }
            Space::Value(name) => return Fit::Reads(set_space(name), base_name(word)),
            Space::Enum(_) if self.rules.members.contains(&(space, key)) => return Fit::Yes,
            Space::Type(words::MODIFIER) if self.is_modifier(key) => {
                return Fit::Known(space, word);
            }
            Space::Type(words::MODIFIER) => {}
            Space::Type(group)
                if self.rules.groups.contains_key(&group)
                    && !self.rules.open_spaces.contains(&space) =>
            {
                return self.alias_key(group, word, scopes);
            }
            Space::Enum(name) if !self.rules.open_spaces.contains(&space) => {
                return self.beyond_enum(name, word);
            }
            _ if !self.rules.open_spaces.contains(&space) => return Fit::Yes,
            _ => {}
        }
        let Some(index) = self.index_for(key) else { return Fit::Unknown(space, word) };
        let mut found = index.find(space, key).peekable();
        if found.peek().is_none() {
            let is_numbered = matches!(space, Space::Enum(_))
                || ["tier", "level"].iter().any(|ending| space.label().ends_with(ending));
            let is_no_name = (word.is_number() && !is_numbered)
                || (is_numbered && is_malformed_number(word))
                || is_bool(word)
                || (word.is_compound() && word.text().contains(':'));
            return if is_no_name { Fit::No } else { Fit::Unknown(space, word) };
        }
        match subtype.is_empty() || found.any(|found| found.definition.subtypes.contains(&subtype))
        {
            true => Fit::Known(space, word),
            false => Fit::No,
        }
    }

    /// A fixed enum such as `leader_classes` often lists the base game's instances of a type, to
    /// which a mod may add.
    fn beyond_enum(&mut self, name: Sym, word: Sym) -> Fit {
        let Some(index) = self.index_for(word.folded()) else { return Fit::No };
        let is_its_type = |space| matches!(space, Space::Type(kind) if name.text().strip_prefix(kind.text()).is_some_and(|rest| matches!(rest, "" | "s" | "es")));
        match index
            .named(word.folded())
            .find(|found| !found.file.hidden && is_its_type(found.definition.space))
        {
            Some(found) => Fit::Known(found.definition.space, word),
            None => Fit::when(!self.rules.enums.contains_key(&name)),
        }
    }

    pub(super) fn alias_key(&mut self, group: Sym, word: Sym, scopes: Scopes) -> Fit {
        let rules = self.rules;
        let Some(block) = rules.group(group).filter(|block| block.named(word.folded()).is_empty())
        else {
            return Fit::Yes;
        };
        let forms = block.patterns.iter().filter_map(|&id| rules.rule(id).key);
        let names = forms.filter(|form| matches!(form, Field::Name { space, .. } if *space != Space::Type(group) || group == words::MODIFIER));
        names
            .map(|form| self.fit(form, word, scopes))
            .min_by_key(|fit| fit.rank())
            .unwrap_or(Fit::No)
    }

    /// Known if each of the mod's languages has it.
    pub(super) fn localised(&mut self, key: Sym) -> Fit {
        match (self.index_for(key), self.project) {
            (Some(index), Some(project))
                if project.untranslated(key) != 0
                    || index.find(Space::Localisation, key).next().is_none() =>
            {
                Fit::Unknown(Space::Localisation, key)
            }
            _ => Fit::Known(Space::Localisation, key),
        }
    }

    pub(super) fn record(&mut self, fit: Fit, at: u32, slot: Slot, severity: Option<Severity>) {
        match fit {
            Fit::Known(space, name) => self.mention(space, name, at),
            Fit::Sets(space, name, scope) => {
                self.mention(space, name, at);
                self.notes.push(Note::Set { space, name, at, scope });
            }
            Fit::Scope(_, target) if !target.is_empty() => self.record(
                Fit::Reads(Space::Value(words::EVENT_TARGET), target),
                at,
                Slot::Elsewhere,
                None,
            ),
            Fit::Unknown(space, name) | Fit::Reads(space, name) => {
                let (code, usual) = match space {
                    Space::Value(_) => (code::NEVER_SET, Severity::Warning),
                    Space::Localisation => (code::MISSING_LOCALISATION, Severity::Warning),
                    Space::File => (code::MISSING_FILE, Severity::Error),
                    Space::Type(words::EVENT) => (code::UNKNOWN_EVENT, Severity::Warning),
                    _ => (code::WRONG_VALUE, Severity::Error),
                };
                self.doubt(space, name, at, slot, (code, severity.unwrap_or(usual).max(usual)));
            }
            _ => {}
        }
    }

    /// Reports that `word` fits none of `rules`.
    pub(super) fn misfit(&mut self, fit: Fit, word: Sym, at: u32, slot: Slot, rules: &[&Rule]) {
        let (all, table) = (self.rules, &self.rules.scopes);
        let severity = rules
            .iter()
            .map(|rule| rule.severity.unwrap_or(Severity::Error))
            .max()
            .unwrap_or(Severity::Error);
        let fields = || {
            rules.iter().filter_map(|rule| {
                if let Right::Field(field) = rule.right { Some(field) } else { None }
            })
        };
        match fit {
            Fit::Link { name, from } => self.report(code::LINK_SCOPE, severity, at, || {
                format!(
                    "`{name}` works from {} scope, but this is {} scope.",
                    table.labels(all.links[&name].inputs).join(", "),
                    table.label(from)
                )
            }),
            Fit::Target { ends } => self.report(code::TARGET_SCOPE, severity, at, || {
                let wanted = fields().fold(ScopeSet::NONE, |set, field| {
                    if let Field::Scope(more) = field { set.union(more) } else { set }
                });
                format!(
                    "`{word}` is {} scope, but {} is needed.",
                    table.label(ends),
                    table.labels(wanted).join(" or ")
                )
            }),
            _ => {
                let code = if fields().all(|field| matches!(field, Field::Scope(_))) {
                    code::NOT_A_TARGET
                } else {
                    code::WRONG_VALUE
                };
                self.report_word(code, severity, at, Some((word, slot)), || {
                    let mut wanted: Vec<_> = fields().map(|field| field.to_string()).collect();
                    wanted.dedup();
                    wanted.truncate(6);
                    format!("Expected {}, not `{word}`.", wanted.join(" or "))
                });
            }
        }
    }
}

impl crate::Project {
    /// The languages that the mod has files for, and in which no layer has this key.
    pub(crate) fn untranslated(&self, key: Sym) -> u16 {
        self.index.find(Space::Localisation, key).fold(self.languages, |missing, found| {
            if self.index.layers[found.file.layer].is_base_game {
                0
            } else {
                missing & !language_bit(found.definition.detail.text())
            }
        })
    }
}
