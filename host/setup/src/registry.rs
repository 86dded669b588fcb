//! A file in which a client lists its servers.

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};
use trw_state::Folder;

use crate::clients::all_registries;
use crate::entry::{Entry, PROGRAM};
use crate::json_file::{self, Dialect};
use crate::toml_file;
use crate::worksite::{mentions, names_trw, read_text};

pub(crate) const NAME: &str = "trw";

#[derive(Debug, PartialEq, Eq)]
pub struct Registry {
    pub path: &'static str,
    /// The top-level key that holds the servers.
    pub(crate) section: &'static str,
    /// `None` for TOML.
    dialect: Option<Dialect>,
    pub(crate) style: Style,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Style {
    Plain,
    Claude,
    OpenCode,
    Codex,
    VsCode,
}

#[derive(Debug)]
pub struct Registration {
    /// The server's name in the file.
    pub name: String,
    pub entry: Entry,
}

/// Our entry in each client file of the project that has one, or that cannot be read.
pub fn registrations(project: &Folder) -> Vec<(&'static Registry, Result<Registration>)> {
    all_registries()
        .into_iter()
        .filter(|registry| mentions(project, registry.path, names_trw))
        .filter_map(|registry| Some((registry, registry.registration(project).transpose()?)))
        .collect()
}

impl Registry {
    pub(crate) const fn json(
        path: &'static str,
        section: &'static str,
        dialect: Dialect,
        style: Style,
    ) -> Self {
        Self { path, section, dialect: Some(dialect), style }
    }

    pub(crate) const fn toml(path: &'static str, section: &'static str, style: Style) -> Self {
        Self { path, section, dialect: None, style }
    }

    pub(crate) fn registration(&self, project: &Folder) -> Result<Option<Registration>> {
        self.find(&read_text(project, self.path)?.unwrap_or_default())
    }

    pub(crate) fn parse(&self, text: &str) -> Result<Value> {
        let text = text.trim_start_matches('\u{feff}');
        let document = match self.dialect {
            _ if text.trim().is_empty() => json!({}),
            Some(dialect) => json_file::parse(text, dialect)?,
            None => toml_file::parse(text)?,
        };
        ensure!(document.is_object(), "it does not hold an object");
        ensure!(
            document.get(self.section).is_none_or(Value::is_object),
            "its {} is not an object",
            self.section
        );
        Ok(document)
    }

    /// The entry for this server, under our name or any other.
    pub(crate) fn find(&self, text: &str) -> Result<Option<Registration>> {
        let document = self.parse(text)?;
        let all = document[self.section].as_object().into_iter().flatten();
        let all = all
            .map(|(name, entry)| Registration { name: name.clone(), entry: Entry(entry.clone()) });
        let ours = all.filter(|found| {
            [NAME, PROGRAM].iter().any(|name| found.name.eq_ignore_ascii_case(name))
                || (found.entry.runs_trw_mcp() && !found.entry.names_a_workspace())
        });
        Ok(ours.min_by_key(|found| found.name != NAME))
    }

    /// `text` with the entry `name` set, or removed. `prune` also removes a section left empty.
    pub(crate) fn with_entry(
        &self,
        text: &str,
        name: &str,
        entry: Option<&Entry>,
        prune: bool,
    ) -> Result<String> {
        let mut expected = self.parse(text)?;
        match entry {
            Some(entry) => expected[self.section][name] = entry.0.clone(),
            None => drop(
                expected[self.section]
                    .as_object_mut()
                    .and_then(|servers| servers.shift_remove(name)),
            ),
        }
        let (mark, body) = text.split_at(if text.starts_with('\u{feff}') { 3 } else { 0 });
        let entry = entry.map(|entry| &entry.0);
        let edited = match self.dialect {
            Some(dialect) => {
                json_file::with_entry(body, dialect, self.section, name, entry, prune)?
            }
            None => toml_file::with_entry(body, self.section, name, entry)?,
        };
        let without_empty_section = |mut document: Value| {
            if let Value::Object(members) = &mut document {
                members.retain(|key, value| key != self.section || *value != json!({}));
            }
            document
        };
        if without_empty_section(self.parse(&edited).context("our edit would not parse")?)
            != without_empty_section(expected)
        {
            bail!("it cannot be edited safely; does it have a key twice?");
        }
        Ok(format!("{mark}{edited}"))
    }

    /// For a person to paste.
    pub(crate) fn example(&self, entry: &Entry) -> String {
        self.with_entry("", NAME, Some(entry), false).unwrap_or_default()
    }
}
