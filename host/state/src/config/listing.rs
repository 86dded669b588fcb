//! The values in effect, each with the layer that set it.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Value, json};

use super::{Config, KEYS, Setting};

#[derive(Debug, Clone, Serialize)]
pub struct Row {
    pub key: String,
    pub value: Value,
    /// `default`, or a file and line, a variable or a flag.
    pub source: String,
}

/// A pack's settings, a command's line and ssh's options may hold passwords.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Secrecy {
    Hidden,
    Shown,
}

impl Config {
    /// Sorted by dotted key.
    pub fn rows(&self, secrecy: Secrecy) -> Vec<Row> {
        let defaults = KEYS
            .iter()
            .filter_map(|key| Some((key.name, (key.fixed_default()?, "default".to_owned()))));
        let mut winners: BTreeMap<_, _> = defaults.collect();
        let (mut denied, mut deniers) = (Vec::new(), Vec::new());
        for (key, entry) in self.entries() {
            let place = entry.place.to_string();
            let winner = match &entry.setting {
                Setting::DenyTools(globs) => {
                    denied.extend(globs.iter().map(globset::Glob::glob));
                    deniers.push(place);
                    (json!(denied), deniers.join(", "))
                }
                Setting::PackSetting(..) if secrecy == Secrecy::Hidden => {
                    (json!("(hidden)"), place)
                }
                setting => (normal_form(setting).unwrap_or_else(|| entry.value.clone()), place),
            };
            winners.insert(key, winner);
        }
        let mut rows = Vec::new();
        for (key, (value, source)) in winners {
            flatten(key.to_owned(), value, &mut |key, value| {
                let is_secret = secrecy == Secrecy::Hidden
                    && (key.ends_with(".run") || key.ends_with(".ssh_options"));
                rows.push(Row {
                    key,
                    value: if is_secret { json!("(hidden)") } else { value },
                    source: source.clone(),
                });
            });
        }
        rows
    }

    /// The same values, nested as in the file.
    pub fn to_public_json(&self) -> Value {
        let mut all = json!({});
        for row in self.rows(Secrecy::Hidden) {
            *row.key.split('.').fold(&mut all, |parent, name| &mut parent[name]) = row.value;
        }
        all
    }
}

/// What the value was taken to mean, where people write it in several ways.
fn normal_form(setting: &Setting) -> Option<Value> {
    Some(match setting {
        Setting::ResolutionMode(mode) => json!(mode),
        Setting::GateMode(mode) | Setting::GateModeFor(_, mode) => json!(mode),
        Setting::ReviewMode(mode) => json!(mode),
        Setting::TaskPacks(_, packs) => json!(packs),
        Setting::PackEnabled(_, is_on) | Setting::BackupBeforePush(is_on) => json!(is_on),
        Setting::Shared(_, value) => value.clone(),
        Setting::PackMemory(_, mb) => json!(mb),
        Setting::PackTimeout(_, number)
        | Setting::PinTtlHours(number)
        | Setting::StalenessHours(number)
        | Setting::StalenessGraceHours(number) => serde_json::from_str(&number.to_string()).ok()?,
        _ => return None,
    })
}

fn flatten(key: String, value: Value, emit: &mut impl FnMut(String, Value)) {
    match value {
        Value::Object(members) if key.starts_with("environments.") && !members.is_empty() => {
            members
                .into_iter()
                .for_each(|(name, value)| flatten(format!("{key}.{name}"), value, emit));
        }
        value => emit(key, value),
    }
}
