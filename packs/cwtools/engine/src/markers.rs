//! Finds what marks a name as the mod's own: its event namespaces, and its prefix, which is a word
//! that many of its names have and the game's language lacks.

use pdx_rules::{Space, words_of};
use pdx_script::{HashMap, Sym, words};

use crate::file::{File, Kind};
use crate::project::Project;

/// A word marks the mod's names if this many of its definitions have it, of more than one type, and
/// they are at least one in `SHARE`.
const DEFINITIONS: usize = 10;
const SHARE: usize = 10;
/// Mods write `xyz_name` or `building_xyz_name`.
const LEADING_WORDS: usize = 3;

/// Words in the names of the game's event files that the rules may lack.
const EXPANSIONS: &str = "apocalypse aquatics biogenesis caravaneer horizonsignal humanoids leviathans lithoids megacorp necroids nemesis overlord paragon plantoid plantoids toxoids utopia";

/// The lists are in lower case, and sorted.
#[derive(Default, PartialEq)]
pub(crate) struct Markers {
    prefixes: Vec<&'static str>,
    namespaces: Vec<&'static str>,
    /// Whether a missing dependency seems to be of the same family, and so to use them too.
    are_shared: bool,
}

impl Markers {
    /// The prefix or namespace that the name has.
    pub(crate) fn of(&self, name: Sym) -> Option<&'static str> {
        let has =
            |prefix: &&str| words_of(name.text()).any(|word| word.eq_ignore_ascii_case(prefix));
        self.prefixes.iter().copied().find(has).or_else(|| self.namespace_of(name))
    }

    fn namespace_of(&self, name: Sym) -> Option<&'static str> {
        let namespace = namespace_of(name)?;
        self.namespaces.binary_search(&namespace).is_ok().then_some(namespace)
    }

    /// The marker by which only this mod could define a name that `file` uses.
    pub(crate) fn claim(&self, space: Space, name: Sym, file: &File) -> Option<&'static str> {
        // Images and sounds are often kept out of a mod's repository.
        if !self.are_shared {
            return self.of(name).filter(|_| space != Space::File);
        }
        // Even within a family, an event comes with its own texts.
        let namespace = self.namespace_of(name).filter(|_| space == Space::Localisation)?;
        let is_text_of = |event: Sym| {
            let rest = name.text().strip_prefix(event.text());
            rest.is_some_and(|rest| !rest.starts_with(|c: char| c.is_ascii_digit()))
        };
        events(file).any(is_text_of).then_some(namespace)
    }
}

fn namespace_of(name: Sym) -> Option<&'static str> {
    Some(name.is_compound().then(|| name.folded().text())?.split_once('.')?.0)
}

fn events(file: &File) -> impl Iterator<Item = Sym> {
    let events = file.definitions.iter().filter(|it| it.space == Space::Type(words::EVENT));
    events.map(|definition| definition.name)
}

impl Project {
    pub(crate) fn find_markers(&mut self) -> Markers {
        if !self.has_rules() {
            return Markers::default();
        }
        let (prefixes, namespaces) = (self.find_prefixes(), self.find_namespaces());
        let own = self.index.layers.last().map_or("", |own| &own.descriptor.name).to_lowercase();
        let own_words = || words_of(&own).chain(prefixes.iter().chain(&namespaces).copied());
        let are_shared = self.missing.iter().any(|dependency| {
            let dependency = dependency.to_lowercase();
            let initials: String = words_of(&dependency).map(|word| &word[..1]).collect();
            // `giga` is of Gigastructures, and `acot` of Ancient Cache of Technologies.
            words_of(&dependency).chain([&initials[..]]).any(|theirs| {
                own_words()
                    .any(|ours| ours.len() > 2 && theirs.starts_with(ours.get(..4).unwrap_or(ours)))
            })
        });
        Markers { prefixes, namespaces, are_shared }
    }

    fn find_namespaces(&self) -> Vec<&'static str> {
        let (mut own, mut borrowed) = (Vec::new(), Vec::new());
        for file in self.own_files().filter(|file| file.path.text().starts_with("events/")) {
            let list = if self.looks_like_override(file) { &mut borrowed } else { &mut own };
            list.extend(events(file).filter_map(namespace_of));
        }
        borrowed.dedup();
        own.dedup();
        own.retain(|namespace| !borrowed.contains(namespace));
        own.sort_unstable();
        own
    }

    /// Events are overridden by a file that sorts first, or that has the name of one of the game's.
    fn looks_like_override(&self, file: &File) -> bool {
        let name = file.path.folded().text().rsplit('/').next().unwrap_or_default();
        let name = name.trim_end_matches(".txt");
        let is_the_games = |word| {
            self.rules.vocabulary.contains(word) || EXPANSIONS.split(' ').any(|it| it == word)
        };
        !name.starts_with(char::is_alphabetic)
            || ["replace", "overrid", "overwrit"].iter().any(|sign| name.contains(sign))
            || ["game_start", "tutorial"].contains(&name)
            || name.contains("_events")
                && words_of(name).all(|word| word == "events" || is_the_games(word))
    }

    fn find_prefixes(&mut self) -> Vec<&'static str> {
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
        let mut markers: Vec<_> = markers.map(|(word, _)| word.text()).collect();
        markers.sort_unstable();
        markers
    }
}
