//! Turns what checking found into diagnostics, each at a place in one of the mod's files.

use std::cell::LazyCell;
use std::collections::hash_map::Entry;
use std::rc::Rc;

use pdx_rules::{Severity, Space};
use pdx_script::{HashMap, HashSet, Position, Sym};

use crate::file::{File, Kind};
use crate::findings::code;
use crate::judge::{Fault, Judge};
use crate::project::Project;

#[derive(Debug)]
pub(crate) struct Diagnostic {
    pub(crate) severity: Severity,
    pub(crate) file: Sym,
    pub(crate) position: Position,
    pub(crate) code: u16,
    pub(crate) message: Rc<str>,
    pub(crate) suggestion: Option<Sym>,
    /// The other end of an inline script's call, and the fault's own code.
    pub(crate) related: Option<(Sym, Position, u16)>,
    /// How many calls of the inline script have this fault.
    pub(crate) occurrences: usize,
}

#[derive(Default)]
pub(crate) struct Report {
    /// The gravest first, then by place.
    pub(crate) diagnostics: Vec<Diagnostic>,
    /// How often a name could not be verified, by what it should name.
    pub(crate) unverifiable: HashMap<Space, usize>,
    /// The files that were not checked in full, by path.
    pub(crate) unchecked: Vec<(Gap, Sym)>,
}

/// Why a file was not checked in full.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Gap {
    Unread,
    Uncalled,
    Unruled,
}

impl Project {
    /// For the files that `wanted` picks. An inline script is checked through its callers, and
    /// with none only for its syntax.
    pub(crate) fn report(&self, wanted: &dyn Fn(Sym) -> bool) -> Report {
        let (judge, mut report) = (Judge::new(self), Report::default());
        let needs = || self.own_files().flat_map(|file| &file.tree.needs).copied().collect();
        let called: LazyCell<HashSet<_>, _> = LazyCell::new(needs);
        for file in self.own_files() {
            let is_wanted = wanted(file.path);
            let gap = match file.kind {
                _ if !is_wanted => None,
                Kind::Other => Some(Gap::Unread),
                Kind::Template if called.contains(&file.path) => continue,
                Kind::Template => Some(Gap::Uncalled),
                _ => {
                    (file.findings.is_unruled && self.has_rules() && file.path.text().contains('/'))
                        .then_some(Gap::Unruled)
                }
            };
            report.unchecked.extend(gap.map(|gap| (gap, file.path)));
            if !is_wanted && !file.tree.needs.iter().any(|&template| wanted(template)) {
                continue;
            }
            let judged = file.judged.get_or_init(|| judge.file(file));
            report
                .diagnostics
                .extend(judged.faults.iter().filter_map(|fault| self.place(fault, file, wanted)));
            for (&space, count) in judged.unverifiable.iter().filter(|_| is_wanted) {
                *report.unverifiable.entry(space).or_default() += count;
            }
        }
        report.diagnostics.extend(self.unused().filter(|diagnostic| wanted(diagnostic.file)));
        report.diagnostics.sort_by(|a, b| order(a).cmp(&order(b)));
        report.diagnostics.dedup_by(|a, b| order(a) == order(b));
        report.diagnostics = merge_calls(report.diagnostics);
        report
    }

    /// A fault in a template's own text goes at the call, unless only the template was asked about.
    fn place(
        &self,
        fault: &Fault,
        file: &File,
        wanted: &dyn Fn(Sym) -> bool,
    ) -> Option<Diagnostic> {
        let origin = file.tree.origins.resolve(fault.at);
        let position = self.index.text(file).position(origin.offset);
        let Fault { severity, code, suggestion, .. } = *fault;
        let diagnostic = Diagnostic {
            severity,
            file: file.path,
            position,
            code,
            message: fault.message.clone(),
            suggestion,
            related: None,
            occurrences: 1,
        };
        let Some((path, offset)) = origin.template else {
            return wanted(file.path).then_some(diagnostic);
        };
        let inner = self.index.text(self.index.file_at(path)?).position(offset);
        if wanted(file.path) {
            return Some(Diagnostic {
                code: code::IN_EXPANSION,
                related: Some((path, inner, diagnostic.code)),
                ..diagnostic
            });
        }
        wanted(path).then_some(Diagnostic {
            file: path,
            position: inner,
            related: Some((file.path, position, diagnostic.code)),
            ..diagnostic
        })
    }

    fn unused(&self) -> impl Iterator<Item = Diagnostic> {
        let watched: Vec<_> = self
            .rules
            .types
            .iter()
            .filter(|kind| kind.should_be_used)
            .map(|kind| Space::Type(kind.name))
            .collect();
        let files: Vec<_> = self
            .own_files()
            .filter(|file| !watched.is_empty() && file.kind == Kind::Script)
            .collect();
        let mentions = files.iter().flat_map(|file| &file.findings.mentions);
        let used: HashSet<_> = mentions
            .filter(|mention| watched.contains(&mention.space))
            .map(|mention| (mention.space, mention.key))
            .collect();
        let definitions = files
            .into_iter()
            .flat_map(|file| file.definitions.iter().map(move |definition| (file, definition)));
        let unused = definitions.filter(move |(_, definition)| {
            watched.contains(&definition.space)
                && !used.contains(&(definition.space, definition.key()))
        });
        unused.map(|(file, definition)| Diagnostic {
            severity: Severity::Warning,
            file: file.path,
            position: definition.position,
            code: code::UNUSED,
            message: format!(
                "Nothing in this mod uses the {} `{}`.",
                definition.space.label(),
                definition.name
            )
            .into(),
            suggestion: None,
            related: None,
            occurrences: 1,
        })
    }
}

fn order(diagnostic: &Diagnostic) -> impl Ord {
    let related = diagnostic.related.map(|(file, position, _)| (file.text(), position));
    (
        diagnostic.severity,
        diagnostic.file.text(),
        diagnostic.position,
        diagnostic.code,
        &diagnostic.message,
        related,
    )
}

/// One fault in a template is listed once, however many calls it has.
fn merge_calls(diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let (mut merged, mut firsts) = (Vec::<Diagnostic>::new(), HashMap::default());
    for diagnostic in diagnostics {
        if let Some((file, position, _)) = diagnostic.related {
            let (file, position) = if diagnostic.code == code::IN_EXPANSION {
                (file, position)
            } else {
                (diagnostic.file, diagnostic.position)
            };
            match firsts.entry((file, position.line, position.column, diagnostic.message.clone())) {
                Entry::Occupied(first) => {
                    let first: usize = *first.get();
                    merged[first].occurrences += 1;
                    continue;
                }
                Entry::Vacant(first) => _ = first.insert(merged.len()),
            }
        }
        merged.push(diagnostic);
    }
    merged
}
