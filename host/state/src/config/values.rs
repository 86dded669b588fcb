//! Reads a value in the forms in which people write it. Each error says what was expected.

use globset::Glob;
use serde::de::DeserializeOwned;
use serde_json::Value;
use trw_manifest::BadName;

pub(super) fn name<T: std::str::FromStr<Err = BadName>>(text: &str) -> Result<T, String> {
    text.to_lowercase().parse().map_err(|error: BadName| error.to_string())
}

pub(super) fn word<T: DeserializeOwned>(value: &Value) -> Result<T, String> {
    let text = value.as_str().map_or_else(|| value.to_string(), |text| text.trim().to_owned());
    let text: String = text.to_lowercase().replace('-', "_").chars().take(80).collect();
    serde_json::from_value(text.into())
        .map_err(|error| error.to_string().replace("variant", "value"))
}

pub(super) fn flag(value: &Value) -> Result<bool, String> {
    match word::<String>(value)?.as_str() {
        "true" | "yes" | "on" | "1" => Ok(true),
        "false" | "no" | "off" | "0" => Ok(false),
        _ => Err("expected true or false".into()),
    }
}

pub(super) fn positive(value: &Value, most: f64) -> Result<f64, String> {
    let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok());
    number
        .filter(|number| *number > 0.0 && *number <= most)
        .ok_or_else(|| format!("expected a number above 0 and at most {most}"))
}

/// A YAML list, or one text with commas as a variable gives it.
pub(super) fn list<T>(
    value: &Value,
    item: fn(&str) -> Result<T, String>,
) -> Result<Vec<T>, String> {
    const EXPECTED: &str = "expected a list of names, such as [a, b]";
    match value {
        Value::Array(items) => {
            items.iter().map(|text| item(text.as_str().ok_or(EXPECTED)?.trim())).collect()
        }
        Value::String(text) => {
            text.split(',').map(str::trim).filter(|text| !text.is_empty()).map(item).collect()
        }
        _ => Err(EXPECTED.into()),
    }
}

pub(super) fn glob(text: &str) -> Result<Glob, String> {
    // `-name` for `- name`, or two names with no comma, would otherwise deny nothing in silence.
    let fits = |c: char| {
        c.is_ascii_alphanumeric() || "_*?[]{},!".contains(c) || (c == '-' && text.contains('['))
    };
    if text.is_empty() || !text.chars().all(fits) {
        return Err(format!(
            "{text:?} can match no tool; write a name or a glob such as \"trw_code_*\""
        ));
    }
    Glob::new(&text.to_lowercase()).map_err(|error| error.to_string())
}

pub(super) fn inner_folder(value: &Value) -> Result<String, String> {
    let text = value.as_str().ok_or("expected a path")?.trim();
    let parts: Vec<_> = text.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect();
    let leaves = text.starts_with(['/', '\\', '~']) || text.contains(':') || parts.contains(&"..");
    if leaves || parts.is_empty() || parts.iter().any(|part| part.eq_ignore_ascii_case(".git")) {
        return Err("expected a folder inside the workspace, as a relative path".into());
    }
    Ok(parts.join("/"))
}

/// YAML takes a bare `8080` or `true` for something else than text.
pub(super) fn text(value: &Value) -> Result<String, String> {
    match value {
        Value::String(text) if !text.contains('\0') => Ok(text.clone()),
        Value::Number(_) | Value::Bool(_) => Ok(value.to_string()),
        _ => Err("expected a text".into()),
    }
}

/// A list whose items may hold commas and spaces.
pub(super) fn texts(value: &Value) -> Result<Vec<String>, String> {
    value.as_array().ok_or("expected a list, such as [a, b]")?.iter().map(text).collect()
}
