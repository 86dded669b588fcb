//! What is known of one file.

use std::cell::OnceCell;

use pdx_rules::{Rules, Space, is_within};
use pdx_script::{Node, Position, Sym, Text};
use serde::{Deserialize, Serialize};

use crate::findings::{Findings, Problem};
use crate::judge::Judged;
use crate::occurrences::WordFilter;
use crate::origins::Origins;
use crate::template::Template;

pub(crate) const TEMPLATES: &str = "common/inline_scripts";
const GLOBAL_CONSTANTS: &str = "common/scripted_variables";
const SCRIPT_EXTENSIONS: [&str; 6] = ["txt", "gui", "gfx", "asset", "sfx", "map"];
/// For a rule set that has no `folders.cwt`, or none at all.
const SCRIPT_FOLDERS: [&str; 10] = [
    "common",
    "events",
    "map",
    "prescripted_countries",
    "interface",
    "gfx",
    "music",
    "sound",
    "fonts",
    "flags",
];

/// In the order in which they are indexed: an expansion may need the first two.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kind {
    Template,
    Constants,
    Script,
    Localisation,
    /// Only its presence matters.
    Other,
}

pub(crate) fn is_script_name(path: &str) -> bool {
    let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
    SCRIPT_EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(extension))
}

impl Kind {
    pub(crate) fn of(path: &str, rules: &Rules) -> Self {
        let in_script_folder = || match rules.folders.is_empty() {
            true => SCRIPT_FOLDERS.iter().any(|folder| is_within(path, folder)),
            false => rules.folders.iter().any(|folder| is_within(path, folder)),
        };
        if is_within(path, "localisation") {
            if path.ends_with(".yml") { Self::Localisation } else { Self::Other }
        } else if path == "descriptor.mod" {
            Self::Script
        } else if !is_script_name(path) || !in_script_folder() {
            Self::Other
        } else if is_within(path, TEMPLATES) {
            Self::Template
        } else if is_within(path, GLOBAL_CONSTANTS) {
            Self::Constants
        } else {
            Self::Script
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Definition {
    pub(crate) space: Space,
    /// As written.
    pub(crate) name: Sym,
    pub(crate) position: Position,
    /// Of an instance's block. For anything else, the same as `position`.
    pub(crate) end: Position,
    /// A constant's value, a localisation key's language, an event target's scope.
    pub(crate) detail: Sym,
    pub(crate) subtypes: Box<[Sym]>,
}

impl Definition {
    pub(crate) fn new(space: Space, name: Sym, position: Position) -> Self {
        Self {
            space,
            name,
            position,
            end: position,
            detail: Sym::default(),
            subtypes: Box::default(),
        }
    }

    pub(crate) fn key(&self) -> Sym {
        self.space.key(self.name)
    }

    /// Whether the checks of other files would find the two alike.
    pub(crate) fn means_the_same(&self, other: &Self) -> bool {
        (self.space, self.name, self.detail) == (other.space, other.name, other.detail)
            && self.subtypes == other.subtypes
    }
}

/// A script with its inline scripts expanded.
#[derive(Default)]
pub(crate) struct Tree {
    /// The largest part, and seldom needed twice: see [`Index::nodes`](crate::index::Index::nodes).
    pub(crate) nodes: OnceCell<Vec<Node>>,
    pub(crate) origins: Origins,
    pub(crate) problems: Vec<Problem>,
    /// The inline scripts and constants that shaped it.
    pub(crate) needs: Vec<Sym>,
    pub(crate) calls: Vec<Call>,
}

/// One use of an inline script.
pub(crate) struct Call {
    pub(crate) at: u32,
    pub(crate) template: Sym,
    pub(crate) is_found: bool,
}

pub(crate) struct File {
    pub(crate) path: Sym,
    pub(crate) kind: Kind,
    /// The base game is the lowest, the mod the highest.
    pub(crate) layer: usize,
    pub(crate) stamp: Option<u64>,
    /// Whether a higher layer replaces it.
    pub(crate) hidden: bool,
    /// Read when first needed. The error is the reason why it could not be.
    pub(crate) text: OnceCell<Result<Text, String>>,
    pub(crate) template: OnceCell<Template>,
    pub(crate) words: OnceCell<WordFilter>,
    pub(crate) definitions: Vec<Definition>,
    /// The flags, variables and event targets that it sets, which only checking finds.
    pub(crate) sets: Vec<Definition>,
    /// The rest is kept for the mod's own files only.
    pub(crate) tree: Tree,
    pub(crate) findings: Findings,
    pub(crate) judged: OnceCell<Judged>,
}

impl File {
    pub(crate) fn new(path: Sym, kind: Kind, layer: usize) -> Self {
        Self {
            path,
            kind,
            layer,
            stamp: None,
            hidden: false,
            text: OnceCell::new(),
            template: OnceCell::new(),
            words: OnceCell::new(),
            definitions: Vec::new(),
            sets: Vec::new(),
            tree: Tree::default(),
            findings: Findings::default(),
            judged: OnceCell::new(),
        }
    }
}
