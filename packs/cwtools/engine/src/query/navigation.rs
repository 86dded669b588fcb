//! `go_to_definition` and `find_references`.

use pdx_rules::Space;
use pdx_script::{HashSet, Position, Sym};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::catalogue::is_symbol;
use super::{Answer, Failure, joined, kind_of, page};
use crate::file::{File, Kind, TEMPLATES};
use crate::index::Found;
use crate::occurrences::{WordFilter, occurrences};
use crate::project::Project;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct DefinitionOf {
    /// Or give file, line and column, which count from 0.
    symbol_name: Option<String>,
    file: Option<String>,
    line: Option<u32>,
    column: Option<u32>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct References {
    /// Or give file, line and column, which count from 0.
    identifier: Option<String>,
    file: Option<String>,
    line: Option<u32>,
    column: Option<u32>,
    /// Default 100, or as many as fit in 10 KB.
    limit: Option<usize>,
}

/// A name, and the space that it belongs to if its place tells.
struct Subject {
    name: Sym,
    space: Option<Space>,
}

fn is_name_part(c: char) -> bool {
    c.is_alphanumeric() || "_.-@/".contains(c)
}

fn template_path(name: Sym) -> Sym {
    Sym::new(&format!("{TEMPLATES}/{name}.txt"))
}

impl Project {
    fn subject(
        &self,
        name: Option<&str>,
        file: Option<&str>,
        line: Option<u32>,
        column: Option<u32>,
    ) -> Result<Subject, Failure> {
        let (file, line) = match (name.map(str::trim).filter(|name| !name.is_empty()), file, line) {
            (Some(name), ..) => return Ok(Subject { name: Sym::new(name), space: None }),
            (None, Some(file), Some(line)) => (self.file(file)?, line),
            _ => {
                return Err(Failure::new(
                    "invalid_arguments",
                    "Neither a name nor a place was given.",
                    "Give the name, or else file, line and column.",
                ));
            }
        };
        let (text, offset) =
            (self.index.text(file), self.offset(file, line, column.unwrap_or(0))? as usize);
        let start = text[..offset].trim_end_matches(is_name_part).len();
        let word = text[start..].split(|c| !is_name_part(c)).next().unwrap_or_default();
        if word.is_empty() {
            return Err(Failure::new(
                "symbol_not_found",
                format!("There is no name at that place in {}.", file.path),
                "Lines and columns count from 0.",
            ));
        }
        // The whole word, or else the part of a chain or dynamic name that the cursor is on.
        let part = text[..offset].trim_end_matches(|c| is_name_part(c) && c != '.').len();
        let part = text[part..].split(|c| !is_name_part(c) || c == '.').next().unwrap_or_default();
        let names = [word, part, part.split('@').next().unwrap_or_default(), &format!("@{part}")]
            .map(Sym::new);
        let is_here = |at| {
            Some(file.tree.origins.resolve(at)).is_some_and(|origin| {
                origin.template.is_none() && text.position(origin.offset).line == line
            })
        };
        let mentioned = names.iter().find_map(|&name| {
            let mention =
                file.findings.mentions.iter().find(|mention| {
                    mention.key == mention.space.key(name) && is_here(mention.at)
                })?;
            Some(Subject {
                name,
                space: Some(mention.space).filter(|space| *space != Space::Argument),
            })
        });
        let defined =
            || names.into_iter().find(|name| self.index.named(name.folded()).next().is_some());
        Ok(mentioned
            .unwrap_or_else(|| Subject { name: defined().unwrap_or(names[0]), space: None }))
    }

    pub fn definition(&self, query: DefinitionOf) -> Answer {
        let Subject { name, space } = self.subject(
            query.symbol_name.as_deref(),
            query.file.as_deref(),
            query.line,
            query.column,
        )?;
        let mut keys = vec![name.folded(), name, template_path(name)];
        keys.dedup();
        let all = keys.into_iter().flat_map(|key| self.index.named(key));
        let mut all: Vec<_> = all
            .filter(|found| {
                !found.file.hidden
                    && found.definition.space != Space::Argument
                    && space.is_none_or(|space| found.definition.space == space)
            })
            .collect();
        let is_foreign_local = |found: &Found| {
            found.definition.space == Space::Constant
                && Some(found.file.path.text()) != query.file.as_deref()
        };
        if space == Some(Space::Constant) && !all.iter().all(is_foreign_local) {
            all.retain(|found| !is_foreign_local(found));
        }
        all.sort_by_key(|found| {
            (
                !matches!(found.definition.space, Space::Type(_)),
                !is_symbol(found.definition.space),
                !self.is_own(found.file),
                found.order(),
            )
        });
        let Some(&first) = all.first() else {
            let step = if self.sees_everything() {
                "Search for it with workspace_symbols."
            } else {
                "It may be the base game's or another mod's: pass --game-path to include the game."
            };
            let near = self
                .near
                .borrow_mut()
                .of(name)
                .iter()
                .filter(|near| self.index.named(**near).next().is_some())
                .map(|near| near.text())
                .collect();
            return Err(Failure::new(
                "definition_not_found",
                format!("Nothing that is indexed defines {name}."),
                step,
            )
            .suggesting(near));
        };
        let rivals: Vec<_> = all
            .iter()
            .copied()
            .filter(|found| found.definition.space == first.definition.space)
            .collect();
        let describe = |found: Found| {
            let definition = found.definition;
            joined(
                json!({"name": definition.name, "kind": kind_of(definition.space), "col": definition.position.column}),
                self.location(found),
            )
        };
        let mut answer = describe(self.winner(&rivals).unwrap_or(first));
        if all.len() > 1 {
            answer["matches"] = page(all.into_iter().map(describe), None, 20).into();
        }
        Ok(answer)
    }

    pub fn references(&self, query: References) -> Answer {
        let Subject { name, space } = self.subject(
            query.identifier.as_deref(),
            query.file.as_deref(),
            query.line,
            query.column,
        )?;
        let (folded, template) = (name.folded(), template_path(name));
        let mut places = Vec::new();
        for file in self.own_files() {
            let may_mention = file.findings.has_read(folded) || file.findings.has_read(name);
            let mentions = if may_mention { &file.findings.mentions[..] } else { &[] };
            let mentions =
                mentions.iter().filter(|mention| mention.key == folded || mention.key == name);
            let mentions = mentions.filter(|mention| {
                space.is_none_or(|space| mention.space == space || mention.space == Space::Argument)
            });
            let calls = file
                .tree
                .calls
                .iter()
                .filter(|call| call.template == template || call.template == name);
            for at in mentions.map(|mention| mention.at).chain(calls.map(|call| call.at)) {
                let origin = file.tree.origins.resolve(at);
                // Where a template has the name only in parts, the call is what refers to it.
                let written = origin
                    .template
                    .and_then(|(path, offset)| Some((self.index.file_at(path)?, offset)));
                let written = written.filter(|&(file, offset)| {
                    self.line_at(file, self.index.text(file).position(offset))
                        .to_ascii_lowercase()
                        .contains(folded.text())
                });
                let (file, offset) = written.unwrap_or((file, origin.offset));
                places.push((file, self.index.text(file).position(offset), false));
            }
        }
        let indexed: HashSet<_> =
            places.iter().map(|(file, position, _)| (file.path, position.line)).collect();
        // The index cannot see into arguments, unknown blocks or inline scripts that nothing calls.
        for file in self.own_files().filter(|file| file.kind != Kind::Other) {
            let text = self.index.text(file);
            if file.words.get_or_init(|| WordFilter::new(text)).may_have(folded.text()) {
                let found =
                    occurrences(text, folded.text()).into_iter().map(|at| text.position(at));
                let more = found.filter(|position| !indexed.contains(&(file.path, position.line)));
                places.extend(more.map(|position| (file, position, true)));
            }
        }
        places.sort_unstable_by_key(|(file, position, _)| (file.path.text(), *position));
        places.dedup_by_key(|(file, position, _)| (file.path, *position));
        let describe = |&(file, position, is_textual): &(&File, Position, bool)| -> Value {
            let line = self.line_at(file, position).trim();
            let method = if is_textual { "text" } else { "index" };
            json!({"file": file.path, "line": position.line + 1, "column": position.column, "method": method, "text": line[..line.floor_char_boundary(120)]})
        };
        let shown = page(places.iter().map(describe), query.limit, 100);
        Ok(
            json!({"identifier": name, "total": places.len(), "truncated": shown.len() < places.len(), "references": shown}),
        )
    }

    pub(super) fn line_at<'a>(&self, file: &'a File, position: Position) -> &'a str {
        self.index.text(file).lines_between(position.line, position.line)
    }
}
