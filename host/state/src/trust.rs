//! A cloned repository is not trusted: what it could abuse counts only once a person has seen it.

use std::fs::File;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use trw_manifest::{Lock, Manifest};

use crate::config::Config;
use crate::folder::{LOCK_PATIENCE, lock_within};
use crate::stamp::Watched;
use crate::{Folder, Project, Result, UserDirs};

const CHANGE_PATIENCE: Duration = Duration::from_secs(2);

/// All that needs trust in a project, as it stands.
#[derive(Debug, Serialize)]
pub struct Trust<'a> {
    /// Config keys and their values.
    pub settings: Vec<(&'a str, &'a Value)>,
    pub lock: &'a Lock,
}

impl<'a> Trust<'a> {
    /// The manifests say which of their settings name a folder or a host.
    pub fn needed_by(config: &'a Config, lock: &'a Lock, bundled: &[&Manifest]) -> Self {
        let outside = lock.packs.values().map(|locked| &locked.manifest);
        let manifests: Vec<_> = bundled.iter().copied().chain(outside).collect();
        Self { settings: config.needing_trust(&manifests), lock }
    }

    pub fn is_needless(&self) -> bool {
        self.settings.is_empty() && self.lock.packs.is_empty()
    }

    pub fn digest(&self) -> String {
        let text = serde_json::to_vec(self).expect("only string keys");
        blake3::hash(&text).to_hex().to_string()
    }
}

#[derive(Serialize, Deserialize)]
struct Record {
    workspace: String,
    digest: String,
}

/// What the user has trusted in one workspace.
#[derive(Debug)]
pub struct TrustStore {
    folder: Folder,
    path: String,
    workspace: String,
    digest: Watched<Option<String>>,
}

impl TrustStore {
    pub fn new(user: &UserDirs, project: &Project) -> Self {
        Self {
            folder: user.state.clone(),
            path: format!("trust/{}.json", crate::project::key_of(&project.folder)),
            workspace: project.folder.root().display().to_string(),
            digest: Watched::default(),
        }
    }

    /// The digest last trusted. A damaged record trusts nothing.
    pub fn recorded(&self) -> Option<String> {
        self.digest.get(&[self.folder.absolute(&self.path)], |_| {
            let bytes = self.folder.read(&self.path, 1 << 16).ok()??;
            Some(serde_json::from_slice::<Record>(&bytes).ok()?.digest)
        })
    }

    pub fn covers(&self, trust: &Trust<'_>) -> bool {
        trust.is_needless() || self.recorded() == Some(trust.digest())
    }

    /// Hold this from before a change until [`Self::carry_over`]. In between, the project looks untrusted.
    pub fn begin_change(&self) -> Option<File> {
        self.folder.lock(&self.lock_path(), LOCK_PATIENCE).ok()
    }

    /// Waits out a change that is under way.
    pub fn await_change(&self) {
        if let Ok(Some(file)) = self.folder.open(&self.lock_path()) {
            lock_within(&file, CHANGE_PATIENCE).ok();
        }
    }

    fn lock_path(&self) -> String {
        format!("{}.lock", self.path)
    }

    /// For a change that a person made: it is trusted if what it changed was. True if so.
    pub fn carry_over(&self, before: &Trust<'_>, after: &Trust<'_>) -> Result<bool> {
        let was_trusted = self.covers(before);
        if was_trusted && !after.is_needless() {
            self.record(after)?;
        }
        Ok(was_trusted)
    }

    pub fn record(&self, trust: &Trust<'_>) -> Result<()> {
        let record = Record { workspace: self.workspace.clone(), digest: trust.digest() };
        self.folder.replace(&self.path, &serde_json::to_vec(&record).expect("only strings"))
    }
}
