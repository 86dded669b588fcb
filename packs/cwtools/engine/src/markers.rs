//! Finds the mod's own prefix: a word that many of its names have and the game's language lacks.

use pdx_rules::{Space, words_of};
use pdx_script::{HashMap, Sym};

use crate::file::Kind;
use crate::project::Project;

/// A word marks the mod's names if this many of its definitions have it, of more than one type, and
/// they are at least one in `SHARE`.
const DEFINITIONS: usize = 10;
const SHARE: usize = 10;
/// Mods write `xyz_name` or `building_xyz_name`.
const LEADING_WORDS: usize = 3;

impl Project {
    /// In lower case, sorted.
    pub(crate) fn find_markers(&mut self) -> Vec<&'static str> {
        let mut known = std::mem::take(&mut self.strange_words);
        // For each word: its count, the first type that had it, and whether another did.
        let (mut uses, mut total) = (HashMap::<Sym, (usize, Sym, bool)>::default(), 0);
        for definition in self
            .own_files()
            .filter(|file| file.kind == Kind::Script)
            .flat_map(|file| &file.definitions)
        {
            let Space::Type(kind) = definition.space else { continue };
            total += 1;
            let strange = known.entry(definition.name).or_insert_with(|| {
                let words = words_of(definition.name.text())
                    .take(LEADING_WORDS)
                    .map(|word| Sym::new(word).folded());
                words
                    .filter(|word| {
                        word.text().len() > 1 && !self.rules.vocabulary.contains(word.text())
                    })
                    .collect()
            });
            for &word in strange.iter() {
                let (count, first, varies) = uses.entry(word).or_insert((0, kind, false));
                (*count, *varies) = (*count + 1, *varies || *first != kind);
            }
        }
        self.strange_words = known;
        let markers = uses
            .into_iter()
            .filter(|&(_, (count, _, varies))| varies && count >= DEFINITIONS.max(total / SHARE));
        let mut markers: Vec<_> =
            markers.map(|(word, _)| word.text()).filter(|_| self.has_rules()).collect();
        markers.sort_unstable();
        markers
    }
}
