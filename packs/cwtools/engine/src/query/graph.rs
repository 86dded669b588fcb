//! `explore_pdx_project`: the definitions around some, and the references between them.

use pdx_rules::Space;
use pdx_script::{HashSet, Sym};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Answer, Failure, Filter};
use crate::file::{File, Kind};
use crate::index::Found;
use crate::project::Project;

const MAX_ENTRY_POINTS: usize = 12;
const MAX_FILE_FACTS: usize = 12;
const DEFAULT_BYTES: usize = 8000;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Explore {
    /// Words that the ids have. Give this, file or typeName.
    query: Option<String>,
    file: Option<String>,
    type_name: Option<String>,
    /// The query is a whole id.
    exact: Option<bool>,
    /// 0 to 3, default 1.
    depth: Option<usize>,
    /// At most 100, default 30.
    max_nodes: Option<usize>,
    /// At most 300, default 80.
    max_edges: Option<usize>,
    /// Subtypes and fileFacts. Default true.
    include_metadata: Option<bool>,
    /// Adds edges to inline scripts.
    relationship_kinds: Option<Vec<Relationship>>,
}

#[derive(Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Relationship {
    InlineInvocation,
    InlineExpansion,
}

/// A space and a key in it.
type Vertex = (Space, Sym);

struct Edge<'a> {
    from: Vertex,
    to: Vertex,
    kind: &'static str,
    file: &'a File,
    at: u32,
}

impl Project {
    pub fn explore(&self, query: Explore) -> Answer {
        let entries = self.entry_points(&query)?;
        let (max_nodes, max_edges) = (
            query.max_nodes.unwrap_or(30).clamp(1, 100),
            query.max_edges.unwrap_or(80).clamp(1, 300),
        );
        let (mut vertices, mut edges) = (entries.clone(), Vec::new());
        let (mut seen, mut linked): (HashSet<_>, HashSet<_>) =
            (vertices.iter().copied().collect(), HashSet::default());
        let mut explored = 0;
        for _ in 0..query.depth.unwrap_or(1).min(3) {
            let frontier = &vertices[explored..vertices.len().min(max_nodes).max(explored)];
            let mut around = self
                .edges_around(frontier, query.relationship_kinds.as_deref().unwrap_or_default());
            // What the best entry point uses comes first, and then what uses it.
            around.sort_by_cached_key(|edge| {
                (
                    frontier.iter().position(|&vertex| vertex == edge.from || vertex == edge.to),
                    !frontier.contains(&edge.from),
                )
            });
            explored = vertices.len();
            for edge in around.into_iter().filter(|edge| {
                edge.from != edge.to && linked.insert((edge.from, edge.to, edge.kind))
            }) {
                vertices
                    .extend([edge.from, edge.to].into_iter().filter(|vertex| seen.insert(*vertex)));
                edges.push(edge);
            }
        }
        let has_metadata = query.include_metadata != Some(false);
        let describe =
            |&vertex: &Vertex| self.vertex(vertex, entries.contains(&vertex), has_metadata);
        let mut nodes: Vec<_> = vertices.iter().take(max_nodes).map(describe).collect();
        let facts = if has_metadata { self.file_facts(&entries) } else { Vec::new() };
        let among =
            |kept: &[Vertex], edge: &Edge| kept.contains(&edge.from) && kept.contains(&edge.to);
        let links =
            edges.iter().filter(|edge| among(&vertices[..nodes.len()], edge)).take(max_edges);
        let mut links: Vec<_> = links.map(|edge| (edge, self.edge(edge, &entries))).collect();
        if query.max_nodes.is_none() && query.max_edges.is_none() {
            // The last node goes, with its edges, until the answer is short.
            let size = |value: &Value| value.to_string().len() + 1;
            let keys: usize = entries.iter().map(|&vertex| self.key(vertex).len() + 3).sum();
            let mut bytes = keys
                + nodes
                    .iter()
                    .flatten()
                    .chain(&facts)
                    .chain(links.iter().map(|(_, link)| link))
                    .map(size)
                    .sum::<usize>();
            while bytes > DEFAULT_BYTES && nodes.len() > 1 {
                bytes -= nodes.pop().flatten().as_ref().map_or(0, size);
                bytes -= links
                    .extract_if(.., |(edge, _)| !among(&vertices[..nodes.len()], edge))
                    .map(|(_, link)| size(&link))
                    .sum::<usize>();
            }
        }
        Ok(json!({
            "status": "ready",
            "graphVersion": self.epoch,
            "query": query.query,
            "entryPoints": entries.iter().take(nodes.len()).map(|&vertex| self.key(vertex)).collect::<Vec<_>>(),
            "budget": {
                "maxNodes": max_nodes,
                "maxEdges": max_edges,
                "returnedNodes": nodes.iter().flatten().count(),
                "returnedEdges": links.len(),
                "availableNodes": vertices.iter().filter(|(space, key)| self.index.find(*space, *key).next().is_some()).count(),
                "availableEdges": edges.len(),
                "truncated": nodes.len() < vertices.len() || links.len() < edges.len(),
            },
            "nodes": nodes.into_iter().flatten().collect::<Vec<_>>(),
            "edges": links.into_iter().map(|(_, link)| link).collect::<Vec<_>>(),
            "fileFacts": facts,
            "freshness": {"validationInProgress": false, "loadingInProgress": false, "pendingGlobalKinds": [], "epoch": self.epoch},
            "warnings": if entries.is_empty() { vec!["No definition matches."] } else { Vec::new() },
        }))
    }

    fn entry_points(&self, query: &Explore) -> Result<Vec<Vertex>, Failure> {
        let text = query.query.as_deref().unwrap_or_default();
        if text.trim().is_empty() && query.file.is_none() && query.type_name.is_none() {
            return Err(Failure::new(
                "invalid_arguments",
                "There is nothing to start from.",
                "Give query, file or typeName.",
            ));
        }
        let file = query.file.as_deref().map(|path| self.file(path)).transpose()?;
        let space = query.type_name.as_deref().map(|name| self.type_space(name)).transpose()?;
        if let Some(template) = file.filter(|file| file.kind == Kind::Template) {
            return Ok(vec![(Space::File, template.path)]);
        }
        let (whole, words) = (
            Filter::new(Some(text)),
            text.split_whitespace().map(|word| Filter::new(Some(word))).collect::<Vec<_>>(),
        );
        let matching = self.index.all(false).filter(|found| {
            let (definition, name) = (found.definition, found.definition.name);
            matches!(definition.space, Space::Type(_) | Space::Value(_))
                && !found.file.hidden
                && space.is_none_or(|space| space == definition.space)
                && file.is_none_or(|file| file.path == found.file.path)
                && if query.exact == Some(true) {
                    name.folded().text() == whole.text
                } else {
                    words.iter().all(|word| word.admits(name))
                }
        });
        let mut matching: Vec<_> = matching.collect();
        matching.sort_by_cached_key(|found| {
            let (inexact, inner, name) = whole.rank(found.definition.name);
            (
                inexact,
                !self.is_own(found.file),
                matches!(found.definition.space, Space::Value(_)),
                inner,
                if words.is_empty() { 0 } else { name.len() },
                found.order(),
            )
        });
        let mut seen = HashSet::default();
        let vertices =
            matching.iter().map(|found| (found.definition.space, found.definition.key()));
        Ok(vertices.filter(|vertex| seen.insert(*vertex)).take(MAX_ENTRY_POINTS).collect())
    }

    fn edges_around(&self, frontier: &[Vertex], inline: &[Relationship]) -> Vec<Edge<'_>> {
        let mut is_near = vec![false; Sym::since(0).len()];
        frontier.iter().for_each(|(_, key)| is_near[key.index()] = true);
        let wants_templates =
            !inline.is_empty() || frontier.iter().any(|(space, _)| *space == Space::File);
        let mut edges = Vec::new();
        for file in self.own_files().filter(|file| file.kind == Kind::Script) {
            let is_involved = frontier.iter().any(|(_, key)| file.findings.has_read(*key))
                || file.definitions.iter().any(|definition| is_near[definition.key().index()]);
            let mentions = if is_involved { &file.findings.mentions[..] } else { &[] };
            for mention in mentions
                .iter()
                .filter(|mention| is_near[mention.key.index()] || is_near[mention.owner.1.index()])
            {
                let (from, to) =
                    ((Space::Type(mention.owner.0), mention.owner.1), (mention.space, mention.key));
                let is_wanted = matches!(mention.space, Space::Type(kind) | Space::Value(kind) if kind != pdx_script::words::MODIFIER);
                if is_wanted
                    && !from.1.is_empty()
                    && (frontier.contains(&from) || frontier.contains(&to))
                {
                    edges.push(Edge { from, to, kind: "references", file, at: mention.at });
                }
            }
            for call in file.tree.calls.iter().filter(|_| wants_templates) {
                let origin = file.tree.origins.resolve(call.at);
                let (relationship, kind) = match origin.template {
                    None => (Relationship::InlineInvocation, "inline_invocation"),
                    Some(_) => (Relationship::InlineExpansion, "inline_expansion"),
                };
                let position = self.index.text(file).position(origin.offset);
                let owner = file.definitions.iter().rfind(|definition| {
                    matches!(definition.space, Space::Type(_)) && definition.position <= position
                });
                let (from, to) = (
                    owner.map_or((Space::File, file.path), |owner| (owner.space, owner.key())),
                    (Space::File, call.template),
                );
                if frontier.contains(&to)
                    || (inline.contains(&relationship) && frontier.contains(&from))
                {
                    edges.push(Edge { from, to, kind, file, at: call.at });
                }
            }
        }
        edges
    }

    fn defining(&self, (space, key): Vertex) -> Option<Found<'_>> {
        let rivals: Vec<_> = self.index.find(space, key).collect();
        self.winner(&rivals).or_else(|| rivals.into_iter().min_by_key(Found::order))
    }

    fn key(&self, vertex: Vertex) -> String {
        match self.defining(vertex) {
            Some(Found { file, definition }) => {
                format!("{}::{}::{}", vertex.0.label(), definition.name, file.path)
            }
            None => format!("external::{}", vertex.1),
        }
    }

    /// A name that nothing defines is only the end of an edge.
    fn vertex(&self, vertex: Vertex, is_primary: bool, has_metadata: bool) -> Option<Value> {
        let Found { file, definition } = self.defining(vertex)?;
        let mut node = json!({
            "key": self.key(vertex),
            "id": definition.name,
            "entityType": vertex.0.label(),
            "origin": self.origin(file),
            "isPrimary": is_primary,
            "referenceCount": self.uses(vertex.0, vertex.1).len(),
            "file": file.path,
            "line": definition.position.line + 1,
            "column": definition.position.column,
            "endLine": definition.end.line + 1,
            "endColumn": definition.end.column,
        });
        if has_metadata && !definition.subtypes.is_empty() {
            node["subtypes"] = json!(definition.subtypes);
        }
        Some(node)
    }

    fn edge(&self, edge: &Edge, entries: &[Vertex]) -> Value {
        let position =
            self.index.text(edge.file).position(edge.file.tree.origins.resolve(edge.at).offset);
        let name =
            |vertex: Vertex| self.defining(vertex).map_or(vertex.1, |found| found.definition.name);
        json!({
            "source": self.key(edge.from),
            "target": self.key(edge.to),
            "sourceId": name(edge.from),
            "targetId": name(edge.to),
            "kind": edge.kind,
            "targetType": edge.to.0.label(),
            "isOutgoing": entries.contains(&edge.from) || !entries.contains(&edge.to),
            "resolved": self.defining(edge.to).is_some(),
            "label": self.line_at(edge.file, position).chars().take(position.column as usize).collect::<String>().split(|c: char| !c.is_alphanumeric() && c != '_').rfind(|word| !word.is_empty()),
            "line": position.line + 1,
        })
    }

    fn file_facts(&self, entries: &[Vertex]) -> Vec<Value> {
        let mut seen = HashSet::default();
        let files = entries
            .iter()
            .filter_map(|&vertex| self.defining(vertex))
            .map(|found| found.file)
            .filter(|file| seen.insert(file.path));
        let facts = files.take(MAX_FILE_FACTS).map(|file| {
            let definitions = file.definitions.iter().filter(|definition| matches!(definition.space, Space::Type(_))).count();
            json!({"file": file.path, "definitions": definitions, "inlineScriptCalls": file.tree.calls.len(), "overrideMode": self.override_mode(file.path.text())})
        });
        facts.collect()
    }
}
