//! Decides whether a name that was not found is a fault.
//!
//! With every layer at hand, it is. Otherwise it takes a reason to think that nothing unseen defines
//! it: it is a slip away from a known name, it is the mod's own by its prefix or namespace, or it is
//! plainly of another kind.

use std::cell::OnceCell;
use std::rc::Rc;

use pdx_rules::{Severity, Space};
use pdx_script::localisation::LANGUAGES;
use pdx_script::{Dialect, HashMap, Sym, parse, words};

use crate::file::{File, Kind};
use crate::findings::{Doubt, Problem, Slot, code};
use crate::project::Project;

enum Verdict {
    Fine,
    Unverifiable,
    Fault { severity: Severity, message: Rc<str>, suggestion: Option<Sym> },
}

pub(crate) struct Fault {
    pub(crate) severity: Severity,
    pub(crate) code: u16,
    pub(crate) at: u32,
    pub(crate) message: Rc<str>,
    pub(crate) suggestion: Option<Sym>,
}

/// All that is wrong with one file. It holds until a name changes that is, or is near, one of the
/// file's doubtful ones.
#[derive(Default)]
pub(crate) struct Judged {
    pub(crate) faults: Vec<Fault>,
    /// How often a name could not be verified, by what it should name.
    pub(crate) unverifiable: HashMap<Space, usize>,
}

pub(crate) struct Judge<'a> {
    pub(crate) project: &'a Project,
    /// The fixed start and end of each flag or variable that is set under a name with parameters.
    patterns: OnceCell<Vec<(Space, &'static str, &'static str)>>,
}

impl<'a> Judge<'a> {
    pub(crate) fn new(project: &'a Project) -> Self {
        Self { project, patterns: OnceCell::new() }
    }

    pub(crate) fn file(&self, file: &File) -> Judged {
        let mut judged = Judged::default();
        let unexpanded = (file.kind == Kind::Template)
            .then(|| parse(self.project.index.text(file), Dialect::Script).errors);
        let unexpanded: Vec<_> =
            unexpanded.into_iter().flatten().map(|error| Problem::syntax(error, 0)).collect();
        for problem in file.tree.problems.iter().chain(&file.findings.problems).chain(&unexpanded) {
            let suggestion =
                problem.word.and_then(|(word, slot)| self.suggest(word, None, slot, true));
            judged.faults.push(Fault {
                severity: problem.severity,
                code: problem.code,
                at: problem.at,
                message: problem.message.as_str().into(),
                suggestion,
            });
        }
        for alike in file.findings.doubts.chunk_by(|a, b| a.question() == b.question()) {
            match self.verdict(&alike[0], file) {
                Verdict::Fault { severity, message, suggestion } => {
                    judged.faults.extend(alike.iter().map(|doubt| Fault {
                        severity,
                        code: doubt.code,
                        at: doubt.at,
                        message: message.clone(),
                        suggestion,
                    }));
                }
                Verdict::Unverifiable => {
                    *judged.unverifiable.entry(alike[0].space).or_default() += alike.len()
                }
                Verdict::Fine => {}
            }
        }
        judged
    }

    fn verdict(&self, doubt: &Doubt, file: &File) -> Verdict {
        let (project, Doubt { space, name, slot, .. }) = (self.project, *doubt);
        let is_set = matches!(space, Space::Value(_));
        if is_set
            && (self.has(space, name) || self.has(Space::Argument, name) || self.suits(name, slot))
        {
            return Verdict::Fine;
        }
        let mild = doubt.severity.max(Severity::Warning);
        if space == Space::Localisation && self.has(space, name) {
            let missing = project.untranslated(name);
            let is_mostly_there = 2 * missing.count_ones() < project.languages.count_ones();
            if !project.sees_everything() && !is_mostly_there && project.markers.of(name).is_none()
            {
                return Verdict::Unverifiable;
            }
            let languages = LANGUAGES
                .iter()
                .enumerate()
                .filter(|(bit, _)| missing >> bit & 1 == 1)
                .map(|(_, name)| *name);
            let message = format!(
                "The localisation key `{name}` is missing in {}.",
                languages.collect::<Vec<_>>().join(", ")
            );
            return Verdict::Fault { severity: mild, message: message.into(), suggestion: None };
        }
        let reason = (!project.sees_everything()).then(|| self.reason(space, name, file)).flatten();
        let is_sure = project.sees_everything() || reason.is_some();
        let suggestion = self.suggest(name, Some(space), slot, is_sure);
        if !is_sure && suggestion.is_none() {
            return Verdict::Unverifiable;
        }
        if is_set && (self.suits(name, slot) || self.may_be_set(space, name)) {
            return Verdict::Fine;
        }
        let mut message = match (space, slot) {
            (Space::Value(kind), _) => format!("The {kind} `{name}` is never set."),
            (Space::File, _) => format!("The file `{name}` does not exist."),
            (Space::Type(words::SCRIPTED_EFFECT), Slot::Key(_)) => {
                format!("`{name}` is not a known effect.")
            }
            (Space::Type(words::SCRIPTED_TRIGGER), _) => {
                format!("`{name}` is not a known trigger.")
            }
            (Space::Type(kind), Slot::Key(_)) if kind.text().ends_with("modifier") => {
                format!("`{name}` is not a known modifier.")
            }
            _ if doubt.code == code::UNKNOWN_COMMAND => {
                format!("`{name}` is not a known command or concept.")
            }
            _ => format!("The {} `{name}` is not defined.", space.label()),
        };
        message.extend(reason.filter(|_| suggestion.is_none()));
        Verdict::Fault {
            severity: if project.sees_everything() { doubt.severity } else { mild },
            message: message.into(),
            suggestion,
        }
    }

    /// Why nothing unseen would define the name, as a sentence to append.
    fn reason(&self, space: Space, name: Sym, file: &File) -> Option<String> {
        let Project { markers, index, .. } = self.project;
        if let Some(marker) = markers.claim(space, name, file) {
            return Some(format!(
                " It has this mod's `{marker}`, so the base game would not define it."
            ));
        }
        let is_flag = |space| matches!(space, Space::Value(kind) if kind.text().ends_with("_flag"));
        if is_flag(space) {
            let sets = index.named(name.folded()).map(|found| found.definition.space);
            let other = sets.filter(|&other| is_flag(other)).map(Space::label).min()?;
            return Some(format!(" It is set as a {other}."));
        }
        let is_numeric = space == Space::Value(words::VARIABLE) || space.label().ends_with("_tier");
        (is_numeric && self.strange_words(name).next() == Some(name.text()))
            .then(|| " Was a number meant?".into())
    }

    fn may_be_set(&self, space: Space, name: Sym) -> bool {
        let patterns = self.patterns.get_or_init(|| {
            let sets = self
                .project
                .index
                .files
                .iter()
                .flat_map(|file| &file.sets)
                .filter(|set| set.name.is_dynamic());
            let ends = sets.filter_map(|set| {
                let text = set.name.folded().text();
                Some((set.space, text.split_once('$')?.0, text.rsplit_once('$')?.1))
            });
            ends.filter(|(_, start, end)| start.len() + end.len() > 0).collect()
        });
        let name = name.folded().text();
        patterns.iter().any(|&(of, start, end)| {
            (of == space || of == Space::Argument) && name.starts_with(start) && name.ends_with(end)
        })
    }
}
