//! The layers of a project: the base game, the mods that this one depends on, and the mod itself.

use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{fs, io};

use pdx_engine::query::Failure;
use pdx_engine::{Cache, Descriptor, Folder, Layer, Listed, Source};
use trw_pack::workspace::{self, File};
use trw_pack::{cache, dirs};

use crate::discovery::{DESCRIPTOR, mod_folders};

pub(crate) struct HostCache;

impl Cache for HostCache {
    fn get(&self, key: &str) -> Option<Vec<u8>> {
        cache::get(key)
    }

    fn put(&self, key: &str, value: &[u8]) {
        cache::put(key, value);
    }
}

/// A folder of the workspace.
struct InWorkspace(String);

impl Source for InWorkspace {
    fn read(&self, path: &str) -> Result<Vec<u8>, String> {
        workspace::read(&[&self.0, path].concat()).map_err(|error| error.message)
    }
}

pub(crate) fn unreadable(folder: &Path, error: io::Error) -> Failure {
    Failure::new(
        "invalid_settings",
        format!("{} cannot be read: {error}", folder.display()),
        "Correct the setting, or the folder's permissions.",
    )
}

fn layer(source: impl Source + 'static) -> Layer {
    let descriptor = source.read(DESCRIPTOR).map(Descriptor::parse).unwrap_or_default();
    Layer { descriptor, is_base_game: false, source: Box::new(source) }
}

pub(crate) fn workspace_layer(folder: &str) -> Layer {
    layer(InWorkspace(folder.to_owned()))
}

pub(crate) fn game_folder() -> Option<PathBuf> {
    dirs::named("game_path").into_iter().find(|folder| folder.join("common").is_dir())
}

enum Home<'a> {
    Workspace(&'a str),
    Disk(PathBuf),
}

/// What loads before a mod, in order, and the names of the dependencies that are nowhere.
#[derive(Default)]
pub(crate) struct Lower {
    pub(crate) layers: Vec<(Layer, Vec<Listed>)>,
    pub(crate) missing: Vec<String>,
}

impl Hash for Lower {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.layers.iter().for_each(|(layer, listing)| (&layer.descriptor, listing).hash(state));
        self.missing.hash(state);
    }
}

impl Lower {
    pub(crate) fn game() -> Result<Self, Failure> {
        let mut lower = Self::default();
        if let Some(game) = game_folder() {
            lower.add(
                Layer { is_base_game: true, ..layer(Folder(game.clone())) },
                Home::Disk(game),
                &[],
            )?;
        }
        Ok(lower)
    }

    pub(crate) fn dependencies(own: &Descriptor, files: &[File]) -> Result<Self, Failure> {
        let mut lower = Self::default();
        if !own.dependencies.is_empty() {
            let beside =
                mod_folders(files).map(|folder| (workspace_layer(folder), Home::Workspace(folder)));
            let installed = dirs::named("mods").into_iter().flat_map(|folder| {
                let mut mods: Vec<_> = fs::read_dir(&folder)
                    .into_iter()
                    .flatten()
                    .flatten()
                    .map(|entry| entry.path())
                    .collect();
                mods.sort();
                [folder].into_iter().chain(mods)
            });
            let installed =
                installed.map(|folder| (layer(Folder(folder.clone())), Home::Disk(folder)));
            let mut known: Vec<_> = beside.chain(installed).collect();
            lower.add_dependencies(own, &mut known, &mut vec![own.name.clone()], files)?;
        }
        Ok(lower)
    }

    fn add_dependencies(
        &mut self,
        of: &Descriptor,
        known: &mut Vec<(Layer, Home)>,
        met: &mut Vec<String>,
        files: &[File],
    ) -> Result<(), Failure> {
        for name in &of.dependencies {
            if met.contains(name) {
                continue;
            }
            met.push(name.clone());
            let Some(at) = known.iter().position(|(layer, _)| layer.descriptor.name == *name)
            else {
                self.missing.push(name.clone());
                continue;
            };
            let (layer, home) = known.remove(at);
            self.add_dependencies(&layer.descriptor, known, met, files)?;
            self.add(layer, home, files)?;
        }
        Ok(())
    }

    fn add(&mut self, layer: Layer, home: Home, files: &[File]) -> Result<(), Failure> {
        let listed = match home {
            Home::Workspace(folder) => stamped(files, folder),
            Home::Disk(folder) => {
                Folder(folder.clone()).list().map_err(|error| unreadable(&folder, error))?
            }
        };
        self.layers.push((layer, listed));
        Ok(())
    }
}

/// For a cache's digest, where a stamp that is still fresh is better than none.
fn stamped(files: &[File], folder: &str) -> Vec<Listed> {
    let listed = |file: &File| {
        Some(Listed {
            path: file.path.strip_prefix(folder)?.to_owned(),
            stamp: Some(Listed::stamp(file.size, file.changed)),
        })
    };
    files.iter().filter_map(listed).collect()
}

/// The files of the other mods in the workspace.
pub(crate) fn surroundings(files: &[File], own: &str) -> Vec<Listed> {
    let others = mod_folders(files)
        .filter(|folder| *folder != own && !folder.is_empty())
        .flat_map(|folder| stamped(files, folder));
    others.collect()
}
