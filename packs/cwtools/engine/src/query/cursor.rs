//! What holds at one place in a file: its scope, and what could be written there.

use pdx_rules::{Field, Right, Rule, Scope, ScopeSet, Space};
use pdx_script::{Sym, words};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::{Answer, Filter, kind_of, page};
use crate::check::Checker;
use crate::file::File;
use crate::findings::Visit;
use crate::project::Project;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ScopeAt {
    file: String,
    /// From 0.
    line: u32,
    /// From 0.
    column: u32,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Completion {
    file: String,
    /// From 0.
    line: u32,
    /// From 0.
    column: u32,
    /// Default 30.
    limit: Option<usize>,
}

fn is_word_part(c: char) -> bool {
    !c.is_whitespace() && !"{}=<>\"#".contains(c)
}

impl Project {
    /// The innermost block around `offset`, be it the file's own or in a quoted argument.
    fn visit_at(&self, file: &File, offset: u32) -> Option<Visit> {
        let own = |at: u32| {
            Some(file.tree.origins.resolve(at))
                .filter(|origin| origin.template.is_none())
                .map(|origin| origin.offset)
        };
        let around = Checker::new(self).trace(&self.index, file).into_iter().filter_map(|visit| {
            let end = if visit.node.end == u32::MAX {
                u32::MAX
            } else {
                own(visit.node.end.checked_sub(1)?)?
            };
            let is_unclosed = self.index.text(file).as_bytes().get(end as usize) != Some(&b'}');
            let (start, end) =
                (own(visit.node.value_start)?, end.saturating_add(is_unclosed.into()));
            ((start < offset || end == u32::MAX) && offset <= end).then_some((start, visit))
        });
        around.max_by_key(|(start, _)| *start).map(|(_, visit)| visit)
    }

    pub fn scope_at(&self, query: ScopeAt) -> Answer {
        self.need_rules()?;
        let file = self.file(&query.file)?;
        let Some(Visit { scopes, .. }) =
            self.visit_at(file, self.offset(file, query.line, query.column)?)
        else {
            return Ok(
                json!({"currentScope": "unknown", "thisScope": "unknown", "root": "unknown", "prevChain": [], "fromChain": []}),
            );
        };
        let label = |scope| self.rules.scopes.label(scope);
        let chain = |scopes: &[Scope]| {
            let known =
                scopes.iter().rposition(|scope| *scope != Scope::ANY).map_or(0, |last| last + 1);
            scopes[..known].iter().map(|&scope| label(scope)).collect::<Vec<_>>()
        };
        let this = label(scopes.this());
        Ok(
            json!({"currentScope": this, "thisScope": this, "root": label(scopes.root), "prevChain": chain(&scopes.stack[1..]), "fromChain": chain(&scopes.from)}),
        )
    }

    pub fn completion(&self, query: Completion) -> Answer {
        self.need_rules()?;
        let file = self.file(&query.file)?;
        let offset = self.offset(file, query.line, query.column)?;
        let before = &self.index.text(file)[..offset as usize];
        let line = before.rsplit('\n').next().unwrap_or_default();
        let line = &line[line.ceil_char_boundary(line.len().saturating_sub(200))..];
        let lead = line.trim_end_matches(is_word_part);
        let typed = &line[lead.len()..];
        let operand = lead.trim_end_matches([' ', '\t', '"']);
        let key = operand.trim_end_matches(['=', '<', '>', '!']);
        let key = (key.len() < operand.len()).then(|| {
            Sym::new(key.trim_end().rsplit(|c| !is_word_part(c)).next().unwrap_or_default())
                .folded()
        });
        let visit = self.visit_at(file, offset);
        let mut offers = Offers {
            project: self,
            filter: Filter::new(
                typed.rsplit(['.', ':']).next().filter(|_| typed.contains(':')).or(Some(typed)),
            ),
            found: Vec::new(),
        };
        let prefixed = [
            ("value:", Space::Type(words::SCRIPT_VALUE)),
            ("event_target:", Space::Value(words::EVENT_TARGET)),
            ("@", Space::Constant),
        ];
        if let Some(&(_, space)) = prefixed.iter().find(|(prefix, _)| typed.contains(prefix)) {
            offers.space(space);
        } else if let Some(visit) = &visit {
            offers.within(visit, key);
        }
        let Offers { filter, mut found, .. } = offers;
        found.sort_by_cached_key(|&(name, ..)| filter.rank(name));
        found.dedup_by_key(|(name, ..)| name.folded());
        let completions = found.iter().map(|(name, kind, detail)| json!({"label": name, "kind": kind, "detail": detail.text()[..detail.text().floor_char_boundary(120)]}));
        let scope = visit.map_or("unknown", |visit| self.rules.scopes.label(visit.scopes.this()));
        Ok(json!({
            "completions": page(completions, query.limit, 30),
            "context": {"linePrefix": line, "tokenPrefix": typed, "key": key, "scope": scope},
            "totalAvailable": found.len(),
        }))
    }
}

struct Offers<'a> {
    project: &'a Project,
    filter: Filter,
    /// Each with its kind and description.
    found: Vec<(Sym, &'static str, Sym)>,
}

impl Offers<'_> {
    fn add(&mut self, name: Sym, kind: &'static str, description: Sym) {
        self.found.extend(self.filter.admits(name).then_some((name, kind, description)));
    }

    fn space(&mut self, space: Space) {
        self.found.extend(
            self.project
                .members(space, &self.filter)
                .into_iter()
                .map(|name| (name, kind_of(space), words::EMPTY)),
        );
    }

    /// The values of `key`, or else the keys.
    fn within(&mut self, visit: &Visit, key: Option<Sym>) {
        let (rules, this) = (&self.project.rules, visit.scopes.this());
        let kinds = ["key"]
            .into_iter()
            .chain(rules.block(visit.block).groups.iter().map(|(group, _)| group.text()));
        for (block, kind) in rules.with_groups(visit.block).zip(kinds) {
            let ids = key.map_or_else(|| block.rules(), |key| block.named(key).to_vec());
            let is_legal = |rule: &&Rule| {
                rule.applies(&visit.subtypes) && (key.is_some() || rule.scopes.admits(this))
            };
            for rule in ids.into_iter().map(|id| rules.rule(id)).filter(is_legal) {
                match (rule.key.filter(|_| key.is_none()), rule.right) {
                    (Some(Field::Literal(_)), _) => {
                        self.add(rule.written.0, kind, rule.description)
                    }
                    (Some(field), _) | (None, Right::Field(field)) => self.field(field, this),
                    (None, Right::Block(_)) => {}
                }
            }
        }
    }

    fn field(&mut self, field: Field, this: Scope) {
        let rules = &self.project.rules;
        match field {
            Field::Literal(word) => self.add(word, "value", words::EMPTY),
            Field::Bool => [words::YES, words::NO]
                .into_iter()
                .for_each(|word| self.add(word, "value", words::EMPTY)),
            Field::Name { space, prefix: words::EMPTY, suffix: words::EMPTY, .. } => {
                self.space(space)
            }
            Field::ValueSet(name) => self.space(Space::Value(name)),
            Field::Value => self.space(Space::Value(words::VARIABLE)),
            Field::Localisation { .. } => self.space(Space::Localisation),
            Field::AliasKey(group) => {
                rules
                    .group(group)
                    .into_iter()
                    .flat_map(|block| block.literals.keys())
                    .for_each(|&name| self.add(name, group.text(), words::EMPTY));
            }
            Field::Scope(wanted) => {
                ["this", "root", "prev", "from"]
                    .into_iter()
                    .for_each(|word| self.add(Sym::new(word), "scope", words::EMPTY));
                let links = rules.links.iter().filter(|(_, link)| {
                    link.inputs.admits(this)
                        && (wanted == ScopeSet::ANY || wanted.admits(link.output))
                });
                links.for_each(|(&name, link)| self.add(name, "scope", link.description));
            }
            _ => {}
        }
    }
}
