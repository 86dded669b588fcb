//! One thing that the host does: how it is shown, and doing it.

use std::sync::Arc;

use serde_json::{Value, json};
use trw_manifest::AppliedStep;
use trw_net::Policy;
use trw_sites::{Site, Transfer, Watch};
use trw_state::{JournalEntry, Modes};

use super::send;
use crate::Failure;
use crate::context::Context;
use crate::failure::Result;
use crate::text::clip;
use crate::tools::report;

pub(super) enum Action {
    /// With no content it is deleted.
    File {
        path: String,
        content: Option<String>,
        exists: bool,
    },
    SetConfig {
        key: String,
        value: Value,
    },
    BackUp(Arc<Transfer>),
    Transfer {
        transfer: Arc<Transfer>,
        from: String,
    },
    Run {
        site: Box<Site>,
        command: String,
        input: Option<Input>,
        output: Option<String>,
    },
    Send {
        policy: Policy,
        method: http::Method,
        url: String,
        body: Value,
    },
}

/// A command's output: of this plan, or of an entry in the journal.
pub(super) struct Input {
    pub(super) entry: Option<u64>,
    pub(super) name: String,
}

/// The outputs that a later step of their own plan reads, once they are made. They may be production's
/// data, so they have no name on the disk, and not even a kill leaves one behind.
pub(super) type PassedOn<'a> = std::collections::HashMap<&'a str, Option<std::fs::File>>;

fn output_path(name: &str) -> String {
    format!("outputs/{name}")
}

impl Input {
    fn open(
        &self,
        journal: &trw_state::Journal,
        passed_on: &PassedOn<'_>,
    ) -> Result<std::fs::File> {
        let file = match self.entry {
            Some(number) => journal.kept(number).open(&output_path(&self.name))?,
            None => {
                passed_on.get(self.name.as_str()).and_then(|file| file.as_ref()?.try_clone().ok())
            }
        };
        let rewound =
            file.and_then(|mut file| std::io::Seek::rewind(&mut file).ok().map(|()| file));
        rewound.ok_or_else(|| Failure::storage_failed(format!("its input {} is gone", self.name)))
    }
}

fn files(count: usize) -> String {
    format!("{count} file{}", if count == 1 { "" } else { "s" })
}

impl Action {
    /// Whether it waits for another program or machine.
    pub(super) fn is_slow(&self) -> bool {
        !matches!(self, Self::File { .. } | Self::SetConfig { .. })
    }

    pub(super) fn output(&self) -> Option<&str> {
        if let Self::Run { output, .. } = self { output.as_deref() } else { None }
    }

    /// The output of its own plan that it reads.
    pub(super) fn consumes(&self) -> Option<&str> {
        if let Self::Run { input: Some(Input { entry: None, name }), .. } = self {
            Some(name)
        } else {
            None
        }
    }

    /// Whether there may be something to undo once it has begun.
    pub(super) fn changes_something(&self) -> bool {
        match self {
            Self::BackUp(_) => false,
            Self::Run { site, command, .. } => {
                site.command(command).is_ok_and(|command| !command.read_only)
            }
            _ => true,
        }
    }

    /// It never quotes a command's arguments, which may hold a password.
    pub(super) fn summary(&self) -> String {
        match self {
            Self::File { path, content: None, .. } => format!("delete {path}"),
            Self::File { path, exists, .. } => {
                format!("{} {path}", if *exists { "replace" } else { "create" })
            }
            Self::SetConfig { key, .. } => format!("set {key} in .trw/config.yaml"),
            Self::BackUp(transfer) => {
                format!("back up {} of {}", files(transfer.replaces()), transfer.to.name)
            }
            Self::Transfer { transfer, from } => {
                let deleted = Some(transfer.delete.len())
                    .filter(|count| *count > 0)
                    .map(|count| format!(", and delete {} there", files(count)));
                format!(
                    "copy {} from {from} to {}{}",
                    files(transfer.files.len()),
                    transfer.to.name,
                    deleted.unwrap_or_default()
                )
            }
            Self::Run { site, command, input, output } => {
                let of_entry = input
                    .as_ref()
                    .and_then(|input| input.entry)
                    .map(|number| format!(" of entry {number}"))
                    .unwrap_or_default();
                let input = input
                    .as_ref()
                    .map(|input| format!(", from {}{of_entry}", input.name))
                    .unwrap_or_default();
                format!(
                    "run {command} in {}{input}{}",
                    site.name,
                    output.as_ref().map(|name| format!(", into {name}")).unwrap_or_default()
                )
            }
            Self::Send { method, url, .. } => format!("send {method} {url}"),
        }
    }

    fn kind(&self) -> &'static str {
        match self {
            Self::File { content: None, .. } => "delete_file",
            Self::File { .. } => "write_file",
            Self::SetConfig { .. } => "set_config",
            Self::BackUp(_) => "backup",
            Self::Transfer { .. } => "copy_files",
            Self::Run { .. } => "run",
            Self::Send { .. } => "send",
        }
    }

    pub(super) fn for_the_journal(&self) -> AppliedStep {
        let command =
            if let Self::Run { command, .. } = self { Some(command.clone()) } else { None };
        AppliedStep {
            step: clip(&self.summary(), 500).into(),
            kind: self.kind().into(),
            command,
            ..AppliedStep::default()
        }
    }

    pub(super) fn to_json(&self) -> Value {
        let particulars = match self {
            Self::File { path, content: None, .. } => json!({"path": path}),
            Self::File { path, content, .. } => json!({"path": path, "content": content}),
            Self::SetConfig { key, value } => json!({"key": key, "value": value}),
            Self::BackUp(transfer) => json!({"environment": transfer.to.name}),
            Self::Transfer { transfer, from } => json!({
                "from": from, "to": transfer.to.name, "stage": transfer.to.stage_name(),
                "location": transfer.to.location(), "files": transfer.files, "delete": transfer.delete,
            }),
            Self::Run { site, command, .. } => json!({
                "environment": site.name, "stage": site.stage_name(), "command": command,
                "program": site.command(command).ok().map(|command| &command.run[0]), "read_only": !self.changes_something(),
            }),
            Self::Send { method, url, body, .. } => {
                json!({"method": method.as_str(), "url": url, "body": body})
            }
        };
        let mut step = json!({"step": self.kind(), "summary": self.summary()});
        report::extend(&mut step, particulars);
        step
    }

    /// Returns what the journal should say besides that it is done.
    pub(super) fn perform(
        &self,
        context: &Context,
        entry: &mut JournalEntry<'_>,
        passed_on: &mut PassedOn<'_>,
        watch: Watch<'_>,
    ) -> Result<String> {
        let (project, kept) = (context.project()?, entry.kept());
        let keep = |path: &str| {
            let copy = format!("workspace/{path}");
            // A second step on one file must not replace what was there before the first.
            if !kept.absolute(&copy).exists() {
                kept.copy_in(
                    &copy,
                    &project.folder().absolute(&project.folder().resolve_for_writing(path)?),
                    Modes::OfSource,
                    None,
                )?;
            }
            Ok::<_, Failure>(format!("What it held is in {}.", kept.absolute(&copy).display()))
        };
        let keep = |path: &str| {
            if project.folder().absolute(path).exists() { keep(path) } else { Ok(String::new()) }
        };
        match self {
            Self::File { path, content, .. } => {
                let detail = keep(path)?;
                content.as_ref().map_or_else(
                    || project.folder().remove(path),
                    |text| project.folder().replace(path, text.as_bytes()),
                )?;
                return Ok(detail);
            }
            Self::SetConfig { key, value } => {
                let detail = keep(".trw/config.yaml")?;
                return context.set_config(key, value).map(|_| detail);
            }
            Self::Send { policy, method, url, body } => {
                return send::send(policy, method, url, body, watch);
            }
            Self::BackUp(transfer) => {
                transfer.back_up(&kept, watch)?;
                entry.applied.file_backups.push(transfer.to.name.clone());
            }
            Self::Transfer { transfer, .. } => transfer.apply(watch)?,
            Self::Run { site, command, input, output } => {
                let input = input
                    .as_ref()
                    .map(|input| input.open(&project.journal, passed_on))
                    .transpose()?;
                let Some(name) = output else {
                    return Ok(site.run(command, input, None, watch).map(|()| String::new())?);
                };
                let (path, place) = (output_path(name), passed_on.get_mut(name.as_str()));
                let file = kept.open_to_append(&path)?;
                if place.is_some() {
                    kept.remove(&path)?;
                }
                // Half a dump is of no use.
                site.run(command, input, Some(&file), watch)
                    .inspect_err(|_| drop(kept.remove(&path)))?;
                match place {
                    Some(place) => *place = Some(file),
                    None => entry.applied.outputs.push(name.clone()),
                }
            }
        }
        Ok(String::new())
    }
}
