//! `packs.lock`: each pack's manifest, so that listing tools needs no WebAssembly.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Manifest, PackName, Sha256};

const FORMAT: u32 = 1;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Lock {
    format: u32,
    pub packs: BTreeMap<PackName, LockedPack>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LockedPack {
    /// Absent for a bundled pack, whose bytes differ from one compiler to the next.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub origin: Option<Origin>,
    pub manifest: Manifest,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    /// A URL, an `oci://` reference without its version, or a path from the workspace.
    pub source: String,
    /// The versions that `pack update` may move to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub requirement: Option<String>,
    pub sha256: Sha256,
}

#[derive(Debug, thiserror::Error)]
pub enum LockError {
    #[error(transparent)]
    Malformed(#[from] serde_json::Error),
    #[error("it has format {0}, and this trw-mcp reads format {FORMAT}")]
    Format(u32),
    #[error("the entry {0} holds the manifest of {1}")]
    Misfiled(PackName, PackName),
}

impl Default for Lock {
    fn default() -> Self {
        Self { format: FORMAT, packs: BTreeMap::new() }
    }
}

impl Lock {
    pub fn parse(text: &str) -> Result<Self, LockError> {
        if text.trim().is_empty() {
            return Ok(Self::default());
        }
        let lock: Self = serde_json::from_str(text)?;
        if lock.format != FORMAT {
            return Err(LockError::Format(lock.format));
        }
        match lock.packs.iter().find(|(name, pack)| **name != pack.manifest.name) {
            Some((name, pack)) => {
                Err(LockError::Misfiled(name.clone(), pack.manifest.name.clone()))
            }
            None => Ok(lock),
        }
    }

    pub fn insert(&mut self, manifest: Manifest, origin: Option<Origin>) {
        self.packs.insert(manifest.name.clone(), LockedPack { origin, manifest });
    }

    pub fn to_text(&self) -> String {
        serde_json::to_string_pretty(self).expect("a lock has only string keys") + "\n"
    }
}
