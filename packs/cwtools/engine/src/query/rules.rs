//! `query_rules` and `explain_scope`: what the rules themselves say.

use pdx_rules::{Field, Right, Rule, Scope, ScopeSet};
use pdx_script::{Sym, words};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Answer, Failure, Filter, joined, listing, nearest};
use crate::project::Project;

const MAX_SYNTAX_BYTES: usize = 900;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RulesQuery {
    category: Category,
    /// Part of the name.
    name: Option<String>,
    /// Only what is legal in this scope.
    scope: Option<String>,
    limit: Option<usize>,
}

#[derive(Deserialize, Serialize, JsonSchema, Clone, Copy, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Category {
    Trigger,
    Effect,
    ScopeChange,
    Modifier,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ExplainScope {
    /// Such as country or planet.
    scope: String,
}

impl Project {
    fn scope_named(&self, name: &str) -> Result<Scope, Failure> {
        let table = &self.rules.scopes;
        match table.named(Sym::new(name.trim())) {
            Scope::ANY if !["any", "all"].contains(&name) => {
                let names = table.all.iter().map(|info| table.label(info.scope));
                Err(Failure::new(
                    "scope_not_found",
                    format!("There is no scope {name}."),
                    "Use one of the suggestions.",
                )
                .suggesting(nearest(name, names, 10)))
            }
            scope => Ok(scope),
        }
    }

    pub fn explain_scope(&self, query: ExplainScope) -> Answer {
        self.need_rules()?;
        let (scope, table) = (self.scope_named(&query.scope)?, &self.rules.scopes);
        let Some(info) = table.info(scope) else {
            return Ok(
                json!({"status": "found", "canonicalName": "Any", "aliases": ["any", "all"], "isSubscopeOf": [], "description": "Stands for a scope that is not known. Everything is legal in it."}),
            );
        };
        let mut links: Vec<_> = self
            .rules
            .links
            .iter()
            .filter(|(_, link)| link.inputs != ScopeSet::ANY && link.inputs.admits(scope))
            .collect();
        links.sort_unstable_by_key(|(name, _)| name.text());
        let count = |group| {
            self.rules
                .documented
                .iter()
                .filter(|((of, _), entry)| *of == group && entry.scopes.admits(scope))
                .count()
        };
        Ok(json!({
            "status": "found",
            "canonicalName": info.name,
            "aliases": info.aliases,
            "isSubscopeOf": info.is_subscope_of,
            "description": format!("The {} scope. {} triggers and {} effects are legal in it.", info.name, count(words::TRIGGER), count(words::EFFECT)),
            "links": links.iter().map(|(name, link)| (name.to_string(), table.label(link.output).into())).collect::<serde_json::Map<_, _>>(),
            "source": info.source,
        }))
    }

    pub fn query_rules(&self, query: RulesQuery) -> Answer {
        self.need_rules()?;
        let scope = query.scope.as_deref().map_or(Ok(Scope::ANY), |name| self.scope_named(name))?;
        let (filter, category) = (Filter::new(query.name.as_deref()), query.category);
        let legal =
            |name: &Sym| scope == Scope::ANY || self.legal_scopes(category, *name).admits(scope);
        let all = self.names_in(category);
        let mut names: Vec<_> =
            all.iter().copied().filter(|&name| filter.admits(name)).filter(legal).collect();
        names.sort_by_cached_key(|&name| filter.rank(name));
        names.dedup();
        let is_miss = names.is_empty() && query.name.is_some();
        if is_miss {
            names = nearest(&filter.text, all.into_iter().filter(legal).map(Sym::text), 5)
                .into_iter()
                .map(Sym::new)
                .collect();
        }
        let rules = listing(
            "rules",
            names.into_iter().map(|name| self.describe_rule(category, name)),
            query.limit,
            80,
        );
        Ok(if is_miss { joined(json!({"nearestOnly": true}), rules) } else { rules })
    }

    fn names_in(&self, category: Category) -> Vec<Sym> {
        let keys = |group| {
            self.rules.group(group).into_iter().flat_map(|block| block.literals.keys().copied())
        };
        match category {
            Category::Trigger => keys(words::TRIGGER).collect(),
            Category::Effect => keys(words::EFFECT).collect(),
            Category::Modifier => self.rules.modifiers.keys().copied().collect(),
            Category::ScopeChange => {
                let iterators = keys(words::TRIGGER).chain(keys(words::EFFECT));
                let iterators = iterators.filter(|&name| {
                    self.overloads(category, name).iter().any(|rule| rule.change.push.is_some())
                });
                self.rules.links.keys().copied().chain(iterators).collect()
            }
        }
    }

    fn overloads(&self, category: Category, name: Sym) -> Vec<&Rule> {
        let groups = groups_of(category).iter().filter_map(|&group| self.rules.group(group));
        groups.flat_map(|block| block.named(name)).map(|&id| self.rules.rule(id)).collect()
    }

    fn legal_scopes(&self, category: Category, name: Sym) -> ScopeSet {
        let rules = &self.rules;
        let of_category = |category| {
            rules
                .modifier_categories
                .get(&Sym::new(category).folded())
                .copied()
                .unwrap_or(ScopeSet::ANY)
        };
        let sets: Vec<_> = match (category, rules.links.get(&name), rules.modifiers.get(&name)) {
            (Category::ScopeChange, Some(link), _) => vec![link.inputs],
            (Category::Modifier, _, Some(categories)) => {
                categories.text().split(", ").map(of_category).collect()
            }
            _ => self.overloads(category, name).iter().map(|rule| rule.scopes).collect(),
        };
        sets.into_iter().fold(ScopeSet::NONE, ScopeSet::union)
    }

    fn describe_rule(&self, category: Category, name: Sym) -> Value {
        let (rules, overloads) = (&self.rules, self.overloads(category, name));
        let link = rules.links.get(&name).filter(|_| category == Category::ScopeChange);
        let logged =
            groups_of(category).iter().find_map(|&group| rules.documented.get(&(group, name)));
        let written = overloads
            .iter()
            .map(|rule| rule.description)
            .chain(link.map(|link| link.description))
            .find(|text| !text.is_empty());
        let (description, syntax) =
            match (rules.modifiers.get(&name).filter(|_| category == Category::Modifier), link) {
                (Some(categories), _) => {
                    (format!("Category: {categories}"), format!("{name} = float"))
                }
                (_, Some(link)) => (link.description.to_string(), format!("{name} = {{ ... }}")),
                _ => {
                    let summary = logged
                        .map(|entry| entry.summary.clone())
                        .or(written.map(|text| text.to_string()));
                    (
                        summary.unwrap_or_default(),
                        overloads
                            .iter()
                            .map(|rule| self.syntax(rule, 0))
                            .collect::<Vec<_>>()
                            .join("\n"),
                    )
                }
            };
        let cut = |text: &str| text[..text.floor_char_boundary(MAX_SYNTAX_BYTES)].trim().to_owned();
        let source = link.map(|link| link.source).or(overloads.first().map(|rule| rule.source));
        let pushed =
            link.map(|link| link.output).or(overloads.iter().find_map(|rule| rule.change.push));
        let scopes = rules.scopes.labels(self.legal_scopes(category, name));
        let references = overloads
            .iter()
            .filter(|rule| matches!(rule.right, Right::Field(Field::Name { .. })))
            .map(|rule| rule.written.1);
        let hints = logged.filter(|entry| !entry.usage.trim().is_empty()).map(|entry| {
            json!({"text": cut(&entry.usage), "source": "game log", "file": entry.source.file, "line": entry.source.line, "confidence": "high"})
        });
        json!({
            "name": name,
            "description": cut(&description),
            "scopes": scopes,
            "syntax": cut(&syntax),
            "category": category,
            "sourceFile": source.map(|source| source.file),
            "sourceLine": source.map(|source| source.line),
            "hardFacts": {
                "category": category,
                "supportedScopes": scopes,
                "pushScope": pushed.map(|scope| rules.scopes.label(scope)),
                "valueReferences": references.collect::<Vec<_>>(),
                "cwtSource": source,
            },
            "semanticHints": Vec::from_iter(hints),
        })
    }

    /// On one line, with what is optional in brackets.
    fn syntax(&self, rule: &Rule, depth: usize) -> String {
        let (key, value) = rule.written;
        let right = match rule.right {
            Right::Field(_) => value.to_string(),
            Right::Block(_) if depth == 2 => "{ ... }".into(),
            Right::Block(id) => {
                let block = self.rules.block(id);
                let inner =
                    block.rules().into_iter().map(|id| self.rules.rule(id)).map(|rule| match self
                        .syntax(rule, depth + 1)
                    {
                        text if rule.min == 0 => format!("[{text}] "),
                        text => text + " ",
                    });
                format!(
                    "{{ {}}}",
                    inner
                        .chain(block.groups.iter().map(|(group, _)| format!("<{group}s> ")))
                        .collect::<String>()
                )
            }
        };
        if rule.key.is_none() {
            right
        } else {
            format!("{key} {} {right}", if rule.is_comparison { "=|<|>" } else { "=" })
        }
    }
}

fn groups_of(category: Category) -> &'static [Sym] {
    match category {
        Category::Trigger => &[words::TRIGGER],
        Category::Effect => &[words::EFFECT],
        Category::ScopeChange => &[words::TRIGGER, words::EFFECT],
        Category::Modifier => &[],
    }
}
