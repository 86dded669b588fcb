//! The project's learnings. Needs [`Capability::Memory`](crate::Capability::Memory).

use serde::{Deserialize, Serialize};

#[cfg(target_arch = "wasm32")]
use crate::bindings::trw::pack::memory;
pub use crate::bindings::trw::pack::memory::Query;
#[cfg(not(target_arch = "wasm32"))]
use crate::fake::memory;
use crate::{Error, Result};

#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Learning {
    pub id: String,
    pub summary: String,
    pub detail: String,
    pub tags: Vec<String>,
    pub evidence: Vec<String>,
    pub impact: f64,
    pub status: String,
    #[serde(rename = "type")]
    pub kind: String,
    pub confidence: String,
    pub created: String,
    pub updated: String,
    pub supersedes: Vec<String>,
    /// Filled by [`get`] only.
    pub superseded_by: Vec<String>,
}

/// The 25 best active learnings.
impl Default for Query {
    fn default() -> Self {
        Self {
            text: String::new(),
            tags: Vec::new(),
            status: Some("active".into()),
            offset: 0,
            limit: 25,
        }
    }
}

pub fn search(query: &Query) -> Result<Vec<Learning>> {
    let found = memory::search(query).map_err(Error::from_host)?;
    found.iter().map(|learning| Ok(serde_json::from_str(learning)?)).collect()
}

pub fn get(id: &str) -> Result<Learning> {
    Ok(serde_json::from_str(&memory::get(id).map_err(Error::from_host)?)?)
}

/// Sets the members of `changes`, and returns the names of the fields that changed. Needs write
/// access and a `#[tool(record)]`.
pub fn update(id: &str, changes: &impl Serialize) -> Result<Vec<String>> {
    memory::update(id, &serde_json::to_string(changes)?).map_err(Error::from_host)
}
