//! Checks a call's arguments against its tool's schema, after mending what clients are known to
//! send in another form.

use jsonschema::error::ValidationErrorKind as Kind;
use jsonschema::{ValidationError, Validator};
use serde_json::Value;
use trw_manifest::{Object, RUN_ID_ARGUMENT};
use trw_state::nearest;
use trw_state::runs::RunId;

use crate::failure::Result;
use crate::text::{clip, some_of};
use crate::{Failure, Tool};

/// Gemini adds it to every schema, and forwards it.
const GEMINI_ARGUMENT: &str = "wait_for_previous";
/// The Python server's way to name a run.
const RUN_PATH_ARGUMENT: &str = "run_path";

pub(crate) fn compile(schema: &Object) -> std::result::Result<Validator, String> {
    // Validation runs outside the sandbox, so a pack's patterns get the engine that cannot backtrack.
    let options = jsonschema::options().with_pattern_options(jsonschema::PatternOptions::regex());
    options.build(&Value::Object(schema.clone())).map_err(|error| error.to_string())
}

/// Takes out the run that the call names. It comes first, because it decides the surface.
pub(crate) fn take_run_id(tool: &Tool, arguments: &mut Object) -> Result<Option<RunId>> {
    if !tool.takes(RUN_ID_ARGUMENT) {
        return Ok(None);
    }
    let packs_own = tool.pack().is_some() && tool.takes(RUN_PATH_ARGUMENT);
    let path = if packs_own { None } else { arguments.shift_remove(RUN_PATH_ARGUMENT) };
    let given = [arguments.shift_remove(RUN_ID_ARGUMENT), path].into_iter().flatten();
    let wrong = |reason: String| {
        Failure::invalid_arguments(reason).step("Pass the run_id that trw_init returned.")
    };
    let ids = given.filter(|value| !value.is_null() && value != "").map(|value| match value {
        Value::String(text) => RunId::from_path(&text).map_err(|error| wrong(error.to_string())),
        _ => Err(wrong("run_id must be a string.".into())),
    });
    match ids.collect::<Result<Vec<_>>>()?.as_slice() {
        [id, other] if id != other => Err(wrong("run_id and run_path name different runs.".into())),
        ids => Ok(ids.first().cloned()),
    }
}

pub(crate) fn check(tool: &Tool, mut arguments: Object) -> Result<Object> {
    if !tool.takes(GEMINI_ARGUMENT) {
        arguments.shift_remove(GEMINI_ARGUMENT);
    }
    mend_members(tool.accepted_schema(), &mut arguments);
    let validator = tool.validator.get_or_init(|| compile(tool.accepted_schema())).as_ref();
    let validator = validator.map_err(|error| {
        Failure::pack_failed(format!("The schema of {} is invalid: {error}", tool.name))
            .step("Tell the pack's author.")
    })?;
    let arguments = Value::Object(arguments);
    if !validator.is_valid(&arguments) {
        let mut faults: Vec<_> = validator.iter_errors(&arguments).take(20).collect();
        // A misspelt argument explains the missing one.
        faults.sort_by_key(|fault| !matches!(fault.kind(), Kind::AdditionalProperties { .. }));
        let faults: Vec<_> = faults.iter().take(3).map(|fault| describe(tool, fault)).collect();
        return Err(Failure::invalid_arguments(format!("{}: {}", tool.name, faults.join(" ")))
            .step(format!("It takes {}, where * means required.", outline(&tool.input_schema))));
    }
    let Value::Object(arguments) = arguments else { unreachable!() };
    Ok(arguments)
}

fn mend_members(schema: &Object, members: &mut Object) {
    let Some(properties) = schema.get("properties") else { return };
    members.retain(|name, value| {
        let Some(Value::Object(property)) = properties.get(name) else { return true };
        mend(property, value);
        // Models write null for an argument that they mean to leave out.
        !(value.is_null()
            && property.get("type").is_some_and(|kind| kind.is_string() && kind != "null"))
    });
}

/// Codex, OpenCode and Copilot forward `"5"` for an integer, and models quote objects and lists.
pub(crate) fn mend(schema: &Object, value: &mut Value) {
    let wanted = schema.get("type").and_then(Value::as_str).unwrap_or_default();
    if let Value::String(text) = value {
        let parsed = || serde_json::from_str::<Value>(text).ok();
        let mended = match wanted {
            "integer" | "number" => parsed().filter(Value::is_number),
            "boolean" => text.to_lowercase().parse().ok().map(Value::Bool),
            "object" => parsed()
                .or_else(|| trw_state::parse_yaml(text.as_bytes()).ok())
                .filter(Value::is_object),
            "array" => {
                parsed().filter(Value::is_array).or_else(|| Some(vec![text.as_str()].into()))
            }
            _ => schema.get("enum").and_then(Value::as_array).and_then(|choices| {
                let same = |choice: &&Value| {
                    choice.as_str().is_some_and(|choice| choice.eq_ignore_ascii_case(text))
                };
                choices
                    .iter()
                    .find(|choice| *choice == text)
                    .or_else(|| choices.iter().find(same))
                    .cloned()
            }),
        };
        if let Some(mended) = mended {
            *value = mended;
        }
    }
    match (value, schema.get("items")) {
        (Value::Object(members), _) => mend_members(schema, members),
        (Value::Array(items), Some(Value::Object(item))) => {
            items.iter_mut().for_each(|value| mend(item, value))
        }
        (Value::Number(number), _) if wanted == "integer" && number.is_f64() => {
            let whole = number.as_f64().filter(|float| float.fract() == 0.0 && float.abs() < 9e15);
            *number = whole.map_or_else(|| number.clone(), |float| (float as i64).into());
        }
        _ => {}
    }
}

fn describe(tool: &Tool, fault: &ValidationError<'_>) -> String {
    let place = fault.instance_path().as_str().trim_start_matches('/');
    let place = clip(place, 200);
    let within = if place.is_empty() { String::new() } else { format!(" in {place}") };
    match fault.kind() {
        Kind::AdditionalProperties { unexpected } => {
            let schema = Value::Object(Object::clone(&tool.input_schema));
            let parent = fault.schema_path().as_str().trim_end_matches("/additionalProperties");
            let known = schema.pointer(&format!("{parent}/properties")).and_then(Value::as_object);
            let near = nearest(
                &unexpected[0],
                known.into_iter().flat_map(Object::keys).map(String::as_str),
            );
            let hint = near.map(|name| format!("; did you mean {name}?")).unwrap_or(".".into());
            format!("Unknown argument {}{within}{hint}", some_of(unexpected, 5))
        }
        Kind::Required { property } => format!("{property} is required{within}."),
        Kind::Enum { options } => {
            format!("{place} must be one of {}.", clip(&options.to_string(), 500))
        }
        _ => format!("{}.", clip(&fault.masked_with(place.as_ref()).to_string(), 500)),
    }
}

/// `{a*: string, b: [{c: integer}]}`.
fn outline(schema: &Object) -> String {
    if let Some(Value::Object(properties)) = schema.get("properties") {
        let required = schema.get("required").and_then(Value::as_array);
        let members = properties.iter().map(|(name, property)| {
            let star = if required.is_some_and(|names| names.iter().any(|other| other == name)) {
                "*"
            } else {
                ""
            };
            format!("{name}{star}: {}", property.as_object().map(outline).unwrap_or_default())
        });
        return format!("{{{}}}", members.collect::<Vec<_>>().join(", "));
    }
    match schema.get("items") {
        Some(Value::Object(item)) => format!("[{}]", outline(item)),
        _ => schema.get("type").and_then(Value::as_str).unwrap_or("any").to_owned(),
    }
}
