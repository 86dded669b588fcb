//! The files under `.trw/learnings/entries/`.

use serde_json::Value;
use trw_manifest::Object;

use super::{Learning, Record};
use crate::{Error, Folder, Result, yaml};

pub(super) const ENTRIES: &str = ".trw/learnings/entries";

pub(super) fn path_of(name: &str) -> String {
    format!("{ENTRIES}/{name}")
}

/// Editors and macOS leave hidden files with the same ending.
pub(super) fn is_entry(name: &str) -> bool {
    !name.starts_with('.') && (name.ends_with(".yaml") || name.ends_with(".yml"))
}

pub(super) fn names(folder: &Folder) -> Result<Vec<String>> {
    let mut names = folder.names(ENTRIES)?;
    names.retain(|name| is_entry(name));
    Ok(names)
}

pub(super) fn read(folder: &Folder, name: &str) -> Result<Vec<u8>> {
    let path = path_of(name);
    folder.read(&path, yaml::MAX_BYTES)?.ok_or(Error::NotFound { path })
}

pub(super) fn parse(name: &str, bytes: &[u8]) -> Result<Record> {
    let malformed = |reason: String| Error::malformed(&path_of(name), reason);
    // Some conflicts still parse, as one text holding both sides.
    if let Some(line) =
        bytes.split(|byte| *byte == b'\n').position(|line| line.starts_with(b"<<<<<<<"))
    {
        return Err(malformed(format!("it has a merge conflict marker at line {}", line + 1)));
    }
    let mut record: Object = yaml::parse(bytes).map_err(|error| malformed(error.to_string()))?;
    keep_numbers_as_typed(&mut record, bytes);
    let learning = Learning::from_record(&record).map_err(malformed)?;
    Ok((record, learning))
}

/// The tag `3.10` is not the number 3.1. Asked for text, the parser gives a scalar as it was typed.
fn keep_numbers_as_typed(record: &mut Object, bytes: &[u8]) {
    macro_rules! reread {
        ($($field:ident),*) => {$({
            #[derive(serde::Deserialize)]
            struct Only<T> {
                $field: T,
            }
            match record.get_mut(stringify!($field)) {
                Some(value @ Value::Number(_)) => {
                    yaml::parse::<Only<String>>(bytes).into_iter().for_each(|typed| *value = typed.$field.into());
                }
                Some(Value::Array(items)) if items.iter().any(Value::is_number) => {
                    let typed = yaml::parse::<Only<Vec<String>>>(bytes);
                    typed.into_iter().for_each(|typed| *items = typed.$field.into_iter().map(Value::from).collect());
                }
                _ => {}
            }
        })*};
    }
    reread!(id, summary, detail, tags, evidence, supersedes);
}

/// The ids on the `id:` lines of a file that does not parse.
pub(super) fn claimed_ids(folder: &Folder, name: &str) -> Vec<String> {
    let bytes = read(folder, name).unwrap_or_default();
    let text = String::from_utf8_lossy(yaml::without_bom(&bytes));
    text.lines()
        .filter_map(|line| line.strip_prefix("id:"))
        .map(|id| id.trim_matches([' ', '"', '\'']).to_owned())
        .collect()
}

/// `<date>-<summary>-<id>.yaml`: unique on a case-blind disk, and the same on every machine.
pub(super) fn name_for(learning: &Learning) -> String {
    let slug = |text: &str, most: usize| {
        let words =
            text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let slug: String = words.collect::<Vec<_>>().join("-").chars().take(most).collect();
        slug.trim_end_matches('-').to_owned()
    };
    let id = &learning.id;
    let is_ours = id.strip_prefix("L-").is_some_and(|hex| {
        hex.len() == 12 && hex.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
    });
    let parts = [
        learning.created_on().map(|date| date.to_string()).unwrap_or_default(),
        slug(&learning.summary, 40).to_lowercase(),
        slug(id, 40),
        // The Python server's ids can differ in case alone.
        if is_ours { String::new() } else { blake3::hash(id.as_bytes()).to_hex()[..8].to_owned() },
    ];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("-") + ".yaml"
}
