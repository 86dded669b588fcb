//! `trw-mcp config`.

use anyhow::{Result, bail};
use serde_json::{Value, json};
use trw_state::config::{KEYS, Row, Secrecy};
use trw_state::{UserDirs, nearest, parse_yaml};

use super::{harmless, say};
use crate::launch::{Launch, report_problems};

#[derive(clap::Subcommand)]
pub(crate) enum Config {
    /// Print the value of a key, or of every key below it
    Get {
        key: String,
        /// For programs
        #[arg(long)]
        json: bool,
    },
    /// Set a key in .trw/config.yaml, keeping the comments
    Set {
        /// Dotted, such as environments.staging.stage
        key: String,
        /// A word, a number, a list or mapping in YAML's brackets, or null to remove the key
        #[arg(allow_hyphen_values = true)]
        value: String,
        /// In ~/.trw/config.yaml, for every project
        #[arg(long)]
        user: bool,
    },
    /// List every value in effect, with the layer that set it
    List {
        /// For programs
        #[arg(long)]
        json: bool,
    },
}

impl Config {
    pub(crate) fn run(self, launch: &Launch) -> Result<()> {
        let kernel = launch.settled_kernel()?;
        let rows = || kernel.config().rows(Secrecy::Shown);
        match self {
            Self::List { json } => print(&rows(), json),
            Self::Get { key, json } => match below(rows(), &key).as_slice() {
                [] => {
                    report_problems(&kernel)?;
                    bail!("{key} has no value{}", hint(&key))
                }
                [row] if row.key == key && json => say!("{}", row.value),
                [row] if row.key == key => say!("{}", text_of(&row.value)),
                rows => print(rows, json),
            },
            Self::Set { key, value, user } => {
                let value = value_of(&value)?;
                if user {
                    UserDirs::of_this_user()?.set_config(&key, &value)?;
                } else if !kernel.set_config(&key, &value)? {
                    eprintln!(
                        "trw-mcp: the project is not trusted as it stands; `trw-mcp trust` shows what needs that"
                    );
                }
                print(&below(rows(), &key), false);
            }
        }
        report_problems(&kernel)
    }
}

fn below(mut rows: Vec<Row>, key: &str) -> Vec<Row> {
    rows.retain(|row| {
        row.key.strip_prefix(key).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    });
    rows
}

fn hint(key: &str) -> String {
    let near = nearest(key, KEYS.iter().map(|known| known.name))
        .filter(|near| *near != key && !near.contains('<'));
    near.map(|near| format!("; did you mean {near}?")).unwrap_or_default()
}

/// Other text stays as it was typed: YAML would drop what follows a `#`, and make a mapping of `a: b`.
fn value_of(text: &str) -> Result<Value> {
    if text.trim_start().starts_with(['[', '{']) {
        return parse_yaml(text.as_bytes())
            .or_else(|error| bail!("the value is not YAML: {error}"));
    }
    Ok(serde_json::from_str::<Value>(text)
        .ok()
        .filter(|value| value.is_string() || value.to_string().as_str() == text)
        .unwrap_or_else(|| text.into()))
}

fn text_of(value: &Value) -> String {
    harmless(&value.as_str().map_or_else(|| value.to_string(), str::to_owned))
}

fn print(rows: &[Row], json: bool) {
    if json {
        return say!("{:#}", json!(rows));
    }
    let lines: Vec<_> =
        rows.iter().map(|row| format!("{}: {}", harmless(&row.key), text_of(&row.value))).collect();
    let width =
        lines.iter().map(String::len).filter(|width| *width <= 60).max().unwrap_or_default();
    for (line, row) in lines.iter().zip(rows) {
        say!("{line:width$}  # {}", row.source);
    }
}
