//! The questions that the tools ask, each with its arguments. An answer is the envelope's `data`.
//!
//! Positions in arguments count from 0. Lines in answers count from 1, unless `lineNumberBase` says
//! otherwise, and columns from 0.

mod catalogue;
mod compare;
mod cursor;
mod diagnostics;
mod documents;
mod graph;
mod localisation;
mod navigation;
mod rules;
mod symbols;

use memchr::memmem::Finder;
use pdx_rules::Space;
use pdx_script::{Position, Sym};
use serde_json::{Value, json};
use trw_pack::page::{LIST_BYTES, fitting};

pub use catalogue::{Enums, Filtered, Types, WorkspaceSymbols};
pub use compare::Compare;
pub use cursor::{Completion, ScopeAt};
pub use diagnostics::{Diagnostics, Fragment, parse_fragment};
pub use documents::{BlockOf, OfFile};
pub use graph::Explore;
pub use localisation::LocalisationIndex;
pub use navigation::{DefinitionOf, References};
pub use rules::{ExplainScope, RulesQuery};
pub use symbols::WorkspaceIndex;

use crate::file::File;
use crate::index::Found;
use crate::project::Project;

/// The most that any list holds, whatever `limit` says.
const MAX_ITEMS: usize = 2000;

pub type Answer = Result<Value, Failure>;

#[derive(Debug)]
pub struct Failure {
    pub code: &'static str,
    pub message: String,
    pub next_steps: Vec<String>,
    /// What the caller may have meant.
    pub suggestions: Vec<&'static str>,
}

impl Failure {
    pub fn new(
        code: &'static str,
        message: impl Into<String>,
        next_step: impl Into<String>,
    ) -> Self {
        Self {
            code,
            message: message.into(),
            next_steps: vec![next_step.into()],
            suggestions: Vec::new(),
        }
    }

    fn suggesting(self, suggestions: Vec<&'static str>) -> Self {
        Self { suggestions, ..self }
    }
}

/// The first `limit` items. With no limit given: the first `usual`, or fewer if they are long.
fn page(items: impl IntoIterator<Item = Value>, limit: Option<usize>, usual: usize) -> Vec<Value> {
    within(
        items.into_iter().take(limit.unwrap_or(usual).min(MAX_ITEMS)),
        limit.map_or(LIST_BYTES, |_| usize::MAX),
    )
}

fn within(items: impl Iterator<Item = Value>, bytes: usize) -> Vec<Value> {
    if bytes == usize::MAX { items.collect() } else { fitting(items, bytes) }
}

/// `{key: [...], totalCount, truncated}`, from items that are already in order.
fn listing(
    key: &str,
    items: impl ExactSizeIterator<Item = Value>,
    limit: Option<usize>,
    usual: usize,
) -> Value {
    let total = items.len();
    let shown = page(items, limit, usual);
    json!({"totalCount": total, "truncated": shown.len() < total, key: shown})
}

fn joined(mut first: Value, second: Value) -> Value {
    if let (Value::Object(first), Value::Object(second)) = (&mut first, second) {
        first.extend(second);
    }
    first
}

/// A substring test without case.
struct Filter {
    text: String,
    finder: Finder<'static>,
}

impl Filter {
    fn new(text: Option<&str>) -> Self {
        let text = text.unwrap_or_default().trim().to_ascii_lowercase();
        Self { finder: Finder::new(&text).into_owned(), text }
    }

    fn admits(&self, name: Sym) -> bool {
        self.finder.find(name.folded().text().as_bytes()).is_some()
    }

    /// The name itself, then those that begin with it, then the rest.
    fn rank(&self, name: Sym) -> (bool, bool, &'static str) {
        let name = name.folded().text();
        (name != self.text, !name.starts_with(&self.text), name)
    }
}

fn nearest(
    wanted: &str,
    names: impl Iterator<Item = &'static str>,
    count: usize,
) -> Vec<&'static str> {
    let wanted: String = wanted.to_ascii_lowercase().chars().take(100).collect();
    let mut names: Vec<_> = names
        .filter(|name| name.len().abs_diff(wanted.len()) <= 12)
        .map(|name| (strsim::osa_distance(&wanted, name), name))
        .collect();
    names.sort_unstable();
    names.dedup();
    names.into_iter().take(count).map(|(_, name)| name).collect()
}

fn kind_of(space: Space) -> &'static str {
    if space == Space::Localisation { "localisation" } else { space.label() }
}

impl Project {
    fn need_rules(&self) -> Result<(), Failure> {
        let failure = || {
            Failure::new(
                "rules_unavailable",
                "This tool needs the CWT rules, and none were found.",
                Self::HOW_TO_GET_RULES,
            )
        };
        self.has_rules().then_some(()).ok_or_else(failure)
    }

    pub const HOW_TO_GET_RULES: &str = "Clone https://github.com/cwtools/cwtools-stellaris-config and pass its config folder as --rules.";

    /// The mod's file at `path`, or else that of a lower layer.
    fn file(&self, path: &str) -> Result<&File, Failure> {
        self.index.file_at(Sym::new(path)).ok_or_else(|| {
            let name = path.rsplit('/').next().unwrap_or(path).to_ascii_lowercase();
            let alike = self
                .own_files()
                .filter(|file| file.path.folded().text().ends_with(&name))
                .map(|file| file.path.text());
            Failure::new(
                "file_not_found",
                format!("The mod has no file {path}."),
                "Give the path relative to the folder of descriptor.mod.",
            )
            .suggesting(alike.take(5).collect())
        })
    }

    fn offset(&self, file: &File, line: u32, column: u32) -> Result<u32, Failure> {
        let text = self.index.text(file);
        text.offset(Position { line, column }).ok_or_else(|| {
            let message = format!(
                "{} has {} lines, so there is no line {line}.",
                file.path,
                text.line_count()
            );
            Failure::new("invalid_arguments", message, "Lines and columns count from 0.")
        })
    }

    fn is_vanilla(&self, file: &File) -> bool {
        self.index.layers[file.layer].is_base_game
    }

    /// `{file, line, vanilla}`, and the mod that has the file if that is a dependency.
    fn location(&self, found: Found) -> Value {
        let mut place = json!({"file": found.file.path, "line": found.definition.position.line + 1, "vanilla": self.is_vanilla(found.file)});
        if !self.is_own(found.file) && !self.is_vanilla(found.file) {
            place["mod"] = self.index.layers[found.file.layer].descriptor.name.as_str().into();
        }
        place
    }

    /// Which of several definitions of one name the game uses, where the folder's mode says.
    fn winner<'a>(&self, rivals: &[Found<'a>]) -> Option<Found<'a>> {
        let read = || rivals.iter().copied().filter(|found| !found.file.hidden);
        let first = read().min_by_key(Found::order)?;
        if read().count() == 1 {
            return Some(first);
        }
        if first.definition.space == Space::Localisation {
            let preference = |found: &Found| {
                (
                    found.definition.detail.text() == "english",
                    found.file.path.text().contains("/replace/"),
                    found.file.layer,
                )
            };
            return read().max_by_key(|found| (preference(found), found.order()));
        }
        match self.override_mode(first.file.path.text()) {
            "FIOS" => Some(first),
            "LIOS" => read().max_by_key(Found::order),
            _ => None,
        }
    }

    /// From the rules' `override_modes.cwt`, or else for the folders where it is common knowledge.
    fn override_mode(&self, path: &str) -> &'static str {
        const USUAL: [(&str, &str); 5] = [
            (
                "LIOS",
                "buildings technology scripted_effects scripted_triggers script_values static_modifiers governments/civics defines interface localisation",
            ),
            (
                "FIOS",
                "events scripted_variables scripted_loc component_templates special_projects solar_system_initializers governments/authorities",
            ),
            ("DUPL", "name_lists strategic_resources terraform inline_scripts"),
            ("NO", "traits section_templates achievements"),
            ("MERGE", "on_actions component_tags job_tags trait_tags"),
        ];
        let inner = path.strip_prefix("common/").unwrap_or(path);
        let usual = || {
            USUAL
                .iter()
                .find(|(_, folders)| {
                    folders.split(' ').any(|folder| pdx_rules::is_within(inner, folder))
                })
                .map(|(mode, _)| *mode)
        };
        self.rules.override_mode(path).map(Sym::text).or_else(usual).unwrap_or("UNKNOWN")
    }
}
