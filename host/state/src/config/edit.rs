//! Sets one key in a config file, and leaves the other lines and the comments as they are.

use serde_json::{Value, json};
use yaml_edit::{Mapping, YamlFile, YamlNode};

use super::layer::{Layer, within};
use super::problem::FILE;
use crate::folder::LOCK_PATIENCE;
use crate::{Error, Folder, Project, Result, UserDirs, yaml};

/// A config file's text before and after a change.
#[derive(Debug, Clone)]
pub struct Edit {
    pub before: String,
    pub after: String,
}

impl Project {
    /// What setting `key` would make of `.trw/config.yaml`. A null removes the key.
    pub fn config_edit(&self, key: &str, value: &Value) -> Result<Edit> {
        Edit::of(&self.folder, FILE, key, value)
    }

    pub fn set_config(&self, key: &str, value: &Value) -> Result<Edit> {
        self.config_edit(key, value)?;
        let _alone = self.for_writing()?.lock(".trw/runtime/config.lock", LOCK_PATIENCE)?;
        let edit = self.config_edit(key, value)?;
        self.folder.replace(FILE, edit.after.as_bytes()).map(|()| edit)
    }
}

impl UserDirs {
    pub fn set_config(&self, key: &str, value: &Value) -> Result<()> {
        // The user's file is often a link into their dotfiles.
        let real = dunce::canonicalize(self.home.join(FILE)).ok();
        let real =
            real.as_deref().and_then(|real| Some((real.parent()?, real.file_name()?.to_str()?)));
        let (root, path) = real.unwrap_or((&self.home, FILE));
        let folder = Folder::existing(root.to_owned());
        folder.replace(path, Edit::of(&folder, path, key, value)?.after.as_bytes())
    }
}

impl Edit {
    fn of(folder: &Folder, file: &str, key: &str, value: &Value) -> Result<Self> {
        let bytes = folder.read(file, yaml::MAX_BYTES)?.unwrap_or_default();
        let before =
            String::from_utf8(bytes).map_err(|_| Error::malformed(file, "it is not UTF-8"))?;
        let mut data = data_of(&before).map_err(|error| Error::malformed(file, error))?;
        let path = path_in(&data, key);
        if path.len() > 8 || path.iter().any(|name| name.is_empty()) {
            return Err(Error::Invalid(format!(
                "{key:.80?} is not a key; `trw-mcp config list` shows some."
            )));
        }
        put(&mut data, &path, value);
        let after = rewritten(&before, &path, value)
            .filter(|after| data_of(after).is_ok_and(|read| same(&read, &data)));
        let after = after.ok_or_else(|| {
            Error::Invalid(format!(
                "{key} cannot be set without changing more of {file}; edit the file."
            ))
        })?;
        objection(&before, &after, key)
            .map_or(Ok(Self { before, after }), |why| Err(Error::Invalid(why)))
    }
}

fn data_of(text: &str) -> std::result::Result<Value, yaml::YamlError> {
    Ok(Value::Object(yaml::parse::<Option<_>>(text.as_bytes())?.unwrap_or_default()))
}

/// The file may itself use dotted keys, and then that line is the one to change.
fn path_in<'a>(mut data: &Value, mut key: &'a str) -> Vec<&'a str> {
    let mut path = Vec::new();
    loop {
        let ends = || key.match_indices('.').map(|(end, _)| end).chain([key.len()]);
        let end = ends()
            .rfind(|end| data.get(&key[..*end]).is_some())
            .or_else(|| ends().next())
            .expect("never empty");
        path.push(&key[..end]);
        let Some(rest) = key.get(end + 1..) else { return path };
        (data, key) = (&data[&key[..end]], rest);
    }
}

fn put(data: &mut Value, path: &[&str], value: &Value) {
    let Some((name, rest)) = path.split_first() else { return data.clone_from(value) };
    if !data.is_object() {
        *data = json!({});
    }
    put(&mut data[name], rest, value);
}

/// A key without a value, and a mapping of nothing else, count as absent.
fn same(one: &Value, other: &Value) -> bool {
    let is_void = |value: &Value| value.is_null() || value.is_object();
    let mut names =
        [one, other].into_iter().filter_map(Value::as_object).flat_map(|members| members.keys());
    if is_void(one) && is_void(other) {
        names.all(|name| same(&one[name], &other[name]))
    } else {
        one == other
    }
}

fn rewritten(before: &str, path: &[&str], value: &Value) -> Option<String> {
    let body = before.trim_start_matches('\u{feff}');
    let text = body.replace("\r\n", "\n");
    let file: YamlFile = text.parse().ok()?;
    let root = file.document().and_then(|document| document.as_mapping());
    let nested =
        |path: &[&str]| path.iter().rev().fold(value.clone(), |inner, name| json!({*name: inner}));
    let after = match root.filter(|root| root.is_flow_style() || root.get(path[0]).is_some()) {
        None if value.is_null() => text,
        None if text.is_empty() || text.ends_with('\n') => text + &yaml::to_yaml(&nested(path)),
        None => text + "\n" + &yaml::to_yaml(&nested(path)),
        Some(root) => {
            let (mapping, [name, rest @ ..]) = deepest(root, path) else { return None };
            match (value, rest) {
                (Value::Null, []) => drop(mapping.remove(*name)),
                (Value::Null, _) => {}
                _ => mapping.set(*name, flow_node(&nested(rest))?),
            }
            with_lost_comments(&text, file.to_string())?
        }
    };
    let after = if body.contains("\r\n") { after.replace('\n', "\r\n") } else { after };
    Some(before[..before.len() - body.len()].to_owned() + &after)
}

/// Comments inside a value that was replaced move to just before its line.
fn with_lost_comments(before: &str, after: String) -> Option<String> {
    let comments = |text: &str| {
        Some(
            text.parse::<YamlFile>()
                .ok()?
                .comments()
                .map(|comment| comment.text().to_owned())
                .collect::<Vec<_>>(),
        )
    };
    let mut lost = comments(before)?;
    for kept in comments(&after)? {
        lost.iter().position(|comment| *comment == kept).map(|at| lost.remove(at));
    }
    let same = before
        .split_inclusive('\n')
        .zip(after.split_inclusive('\n'))
        .take_while(|(old, new)| old == new);
    let (start, rest) = after.split_at(same.map(|(line, _)| line.len()).sum());
    let indent = &rest[..rest.len() - rest.trim_start_matches(' ').len()];
    Some(lost.iter().fold(start.to_owned(), |text, comment| text + indent + comment + "\n") + rest)
}

/// The innermost mapping on the path, and what is left of the path there.
fn deepest<'a, 'b>(mapping: Mapping, path: &'a [&'b str]) -> (Mapping, &'a [&'b str]) {
    match mapping.get_mapping(path[0]).filter(|_| path.len() > 1) {
        Some(inner) => deepest(inner, &path[1..]),
        None => (mapping, path),
    }
}

/// On one line, which suits a place at any depth and in either style.
fn flow_node(value: &Value) -> Option<YamlNode> {
    let list = yaml::to_yaml(&serde_saphyr::FlowSeq([value]));
    list.parse::<yaml_edit::Document>().ok()?.as_sequence()?.get(0)
}

/// Why the server would not take the key as it now stands.
fn objection(before: &str, after: &str, key: &str) -> Option<String> {
    let [before, after] =
        [before, after].map(|text| Layer::of_file(FILE, Ok(Some(text.into())), None));
    let is_near = |other: &str| within(key, other) || within(other, key);
    if after.inert.iter().any(|inert| is_near(inert)) {
        return Some(format!("{key} is a key of the Python server that means nothing here."));
    }
    let problem = after.problems.iter().find(|problem| {
        problem.key.as_deref().is_some_and(is_near)
            || before
                .problems
                .iter()
                .all(|old| (&old.key, &old.message) != (&problem.key, &problem.message))
    })?;
    Some(format!("{}: {}", problem.key.as_deref().unwrap_or(key), problem.message))
}
