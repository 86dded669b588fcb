//! One entry under `environments`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::values::{flag, positive, text, texts, word};
use crate::nearest;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Build,
    Launch,
    Live,
    Handover,
}

impl Stage {
    /// Only a person may write there.
    pub fn is_protected(self) -> bool {
        self != Self::Build
    }
}

impl std::fmt::Display for Stage {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Environment {
    pub stage: Option<Stage>,
    /// `[user@]host`. Without it the environment is on this machine.
    pub ssh: Option<String>,
    pub port: Option<u16>,
    pub ssh_options: Vec<String>,
    pub path: Option<String>,
    /// As the lines of a `.gitignore`.
    pub exclude: Vec<String>,
    pub commands: BTreeMap<String, Command>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Command {
    /// A program and its arguments. Never empty.
    pub run: Vec<String>,
    pub read_only: bool,
    pub timeout_seconds: f64,
}

type Parsed<T> = Result<T, String>;

impl Environment {
    pub(super) fn name(text: &str) -> Parsed<String> {
        let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "_-".contains(c);
        if (1..=48).contains(&text.len()) && text.chars().all(is_plain) && !text.starts_with('-') {
            return Ok(text.to_owned());
        }
        Err("a name has up to 48 of a-z, 0-9, _ and -".into())
    }

    pub(super) fn parse(value: &Value) -> Parsed<Self> {
        let fields = Fields::of(
            value,
            &["stage", "ssh", "port", "ssh_options", "path", "exclude", "commands"],
        )?;
        let environment = Self {
            stage: fields.get("stage", word)?,
            ssh: fields.get("ssh", destination)?,
            port: fields.get("port", |port| Ok(positive(port, u16::MAX.into())? as u16))?,
            ssh_options: fields.get("ssh_options", texts)?.unwrap_or_default(),
            path: fields.get("path", folder)?,
            exclude: fields.get("exclude", patterns)?.unwrap_or_default(),
            commands: fields.get("commands", commands)?.unwrap_or_default(),
        };
        // With `ssh:` left blank, what is meant for a server would happen on this machine.
        if environment.ssh.is_none()
            && ["ssh", "port", "ssh_options"].iter().any(|name| value.get(name).is_some())
        {
            return Err("ssh: expected user@host".into());
        }
        Ok(environment)
    }
}

struct Fields<'a>(&'a Value);

impl<'a> Fields<'a> {
    fn of(value: &'a Value, known: &[&str]) -> Parsed<Self> {
        let members = value
            .as_object()
            .ok_or_else(|| format!("expected a mapping with {}", known.join(", ")))?;
        match members.keys().find(|name| !known.contains(&name.as_str())) {
            None => Ok(Self(value)),
            Some(name) => Err(match nearest(name, known.iter().copied()) {
                Some(near) => format!("{name:.80}: unknown key; did you mean {near}?"),
                None => format!("{name:.80}: unknown key; the keys here are {}", known.join(", ")),
            }),
        }
    }

    fn get<T>(&self, name: &str, read: impl Fn(&Value) -> Parsed<T>) -> Parsed<Option<T>> {
        let value = self.0.get(name).filter(|value| !value.is_null());
        value.map(|value| read(value).map_err(|reason| format!("{name}: {reason}"))).transpose()
    }
}

/// ssh and rsync would take a leading `-` for an option.
fn destination(value: &Value) -> Parsed<String> {
    let destination = text(value)?.trim().to_owned();
    let is_name = |part: &str| {
        !part.is_empty()
            && !part.starts_with('-')
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "._-+".contains(c))
    };
    if destination.split('@').all(is_name) {
        return Ok(destination);
    }
    Err("expected user@host or host, neither beginning with -; a port goes in `port`, and a folder in `path`".into())
}

fn folder(value: &Value) -> Parsed<String> {
    Some(text(value)?)
        .filter(|path| !path.trim().is_empty())
        .ok_or_else(|| "expected a folder".into())
}

fn patterns(value: &Value) -> Parsed<Vec<String>> {
    let patterns = texts(value)?;
    let mut rules = ignore::gitignore::GitignoreBuilder::new("");
    for pattern in &patterns {
        if pattern.starts_with("./") {
            return Err(format!("{pattern:?} matches nothing; write {:?}", &pattern[1..]));
        }
        rules.add_line(None, pattern).map_err(|error| error.to_string())?;
    }
    Ok(patterns)
}

fn commands(value: &Value) -> Parsed<BTreeMap<String, Command>> {
    let named = value
        .as_object()
        .ok_or("expected a mapping such as {db_dump: {run: [mariadb-dump, site]}}")?;
    let parse = |name: &str, value| {
        let fields = Fields::of(value, &["run", "read_only", "timeout_seconds"])?;
        let run = fields
            .get("run", texts)?
            .filter(|run| run.first().is_some_and(|program| !program.is_empty()));
        // As one word it would never start, and messages would quote it with any password in it.
        if run.as_ref().is_some_and(|run| {
            run[0].contains(" -") || (run[0].contains(' ') && !run[0].contains(['/', '\\']))
        }) {
            return Err("run: give the program and each argument as an item of its own, as in [mariadb, site]".into());
        }
        let command = Command {
            run: run.ok_or("run: expected a program and its arguments, such as [mariadb, site]")?,
            read_only: fields.get("read_only", flag)?.unwrap_or(false),
            timeout_seconds: fields
                .get("timeout_seconds", |value| positive(value, 86_400.0))?
                .unwrap_or(3600.0),
        };
        Ok((Environment::name(name)?, command))
    };
    named
        .iter()
        .map(|(name, value)| {
            parse(name, value).map_err(|reason: String| format!("{name:.80}: {reason}"))
        })
        .collect()
}
