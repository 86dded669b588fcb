//! Every file of every layer, and their definitions by name.

use pdx_rules::{Rules, Space, is_within};
use pdx_script::{Position, Sym, Text, words};

use crate::file::{Definition, File, Kind};
use crate::layer::Layer;

const MAX_FILE_BYTES: usize = 32 << 20;

pub(crate) type FileId = usize;

#[derive(Clone, Copy)]
struct Entry {
    space: Space,
    file: u32,
    slot: u32,
}

#[derive(Default)]
pub(crate) struct Index {
    pub(crate) layers: Vec<Layer>,
    /// A file that is gone leaves an empty record, which it takes again if it comes back.
    pub(crate) files: Vec<File>,
    by_name: Vec<Vec<Entry>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Found<'a> {
    pub(crate) file: &'a File,
    pub(crate) definition: &'a Definition,
}

impl Found<'_> {
    /// The order in which the game reads definitions: by file name, whichever layer has the file.
    pub(crate) fn order(&self) -> (&'static str, usize, Position, &'static str) {
        (
            self.file.path.text(),
            self.file.layer,
            self.definition.position,
            self.definition.space.label(),
        )
    }
}

/// Whether checking a file, rather than indexing it, finds the members.
fn is_set(space: Space) -> bool {
    matches!(space, Space::Value(_) | Space::Argument)
}

impl Index {
    /// Empty if the file cannot be read.
    pub(crate) fn text<'a>(&self, file: &'a File) -> &'a Text {
        let text = file.text.get_or_init(|| self.read(file));
        text.as_ref().unwrap_or_else(|_| NO_TEXT.with(|text| *text))
    }

    pub(crate) fn read(&self, file: &File) -> Result<Text, String> {
        match self.layers[file.layer].source.read(file.path.text())? {
            bytes if bytes.len() > MAX_FILE_BYTES => {
                Err(format!("it is larger than {} MiB", MAX_FILE_BYTES >> 20))
            }
            bytes => Ok(Text::decode(bytes)),
        }
    }

    /// In any space, those of replaced files included.
    pub(crate) fn named(&self, key: Sym) -> impl Iterator<Item = Found<'_>> {
        self.entries(key).iter().map(|entry| self.found(entry))
    }

    /// Those that the game would read.
    pub(crate) fn find(&self, space: Space, key: Sym) -> impl Iterator<Item = Found<'_>> {
        let entries = self.entries(key).iter().filter(move |entry| entry.space == space);
        entries.map(|entry| self.found(entry)).filter(|found| !found.file.hidden)
    }

    /// Whether the files, the rules or the logs have it.
    pub(crate) fn knows(&self, rules: &Rules, space: Space, key: Sym) -> bool {
        self.find(space, key).next().is_some()
            || match space {
                Space::Type(words::MODIFIER) => rules.modifiers.contains_key(&key),
                Space::Enum(_) | Space::Value(_) => rules.members.contains(&(space, key)),
                _ => false,
            }
    }

    pub(crate) fn file_at(&self, path: Sym) -> Option<&File> {
        self.find(Space::File, path).next().map(|found| found.file)
    }

    /// The localisation keys, which are most of the names, or else all the others.
    pub(crate) fn all(&self, texts: bool) -> impl Iterator<Item = Found<'_>> {
        self.files.iter().filter(move |file| (file.kind == Kind::Localisation) == texts).flat_map(
            |file| {
                file.definitions
                    .iter()
                    .chain(&file.sets)
                    .map(move |definition| Found { file, definition })
            },
        )
    }

    fn entries(&self, key: Sym) -> &[Entry] {
        self.by_name.get(key.index()).map_or(&[], Vec::as_slice)
    }

    fn found(&self, entry: &Entry) -> Found<'_> {
        let file = &self.files[entry.file as usize];
        let list = if is_set(entry.space) { &file.sets } else { &file.definitions };
        Found { file, definition: &list[entry.slot as usize] }
    }

    /// Replaces a file's definitions, and adds to `changed` the names that now mean something else.
    pub(crate) fn define(
        &mut self,
        id: FileId,
        definitions: Vec<Definition>,
        changed: &mut Vec<Sym>,
    ) {
        let old = std::mem::take(&mut self.files[id].definitions);
        self.relink(id, &old, &definitions, changed);
        self.files[id].definitions = definitions;
    }

    pub(crate) fn set(&mut self, id: FileId, sets: Vec<Definition>, changed: &mut Vec<Sym>) {
        let old = std::mem::take(&mut self.files[id].sets);
        self.relink(id, &old, &sets, changed);
        self.files[id].sets = sets;
    }

    fn relink(
        &mut self,
        id: FileId,
        old: &[Definition],
        new: &[Definition],
        changed: &mut Vec<Sym>,
    ) {
        let same = |(old, new): &(&Definition, &Definition)| old.means_the_same(new);
        let head = old.iter().zip(new).take_while(same).count();
        let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(same).count();
        changed.extend(
            old[head..old.len() - tail]
                .iter()
                .chain(&new[head..new.len() - tail])
                .map(Definition::key),
        );
        for definition in old {
            self.by_name[definition.key().index()]
                .retain(|entry| (entry.file as usize, entry.space) != (id, definition.space));
        }
        self.by_name.resize_with(Sym::since(0).len(), Vec::new);
        for (slot, definition) in new.iter().enumerate() {
            let entries = &mut self.by_name[definition.key().index()];
            if entries.is_empty() {
                entries.reserve_exact(1);
            }
            entries.push(Entry { space: definition.space, file: id as u32, slot: slot as u32 });
        }
    }

    /// Works out again which of the files at `path` the game reads.
    pub(crate) fn settle(&mut self, path: Sym, changed: &mut Vec<Sym>) {
        let rivals = self.entries(path).iter().filter(|entry| entry.space == Space::File);
        let rivals: Vec<_> = rivals.map(|entry| entry.file as usize).collect();
        let top = rivals.iter().map(|&id| self.files[id].layer).max();
        for id in rivals {
            let file = &mut self.files[id];
            let mut replaced = self.layers[file.layer + 1..]
                .iter()
                .flat_map(|layer| &layer.descriptor.replace_paths);
            let hidden =
                Some(file.layer) != top || replaced.any(|folder| is_within(path.text(), folder));
            if std::mem::replace(&mut file.hidden, hidden) != hidden {
                changed.extend(file.definitions.iter().map(Definition::key));
            }
        }
    }
}

thread_local! {
    static NO_TEXT: &'static Text = Box::leak(Box::default());
}
