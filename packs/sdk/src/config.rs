//! The config in effect. Needs [`Capability::Config`](crate::Capability::Config).

use serde::{Deserialize, Serialize};

#[cfg(target_arch = "wasm32")]
use crate::bindings::trw::pack::config;
#[cfg(not(target_arch = "wasm32"))]
use crate::fake::config;
use crate::{Error, Result};

#[derive(Debug, Clone, PartialEq, Deserialize, Serialize)]
pub struct Entry {
    /// Dotted, such as `defaults.backup_before_push`.
    pub key: String,
    pub value: serde_json::Value,
    /// `default`, or the file and line, variable or flag that set it.
    pub source: String,
}

/// Every key that has a value, sorted.
pub fn entries() -> Result<Vec<Entry>> {
    Ok(serde_json::from_str(&config::entries().map_err(Error::from_host)?)?)
}
