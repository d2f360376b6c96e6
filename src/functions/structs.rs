//! Between JSON and protobuf's `Struct`.

use prost_types::value::Kind;
use prost_types::{ListValue, Struct};
use serde_json::Value;

/// Up to here a double holds every whole number.
const LARGEST_EXACT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;

/// None for what is no object.
pub fn to_struct(value: &Value) -> Option<Struct> {
    let fields = value.as_object()?.iter().map(|(key, it)| (key.clone(), to_value(it)));
    Some(Struct { fields: fields.collect() })
}

fn to_value(value: &Value) -> prost_types::Value {
    let kind = match value {
        Value::Null => Some(Kind::NullValue(0)),
        Value::Bool(flag) => Some(Kind::BoolValue(*flag)),
        Value::Number(number) => number.as_f64().map(Kind::NumberValue),
        Value::String(text) => Some(Kind::StringValue(text.clone())),
        Value::Array(items) => {
            Some(Kind::ListValue(ListValue { values: items.iter().map(to_value).collect() }))
        }
        Value::Object(_) => to_struct(value).map(Kind::StructValue),
    };
    prost_types::Value { kind }
}

pub fn from_struct(Struct { fields }: Struct) -> Value {
    fields.into_iter().map(|(key, it)| (key, from_value(it))).collect()
}

fn from_value(value: prost_types::Value) -> Value {
    match value.kind {
        None | Some(Kind::NullValue(_)) => Value::Null,
        Some(Kind::BoolValue(flag)) => flag.into(),
        // The wire has no integers.
        Some(Kind::NumberValue(it)) if it.fract() == 0.0 && it.abs() <= LARGEST_EXACT => {
            (it as i64).into()
        }
        Some(Kind::NumberValue(number)) => number.into(),
        Some(Kind::StringValue(text)) => text.into(),
        Some(Kind::ListValue(list)) => list.values.into_iter().map(from_value).collect(),
        Some(Kind::StructValue(fields)) => from_struct(fields),
    }
}
