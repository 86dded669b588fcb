//! Checks one file against the rules and the index.

mod block;
mod chain;
mod field;
mod instance;
mod item;
mod lints;
mod localisation;
mod modifier;
mod unexpected;

use pdx_rules::{BlockId, Rules, Scopes, Severity, Space};
use pdx_script::{HashSet, Items, Node, Sym};

use crate::file::{Definition, File, Kind};
use crate::findings::{Doubt, Findings, Mention, Note, Problem, Slot, Visit, code};
use crate::index::Index;
use crate::project::Project;

/// How many items may be tried for each that a file has, before overloads are given up on.
const STEPS_PER_NODE: usize = 100;
const SPARE_STEPS: usize = 20_000;

/// How badly a rule fits. Less is better.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
struct Cost {
    /// Faults at any depth.
    faults: u32,
    /// Keys of this very block that the rule does not know.
    strangers: u32,
}

impl Cost {
    const FAULT: Self = Self { faults: 1, strangers: 0 };
}

pub(crate) struct Checker<'a> {
    rules: &'a Rules,
    /// Without it, every name is taken to exist and no fault is kept.
    project: Option<&'a Project>,
    file: Option<&'a File>,
    /// Whether keys that the rules do not mention are let through, as a subtype's are.
    is_partial: bool,
    traces: bool,
    is_unruled: bool,
    subtypes: Vec<Sym>,
    owner: (Sym, Sym),
    /// The most that a fault of the present type may be.
    mildest: Severity,
    notes: Vec<Note>,
    reads: Vec<Sym>,
    /// The literal keys of the blocks that are being checked, with their offsets.
    counted: Vec<(Sym, u32)>,
    steps: usize,
}

impl<'a> Checker<'a> {
    pub(crate) fn for_sets(rules: &'a Rules) -> Self {
        Self {
            rules,
            project: None,
            file: None,
            is_partial: false,
            traces: false,
            is_unruled: false,
            subtypes: Vec::new(),
            owner: Default::default(),
            mildest: Severity::Error,
            notes: Vec::new(),
            reads: Vec::new(),
            counted: Vec::new(),
            steps: 0,
        }
    }

    pub(crate) fn for_subtypes(rules: &'a Rules) -> Self {
        Self { is_partial: true, ..Self::for_sets(rules) }
    }

    pub(crate) fn new(project: &'a Project) -> Self {
        Self { project: Some(project), ..Self::for_sets(&project.rules) }
    }

    pub(crate) fn passes(&mut self, node: &Node, items: Items, block: BlockId) -> bool {
        self.notes.clear();
        self.steps = SPARE_STEPS + STEPS_PER_NODE * items.0.len();
        self.block(node, items, block, Scopes::default()).faults == 0
    }

    /// How each block of the file was understood, the outer ones first.
    pub(crate) fn trace(mut self, index: &Index, file: &'a File) -> Vec<Visit> {
        (self.file, self.traces) = (Some(file), true);
        self.script(file, index.nodes(file));
        self.notes
            .into_iter()
            .filter_map(|note| if let Note::Visit(visit) = note { Some(*visit) } else { None })
            .collect()
    }

    /// What is wrong with the file, and the flags and variables that it sets.
    pub(crate) fn run(mut self, index: &Index, file: &'a File) -> (Findings, Vec<Definition>) {
        let text = index.text(file);
        self.file = Some(file);
        match (file.text.get(), file.kind) {
            (Some(Err(why)), _) => self.report(code::SYNTAX, Severity::Error, 0, || {
                format!("This file cannot be read: {why}")
            }),
            (_, Kind::Script | Kind::Constants) => self.script(file, index.nodes(file)),
            (_, Kind::Localisation) => self.localisation(file, text),
            _ => {}
        }
        self.reads.sort_unstable_by_key(|name| name.index());
        self.reads.dedup();
        let mut findings = Findings {
            reads: self.reads.as_slice().into(),
            is_unruled: self.is_unruled,
            ..Findings::default()
        };
        let (mut sets, mut seen) = (Vec::new(), HashSet::default());
        for note in self.notes {
            match note {
                Note::Problem(problem) => findings.problems.push(*problem),
                Note::Doubt(doubt) => findings.doubts.push(doubt),
                Note::Mention(mention) => findings.mentions.push(mention),
                Note::Set { space, name, at, scope } if seen.insert((space, name.folded())) => {
                    let position = text.position(file.tree.origins.resolve(at).offset);
                    let detail = Sym::new(self.rules.scopes.label(scope));
                    sets.push(Definition { detail, ..Definition::new(space, name, position) });
                }
                Note::Set { .. } | Note::Visit(_) => {}
            }
        }
        findings.doubts.sort_unstable_by_key(|doubt| doubt.name.index());
        findings.doubts.shrink_to_fit();
        findings.mentions.shrink_to_fit();
        (findings, sets)
    }

    /// The index, for looking up `key`. The file is checked again when that name changes.
    fn index_for(&mut self, key: Sym) -> Option<&'a Index> {
        let project = self.project?;
        self.reads.push(key);
        Some(&project.index)
    }

    fn knows(&mut self, space: Space, key: Sym) -> bool {
        self.index_for(key).is_none_or(|index| index.knows(self.rules, space, key))
    }

    fn report(&mut self, code: u16, severity: Severity, at: u32, message: impl FnOnce() -> String) {
        self.report_word(code, severity, at, None, message);
    }

    fn report_word(
        &mut self,
        code: u16,
        severity: Severity,
        at: u32,
        word: Option<(Sym, Slot)>,
        message: impl FnOnce() -> String,
    ) {
        if self.project.is_some() {
            let problem = Problem {
                code,
                severity: severity.max(self.mildest),
                at,
                message: message(),
                word,
            };
            self.notes.push(Note::Problem(Box::new(problem)));
        }
    }

    fn mention(&mut self, space: Space, name: Sym, at: u32) {
        if self.project.is_some() {
            self.reads.push(space.key(name));
            self.notes.push(Note::Mention(Mention {
                space,
                key: space.key(name),
                at,
                owner: self.owner,
            }));
        }
    }

    fn doubt(
        &mut self,
        space: Space,
        name: Sym,
        at: u32,
        slot: Slot,
        (code, severity): (u16, Severity),
    ) {
        self.mention(space, name, at);
        if self.project.is_some() {
            self.notes.push(Note::Doubt(Doubt {
                space,
                name,
                at,
                slot,
                code,
                severity: severity.max(self.mildest),
            }));
        }
    }

    /// Tries each of `count` overloads, and keeps the notes of the one that fits best.
    fn best_of(&mut self, count: usize, mut attempt: impl FnMut(&mut Self, usize) -> Cost) -> Cost {
        let mark = self.notes.len();
        let rank = |cost: Cost| (cost.faults > 0, cost.strangers, cost.faults);
        let mut best = attempt(self, 0);
        for next in 1..count {
            if best == Cost::default() {
                break;
            }
            if self.steps == 0 {
                // An overload that was not tried may be the right one.
                self.notes.truncate(mark);
                return Cost::default();
            }
            let rival = self.notes.len();
            let cost = attempt(self, next);
            if rank(cost) < rank(best) {
                self.notes.drain(mark..rival);
                best = cost;
            } else {
                self.notes.truncate(rival);
            }
        }
        best
    }
}
