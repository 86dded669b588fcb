//! `query_workspace_index`: definitions of any kind, narrowed in several ways at once.

use pdx_rules::{Space, is_within};
use pdx_script::{HashSet, Position, Sym};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::catalogue::is_symbol;
use super::{Answer, Filter, joined, kind_of, listing};
use crate::file::File;
use crate::index::Found;
use crate::project::Project;

const MAX_REFERENCES: usize = 10;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct WorkspaceIndex {
    /// Part of the name.
    name: Option<String>,
    /// A type, such as event, or constant.
    kind: Option<String>,
    /// The file's folder, such as buildings.
    category: Option<String>,
    directory: Option<String>,
    source: Option<SourceKind>,
    origin: Option<Origin>,
    prefix: Option<bool>,
    exact: Option<bool>,
    include_references: Option<bool>,
    /// The files that each entry names.
    include_asset_chain: Option<bool>,
    /// Default 50.
    limit: Option<usize>,
}

#[derive(Deserialize, Serialize, JsonSchema, Clone, Copy, PartialEq)]
#[serde(rename_all = "lowercase")]
enum SourceKind {
    Script,
    Asset,
    Gui,
}

#[derive(Deserialize, JsonSchema, Clone, Copy, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Origin {
    Workspace,
    Vanilla,
    Both,
}

fn source_of(file: &File) -> SourceKind {
    match file.path.text().rsplit('.').next() {
        Some("gui") => SourceKind::Gui,
        Some("gfx" | "asset" | "sfx") => SourceKind::Asset,
        _ => SourceKind::Script,
    }
}

fn category_of(file: &File) -> &'static str {
    file.path.text().rsplit('/').nth(1).unwrap_or_default()
}

impl Project {
    pub fn workspace_index(&self, query: WorkspaceIndex) -> Answer {
        let filter = Filter::new(query.name.as_deref());
        let is = |wanted: &Option<String>, actual: &str| {
            wanted.as_ref().is_none_or(|wanted| wanted.eq_ignore_ascii_case(actual))
        };
        let mut found = self.search(&filter, |&Found { file, definition }| {
            is_symbol(definition.space)
                && !file.hidden
                && is(&query.kind, kind_of(definition.space))
                && query.category.as_ref().is_none_or(|_| is(&query.category, category_of(file)))
                && query
                    .directory
                    .as_ref()
                    .is_none_or(|folder| folder.is_empty() || is_within(file.path.text(), folder))
                && query.source.is_none_or(|source| source == source_of(file))
                && match query.origin {
                    Some(Origin::Workspace) => self.is_own(file),
                    Some(Origin::Vanilla) => self.is_vanilla(file),
                    _ => true,
                }
        });
        found.retain(|found| {
            let (inexact, inner, _) = filter.rank(found.definition.name);
            !((inexact && query.exact == Some(true)) || (inner && query.prefix == Some(true)))
        });
        let entries = found.into_iter().map(|found| {
            let Found { file, definition } = found;
            let mut entry = json!({
                "name": definition.name,
                "kind": kind_of(definition.space),
                "file": file.path,
                "line": definition.position.line + 1,
                "source": source_of(file),
                "origin": self.origin(file),
                "category": category_of(file),
            });
            if query.include_references == Some(true) {
                let uses = self.uses(definition.space, definition.key());
                entry["referenceCount"] = uses.len().into();
                entry["references"] = uses.iter().take(MAX_REFERENCES).map(|(file, at)| json!({"file": file, "line": at.line + 1})).collect();
            }
            if query.include_asset_chain == Some(true) {
                let named = file.findings.mentions.iter().filter(|mention| mention.space == Space::File && mention.owner.1 == definition.key());
                let assets = named.take(MAX_REFERENCES).map(|mention| json!({"file": mention.key, "found": self.index.file_at(mention.key).is_some()}));
                entry["assetChain"] = assets.collect::<Value>();
            }
            entry
        });
        let symbols = self.index.all(false).filter(|found| is_symbol(found.definition.space));
        Ok(joined(
            json!({"status": "ready", "indexedSymbolNames": symbols.count()}),
            listing("entries", entries, query.limit, 50),
        ))
    }

    pub(super) fn origin(&self, file: &File) -> &'static str {
        match (self.is_own(file), self.is_vanilla(file)) {
            (true, _) => "workspace",
            (_, true) => "vanilla",
            _ => "dependency",
        }
    }

    /// Where the mod uses a name. A use within an inline script counts at the call.
    pub(super) fn uses(&self, space: Space, key: Sym) -> Vec<(Sym, Position)> {
        let (mut uses, mut seen) = (Vec::new(), HashSet::default());
        for file in self.own_files().filter(|file| file.findings.has_read(key)) {
            for mention in file
                .findings
                .mentions
                .iter()
                .filter(|mention| mention.key == key && mention.space == space)
            {
                let offset = file.tree.origins.resolve(mention.at).offset;
                uses.extend(
                    seen.insert((file.path, offset))
                        .then(|| (file.path, self.index.text(file).position(offset))),
                );
            }
        }
        uses
    }
}
