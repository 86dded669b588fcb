//! Between JSON and WIT values, as `schema.rs` describes them.

use serde_json::{Value, json};
use wasmtime::component::{Type, Val};

use super::snake_case;

/// `json` has passed the schema.
pub(super) fn from_json(json: &Value, kind: &Type) -> Option<Val> {
    let text = |json: &Value| json.as_str().map(str::to_owned);
    let payload = |json: &Value, kind: Option<Type>| {
        kind.map_or(Some(None), |kind| Some(Some(Box::new(from_json(json, &kind)?))))
    };
    Some(match kind {
        Type::Bool => Val::Bool(json.as_bool()?),
        Type::S8 => Val::S8(json.as_i64()?.try_into().ok()?),
        Type::U8 => Val::U8(json.as_u64()?.try_into().ok()?),
        Type::S16 => Val::S16(json.as_i64()?.try_into().ok()?),
        Type::U16 => Val::U16(json.as_u64()?.try_into().ok()?),
        Type::S32 => Val::S32(json.as_i64()?.try_into().ok()?),
        Type::U32 => Val::U32(json.as_u64()?.try_into().ok()?),
        Type::S64 => Val::S64(json.as_i64()?),
        Type::U64 => Val::U64(json.as_u64()?),
        Type::Float32 => Val::Float32(json.as_f64()? as f32),
        Type::Float64 => Val::Float64(json.as_f64()?),
        Type::Char => Val::Char(json.as_str()?.parse().ok()?),
        Type::String => Val::String(text(json)?),
        Type::List(list) => Val::List(
            json.as_array()?
                .iter()
                .map(|item| from_json(item, &list.ty()))
                .collect::<Option<_>>()?,
        ),
        Type::Record(record) => {
            let fields = record.fields().map(|field| {
                Some((field.name.to_owned(), from_json(&json[snake_case(field.name)], &field.ty)?))
            });
            Val::Record(fields.collect::<Option<_>>()?)
        }
        Type::Tuple(tuple) => Val::Tuple(
            tuple
                .types()
                .enumerate()
                .map(|(at, kind)| from_json(&json[at], &kind))
                .collect::<Option<_>>()?,
        ),
        Type::Enum(_) => Val::Enum(text(json)?),
        Type::Flags(_) => Val::Flags(json.as_array()?.iter().map(text).collect::<Option<_>>()?),
        Type::Option(option) => Val::Option(payload(json, (!json.is_null()).then(|| option.ty()))?),
        Type::Variant(variant) => {
            let case = variant.cases().find(|case| json.get(case.name).is_some())?;
            Val::Variant(case.name.to_owned(), payload(&json[case.name], case.ty)?)
        }
        Type::Result(result) => Val::Result(match json.get("ok") {
            Some(value) => Ok(payload(value, result.ok())?),
            None => Err(payload(&json["err"], result.err())?),
        }),
        _ => return None,
    })
}

pub(super) fn payload_to_json(payload: Option<Box<Val>>) -> Value {
    payload.map_or(Value::Null, |value| to_json(*value))
}

pub(super) fn to_json(value: Val) -> Value {
    let case = |name: &str, payload: Option<Box<Val>>| json!({name: payload.map_or(json!(true), |value| to_json(*value))});
    match value {
        Val::Bool(value) => value.into(),
        Val::S8(number) => number.into(),
        Val::U8(number) => number.into(),
        Val::S16(number) => number.into(),
        Val::U16(number) => number.into(),
        Val::S32(number) => number.into(),
        Val::U32(number) => number.into(),
        Val::S64(number) => number.into(),
        Val::U64(number) => number.into(),
        // By way of its shortest text, or 0.1 would come out as 0.10000000149.
        Val::Float32(number) => number.to_string().parse::<f64>().ok().into(),
        Val::Float64(number) => number.into(),
        Val::Char(letter) => letter.to_string().into(),
        Val::String(text) | Val::Enum(text) => text.into(),
        Val::List(items) | Val::Tuple(items) => items.into_iter().map(to_json).collect(),
        Val::Record(fields) => {
            fields.into_iter().map(|(name, value)| (snake_case(&name), to_json(value))).collect()
        }
        Val::Flags(names) => names.into(),
        Val::Option(payload) => payload_to_json(payload),
        Val::Variant(name, payload) => case(&name, payload),
        Val::Result(Ok(payload)) => case("ok", payload),
        Val::Result(Err(payload)) => case("err", payload),
        _ => Value::Null,
    }
}
