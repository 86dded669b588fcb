//! Learnings as CSV. A cell that a spreadsheet would run as a formula gets a leading apostrophe,
//! which reading takes off again.

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;
use trw_manifest::Object;
use trw_state::learnings::Learning;

const COLUMNS: [&str; 12] = [
    "id",
    "summary",
    "detail",
    "tags",
    "impact",
    "status",
    "type",
    "confidence",
    "evidence",
    "supersedes",
    "created",
    "updated",
];

const END: &str = "\0";

/// What stands between the items of a list. The Python server's tags have semicolons too.
fn separator(column: &str) -> Option<&'static str> {
    match column {
        "tags" | "supersedes" => Some(";"),
        "evidence" => Some("\n"),
        _ => None,
    }
}

/// Also true of text that looks as if it had been protected, so that reading is exact.
fn needs_protection(cell: &str) -> bool {
    let cell = cell.trim_start_matches('\'');
    cell.starts_with(['\t', '\r', '\n'])
        || cell.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
}

pub(super) fn write<'a>(learnings: impl Iterator<Item = &'a Learning>) -> Result<Vec<u8>> {
    // Always quoted, or where the list separator is a semicolon, `a;=b` would become two cells.
    let mut csv =
        csv::WriterBuilder::new().quote_style(csv::QuoteStyle::Always).from_writer(Vec::new());
    csv.write_record(COLUMNS)?;
    for learning in learnings {
        let learning = serde_json::to_value(learning)?;
        csv.write_record(COLUMNS.map(|column| {
            let cell = match &learning[column] {
                Value::Null => String::new(),
                Value::String(text) => text.clone(),
                Value::Array(items) => items
                    .iter()
                    .filter_map(Value::as_str)
                    .collect::<Vec<_>>()
                    .join(separator(column).unwrap_or(" ")),
                number => number.to_string(),
            };
            if needs_protection(&cell) { format!("'{cell}") } else { cell }
        }))?;
    }
    Ok(csv.into_inner()?)
}

/// Each record with the line that it starts on.
pub(super) fn read(text: &str) -> Result<Vec<(String, Object)>> {
    // The parser lets an open quote run to the end of the text. Then this last line is swallowed.
    let text = format!("{text}\n{END}");
    let readers = [b',', b';', b'\t'].map(|delimiter| {
        let mut reader = csv::ReaderBuilder::new()
            .delimiter(delimiter)
            .flexible(true)
            .from_reader(text.as_bytes());
        let names = reader
            .headers()
            .into_iter()
            .flatten()
            .map(|name| name.trim().to_lowercase())
            .collect::<Vec<_>>();
        (names, reader)
    });
    let (columns, reader) = readers
        .into_iter()
        .find(|(names, _)| names.iter().any(|name| name == "summary"))
        .context("it is neither JSON nor CSV whose first line names a `summary` column")?;
    let mut records = Vec::new();
    for row in reader.into_records() {
        let row = row?;
        let line = row.position().map_or(0, csv::Position::line);
        if row.iter().eq([END]) {
            break;
        }
        ensure!(
            !row.iter().any(|cell| cell.ends_with(END)),
            "a quote in the row at line {line} is never closed"
        );
        let filled = row.iter().enumerate().filter(|(_, cell)| !cell.is_empty());
        let mut record = Object::new();
        for (at, cell) in filled {
            match columns.get(at).filter(|column| !column.is_empty()) {
                Some(column) => drop(record.insert(column.clone(), value_of(column, cell))),
                None if cell.trim().is_empty() => {}
                None => bail!("line {line} has a cell under no column name; is a quote missing?"),
            }
        }
        if row.iter().any(|cell| !cell.trim().is_empty()) {
            records.push((format!("line {line}"), record));
        }
    }
    Ok(records)
}

fn value_of(column: &str, cell: &str) -> Value {
    let cell = cell.strip_prefix('\'').filter(|rest| needs_protection(rest)).unwrap_or(cell);
    match separator(column) {
        Some(separator) => {
            cell.split(separator).map(str::trim).filter(|item| !item.is_empty()).collect()
        }
        // Many spreadsheets save a decimal comma, and no impact has thousands.
        None if column == "impact" => cell
            .trim()
            .replace(',', ".")
            .parse::<f64>()
            .ok()
            .filter(|number| number.is_finite())
            .map_or(cell.into(), Value::from),
        None => cell.into(),
    }
}
