//! A file's definitions, kept in two allocations so that an index can hold a million of them.

use serde::{Deserialize, Serialize};

use crate::{Language, parse};

/// Anything longer is not a name that a person will ask for.
const MAX_NAME_BYTES: usize = 200;
/// What lies deeper is given to its ancestor at this depth.
const MAX_DEPTH: usize = 32;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Class,
    Struct,
    Union,
    Enum,
    Interface,
    Trait,
    Type,
    Function,
    Method,
    Constructor,
    Macro,
    Module,
    Constant,
    Variable,
    Field,
    Variant,
    /// A prototype or an overload's signature, whose body is elsewhere.
    Declaration,
    /// A Rust `impl` block, under the name of its type.
    Impl,
    Heading,
}

impl Kind {
    pub fn is_type(self) -> bool {
        use Kind::{Class, Enum, Interface, Struct, Trait, Type, Union};
        matches!(self, Class | Struct | Union | Enum | Interface | Trait | Type)
    }

    pub fn is_callable(self) -> bool {
        matches!(self, Self::Function | Self::Method | Self::Constructor)
    }
}

/// What a parser reports.
pub(crate) struct Definition {
    pub(crate) kind: Kind,
    /// As in `Owner::name` or a Go method's receiver, with `.` between its parts.
    pub(crate) owner: String,
    pub(crate) name: String,
    /// Any measure of position in which a member lies within its container.
    pub(crate) extent: (usize, usize),
    pub(crate) lines: (u32, u32),
}

#[derive(Debug, Default, Clone, Serialize, Deserialize)]
pub struct Outline {
    /// Each entry's owner, then its name.
    text: Box<str>,
    entries: Box<[Entry]>,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
struct Entry {
    start: u32,
    owner_bytes: u8,
    name_bytes: u8,
    kind: Kind,
    letters: u32,
    /// How many entries back the container is; zero for none.
    parent: u32,
    line: u32,
    more_lines: u32,
}

#[derive(Clone, Copy)]
pub struct Symbol<'a> {
    outline: &'a Outline,
    at: usize,
}

impl Outline {
    pub fn of(language: Language, text: &str) -> Self {
        let mut found = parse::definitions(language, text);
        found.retain(|found| {
            (1..=MAX_NAME_BYTES).contains(&found.name.len()) && found.owner.len() <= MAX_NAME_BYTES
        });
        found.sort_by_key(|found| found.extent.0);
        found.dedup_by_key(|found| found.extent.0);
        let (mut names, mut entries) = (String::new(), Vec::with_capacity(found.len()));
        let mut open: Vec<usize> = Vec::new();
        for (at, own) in found.iter().enumerate() {
            while open.pop_if(|outer| found[*outer].extent.1 < own.extent.0).is_some() {}
            let outer = open.last().map(|outer| &found[*outer]);
            let is_member = !own.owner.is_empty()
                || outer.is_some_and(|outer| outer.kind.is_type() || outer.kind == Kind::Impl);
            entries.push(Entry {
                start: names.len() as u32,
                owner_bytes: own.owner.len() as u8,
                name_bytes: own.name.len() as u8,
                kind: if own.kind == Kind::Function && is_member { Kind::Method } else { own.kind },
                letters: letters_of(&own.name),
                parent: open.last().map_or(0, |outer| at - outer) as u32,
                line: own.lines.0,
                more_lines: own.lines.1.saturating_sub(own.lines.0),
            });
            names.extend([&*own.owner, &*own.name]);
            if open.len() < MAX_DEPTH {
                open.push(at);
            }
        }
        Self { text: names.into(), entries: entries.into() }
    }

    /// In the order of the file.
    pub fn symbols(&self) -> impl DoubleEndedIterator<Item = Symbol<'_>> + ExactSizeIterator {
        (0..self.entries.len()).map(|at| Symbol { outline: self, at })
    }

    /// The innermost symbol that holds a line.
    pub fn around(&self, line: u32) -> Option<Symbol<'_>> {
        let at = self.entries.partition_point(|entry| entry.line <= line).checked_sub(1)?;
        Symbol { outline: self, at }.lineage().find(|symbol| symbol.last_line() >= line)
    }

    /// What it holds on the heap.
    pub fn bytes(&self) -> usize {
        self.text.len() + size_of_val(&*self.entries)
    }
}

impl<'a> Symbol<'a> {
    fn entry(self) -> &'a Entry {
        &self.outline.entries[self.at]
    }

    fn owner_and_name(self) -> (&'a str, &'a str) {
        let Entry { start, owner_bytes, name_bytes, .. } = *self.entry();
        let both = &self.outline.text[start as usize..];
        both[..usize::from(owner_bytes) + usize::from(name_bytes)].split_at(owner_bytes.into())
    }

    pub fn name(self) -> &'a str {
        self.owner_and_name().1
    }

    pub fn kind(self) -> Kind {
        self.entry().kind
    }

    /// The line of its name, from 1.
    pub fn line(self) -> u32 {
        self.entry().line
    }

    pub fn last_line(self) -> u32 {
        self.entry().line + self.entry().more_lines
    }

    /// The [`letters_of`] its name.
    pub fn letters(self) -> u32 {
        self.entry().letters
    }

    pub fn parent(self) -> Option<Self> {
        let back = self.entry().parent as usize;
        (back > 0).then(|| Self { at: self.at - back, ..self })
    }

    /// Itself, then each symbol around it.
    pub fn lineage(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |symbol| symbol.parent())
    }

    /// The names of what it belongs to, the innermost first.
    pub fn containers(self) -> impl Iterator<Item = &'a str> {
        let parts = self.lineage().flat_map(|symbol| {
            let (owner, name) = symbol.owner_and_name();
            [name].into_iter().chain(owner.rsplit_terminator('.'))
        });
        parts.skip(1)
    }

    /// Such as `Ledger.total`.
    pub fn qualified_name(self) -> String {
        if self.kind() == Kind::Heading {
            return self.name().to_owned();
        }
        let mut parts: Vec<_> = [self.name()].into_iter().chain(self.containers()).collect();
        parts.reverse();
        parts.join(".")
    }
}

/// A name without the case and separators in which its spellings differ.
pub fn folded(name: &str) -> impl Iterator<Item = char> {
    let lower = |c: char| match c {
        ..'\u{80}' => c.to_ascii_lowercase(),
        _ => c.to_lowercase().next().unwrap_or(c),
    };
    name.chars().filter(|c| !matches!(c, '_' | '-' | ' ')).map(lower)
}

/// One bit for each ASCII letter in a name. A name that lacks a bit of another cannot contain it.
pub fn letters_of(name: &str) -> u32 {
    let letters = name.bytes().filter(u8::is_ascii_alphabetic);
    letters.fold(0, |bits, letter| bits | 1 << (letter.to_ascii_lowercase() - b'a'))
}
