//! Edits one entry of a JSON or JSONC file, and leaves the rest as written.

use anyhow::{Context, Result};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstRootNode};
use serde_json::Value;

/// As much as the client takes. Given more, it loads no server at all.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Dialect {
    Strict,
    Comments,
    CommentsAndCommas,
}

fn tree(text: &str, dialect: Dialect) -> Result<CstRootNode> {
    let options = ParseOptions {
        allow_comments: dialect != Dialect::Strict,
        allow_trailing_commas: dialect == Dialect::CommentsAndCommas,
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    };
    Ok(CstRootNode::parse(text, &options)?)
}

pub(crate) fn parse(text: &str, dialect: Dialect) -> Result<Value> {
    Ok(tree(text, dialect)?.to_serde_value().unwrap_or_else(|| serde_json::json!({})))
}

pub(crate) fn with_entry(
    text: &str,
    dialect: Dialect,
    section: &str,
    name: &str,
    entry: Option<&Value>,
    prune: bool,
) -> Result<String> {
    let tree = tree(text, dialect)?;
    let root = tree.object_value_or_create().context("it does not hold an object")?;
    let servers = root.object_value_or_create(section).context("its servers are not an object")?;
    match (servers.get(name), entry) {
        (Some(old), Some(entry)) => old.set_value(input(entry)),
        (None, Some(entry)) => drop(servers.append(name, input(entry))),
        (Some(old), None) => old.remove(),
        (None, None) => {}
    }
    if let Some(empty) = root.get(section).filter(|_| prune && servers.properties().is_empty()) {
        empty.remove();
    }
    Ok(tree.to_string())
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(members) => CstInputValue::Object(
            members.iter().map(|(key, member)| (key.clone(), input(member))).collect(),
        ),
    }
}
