//! Edits one entry of a TOML file, and leaves the rest as written.

use anyhow::{Context, Result, anyhow};
use serde_json::Value;
use toml_edit::{DocumentMut, Item, Table, TableLike};
use trw_instructions::{appended, newline_of};

pub(crate) fn parse(text: &str) -> Result<Value> {
    // The library's own message quotes the line, which may hold another server's key.
    toml_edit::de::from_str(text).map_err(|error| {
        let line = text.as_bytes()[..error.span().map_or(0, |span| span.start)]
            .split(|byte| *byte == b'\n')
            .count();
        anyhow!("{} on line {line}", error.message())
    })
}

pub(crate) fn with_entry(
    text: &str,
    section: &str,
    name: &str,
    entry: Option<&Value>,
) -> Result<String> {
    let mut document: DocumentMut = text.parse()?;
    if let Some(entry) = entry
        && document.get(section).and_then(|servers| servers.get(name)).is_none()
    {
        // toml_edit may reorder dotted keys, so a new table is appended as text where TOML allows.
        let mut table = Table::new();
        fill(&mut table, entry)?;
        let extended = appended(text, &format!("[{section}.{name}]\n{table}"));
        if parse(&extended).is_ok() {
            return Ok(extended);
        }
    }
    let servers = document
        .get_mut(section)
        .and_then(Item::as_table_like_mut)
        .context("its servers are not a table")?;
    match entry {
        Some(entry) => {
            let table =
                servers.entry(name).or_insert(toml_edit::value(toml_edit::InlineTable::new()));
            fill(table.as_table_like_mut().context("our entry is not a table")?, entry)?;
        }
        None => {
            // The comments above a table belong to it, and are the user's.
            let removed = servers.remove(name);
            let above = removed
                .as_ref()
                .and_then(Item::as_table)
                .and_then(|table| table.decor().prefix()?.as_str());
            if let Some(comments) = above.filter(|above| above.contains('#')) {
                document.set_trailing(format!(
                    "{comments}{}",
                    document.trailing().as_str().unwrap_or_default()
                ));
            }
        }
    }
    Ok(document.to_string().replace("\r\n", "\n").replace('\n', newline_of(text)))
}

/// Touches only the keys that differ.
fn fill(table: &mut dyn TableLike, entry: &Value) -> Result<()> {
    let wanted = toml_edit::ser::to_document(entry)?;
    let old: Vec<_> = table.iter().map(|(key, _)| key.to_owned()).collect();
    for key in old.iter().filter(|key| !wanted.contains_key(key)) {
        table.remove(key);
    }
    for (key, item) in wanted.iter() {
        let as_json = |item: &Item| {
            item.clone().into_value().ok().and_then(|value| parse(&format!("value = {value}")).ok())
        };
        match (table.get_mut(key), item.as_value()) {
            (Some(old), _) if as_json(old) == as_json(item) => {}
            // In place, and with its decor, so that the comments above and beside it stay.
            (Some(Item::Value(old)), Some(new)) => {
                let decor = old.decor().clone();
                *old = new.clone();
                *old.decor_mut() = decor;
            }
            _ => drop(table.insert(key, item.clone())),
        }
    }
    Ok(())
}
