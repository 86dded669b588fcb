//! Matches a name, as a person writes it, against the definitions.

use trw_code_common::{Role, stem};
use trw_symbols::{Kind, Symbol, folded, letters_of};

use crate::index::Entry;

/// Shorter names are part of too many others.
const MIN_PART_BYTES: usize = 3;

/// Such as `total`, `Ledger.total`, `shop::Ledger::total` or `Ledger#total()`.
pub(crate) struct Name<'a> {
    whole: &'a str,
    last: &'a str,
    /// The innermost first.
    qualifiers: Vec<&'a str>,
}

pub(crate) struct Definition<'a> {
    pub(crate) file: Entry<'a>,
    pub(crate) symbol: Symbol<'a>,
    /// The lines of its overloads.
    pub(crate) also_at: Vec<u32>,
    /// From 0 to 1.
    pub(crate) score: f64,
    /// The part of the score that does not depend on the query, from 0 to 1.
    pub(crate) standing: f64,
    pub(crate) reason: &'static str,
}

impl<'a> Name<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        let whole = text.trim();
        let bare = whole.strip_suffix("()").filter(|it| !it.ends_with("operator")).unwrap_or(whole);
        let parts = bare.split(['.', ':', '\\', '#', '/']).flat_map(|part| part.split("->"));
        let mut parts: Vec<_> = parts.filter(|part| !part.is_empty()).collect();
        let last = parts.pop().unwrap_or(bare);
        // A private member of JavaScript.
        let is_private = bare.strip_suffix(last).is_some_and(|it| it == "#" || it.ends_with(".#"));
        let last = &bare[bare.rfind(last).unwrap_or(0) - usize::from(is_private)..];
        parts.retain(|part| !matches!(*part, "self" | "this" | "$this" | "crate" | "prototype"));
        parts.reverse();
        Self { whole, last, qualifiers: parts }
    }

    pub(crate) fn last(&self) -> &'a str {
        self.last
    }

    /// Those of this name in any spelling, the best first.
    pub(crate) fn exact_definitions<'b>(&self, files: &[Entry<'b>]) -> Vec<Definition<'b>> {
        self.find(files, false)
    }

    /// Then also those whose names contain it.
    pub(crate) fn definitions<'b>(&self, files: &[Entry<'b>]) -> Vec<Definition<'b>> {
        self.find(files, self.last.len() >= MIN_PART_BYTES)
    }

    fn find<'b>(&self, files: &[Entry<'b>], with_parts: bool) -> Vec<Definition<'b>> {
        let (letters, whole_letters) = (letters_of(self.last), letters_of(self.whole));
        let wanted: String = folded(self.last).collect();
        let (mut all, mut spelling) = (Vec::new(), String::new());
        for &file in files {
            let mut own: Vec<Definition<'_>> = Vec::new();
            for symbol in file.1.outline.symbols() {
                let has = symbol.letters();
                let may_match = has == letters
                    || has == whole_letters
                    || (with_parts && has & letters == letters);
                if !may_match || symbol.kind() == Kind::Impl {
                    continue;
                }
                let name = symbol.name();
                spelling.clear();
                spelling.extend(folded(name));
                let closeness = wanted.len() as f64 / spelling.len().max(1) as f64;
                // Each step is wider than all that `standing` can add.
                let (base, reason) = match spelling.find(&wanted) {
                    _ if name == self.last || name == self.whole => (0.9, "exact"),
                    _ if wanted.is_empty() => continue,
                    Some(_) if spelling == wanted => (0.7, "spelling"),
                    Some(0) if with_parts => (0.15 + 0.15 * closeness, "prefix"),
                    Some(_) if with_parts => (0.1 + 0.15 * closeness, "part"),
                    _ => continue,
                };
                let fit = if name == self.whole { Some(1.0) } else { self.fit(symbol, file.0) };
                let (base, reason) = match fit {
                    Some(fit) => (base - 0.1 * (1.0 - fit), reason),
                    None if reason == "exact" => (0.4, "other container"),
                    None => continue,
                };
                let standing = standing(symbol, file);
                let score = base + 0.09 * standing;
                own.push(Definition { file, symbol, also_at: Vec::new(), score, standing, reason });
            }
            all.extend(with_overloads_joined(own));
        }
        all.sort_by(|a, b| b.score.total_cmp(&a.score));
        all
    }

    /// From 0 to 1: how closely the qualifiers describe the types around a symbol, and then the
    /// file and folders around those. `None` if they do not.
    fn fit(&self, symbol: Symbol<'_>, path: &str) -> Option<f64> {
        let folders = path.rsplit('/').skip(1);
        let mut around = symbol.containers().chain([stem(path)]).chain(folders);
        let mut misses = 0;
        for qualifier in &self.qualifiers {
            misses += around.position(|name| folded(name).eq(folded(qualifier)))?;
        }
        let (mut containers, count) = (symbol.containers(), self.qualifiers.len());
        let is_spelled = self.qualifiers.iter().copied().eq(containers.by_ref().take(count));
        Some(match is_spelled {
            true if count == 0 || containers.next().is_none() => 1.0,
            true => 0.9,
            false => 0.4 / (1.0 + misses as f64),
        })
    }
}

/// From 0 to 1: how likely it is that this is the one meant, among those of one name.
fn standing(symbol: Symbol<'_>, (path, document): Entry<'_>) -> f64 {
    let kind = match symbol.kind() {
        // Such as Rust's `type Error = …;`.
        Kind::Type if symbol.parent().is_some_and(|outer| outer.kind() != Kind::Module) => 0.3,
        kind if kind.is_type() => 0.6,
        Kind::Function => 0.55,
        Kind::Method => 0.5,
        Kind::Constructor | Kind::Macro => 0.4,
        Kind::Module | Kind::Constant => 0.25,
        Kind::Variable | Kind::Variant | Kind::Field => 0.15,
        Kind::Declaration => 0.1,
        _ => 0.0,
    };
    let role = match document.role {
        Role::Own => 0.2,
        Role::Test => 0.05,
        Role::Foreign => 0.0,
    };
    let is_named_scope = |kind: Kind| kind.is_type() || matches!(kind, Kind::Module | Kind::Impl);
    let is_local = !symbol.lineage().skip(1).all(|outer| is_named_scope(outer.kind()));
    let names_its_file = folded(stem(path)).eq(folded(symbol.name()));
    // Of two that are otherwise equal, the longer does the work and the shorter passes it on.
    let length = f64::from((symbol.last_line() - symbol.line()).min(50)) / 1000.0;
    kind + role + 0.1 * f64::from(!is_local) + 0.05 * f64::from(names_its_file) + length
}

/// One file's definitions of one name in one container are one result.
fn with_overloads_joined(found: Vec<Definition<'_>>) -> Vec<Definition<'_>> {
    if found.len() < 2 {
        return found;
    }
    let mut joined = std::collections::BTreeMap::<_, Definition<'_>>::new();
    for other in found {
        let key = (other.symbol.qualified_name(), other.symbol.kind() as u8);
        if let Some(first) = joined.get_mut(&key) {
            first.also_at.push(other.symbol.line());
            first.score = first.score.max(other.score);
        } else {
            joined.insert(key, other);
        }
    }
    joined.into_values().collect()
}
