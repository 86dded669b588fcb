//! Where each environment is, and at which stage.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::path::{Path, PathBuf};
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
    pub(crate) runs_root: PathBuf,
    all: BTreeMap<String, Site>,
    /// Where remote folders were found to be, with links resolved, by their sites' names.
    pub(crate) found: Mutex<HashMap<String, PathBuf>>,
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
            runs_root: workspace.join(&config.runs_root),
            found: Mutex::default(),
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
}

impl Site {
    fn new(name: String, declared: Environment, workspace: &Path, user: &UserDirs) -> Result<Self> {
        let place = match Remote::of(&declared) {
            Some(remote) => Place::Remote(remote),
            None => {
                let real = user.locate(workspace, declared.path.as_deref().unwrap_or("."));
                Place::Folder(real.ok_or_else(|| Error::Invalid(format!("The path of {name} leads through a link in the workspace. If that is meant, write where it leads.")))?)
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
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Folder(root) => root.display().fmt(f),
            Self::Remote(remote) => remote.fmt(f),
        }
    }
}
