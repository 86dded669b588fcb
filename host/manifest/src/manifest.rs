//! A pack's description of itself: all that the host knows of it.

use serde::{Deserialize, Serialize};

use crate::{Capability, Object, PackName, TaskType, ToolName};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    pub name: PackName,
    pub version: semver::Version,
    pub description: String,
    /// Runs of these types get the pack's tools, unless `task_packs` says otherwise.
    #[serde(default)]
    pub task_types: Vec<TaskType>,
    #[serde(default)]
    pub capabilities: Vec<Capability>,
    /// Keep one instance between calls.
    #[serde(default)]
    pub resident: bool,
    #[serde(default)]
    pub limits: Limits,
    pub tools: Vec<ToolSpec>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ToolSpec {
    pub name: ToolName,
    pub description: String,
    pub effect: Effect,
    pub input_schema: Object,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    /// Changes nothing but the pack's cache.
    Read,
    /// Adds to the run, its evidence or the project's memory.
    Record,
    /// Returns steps for the host to apply.
    Plan,
}

/// What one call may use.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    pub memory_mb: u32,
    pub timeout_seconds: f64,
}

impl Limits {
    /// All that a 32-bit guest can address.
    pub const MAX_MEMORY_MB: u32 = 4096;
    pub const MAX_TIMEOUT_SECONDS: f64 = 3600.0;
}

impl Default for Limits {
    fn default() -> Self {
        Self { memory_mb: 256, timeout_seconds: 30.0 }
    }
}

impl Manifest {
    pub fn declares(&self, wanted: &Capability) -> bool {
        self.capabilities.iter().any(|held| held.covers(wanted))
    }
}
