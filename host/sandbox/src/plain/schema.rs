//! The JSON Schema of a WIT type, in the form that every client takes.

use serde_json::{Value, json};
use trw_manifest::Object;
use wasmtime::component::Type;

use super::snake_case;

const MAX_DEPTH: usize = 12;

/// `None` for a type that JSON cannot carry.
pub(super) fn of(kind: &Type, depth: usize) -> Option<Value> {
    let depth = Some(depth + 1).filter(|depth| *depth <= MAX_DEPTH)?;
    let integer = |minimum: i64, maximum: i64| json!({"type": "integer", "minimum": minimum, "maximum": maximum});
    Some(match kind {
        Type::Bool => json!({"type": "boolean"}),
        Type::S8 => integer(i8::MIN.into(), i8::MAX.into()),
        Type::U8 => integer(0, u8::MAX.into()),
        Type::S16 => integer(i16::MIN.into(), i16::MAX.into()),
        Type::U16 => integer(0, u16::MAX.into()),
        Type::S32 => integer(i32::MIN.into(), i32::MAX.into()),
        Type::U32 => integer(0, u32::MAX.into()),
        Type::S64 => json!({"type": "integer"}),
        Type::U64 => json!({"type": "integer", "minimum": 0}),
        Type::Float32 | Type::Float64 => json!({"type": "number"}),
        Type::Char => json!({"type": "string", "minLength": 1, "maxLength": 1}),
        Type::String => json!({"type": "string"}),
        Type::List(list) => json!({"type": "array", "items": of(&list.ty(), depth)?}),
        Type::Record(record) => {
            of_fields(record.fields().map(|field| (field.name, field.ty)), depth)?
        }
        Type::Tuple(tuple) => {
            let items = tuple.types().map(|kind| of(&kind, depth)).collect::<Option<Vec<_>>>()?;
            json!({"type": "array", "minItems": items.len(), "maxItems": items.len(), "prefixItems": items, "items": {}})
        }
        Type::Enum(cases) => json!({"type": "string", "enum": cases.names().collect::<Vec<_>>()}),
        Type::Flags(flags) => {
            json!({"type": "array", "items": {"type": "string", "enum": flags.names().collect::<Vec<_>>()}})
        }
        Type::Option(option) => json!({"anyOf": [of(&option.ty(), depth)?, {"type": "null"}]}),
        Type::Variant(variant) => {
            of_cases(variant.cases().map(|case| (case.name, case.ty)), depth)?
        }
        Type::Result(result) => {
            of_cases([("ok", result.ok()), ("err", result.err())].into_iter(), depth)?
        }
        _ => return None,
    })
}

/// A member that is an option may be left out.
pub(super) fn of_fields<'a>(
    fields: impl Iterator<Item = (&'a str, Type)>,
    depth: usize,
) -> Option<Value> {
    let (mut properties, mut required) = (Object::new(), Vec::new());
    for (name, kind) in fields {
        let given = match kind {
            Type::Option(option) => option.ty(),
            kind => {
                required.push(snake_case(name));
                kind
            }
        };
        properties.insert(snake_case(name), of(&given, depth)?);
    }
    Some(
        json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false}),
    )
}

fn of_cases<'a>(
    cases: impl Iterator<Item = (&'a str, Option<Type>)>,
    depth: usize,
) -> Option<Value> {
    let schema = |payload: Option<Type>| {
        payload.map_or(Some(json!({"description": "Takes no value: give true."})), |kind| {
            of(&kind, depth)
        })
    };
    let properties = cases
        .map(|(name, payload)| Some((name.to_owned(), schema(payload)?)))
        .collect::<Option<Object>>()?;
    Some(json!({
        "type": "object",
        "description": "Give exactly one of these.",
        "properties": properties,
        "minProperties": 1,
        "maxProperties": 1,
        "additionalProperties": false,
    }))
}
