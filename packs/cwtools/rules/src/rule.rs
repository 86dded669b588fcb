//! One rule, and the list of them that governs a block.

use pdx_script::{HashMap, Sym};
use serde::Serialize;

use crate::{Field, ScopeChange, ScopeSet};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct RuleId(pub(crate) u32);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct BlockId(pub(crate) u32);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
    Info,
    Hint,
}

/// A place in the rule files. The line counts from 1.
#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct Source {
    pub file: Sym,
    pub line: u32,
}

#[derive(Debug, Clone, Copy)]
pub enum Right {
    Field(Field),
    Block(BlockId),
}

#[derive(Debug)]
pub struct Rule {
    /// None for a bare value or block.
    pub key: Option<Field>,
    pub right: Right,
    /// The key and the scalar value as the rule file has them.
    pub written: (Sym, Sym),
    pub min: u32,
    pub max: u32,
    /// Whether too few is only a warning.
    pub soft_min: bool,
    pub severity: Option<Severity>,
    /// Where it is legal.
    pub scopes: ScopeSet,
    pub change: ScopeChange,
    /// Subtypes that must hold, or must not, for the rule to apply.
    pub conditions: Box<[(Sym, bool)]>,
    pub error_if_only_match: Option<Sym>,
    pub is_comparison: bool,
    pub description: Sym,
    pub source: Source,
}

impl Rule {
    #[inline]
    pub fn applies(&self, subtypes: &[Sym]) -> bool {
        self.conditions.iter().all(|(subtype, wanted)| subtypes.contains(subtype) == *wanted)
    }
}

#[derive(Debug, Default)]
pub struct Block {
    pub literals: HashMap<Sym, Vec<RuleId>>,
    /// Rules whose key is a form, or that have none.
    pub patterns: Vec<RuleId>,
    /// The alias groups whose overloads are welcome here.
    pub groups: Vec<(Sym, BlockId)>,
    /// One rule for each literal key that must be there.
    pub required: Vec<RuleId>,
}

impl Block {
    #[inline]
    pub fn named(&self, key: Sym) -> &[RuleId] {
        self.literals.get(&key).map_or(&[], Vec::as_slice)
    }

    pub fn admits(&self, group: Sym) -> bool {
        self.groups.iter().any(|&(name, _)| name == group)
    }

    /// In the order of the rule files.
    pub fn rules(&self) -> Vec<RuleId> {
        let mut all: Vec<_> =
            self.literals.values().flatten().chain(&self.patterns).copied().collect();
        all.sort_unstable_by_key(|id| id.0);
        all
    }
}
