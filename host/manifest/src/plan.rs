//! What a tool returns in place of writing, and what its pack may ask for there.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Object, Route};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Plan {
    /// One line, for whoever decides.
    pub summary: String,
    /// None means that there is nothing to do.
    pub steps: Vec<Step>,
    /// What to do to undo it, as said after it was applied or has failed. `{entry}` stands for its number in the journal.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub undo: Option<String>,
    /// Further keys of the tool's result.
    #[serde(default, skip_serializing_if = "Object::is_empty")]
    pub result: Object,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "step", rename_all = "snake_case", deny_unknown_fields)]
pub enum Step {
    /// Makes or replaces a file of the workspace.
    WriteFile {
        path: String,
        content: String,
    },
    DeleteFile {
        path: String,
    },
    /// Sets a dotted key in `.trw/config.yaml`.
    SetConfig {
        key: String,
        value: Value,
    },
    /// Copies files between two environments, one of which is `local`, and deletes others at `to`.
    CopyFiles {
        from: String,
        to: String,
        files: Vec<String>,
        #[serde(default)]
        delete: Vec<String>,
    },
    /// Puts back the files that the journal's entry `backup` changed in the environment.
    RestoreFiles {
        environment: String,
        backup: u64,
    },
    /// Runs a command that the operator declared.
    Run {
        environment: String,
        command: String,
        /// An earlier step's `output`, or `<number>/<output>` for one of an entry in the journal.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        input: Option<String>,
        /// A name for what the command prints. The host keeps that outside the workspace.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        output: Option<String>,
    },
    /// Sends a JSON body. The host adds the pack's secrets.
    Send {
        method: String,
        url: String,
        body: Value,
    },
}

/// The kinds of step that a pack's plans may hold.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PlanScope {
    /// Globs of the workspace's files that it may write and delete, such as `docs/**/*.md`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<String>,
    /// It may set config keys.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub config: bool,
    /// It may copy and restore files, and run declared commands.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub environments: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub send: Vec<Route>,
}

impl Plan {
    pub fn new(summary: impl Into<String>, steps: Vec<Step>) -> Self {
        Self { summary: summary.into(), steps, ..Self::default() }
    }

    #[must_use]
    pub fn undo(self, how: impl Into<String>) -> Self {
        Self { undo: Some(how.into()), ..self }
    }

    /// Adds a key to the tool's result.
    #[must_use]
    pub fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.result.insert(key.to_owned(), value.into());
        self
    }
}

impl PlanScope {
    pub fn files(globs: &[&str]) -> Self {
        Self { files: globs.iter().map(|glob| (*glob).to_owned()).collect(), ..Self::default() }
    }

    pub(crate) fn parts(&self) -> Vec<String> {
        let files = self.files.iter().map(|glob| format!("write {glob}"));
        let switches =
            [(self.config, "set config keys"), (self.environments, "write to environments")];
        let switches =
            switches.into_iter().filter(|(is_on, _)| *is_on).map(|(_, text)| text.to_owned());
        files.chain(switches).chain(self.send.iter().map(Route::to_string)).collect()
    }
}
