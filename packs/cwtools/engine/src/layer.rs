//! The base game and the mods that load before this one. They are indexed once, and cached.

use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;
use std::{fs, io};

use foldhash::quality::FixedState;
use pdx_script::localisation::language_of;
use pdx_script::{Dialect, Sym, Text, parse};

use crate::check::Checker;
use crate::file::{Definition, File, Kind, Tree};
use crate::project::Project;

/// Raise it when indexing finds something else in the same files.
const CACHE_FORMAT: u32 = 2;

pub trait Source {
    fn read(&self, path: &str) -> Result<Vec<u8>, String>;
}

/// A store in which anything may vanish.
pub trait Cache {
    fn get(&self, key: &str) -> Option<Vec<u8>>;
    fn put(&self, key: &str, value: &[u8]);
}

#[derive(Debug, Clone, Hash)]
pub struct Listed {
    /// Relative to the mod, with `/` between its parts.
    pub path: String,
    /// Differs whenever the content does. `None` if that cannot be promised.
    pub stamp: Option<u64>,
}

impl Listed {
    pub fn stamp(size: u64, changed: u64) -> u64 {
        FixedState::default().hash_one((size, changed))
    }
}

/// What `descriptor.mod` says.
#[derive(Debug, Default, Clone, PartialEq, Eq, Hash)]
pub struct Descriptor {
    pub name: String,
    pub supported_version: Option<String>,
    pub dependencies: Vec<String>,
    pub replace_paths: Vec<String>,
}

impl Descriptor {
    pub fn parse(bytes: Vec<u8>) -> Self {
        let parsed = parse(&Text::decode(bytes), Dialect::Script);
        let values = |key| {
            parsed
                .items()
                .values(key)
                .iter()
                .map(|value| value.text().trim_end_matches('/').to_owned())
                .collect::<Vec<_>>()
        };
        Self {
            name: values("name").pop().unwrap_or_default(),
            supported_version: values("supported_version").pop(),
            dependencies: values("dependencies"),
            replace_paths: values("replace_path"),
        }
    }
}

pub struct Layer {
    pub descriptor: Descriptor,
    pub is_base_game: bool,
    pub source: Box<dyn Source>,
}

/// A folder that the file system reaches.
pub struct Folder(pub PathBuf);

impl Source for Folder {
    fn read(&self, path: &str) -> Result<Vec<u8>, String> {
        fs::read(self.0.join(path)).map_err(|error| error.to_string())
    }
}

impl Folder {
    /// Sorted. Hidden files and links to folders are left out, and only text has a stamp.
    pub fn list(&self) -> io::Result<Vec<Listed>> {
        let (mut files, mut pending) = (Vec::new(), vec![String::new()]);
        while let Some(folder) = pending.pop() {
            for entry in fs::read_dir(self.0.join(&folder))? {
                let entry = entry?;
                let name = entry.file_name();
                let Some(name) = name.to_str().filter(|name| !name.starts_with('.')) else {
                    continue;
                };
                if entry.file_type()?.is_dir() {
                    pending.push(format!("{folder}{name}/"));
                    continue;
                }
                let is_asset = Path::new(name).extension().is_some_and(|ending| {
                    ["dds", "wav", "ogg", "mesh", "anim", "png"]
                        .iter()
                        .any(|known| ending == *known)
                });
                let metadata = if is_asset { None } else { Some(entry.metadata()?) };
                let changed = |metadata: &fs::Metadata| {
                    Some(metadata.modified().ok()?.duration_since(UNIX_EPOCH).ok()?.as_nanos()
                        as u64)
                };
                let stamp = metadata
                    .and_then(|metadata| Some(Listed::stamp(metadata.len(), changed(&metadata)?)));
                files.push(Listed { path: format!("{folder}{name}"), stamp });
            }
        }
        files.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        Ok(files)
    }
}

type Stored<D> = (u64, Vec<(Sym, D, D)>);

impl Project {
    /// `below` is a digest of the rules and the lower layers. Returns that of this one.
    pub(crate) fn add_lower(
        &mut self,
        layer: Layer,
        listing: &[Listed],
        below: u64,
        cache: &dyn Cache,
    ) -> u64 {
        let digest = FixedState::default().hash_one((
            CACHE_FORMAT,
            env!("CARGO_PKG_VERSION"),
            below,
            listing,
        ));
        let key = if layer.is_base_game {
            "game".to_owned()
        } else {
            format!("mod/{}", layer.descriptor.name)
        };
        let (number, first, is_base_game) =
            (self.index.layers.len(), self.index.files.len(), layer.is_base_game);
        self.index.layers.push(layer);
        let stored = cache.get(&key).filter(|bytes| postcard::from_bytes(bytes) == Ok(digest));
        if let Some((_, files)) =
            stored.and_then(|bytes| postcard::from_bytes::<Stored<Vec<Definition>>>(&bytes).ok())
        {
            for (path, definitions, sets) in files {
                let id = self.index.files.len();
                self.index.files.push(File::new(path, Kind::of(path.text(), &self.rules), number));
                self.index.define(id, definitions, &mut Vec::new());
                self.index.set(id, sets, &mut Vec::new());
                self.index.settle(path, &mut Vec::new());
            }
            return digest;
        }
        // The game has each of its keys in every language, so one is enough.
        let is_wanted = |path: &str| {
            !is_base_game || language_of(path).is_none_or(|language| language == "english")
        };
        let files = listing.iter().filter(|listed| is_wanted(&listed.path));
        let mut files: Vec<_> = files
            .map(|listed| {
                File::new(Sym::new(&listed.path), Kind::of(&listed.path, &self.rules), number)
            })
            .collect();
        files.sort_by_key(|file| file.kind);
        self.index.files.extend(files);
        for id in first..self.index.files.len() {
            self.reindex(id, &mut Vec::new());
            let file = &self.index.files[id];
            if file.kind == Kind::Script {
                let (_, sets) = Checker::for_sets(&self.rules).run(&self.index, file);
                self.index.set(id, sets, &mut Vec::new());
            }
            self.index.files[id].tree = Tree::default();
            self.index.files[id].text.take();
        }
        let files =
            self.index.files[first..].iter().map(|file| (file.path, &file.definitions, &file.sets));
        let stored: Stored<_> = (digest, files.collect());
        if let Ok(bytes) = postcard::to_stdvec(&stored) {
            cache.put(&key, &bytes);
        }
        digest
    }
}
