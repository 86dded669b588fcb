//! One source of config. A bad value costs that key alone.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::document::Node;
use super::keys::{self, Setting};
use super::{Place, Problem};
use crate::yaml::{self, YamlError};
use crate::{Result, nearest};

#[derive(Debug, Clone, PartialEq)]
pub struct Entry {
    pub setting: Setting,
    /// As it was written.
    pub value: Value,
    pub place: Place,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Layer {
    /// By dotted key.
    pub(super) entries: BTreeMap<String, Entry>,
    pub(super) problems: Vec<Problem>,
    pub(super) inert: Vec<String>,
    /// Keys whose value was bad; the empty key stands for the whole file.
    faulty: BTreeSet<String>,
    /// A guard is faulty and has never had a good value in this process.
    pub(super) unguarded: bool,
}

impl Layer {
    /// `last` is what the same file gave before; its values stand in for those that are now bad.
    pub(super) fn of_file(
        file: &str,
        content: Result<Option<Vec<u8>>>,
        last: Option<&Self>,
    ) -> Self {
        let mut layer = Self::default();
        let mut place = Place { file: file.to_owned(), line: None };
        let document = content
            .map_err(|error| YamlError { line: None, message: error.to_string() })
            .and_then(|bytes| yaml::parse::<Option<Node>>(&bytes.unwrap_or_default()));
        match document {
            Ok(None) => {}
            Ok(Some(node)) => layer.add(&[], node, &place),
            Err(error) => {
                place.line = error.line;
                layer.fault("", &place, error.message);
            }
        }
        layer.fall_back_on(last);
        layer
    }

    /// From `(source, key, text)`, as variables and flags give them.
    pub(super) fn of_texts(texts: impl Iterator<Item = (String, String, String)>) -> Self {
        let mut layer = Self::default();
        for (source, key, text) in texts {
            let place = Place { file: source, line: None };
            let structured = text.trim_start().starts_with(['[', '{']);
            match if structured {
                yaml::parse(text.as_bytes())
            } else {
                Ok(Node::Other(text.into()))
            } {
                Ok(node) => layer.add(&key.split('.').collect::<Vec<_>>(), node, &place),
                Err(error) => layer.fault(&key, &place, error.message),
            }
        }
        layer.fall_back_on(None);
        layer
    }

    fn add(&mut self, path: &[&str], node: Node, place: &Place) {
        let key = path.join(".");
        match (keys::section(path), node) {
            (section, Node::Other(Value::Null))
                if section.is_some() || keys::parse(path, &Value::Null) != Ok(None) => {}
            (Some(_), Node::Mapping(members)) => {
                for member in members {
                    let path: Vec<_> = path.iter().copied().chain(member.key.split('.')).collect();
                    self.add(
                        &path,
                        member.value,
                        &Place { line: Some(member.line), ..place.clone() },
                    );
                }
            }
            (Some(_), Node::Other(_)) => {
                self.fault(&key, place, "expected lines of the form `key: value`")
            }
            (None, node) => {
                let value = node.into_value();
                match keys::parse(path, &value) {
                    Ok(Some(setting)) => {
                        self.entries.insert(key, Entry { setting, value, place: place.clone() });
                    }
                    Ok(None)
                        if value.as_object().is_some_and(|inner| {
                            keys::GUARDS.iter().any(|guard| inner.contains_key(*guard))
                        }) =>
                    {
                        self.fault("", place, format!("a top-level key is indented under {key}"));
                    }
                    Ok(None) => self.unknown(path, place),
                    Err(reason) => self.fault(&key, place, reason),
                }
            }
        }
    }

    fn unknown(&mut self, path: &[&str], place: &Place) {
        let key = path.join(".");
        if keys::INERT.contains(&path[0]) {
            return self.inert.push(key);
        }
        if keys::SECRETS.contains(&key.as_str()) {
            let message = "a key in this file is not used, and may have been committed: remove it and rotate it";
            return self.problems.push(Problem::at(place, &key, message));
        }
        let (depth, known) = (0..path.len())
            .rev()
            .find_map(|depth| Some((depth, keys::section(&path[..depth])?)))
            .expect("the top level is a section");
        let message = match nearest(path[depth], known.iter().copied()) {
            Some(name) => format!("unknown key; did you mean {name}?"),
            None => format!("unknown key; the keys here are {}", known.join(", ")),
        };
        // `enable: false` was meant to switch a pack off.
        if depth > 0 {
            self.faulty.insert(path[..depth].join("."));
        }
        self.problems.push(Problem::at(place, &key, message));
    }

    fn fault(&mut self, key: &str, place: &Place, message: impl Into<String>) {
        let problem = Problem::at(place, key, message);
        self.problems.push(Problem { key: problem.key.filter(|key| !key.is_empty()), ..problem });
        self.faulty.insert(key.to_owned());
    }

    pub(super) fn has_faulty_guard(&self) -> bool {
        self.faulty
            .iter()
            .any(|key| key.is_empty() || keys::GUARDS.iter().any(|guard| within(key, guard)))
    }

    fn fall_back_on(&mut self, last: Option<&Self>) {
        self.unguarded = self.has_faulty_guard() && last.is_none_or(|last| last.unguarded);
        for (key, entry) in last.iter().flat_map(|last| &last.entries) {
            if self.faulty.iter().any(|faulty| within(key, faulty)) {
                self.entries.entry(key.clone()).or_insert_with(|| entry.clone());
            }
        }
    }
}

pub(super) fn within(key: &str, section: &str) -> bool {
    section.is_empty()
        || key.strip_prefix(section).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}
