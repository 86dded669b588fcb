//! Lists of what is defined.

use pdx_rules::Space;
use pdx_script::{Sym, words};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Answer, Failure, Filter, joined, kind_of, listing, nearest};
use crate::file::Kind;
use crate::index::Found;
use crate::project::Project;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Types {
    /// Such as building, technology, event or event.country.
    type_name: String,
    /// Part of the id.
    filter: Option<String>,
    /// Default 30.
    limit: Option<usize>,
    /// Only the base game's.
    vanilla: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Filtered {
    /// Part of the name.
    filter: Option<String>,
    limit: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Enums {
    /// Leave out to list the enums.
    enum_name: Option<String>,
    limit: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WorkspaceSymbols {
    /// Part of the name.
    query: String,
    /// Default 20.
    limit: Option<usize>,
}

impl Project {
    /// The best match first, and the mod's own before the others.
    pub(super) fn search<'a>(
        &'a self,
        filter: &Filter,
        wanted: impl Fn(&Found) -> bool,
    ) -> Vec<Found<'a>> {
        self.ranked(
            filter,
            self.index
                .all(false)
                .filter(|found| wanted(found) && filter.admits(found.definition.name)),
        )
    }

    pub(super) fn ranked<'a>(
        &self,
        filter: &Filter,
        matching: impl Iterator<Item = Found<'a>>,
    ) -> Vec<Found<'a>> {
        let mut found: Vec<_> = matching
            .map(|found| {
                let (inexact, inner, name) = filter.rank(found.definition.name);
                ((inexact, !self.is_own(found.file), inner, name), found)
            })
            .collect();
        found.sort_unstable_by(|(a, first), (b, second)| {
            a.cmp(b).then_with(|| first.order().cmp(&second.order()))
        });
        found.into_iter().map(|(_, found)| found).collect()
    }

    pub(super) fn type_space(&self, name: &str) -> Result<Space, Failure> {
        let kind = Sym::new(name.trim_matches(['<', '>'])).folded();
        if self.rules.type_named(kind).is_some()
            || self.index.all(false).any(|found| found.definition.space == Space::Type(kind))
        {
            return Ok(Space::Type(kind));
        }
        let defined =
            self.own_files().flat_map(|file| &file.definitions).filter(|_| !self.has_rules());
        let defined = defined
            .filter(|definition| matches!(definition.space, Space::Type(_)))
            .map(|definition| definition.space.label());
        let names = self.rules.types.iter().map(|kind| kind.name.text()).chain(defined);
        Err(Failure::new(
            "invalid_arguments",
            format!("There is no type {name}."),
            "Use one of the suggestions.",
        )
        .suggesting(nearest(name, names, 5)))
    }

    pub fn types(&self, query: Types) -> Answer {
        let (name, subtype) = query.type_name.split_once('.').unwrap_or((&query.type_name, ""));
        let (space, subtype) = (self.type_space(name)?, Sym::new(subtype).folded());
        let found = self.search(&Filter::new(query.filter.as_deref()), |found| {
            found.definition.space == space
                && (subtype.is_empty() || found.definition.subtypes.contains(&subtype))
                && if query.vanilla == Some(true) {
                    self.is_vanilla(found.file)
                } else {
                    !found.file.hidden
                }
        });
        let instances = found
            .into_iter()
            .map(|found| joined(json!({"id": found.definition.name}), self.location(found)));
        Ok(joined(
            json!({"typeName": query.type_name}),
            listing("instances", instances, query.limit, 30),
        ))
    }

    pub fn scripted_effects(&self, query: Filtered) -> Answer {
        Ok(self.scripted("effects", words::SCRIPTED_EFFECT, query))
    }

    pub fn scripted_triggers(&self, query: Filtered) -> Answer {
        Ok(self.scripted("triggers", words::SCRIPTED_TRIGGER, query))
    }

    fn scripted(&self, key: &str, kind: Sym, query: Filtered) -> Value {
        let found = self.search(&Filter::new(query.filter.as_deref()), |found| {
            found.definition.space == Space::Type(kind) && !found.file.hidden
        });
        let items = found.into_iter().map(|found| {
            joined(
                json!({"name": found.definition.name, "scopes": ["any"], "type": kind}),
                self.location(found),
            )
        });
        listing(key, items, query.limit, if query.filter.is_some() { 200 } else { 50 })
    }

    pub fn static_modifiers(&self, query: Filtered) -> Answer {
        let space = Space::Type(Sym::new("static_modifier"));
        let found = self.search(&Filter::new(query.filter.as_deref()), |found| {
            found.definition.space == space && !found.file.hidden
        });
        let items = found.into_iter().map(|found| {
            joined(
                json!({"tag": found.definition.name, "categories": self.categories_of(found)}),
                self.location(found),
            )
        });
        Ok(listing("modifiers", items, query.limit, 300))
    }

    /// Those of the modifiers that a static modifier holds.
    fn categories_of(&self, found: Found) -> Vec<&'static str> {
        let body = pdx_script::Items(self.index.nodes(found.file))
            .named(found.definition.name.folded())
            .flat_map(|item| item.children());
        let logged = body.filter_map(|item| self.rules.modifiers.get(&item.key.folded()));
        let mut categories: Vec<_> =
            logged.flat_map(|categories| categories.text().split(", ")).collect();
        categories.sort_unstable();
        categories.dedup();
        categories
    }

    pub fn variables(&self, query: Filtered) -> Answer {
        let is_visible = |found: &Found| {
            !found.file.hidden && (found.file.kind == Kind::Constants || self.is_own(found.file))
        };
        let found = self.search(&Filter::new(query.filter.as_deref()), |found| {
            found.definition.space == Space::Constant && is_visible(found)
        });
        let items = found.into_iter().map(|found| {
            let (definition, global) = (found.definition, found.file.kind == Kind::Constants);
            joined(
                json!({"name": definition.name, "value": definition.detail, "global": global}),
                self.location(found),
            )
        });
        Ok(listing("variables", items, query.limit, 300))
    }

    pub fn enums(&self, query: Enums) -> Answer {
        self.need_rules()?;
        let complex = self.rules.complex_enums.iter().map(|complex| complex.name);
        let mut names: Vec<_> =
            self.rules.enums.keys().copied().chain(complex).map(Sym::text).collect();
        names.sort_unstable();
        names.dedup();
        let Some(asked) = query.enum_name.filter(|name| !name.is_empty()) else {
            return Ok(listing(
                "allEnumNames",
                names.into_iter().map(Value::from),
                query.limit,
                500,
            ));
        };
        let name = Sym::new(&asked).folded();
        if !names.contains(&name.text()) {
            let failure = Failure::new(
                "symbol_not_found",
                format!("There is no enum {asked}."),
                "Leave out enumName to list them.",
            );
            return Err(failure.suggesting(nearest(&asked, names.into_iter(), 5)));
        }
        let complex = self.rules.complex_enums.iter().find(|complex| complex.name == name);
        let desc = complex.map_or("Fixed by the rules".into(), |complex| {
            format!("Collected from {}", complex.place.folders.join(", "))
        });
        let values = self
            .members(Space::Enum(name), &Filter::new(None))
            .into_iter()
            .map(|member| member.text().into());
        Ok(joined(
            json!({"enumName": name, "desc": desc}),
            listing("values", values, query.limit, 500),
        ))
    }

    /// Every name of a space that the filter admits, once, the best match first.
    pub(super) fn members(&self, space: Space, filter: &Filter) -> Vec<Sym> {
        let defined = self
            .index
            .all(space == Space::Localisation)
            .filter(|found| found.definition.space == space && !found.file.hidden)
            .map(|found| found.definition.name);
        let fixed = if let Space::Enum(name) = space { self.rules.enums.get(&name) } else { None };
        let logged = (space == Space::Type(words::MODIFIER)).then(|| self.rules.modifiers.keys());
        let all = defined
            .chain(fixed.into_iter().flatten().copied())
            .chain(logged.into_iter().flatten().copied());
        let mut names: Vec<_> =
            all.filter(|name| filter.admits(*name) && !name.is_dynamic()).collect();
        names.sort_by_cached_key(|&name| (filter.rank(name), name.text()));
        names.dedup_by_key(|name| name.folded());
        names
    }

    pub fn workspace_symbols(&self, query: WorkspaceSymbols) -> Answer {
        let found = self.search(&Filter::new(Some(&query.query)), |found| {
            is_symbol(found.definition.space) && !found.file.hidden
        });
        Ok(listing("symbols", found.into_iter().map(|found| self.symbol(found)), query.limit, 20))
    }

    pub(super) fn symbol(&self, found: Found) -> Value {
        let (definition, folder) = (
            found.definition,
            found.file.path.text().rsplit_once('/').map_or("", |(folder, _)| folder),
        );
        let about = json!({"name": definition.name, "kind": kind_of(definition.space), "column": definition.position.column, "containerName": folder});
        joined(about, self.location(found))
    }
}

pub(super) fn is_symbol(space: Space) -> bool {
    matches!(space, Space::Type(_) | Space::Enum(_) | Space::Value(_) | Space::Constant)
}
