//! One entry of the journal: a plan that was applied, wholly or in part.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Applied {
    /// Counts from 1 in each workspace.
    pub number: u64,
    pub plan: String,
    pub tool: String,
    pub summary: String,
    /// `mcp` or `command_line`.
    pub door: String,
    pub started: String,
    pub ended: Option<String>,
    pub outcome: Outcome,
    /// The environments and hosts that it writes to.
    pub writes: Vec<String>,
    pub steps: Vec<AppliedStep>,
    /// The environments whose files it backed up, while that backup is kept.
    pub file_backups: Vec<String>,
    /// The outputs of its commands that are kept.
    pub outputs: Vec<String>,
    /// The earlier entries whose backup or output it puts back.
    pub restores: Vec<u64>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct AppliedStep {
    /// In words.
    pub step: String,
    /// `backup`, `copy_files`, `run` and so on, as in the plan's envelope.
    pub kind: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    pub outcome: Outcome,
    /// The answer to a request, or why the step failed.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub detail: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    #[default]
    NotRun,
    Running,
    Done,
    Failed,
    /// The process ended while it was running.
    Interrupted,
}
