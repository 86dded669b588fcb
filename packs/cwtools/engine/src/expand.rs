//! Replaces each `inline_script` with the items of its template.

use pdx_rules::{Severity, Space};
use pdx_script::{
    Dialect, Item, Items, MAX_DEPTH, Node, Operator, Shape, Sym, maths, parse, words,
};

use crate::file::{Call, File, Kind, TEMPLATES, Tree};
use crate::findings::{Problem, code};
use crate::index::Index;
use crate::origins::Piece;
use crate::template::Template;

const MAX_NESTED_CALLS: usize = 32;
/// What one file may expand to: this much, and `GROWTH` bytes for each of its own.
const ALLOWANCE: usize = 2 << 20;
const GROWTH: usize = 64;
const MAX_EXPANDED_BYTES: usize = 64 << 20;
/// Charged for each call, so that empty templates are not free.
const CALL_BYTES: usize = 32;
const MAX_CONSTANT_STEPS: usize = 256;

pub(crate) fn expand(index: &Index, file: &File) -> Tree {
    let text = index.text(file);
    let parsed = parse(text, Dialect::Script);
    let problems = parsed.errors.into_iter().map(|error| Problem::syntax(error, 0)).collect();
    let mut tree = Tree { problems, ..Tree::default() };
    let mut nodes = parsed.nodes;
    if nodes.iter().any(is_call) {
        let next = text.len() + 1;
        let end = next + (ALLOWANCE + GROWTH * text.len()).min(MAX_EXPANDED_BYTES);
        let mut expander = Expander {
            index,
            file,
            own: &nodes,
            tree,
            nodes: Vec::new(),
            next,
            end,
            active: Vec::new(),
            is_cut_short: false,
        };
        expander.copy(Items(&nodes), 0);
        (tree, nodes) = (expander.tree, expander.nodes);
        tree.needs.sort_unstable_by_key(|name| name.index());
        tree.needs.dedup();
        tree.origins.0.shrink_to_fit();
    }
    nodes.shrink_to_fit();
    Tree { nodes: nodes.into(), ..tree }
}

impl Index {
    /// Expands the file again if its nodes were dropped, which gives the same offsets.
    pub(crate) fn nodes<'a>(&self, file: &'a File) -> &'a [Node] {
        file.tree.nodes.get_or_init(|| expand(self, file).nodes.take().unwrap_or_default())
    }
}

fn is_call(node: &Node) -> bool {
    node.key.folded() == words::INLINE_SCRIPT
}

struct Expander<'a> {
    index: &'a Index,
    file: &'a File,
    own: &'a [Node],
    tree: Tree,
    nodes: Vec<Node>,
    /// The offsets that expansions may still take.
    next: usize,
    end: usize,
    /// The calls that are being expanded, the outermost first.
    active: Vec<(Sym, u32)>,
    /// Whether the outermost call has met a limit. Going on would only meet it again.
    is_cut_short: bool,
}

impl Expander<'_> {
    fn copy(&mut self, items: Items, depth: usize) {
        for item in items {
            if is_call(&item) {
                if self.call(item, depth).is_none() {
                    self.hide(item);
                }
            } else if item.is_block() && depth >= MAX_DEPTH {
                self.give_up(
                    item,
                    format!("With its inline scripts, this nests more than {MAX_DEPTH} deep"),
                );
                self.hide(item);
            } else {
                let at = self.nodes.len();
                self.nodes.push(*item);
                if item.descendants > 0 {
                    self.copy(item.children(), depth + 1);
                    self.nodes[at].descendants = (self.nodes.len() - at - 1) as u32;
                }
            }
        }
    }

    fn hide(&mut self, item: Item) {
        let nothing = words::EMPTY;
        self.nodes.push(Node {
            key: nothing,
            value: nothing,
            descendants: 0,
            operator: Operator::None,
            shape: Shape::Opaque,
            ..*item
        });
    }

    fn give_up(&mut self, item: Item, why: String) -> Option<()> {
        let at = self.active.first().map_or(item.start, |&(_, at)| at);
        if !std::mem::replace(&mut self.is_cut_short, !self.active.is_empty()) {
            self.tree.problems.push(Problem::new(
                code::IN_EXPANSION,
                Severity::Error,
                at,
                why + ", so the rest is not checked.",
            ));
        }
        None
    }

    fn call(&mut self, item: Item, depth: usize) -> Option<()> {
        let named =
            if item.is_block() { item.children().named(words::SCRIPT).next() } else { Some(item) };
        let Some(named) = named else {
            let message = "`inline_script` needs `script`.".into();
            self.tree.problems.push(Problem::new(
                code::CARDINALITY,
                Severity::Error,
                item.start,
                message,
            ));
            return None;
        };
        let path = self.path_of(named.value).filter(|_| !self.is_cut_short)?;
        self.tree.needs.push(path);
        let file = self.index.file_at(path);
        self.tree.calls.push(Call {
            at: named.value_start,
            template: path,
            is_found: file.is_some(),
        });
        let (file, name) = (file?, named.value);
        if self.active.len() >= MAX_NESTED_CALLS {
            let why = match self.active.iter().any(|&(outer, _)| outer == path) {
                true => format!("The inline script `{name}` calls itself without end"),
                false => {
                    format!("Inline scripts nest more than {MAX_NESTED_CALLS} deep at `{name}`")
                }
            };
            return self.give_up(item, why);
        }
        let (text, base) = (self.index.text(file), self.next as u32);
        let call = self.active.first().map_or(item.start, |&(_, at)| at);
        let first = Piece { start: base, template: path, offset: 0, call };
        let template = file.template.get_or_init(|| Template::new(text));
        let room = self.end.checked_sub(self.next + CALL_BYTES);
        let Some(filled) =
            room.and_then(|room| template.fill(text, item, first, &mut self.tree.origins.0, room))
        else {
            self.next = self.end;
            return self.give_up(
                item,
                format!(
                    "The inline scripts of this file expand to more than {} MiB",
                    self.end >> 20
                ),
            );
        };
        self.next += filled.len() + CALL_BYTES;
        let mut parsed = parse(&filled, Dialect::Script);
        for node in &mut parsed.nodes {
            (node.start, node.value_start, node.end) =
                (node.start + base, node.value_start + base, node.end + base);
            node.conditional |= item.conditional;
        }
        self.tree
            .problems
            .extend(parsed.errors.drain(..).map(|error| Problem::syntax(error, base)));
        self.active.push((path, call));
        self.copy(parsed.items(), depth);
        self.active.pop();
        self.is_cut_short &= !self.active.is_empty();
        Some(())
    }

    /// Mods choose between templates by computing the end of the name.
    fn path_of(&mut self, name: Sym) -> Option<Sym> {
        let name = Some(name).filter(|name| !name.is_dynamic())?.text();
        let (stem, computed) = match name.find('@') {
            Some(at) => (&name[..at], self.value_of(&name[at..], &mut { MAX_CONSTANT_STEPS })?),
            None => (name, String::new()),
        };
        Some(Sym::new(&[TEMPLATES, "/", stem, &computed, ".txt"].concat()))
    }

    fn value_of(&mut self, word: &str, steps: &mut usize) -> Option<String> {
        *steps = steps.checked_sub(1)?;
        if let Some(expression) = maths::expression(word) {
            let mut constant = |name: &str| self.value_of(&format!("@{name}"), steps)?.parse().ok();
            // Adding zero turns -0 into 0.
            return maths::evaluate(expression, &mut constant)
                .map(|value| (value + 0.0).to_string());
        }
        if !word.starts_with('@') {
            return Some(word.to_owned());
        }
        let key = Sym::new(word).folded();
        self.tree.needs.push(key);
        let global = || {
            let visible = self
                .index
                .find(Space::Constant, key)
                .filter(|found| found.file.kind == Kind::Constants);
            // Files of constants are indexed in no fixed order, so none may depend on another.
            let first = visible
                .filter(|_| self.file.kind != Kind::Constants)
                .min_by_key(|found| found.order());
            first.map(|found| found.definition.detail)
        };
        let value = Items(self.own).named(key).next().map(|local| local.value).or_else(global)?;
        self.value_of(value.text(), steps)
    }
}
