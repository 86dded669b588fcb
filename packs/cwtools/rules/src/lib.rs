//! The CWT rules: what may be written where, and in which scope.
//!
//! Published rule sets have slips, so whatever is not understood is passed over or accepts anything.

mod field;
mod load;
mod logs;
mod options;
mod rule;
mod scope;
mod types;

use pdx_script::{HashMap, HashSet, Sym};

pub use field::{Field, Space};
pub use logs::Documented;
pub use rule::{Block, BlockId, Right, Rule, RuleId, Severity, Source};
pub use scope::{Link, Scope, ScopeChange, ScopeInfo, ScopeSet, ScopeTable, Scopes};
pub use types::{ComplexEnum, KeyFilter, Place, RequiredText, Subtype, Type};

/// Every name that keys a table here is in lower case.
#[derive(Default)]
pub struct Rules {
    rules: Vec<Rule>,
    blocks: Vec<Block>,
    pub types: Vec<Type>,
    /// The overloads of each alias group, such as `trigger`.
    pub groups: HashMap<Sym, BlockId>,
    pub enums: HashMap<Sym, Vec<Sym>>,
    pub complex_enums: Vec<ComplexEnum>,
    /// The members of fixed enums and the preset ones of value sets.
    pub members: HashSet<(Space, Sym)>,
    /// The spaces that the game's and the mod's files fill.
    pub open_spaces: HashSet<Space>,
    pub scopes: ScopeTable,
    pub links: HashMap<Sym, Link>,
    /// By group and name.
    pub documented: HashMap<(Sym, Sym), Documented>,
    /// The game's modifiers, each with its categories as the log lists them.
    pub modifiers: HashMap<Sym, Sym>,
    pub modifier_categories: HashMap<Sym, ScopeSet>,
    pub localisation_commands: HashSet<Sym>,
    /// Folders that hold scripts.
    pub folders: Vec<String>,
    /// A folder, and what happens there to an id that is defined twice.
    pub override_modes: Vec<(Sym, Sym)>,
    /// Every word of the rules and logs: a fair sample of the game's own language.
    pub vocabulary: HashSet<&'static str>,
    /// Faults in the rule files, with file and line.
    pub problems: Vec<String>,
}

impl Rules {
    pub fn is_empty(&self) -> bool {
        self.types.is_empty()
    }

    pub fn rule(&self, id: RuleId) -> &Rule {
        &self.rules[id.0 as usize]
    }

    pub fn block(&self, id: BlockId) -> &Block {
        &self.blocks[id.0 as usize]
    }

    /// A block, then the alias groups that it names.
    pub fn with_groups(&self, id: BlockId) -> impl Iterator<Item = &Block> {
        let block = self.block(id);
        [block].into_iter().chain(block.groups.iter().map(|&(_, group)| self.block(group)))
    }

    pub fn group(&self, name: Sym) -> Option<&Block> {
        self.groups.get(&name).map(|&id| self.block(id))
    }

    pub fn type_named(&self, name: Sym) -> Option<&Type> {
        let name = name.folded();
        self.types.iter().find(|kind| kind.name == name)
    }

    /// `LIOS`, `FIOS` and so on, by the longest folder that holds `path`.
    pub fn override_mode(&self, path: &str) -> Option<Sym> {
        let modes = self.override_modes.iter().filter(|(folder, _)| is_within(path, folder.text()));
        modes.max_by_key(|(folder, _)| folder.text().len()).map(|&(_, mode)| mode)
    }
}

/// Compares whole segments, without case.
pub fn is_within(path: &str, folder: &str) -> bool {
    let (path, folder) = (path.as_bytes(), folder.as_bytes());
    path.get(folder.len()) == Some(&b'/') && path[..folder.len()].eq_ignore_ascii_case(folder)
}

/// The runs of letters in a name, parted also where a capital follows a small letter.
pub fn words_of(name: &str) -> impl Iterator<Item = &str> {
    let (bytes, mut at) = (name.as_bytes(), 0);
    std::iter::from_fn(move || {
        let start = at + bytes[at..].iter().position(u8::is_ascii_alphabetic)?;
        at = start + bytes[start..].iter().take_while(|byte| byte.is_ascii_uppercase()).count();
        at += bytes[at..].iter().take_while(|byte| byte.is_ascii_lowercase()).count();
        Some(&name[start..at])
    })
}
