//! Reads the layers, and again whenever a file has changed.

use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;

use super::layer::Layer;
use super::problem::{FILE, USER_FILE};
use super::{Config, keys};
use crate::stamp::Watched;
use crate::{Error, Project, Result, UserDirs, yaml};

/// Values from the command line, as `(dotted key, text)`.
pub type Overrides = Vec<(String, String)>;

#[derive(Debug)]
pub struct Sources {
    user_file: PathBuf,
    user: Watched<Arc<Layer>>,
    project: Watched<Arc<Layer>>,
    variables: Arc<Layer>,
    flags: Arc<Layer>,
    current: Mutex<Arc<Config>>,
}

impl Sources {
    pub fn new(user: &UserDirs, flags: Overrides) -> Self {
        let variables = keys::TOP_LEVEL.iter().filter_map(|key| {
            let name = variable_of(key);
            let text = std::env::var_os(&name).filter(|text| !text.is_empty())?;
            Some((name, (*key).to_owned(), text.to_string_lossy().into_owned()))
        });
        let flags = flags.into_iter().map(|(key, text)| {
            (
                format!("--{}", key.rsplit('.').next().unwrap_or_default().replace('_', "-")),
                key,
                text,
            )
        });
        Self {
            user_file: user.home.join(FILE),
            user: Watched::default(),
            project: Watched::default(),
            variables: Arc::new(Layer::of_texts(variables)),
            flags: Arc::new(Layer::of_texts(flags)),
            current: Mutex::default(),
        }
    }

    /// The config as it is on disk now. The same `Arc` is returned until something changes.
    pub fn current(&self, project: Option<&Project>) -> Arc<Config> {
        let user =
            self.user.get(&[&self.user_file], |last| reread(USER_FILE, self.read_user(), last));
        let project = project.map_or_else(Arc::default, |project| {
            let folder = project.folder();
            self.project.get(&[folder.absolute(FILE)], |last| {
                reread(FILE, folder.read(FILE, yaml::MAX_BYTES), last)
            })
        });
        let layers = [user, project, self.variables.clone(), self.flags.clone()];
        let mut current = self.current.lock();
        if !current.layers.iter().zip(&layers).all(|(old, new)| Arc::ptr_eq(old, new) || old == new)
        {
            *current = Arc::new(Config::of(layers));
        }
        current.clone()
    }

    // Unconfined: the user's file is often a link into their dotfiles.
    fn read_user(&self) -> Result<Option<Vec<u8>>> {
        use std::io::ErrorKind::{NotADirectory, NotFound};
        match std::fs::read(&self.user_file) {
            Err(error) if matches!(error.kind(), NotFound | NotADirectory) => Ok(None),
            other => other.map(Some).map_err(Error::io("read", "the file")),
        }
    }
}

fn variable_of(key: &str) -> String {
    format!("TRW_{}", key.to_uppercase())
}

/// Every variable that the server reads, besides `HOME` and those that clients set themselves.
pub fn variables() -> Vec<String> {
    let own = [
        "TRW_SESSION_ID",
        "TRW_PROJECT_ROOT",
        "TRW_CONFIG_STRICT",
        "TRW_PLATFORM_API_KEY",
        "SSH_AUTH_SOCK",
        "XDG_CACHE_HOME",
        "XDG_DATA_HOME",
        "XDG_STATE_HOME",
    ];
    own.map(String::from)
        .into_iter()
        .chain(keys::TOP_LEVEL.iter().map(|key| variable_of(key)))
        .collect()
}

fn reread(file: &str, content: Result<Option<Vec<u8>>>, last: Option<&Arc<Layer>>) -> Arc<Layer> {
    let layer = Layer::of_file(file, content, last.map(Arc::as_ref));
    last.filter(|last| ***last == layer).cloned().unwrap_or_else(|| Arc::new(layer))
}
