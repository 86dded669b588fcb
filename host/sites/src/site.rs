//! Where each environment is, and at which stage.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use serde::Serialize;
use trw_state::UserDirs;
use trw_state::config::{Config, Environment, Stage};

use crate::remote::Remote;
use crate::{Comparison, Error, Result};

pub const LOCAL: &str = "local";

#[derive(Debug, Clone, Serialize)]
pub struct Site {
    pub name: String,
    /// `None` for the site in the workspace.
    pub stage: Option<Stage>,
    pub declared: Environment,
    pub(crate) place: Place,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) enum Place {
    /// With links resolved. The workspace itself, if the environment has no `path`.
    Folder(#[serde(serialize_with = "lossy")] PathBuf),
    Remote(Remote),
}

fn lossy<S: serde::Serializer>(path: &Path, serializer: S) -> std::result::Result<S::Ok, S::Error> {
    serializer.serialize_str(&path.to_string_lossy())
}

/// The environments as one call sees them. Each is compared at most once.
pub struct Sites {
    pub(crate) workspace: PathBuf,
    all: BTreeMap<String, Site>,
    pub(crate) compared: Mutex<HashMap<String, Arc<Comparison>>>,
}

impl Sites {
    pub fn new(workspace: &Path, user: &UserDirs, config: &Config) -> Result<Self> {
        let mut declared = config.environments.clone();
        declared.entry(LOCAL.into()).or_default();
        let all = declared.into_iter().map(|(name, declared)| {
            Ok((name.clone(), Site::new(name, declared, workspace, user)?))
        });
        Ok(Self {
            workspace: workspace.to_owned(),
            all: all.collect::<Result<_>>()?,
            compared: Mutex::default(),
        })
    }

    pub fn all(&self) -> impl Iterator<Item = &Site> {
        self.all.values()
    }

    pub fn get(&self, name: &str) -> Result<&Site> {
        self.all.get(name).ok_or_else(|| {
            let names: Vec<_> = self.all.keys().map(String::as_str).collect();
            Error::Invalid(format!(
                "There is no environment {name:.80}; there are {}.",
                names.join(", ")
            ))
        })
    }

    /// The site, and any other that is the same folder under another name.
    pub fn aliases<'a>(&'a self, site: &'a Site) -> impl Iterator<Item = &'a Site> {
        let is_same = |other: &Site| {
            site.has_files()
                && other.has_files()
                && site.path_to(&other.place).is_some_and(|path| path.is_empty())
        };
        self.all().filter(move |other| other.name == site.name || is_same(other))
    }

    /// The sites within the workspace that hold one of its files.
    pub fn holding(&self, path: &str) -> impl Iterator<Item = &Site> {
        let file = self.workspace.join(path);
        self.all().filter(move |site| {
            site.folder()
                .is_ok_and(|root| root.starts_with(&self.workspace) && file.starts_with(root))
        })
    }

    /// The folders inside `site` that are another's, as staging often lies inside the live site.
    pub(crate) fn nested_in(&self, site: &Site) -> Vec<(String, String)> {
        let others = self
            .all()
            .filter(|other| other.has_files())
            .map(|other| (&other.place, format!("it is the environment {}", other.name)));
        let workspace = Place::Folder(self.workspace.clone());
        let places = others.chain([(&workspace, "it is the workspace".to_owned())]);
        places
            .filter_map(|(place, why)| {
                Some((site.path_to(place).filter(|path| !path.is_empty())?, why))
            })
            .collect()
    }
}

impl Site {
    fn new(name: String, declared: Environment, workspace: &Path, user: &UserDirs) -> Result<Self> {
        let place = match Remote::of(&declared) {
            Some(remote) => Place::Remote(remote),
            None => {
                let path = user.expand(declared.path.as_deref().unwrap_or("."));
                let real = resolved(&workspace.join(&path));
                let claims_inside = path
                    .components()
                    .all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
                // Trust covers the config, and a pull could turn the folder into a link since.
                if claims_inside && !real.starts_with(workspace) {
                    return Err(Error::Invalid(format!(
                        "The path of {name} leads out of the workspace through a link. If that is meant, write where it leads."
                    )));
                }
                Place::Folder(real)
            }
        };
        let is_local =
            name == LOCAL && matches!(&place, Place::Folder(root) if root.starts_with(workspace));
        let stage = declared.stage.or((!is_local).then_some(Stage::Live));
        Ok(Self { name, stage, declared, place })
    }

    pub fn is_protected(&self) -> bool {
        self.stage.is_some_and(Stage::is_protected)
    }

    pub fn stage_name(&self) -> String {
        self.stage.map_or(LOCAL.into(), |stage| stage.to_string())
    }

    pub fn has_files(&self) -> bool {
        self.declared.path.is_some() || (self.name == LOCAL && self.declared.ssh.is_none())
    }

    pub(crate) fn files(&self) -> Result<&Place> {
        let lacks = || {
            Error::Invalid(format!(
                "The environment {0} has no files: set environments.{0}.path.",
                self.name
            ))
        };
        self.has_files().then_some(&self.place).ok_or_else(lacks)
    }

    /// Its files' folder, if they are on this machine.
    pub fn folder(&self) -> Result<&Path> {
        match self.files()? {
            Place::Folder(root) => Ok(root),
            Place::Remote(_) => Err(Error::Invalid(format!(
                "The environment {} must be on this machine for that.",
                self.name
            ))),
        }
    }

    pub fn location(&self) -> Option<String> {
        self.has_files().then(|| self.place.to_string())
    }

    /// The path from this site's folder to `other`, if that is inside it or the same.
    fn path_to(&self, other: &Place) -> Option<String> {
        let path = match (&self.place, other) {
            (Place::Folder(own), Place::Folder(other)) => other.strip_prefix(own),
            (Place::Remote(own), Place::Remote(other)) if own.machine() == other.machine() => {
                other.folder().strip_prefix(own.folder())
            }
            _ => return None,
        };
        Some(path.ok()?.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/"))
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Folder(root) => root.display().fmt(f),
            Self::Remote(remote) => remote.fmt(f),
        }
    }
}

/// With the links resolved in as much of it as exists.
fn resolved(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) => resolved(parent).join(name),
        _ => path.to_owned(),
    })
}
