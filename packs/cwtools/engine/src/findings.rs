//! What checking a file leaves behind. Each `at` is an offset that [`Origins`](crate::origins::Origins) resolves.

use pdx_rules::{BlockId, Scope, Scopes, Severity, Space};
use pdx_script::{Node, Sym, SyntaxError};

/// The diagnostic codes that CWTools users know.
pub(crate) mod code {
    pub(crate) const SYNTAX: u16 = 1;
    pub(crate) const MISSING_LOCALISATION: u16 = 100;
    pub(crate) const UNKNOWN_CONSTANT: u16 = 101;
    pub(crate) const POLLED_EVENT: u16 = 107;
    pub(crate) const MISSING_FILE: u16 = 113;
    pub(crate) const EMPTY_IF: u16 = 121;
    pub(crate) const UNKNOWN_EVENT: u16 = 222;
    pub(crate) const NOT_OF_SEVERAL: u16 = 223;
    pub(crate) const UNKNOWN_EMBEDDED_KEY: u16 = 225;
    pub(crate) const UNKNOWN_COMMAND: u16 = 226;
    pub(crate) const ZERO_MODIFIER: u16 = 235;
    pub(crate) const ELSE_WITHOUT_IF: u16 = 238;
    pub(crate) const UNUSED: u16 = 239;
    pub(crate) const WRONG_VALUE: u16 = 240;
    pub(crate) const CARDINALITY: u16 = 242;
    pub(crate) const TARGET_SCOPE: u16 = 243;
    pub(crate) const NOT_A_TARGET: u16 = 244;
    pub(crate) const LINK_SCOPE: u16 = 245;
    pub(crate) const NEVER_SET: u16 = 246;
    pub(crate) const WRONG_SCOPE: u16 = 247;
    pub(crate) const UNKNOWN_SCOPE_SWITCH: u16 = 248;
    pub(crate) const NEEDLESS_NESTING: u16 = 251;
    pub(crate) const NO_BOM: u16 = 254;
    pub(crate) const NO_LANGUAGE_IN_NAME: u16 = 255;
    pub(crate) const NO_HEADER: u16 = 256;
    pub(crate) const LANGUAGE_MISMATCH: u16 = 257;
    pub(crate) const EMBEDS_ITSELF: u16 = 259;
    pub(crate) const DUPLICATE: u16 = 261;
    pub(crate) const UNEXPECTED_PAIR: u16 = 262;
    pub(crate) const UNEXPECTED_BLOCK: u16 = 263;
    pub(crate) const UNEXPECTED_VALUE: u16 = 264;
    pub(crate) const UNEXPECTED_BARE_BLOCK: u16 = 265;
    pub(crate) const UNQUOTED_TEXT: u16 = 268;
    pub(crate) const RULE_MESSAGE: u16 = 272;
    pub(crate) const IN_EXPANSION: u16 = 274;
    pub(crate) const UNUSUAL_CHARACTER: u16 = 275;
}

/// Where a word stood, which says what else would have been right there.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Slot {
    Key(BlockId),
    /// Of this key, or bare if that is empty.
    Value(BlockId, Sym),
    Elsewhere,
}

/// A fault, whatever the base game holds.
#[derive(Debug)]
pub(crate) struct Problem {
    pub(crate) code: u16,
    pub(crate) severity: Severity,
    pub(crate) at: u32,
    pub(crate) message: String,
    /// The word for which to suggest another.
    pub(crate) word: Option<(Sym, Slot)>,
}

impl Problem {
    pub(crate) fn new(code: u16, severity: Severity, at: u32, message: String) -> Self {
        Self { code, severity, at, message, word: None }
    }

    pub(crate) fn syntax(error: SyntaxError, base: u32) -> Self {
        Self::new(code::SYNTAX, Severity::Error, base + error.offset, error.message)
    }
}

/// A name that was not found, or a flag or variable, which is looked for only once all are known.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Doubt {
    pub(crate) space: Space,
    pub(crate) name: Sym,
    pub(crate) at: u32,
    pub(crate) slot: Slot,
    pub(crate) code: u16,
    /// What it would be if nothing unseen could define the name.
    pub(crate) severity: Severity,
}

impl Doubt {
    /// All that its verdict depends on.
    pub(crate) fn question(&self) -> (Space, Sym, Slot, u16, u8) {
        (self.space, self.name, self.slot, self.code, self.severity as u8)
    }
}

/// A use of a name, found or not.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Mention {
    pub(crate) space: Space,
    /// As the space compares it.
    pub(crate) key: Sym,
    pub(crate) at: u32,
    /// The type and name of the definition that it is in.
    pub(crate) owner: (Sym, Sym),
}

/// How a block was understood.
#[derive(Debug, Clone)]
pub(crate) struct Visit {
    pub(crate) node: Node,
    pub(crate) block: BlockId,
    pub(crate) scopes: Scopes,
    pub(crate) subtypes: Vec<Sym>,
}

#[derive(Debug)]
pub(crate) enum Note {
    Problem(Box<Problem>),
    Doubt(Doubt),
    Mention(Mention),
    Set { space: Space, name: Sym, at: u32, scope: Scope },
    Visit(Box<Visit>),
}

#[derive(Default)]
pub(crate) struct Findings {
    pub(crate) problems: Vec<Problem>,
    /// Those about one name are side by side.
    pub(crate) doubts: Vec<Doubt>,
    pub(crate) mentions: Vec<Mention>,
    /// Every name that was mentioned or looked up in the index, in the order of [`Sym::index`].
    pub(crate) reads: Vec<Sym>,
    /// Whether it has blocks, and no type of the rules claims any.
    pub(crate) is_unruled: bool,
}

impl Findings {
    pub(crate) fn has_read(&self, key: Sym) -> bool {
        self.reads.binary_search_by_key(&key.index(), |name| name.index()).is_ok()
    }
}
