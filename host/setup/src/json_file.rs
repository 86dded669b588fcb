//! Edits one entry of a JSON or JSONC file, and leaves the rest as written.

use anyhow::{Context, Result};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstRootNode};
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
        (Some(old), Some(entry)) => fill(&old.object_value_or_set(), entry),
        (None, Some(entry)) => drop(servers.append(name, input(entry))),
        (Some(old), None) => old.remove(),
        (None, None) => {}
    }
    if let Some(empty) = root.get(section).filter(|_| prune && servers.properties().is_empty()) {
        empty.remove();
    }
    Ok(tree.to_string())
}

/// Touches only the members that differ, so the comments between them stay.
fn fill(object: &CstObject, entry: &Value) {
    for member in object.properties() {
        if member
            .name()
            .and_then(|name| name.decoded_value().ok())
            .is_none_or(|name| entry.get(name).is_none())
        {
            member.remove();
        }
    }
    for (key, value) in entry.as_object().into_iter().flatten() {
        match object.get(key) {
            None => drop(object.append(key, input(value))),
            Some(old)
                if old.value().and_then(|old| old.to_serde_value()).as_ref() != Some(value) =>
            {
                old.set_value(input(value))
            }
            Some(_) => {}
        }
    }
}

/// Without each list item whose `command` is unwanted, or whose `hooks` all are.
pub(crate) fn without_hooks(text: &str, is_unwanted: &dyn Fn(&str) -> bool) -> Result<String> {
    fn goes(item: &Value, is_unwanted: &dyn Fn(&str) -> bool) -> bool {
        item["command"].as_str().is_some_and(is_unwanted)
            || item["hooks"].as_array().is_some_and(|hooks| {
                !hooks.is_empty() && hooks.iter().all(|hook| goes(hook, is_unwanted))
            })
    }
    fn prune(node: &CstNode, is_unwanted: &dyn Fn(&str) -> bool) {
        let members = node.as_object().into_iter().flat_map(|object| object.properties());
        members.filter_map(|member| member.value()).for_each(|value| prune(&value, is_unwanted));
        for item in node.as_array().into_iter().flat_map(|list| list.elements()) {
            if item.to_serde_value().is_some_and(|item| goes(&item, is_unwanted)) {
                item.remove()
            } else {
                prune(&item, is_unwanted)
            }
        }
    }
    let tree = tree(text, Dialect::CommentsAndCommas)?;
    tree.value().iter().for_each(|root| prune(root, is_unwanted));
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
