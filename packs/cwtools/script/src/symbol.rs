//! Interned words, so that a tree holds no strings and a comparison is one instruction.

use std::cell::RefCell;
use std::fmt;
use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::HashTable;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

const CHUNK_BYTES: usize = 64 << 10;

/// A word as it was written. It means something only on the thread that made it.
///
/// It has no `Ord`: the order of interning depends on the history of edits, and no answer may.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Default)]
pub struct Sym(u32);

macro_rules! words {
    ($($name:ident $text:literal)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Known { $($name),* }
        const KNOWN: &[&str] = &[$($text),*];
        /// Words that the code asks for by name.
        pub mod words {
            $(pub const $name: super::Sym = super::Sym(super::Known::$name as u32);)*
        }
    };
}

words! {
    EMPTY "" YES "yes" NO "no" INLINE_SCRIPT "inline_script" SCRIPT "script" SCALAR "scalar"
    IF "if" ELSE_IF "else_if" ELSE "else" LIMIT "limit" AND "and" OR "or" NOT "not"
    TRIGGER "trigger" EFFECT "effect" MODIFIER "modifier" EVENT "event" VARIABLE "variable"
    EVENT_TARGET "event_target" GLOBAL_EVENT_TARGET "global_event_target" ENUM_NAME "enum_name"
    SCRIPTED_EFFECT "scripted_effect" SCRIPTED_TRIGGER "scripted_trigger"
    SCRIPT_VALUE "script_value" SCRIPTED_LOC "scripted_loc" PARAMETERS "scripted_effect_params"
    ROOT "root" THIS "this"
}

/// What is asked most about a word is in its top bits, so that asking reads no table.
const DYNAMIC: u32 = 1 << 31;
const NUMBER: u32 = 1 << 30;
const CONSTANT: u32 = 1 << 29;
const COMPOUND: u32 = 1 << 28;
const CAPITALS: u32 = 1 << 27;

#[derive(Clone, Copy)]
struct Entry {
    text: &'static str,
    folded: Sym,
    own: Sym,
}

struct Table {
    entries: Vec<Entry>,
    /// The hash is kept so that growing reads no text.
    lookup: HashTable<(u32, Sym)>,
    spare: &'static mut [u8],
}

thread_local! {
    static TABLE: RefCell<Table> = RefCell::new(Table::new());
}

/// The table takes its tag from the top bits and its slot from the bottom ones.
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Table {
    fn new() -> Self {
        let mut table = Self { entries: Vec::new(), lookup: HashTable::new(), spare: &mut [] };
        KNOWN.iter().for_each(|word| _ = table.intern(word));
        table
    }

    fn intern(&mut self, text: &str) -> Sym {
        let hash = FixedState::default().hash_one(text.as_bytes()) as u32;
        let same =
            |&(other, sym): &(u32, Sym)| other == hash && self.entries[sym.index()].text == text;
        match self.lookup.find(widen(hash), same) {
            Some(&(_, sym)) => sym,
            None => self.add(text, hash),
        }
    }

    #[cold]
    fn add(&mut self, text: &str, hash: u32) -> Sym {
        let traits = traits_of(text);
        let folded = (traits & CAPITALS != 0).then(|| self.intern(&text.to_ascii_lowercase()));
        if self.spare.len() < text.len() {
            self.spare = vec![0; CHUNK_BYTES.max(text.len())].leak();
        }
        let (kept, spare) = std::mem::take(&mut self.spare).split_at_mut(text.len());
        self.spare = spare;
        kept.copy_from_slice(text.as_bytes());
        let text = str::from_utf8(kept).expect("it was copied from a string");
        let sym = Sym(self.entries.len() as u32 | traits);
        self.entries.push(Entry { text, folded: folded.unwrap_or(sym), own: sym });
        self.lookup.insert_unique(widen(hash), (hash, sym), |&(hash, _)| widen(hash));
        sym
    }
}

fn traits_of(text: &str) -> u32 {
    let inner = text.bytes().fold(0, |traits, byte| match byte {
        b'A'..=b'Z' => traits | CAPITALS,
        b'$' => traits | DYNAMIC,
        b']' if !text.contains('@') => traits | DYNAMIC,
        b'.' | b':' | b'@' | b'|' => traits | COMPOUND,
        _ => traits,
    });
    inner
        | match text.as_bytes().first() {
            Some(b'[') => DYNAMIC,
            Some(b'@') => CONSTANT,
            Some(b'0'..=b'9' | b'-' | b'+' | b'.') if number(text).is_some() => NUMBER,
            _ => 0,
        }
}

/// Graphics files write `1.0f`.
fn number(text: &str) -> Option<f64> {
    text.strip_suffix('f').unwrap_or(text).parse().ok().filter(|value: &f64| value.is_finite())
}

impl Sym {
    pub fn new(text: &str) -> Self {
        TABLE.with_borrow_mut(|table| table.intern(text))
    }

    /// The words from the `first` on, in the order in which they were met.
    pub fn since(first: usize) -> impl ExactSizeIterator<Item = Self> {
        (first..TABLE.with_borrow(|table| table.entries.len()))
            .map(|index| Self(index as u32).entry().own)
    }

    #[inline]
    fn entry(self) -> Entry {
        TABLE.with_borrow(|table| table.entries[self.index()])
    }

    /// Small and dense, for a table by word.
    #[inline]
    pub fn index(self) -> usize {
        (self.0 & (CAPITALS - 1)) as usize
    }

    #[inline]
    pub fn text(self) -> &'static str {
        self.entry().text
    }

    /// In lower case, which is how the game compares keys and ids.
    #[inline]
    pub fn folded(self) -> Self {
        if self.0 & CAPITALS == 0 { self } else { self.entry().folded }
    }

    pub fn is_empty(self) -> bool {
        self == words::EMPTY
    }

    /// Whether it is known only when the script runs: it has a `$PARAMETER$`, `[[NAME] text]` or a `[command]`.
    pub fn is_dynamic(self) -> bool {
        self.0 & DYNAMIC != 0
    }

    /// `@name`, or inline maths.
    pub fn is_constant(self) -> bool {
        self.0 & CONSTANT != 0
    }

    /// Whether it has parts, as a scope chain or a dynamic name does.
    pub fn is_compound(self) -> bool {
        self.0 & COMPOUND != 0
    }

    pub fn is_number(self) -> bool {
        self.0 & NUMBER != 0
    }

    pub fn number(self) -> Option<f64> {
        self.is_number().then(|| number(self.text()))?
    }
}

impl fmt::Display for Sym {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.text())
    }
}

impl fmt::Debug for Sym {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text().fmt(f)
    }
}

impl Serialize for Sym {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.text())
    }
}

impl<'de> Deserialize<'de> for Sym {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&str>::deserialize(deserializer).map(Self::new)
    }
}
