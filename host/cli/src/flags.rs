//! Flags from a schema, for a tool's arguments and a pack's settings. Values stay text here: the
//! kernel reads them as it reads those of a client that quotes everything.

use clap::builder::{PossibleValuesParser, ValueParser};
use clap::{Arg, ArgAction, ArgMatches};
use serde_json::Value;
use trw_kernel::flag_of;
use trw_manifest::Object;

/// Each property that has a flag, with that flag. Of two that would share one, the first has it.
fn flagged(schema: &Object) -> Vec<(&String, &Value, String)> {
    let mut all: Vec<(_, _, String)> = Vec::new();
    for (name, property) in
        schema.get("properties").and_then(Value::as_object).into_iter().flatten()
    {
        all.extend(
            flag_of(name)
                .filter(|flag| all.iter().all(|(.., other)| other != flag))
                .map(|flag| (name, property, flag)),
        );
    }
    all
}

pub(crate) fn is_required(schema: &Object, name: &str) -> bool {
    schema
        .get("required")
        .and_then(Value::as_array)
        .is_some_and(|names| names.iter().any(|other| other == name))
}

/// None is required of clap, because `--args` may give it.
pub(crate) fn of_schema(schema: &Object, id_prefix: &str) -> impl Iterator<Item = Arg> {
    flagged(schema).into_iter().map(move |(name, property, flag)| {
        let kind = property["type"].as_str().unwrap_or("json");
        let notes = [
            property["description"].as_str().map(crate::commands::harmless),
            is_required(schema, name).then(|| "[required]".into()),
            property.get("default").map(|default| format!("[default: {default}]")),
            (kind == "array").then(|| "[repeat it, or give a JSON list]".into()),
        ];
        let arg = Arg::new(format!("{id_prefix}{name}"))
            .long(flag)
            .help(notes.into_iter().flatten().collect::<Vec<_>>().join(" "));
        let choices = property["enum"].as_array().and_then(|all| {
            all.iter().map(|one| one.as_str().map(String::from)).collect::<Option<Vec<_>>>()
        });
        let arg = arg
            .value_parser(
                choices.map_or(ValueParser::string(), |all| PossibleValuesParser::new(all).into()),
            )
            .ignore_case(true);
        match kind {
            // A setting's flag may stand before a command, which must not be taken for its value.
            "boolean" => arg
                .value_name("BOOL")
                .num_args(0..=1)
                .default_missing_value("true")
                .require_equals(!id_prefix.is_empty()),
            "array" => arg.value_name("ITEM").action(ArgAction::Append),
            "string" => arg.value_name("TEXT"),
            "integer" | "number" => arg.value_name("NUMBER").allow_negative_numbers(true),
            _ => arg.value_name("JSON"),
        }
    })
}

/// The values that were given, each with its property's name and its flag.
pub(crate) fn given(
    schema: &Object,
    id_prefix: &str,
    matches: &ArgMatches,
) -> Vec<(String, String, Value)> {
    let values = flagged(schema).into_iter().filter_map(|(name, property, flag)| {
        let texts: Vec<_> =
            matches.try_get_many::<String>(&format!("{id_prefix}{name}")).ok()??.collect();
        let parsed = |text: &str| serde_json::from_str::<Value>(text).ok();
        let value_of = |schema: &Value, text: &str| {
            parsed(text).filter(|_| schema.get("type").is_none()).unwrap_or_else(|| text.into())
        };
        let value = match parsed(texts[0]) {
            _ if property["type"] != "array" => value_of(property, texts[0]),
            Some(list) if list.is_array() && texts.len() == 1 => list,
            _ => texts.iter().map(|text| value_of(&property["items"], text)).collect(),
        };
        Some((name.clone(), flag, value))
    });
    values.collect()
}
