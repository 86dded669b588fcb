//! A run's events and checkpoints, and the record of an overridden gate.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use trw_manifest::{Object, PackName};

use super::Run;
use crate::jsonl::{self, Durability};
use crate::{Folder, Project, Result, random_hex, timestamp, yaml};

const EVENTS: &str = "events.jsonl";
const CHECKPOINTS: &str = "checkpoints.jsonl";

/// The events that only the kernel writes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum KernelEvent {
    RunInit,
    RunAdopted,
    Checkpoint,
    ToolAccessGranted,
    ToolInvocation,
    EvidenceRecorded,
    DeliveryBlocked,
    DeliveryGateOverridden,
    #[serde(rename = "trw_deliver_complete")]
    Delivered,
}

impl KernelEvent {
    pub fn named(name: &str) -> Option<Self> {
        serde_json::from_value(name.into()).ok()
    }

    fn durability(self) -> Durability {
        match self {
            Self::Checkpoint | Self::ToolInvocation | Self::EvidenceRecorded => {
                Durability::Buffered
            }
            _ => Durability::Synced,
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Checkpoint {
    pub ts: String,
    pub message: String,
}

/// A note for whoever carries on. It lies among the checkpoints, and having no `message`, hides none.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Handover {
    pub ts: String,
    pub directive: String,
    pub context_anchor: String,
}

#[derive(Deserialize)]
struct Named {
    event: KernelEvent,
}

impl Run {
    /// Appends an event with the members of the object `fields`.
    pub fn log(&self, project: &Project, event: KernelEvent, fields: Value) -> Result<()> {
        let Value::Object(fields) = fields else { unreachable!("the kernel logs objects") };
        self.append_event(project, json!({"event": event}), fields, event.durability())
    }

    /// Logs the echo of something that is already stored, and so must not be reported as failed.
    pub fn echo(&self, project: &Project, event: KernelEvent, fields: Value) {
        if let Err(error) = self.log(project, event, fields) {
            tracing::warn!("{error}");
        }
    }

    pub fn log_for_pack(
        &self,
        project: &Project,
        pack: &PackName,
        event: &str,
        fields: Object,
    ) -> Result<()> {
        self.append_event(
            project,
            json!({"event": event, "pack": pack}),
            fields,
            Durability::Synced,
        )
    }

    /// `fields` cannot overwrite the time or `head`.
    fn append_event(
        &self,
        project: &Project,
        head: Value,
        fields: Object,
        durability: Durability,
    ) -> Result<()> {
        let mut line = Object::from_iter([("ts".to_owned(), timestamp().into())]);
        let head = if let Value::Object(head) = head { head } else { Object::new() };
        for (key, value) in head.into_iter().chain(fields) {
            line.entry(key).or_insert(value);
        }
        jsonl::append(project.for_writing()?, &self.file(EVENTS), &line, durability)
    }

    /// Oldest first.
    pub fn events(
        &self,
        project: &Project,
    ) -> Result<impl Iterator<Item = Result<Object>> + use<>> {
        jsonl::read(&project.folder, &self.file(EVENTS))
    }

    /// Since its last event, or else since it was opened. File times would not do: a clone resets them.
    pub fn idle_for(&self, project: &Project) -> Duration {
        #[derive(Deserialize)]
        struct Timed {
            ts: Timestamp,
        }
        let last =
            jsonl::last(&project.folder, &self.file(EVENTS), |_: &Timed| true).ok().flatten();
        let opened = || {
            Timestamp::strptime("%Y%m%dT%H%M%S%z", format!("{}+0000", self.id.as_str().get(..15)?))
                .ok()
        };
        let since = last.map(|event| event.ts).or_else(opened);
        since
            .and_then(|since| Timestamp::now().duration_since(since).try_into().ok())
            .unwrap_or_default()
    }

    pub(super) fn has_event(&self, folder: &Folder, event: KernelEvent) -> Result<bool> {
        Ok(jsonl::last(folder, &self.file(EVENTS), |line: &Named| line.event == event)?.is_some())
    }

    pub fn checkpoint(&self, project: &Project, message: String) -> Result<Checkpoint> {
        let checkpoint = Checkpoint { ts: timestamp(), message };
        let folder = project.for_writing()?;
        jsonl::append(folder, &self.file(CHECKPOINTS), &checkpoint, Durability::Synced)?;
        self.echo(project, KernelEvent::Checkpoint, json!({"message": checkpoint.message}));
        Ok(checkpoint)
    }

    pub fn last_checkpoint(&self, project: &Project) -> Result<Option<Checkpoint>> {
        jsonl::last(&project.folder, &self.file(CHECKPOINTS), |_| true)
    }

    pub fn hand_over(
        &self,
        project: &Project,
        directive: String,
        context_anchor: String,
    ) -> Result<()> {
        let note = Handover { ts: timestamp(), directive, context_anchor };
        jsonl::append(project.for_writing()?, &self.file(CHECKPOINTS), &note, Durability::Synced)
    }

    /// The newest note. Its texts are empty if there is none, or if a checkpoint came after it.
    pub fn handover(&self, project: &Project) -> Result<Handover> {
        Ok(jsonl::last(&project.folder, &self.file(CHECKPOINTS), |_| true)?.unwrap_or_default())
    }

    /// Files `record` under `.trw/overrides/`, where reviewers look, and returns its path.
    pub fn record_override(&self, project: &Project, mut record: Value) -> Result<String> {
        let path = format!(".trw/overrides/{}-{}.yaml", self.id, random_hex(8));
        record["run_id"] = self.id.as_str().into();
        record["run_path"] = self.path.as_str().into();
        record["timestamp"] = timestamp().into();
        project.for_writing()?.replace(&path, yaml::to_yaml(&record).as_bytes())?;
        self.log(project, KernelEvent::DeliveryGateOverridden, record)?;
        Ok(path)
    }
}
