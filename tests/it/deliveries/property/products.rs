//! Two products with one schema, and values for their fields.

use serde_json::{Value, json};

use super::dice::Dice;
use crate::deliveries::site::Files;

pub const API_VERSION: &str = "shop.example.org/v1";
pub const KINDS: [&str; 2] = ["Queue", "Topic"];

/// The fields of a spec that vary. Every spec also has a `region`, and keeps its `size`.
pub const FIELDS: &[&str] = &["size", "note", "durable", "retry", "tags", "zones", "rules"];

pub fn catalog() -> Files {
    let [string, integer] = ["string", "integer"].map(|it| json!({"type": it}));
    let object = |properties| json!({"type": "object", "properties": properties});
    let list = |items| json!({"type": "array", "items": items});
    let spec = object(json!({
        "region": string,
        "size": integer,
        "note": string,
        "durable": {"type": "boolean"},
        "retry": object(json!({"attempts": integer, "delay": integer})),
        "tags": {"type": "object", "additionalProperties": string},
        "zones": list(string.clone()),
        "rules": list(object(json!({"prefix": string, "days": integer}))),
    }));
    let schema = json!({"openAPIV3Schema": object(json!({"spec": spec}))});
    let definition = |kind: &str| {
        let plural = format!("{}s", kind.to_lowercase());
        let xrd = json!({
            "apiVersion": "apiextensions.crossplane.io/v2",
            "kind": "CompositeResourceDefinition",
            "metadata": {"name": format!("{plural}.shop.example.org")},
            "spec": {
                "group": "shop.example.org",
                "names": {"kind": kind, "plural": plural},
                "versions": [{"name": "v1", "served": true, "referenceable": true, "schema": schema}],
            },
        });
        (format!("{plural}.json"), xrd.to_string())
    };
    KINDS.map(definition).into()
}

pub fn manifest(kind: &str, name: &str, spec: Value) -> Value {
    json!({"apiVersion": API_VERSION, "kind": kind, "metadata": {"name": name}, "spec": spec})
}

/// A whole spec, with some of these fields.
pub fn spec(dice: &mut Dice, fields: &[&str]) -> Value {
    let mut spec = json!({"region": "eu-west-1", "size": value(dice, "size")});
    for field in dice.some(fields, 0, 4) {
        spec[field] = value(dice, field);
    }
    spec
}

/// One to three of these fields.
pub fn part(dice: &mut Dice, fields: &[&str]) -> Value {
    dice.some(fields, 1, 3).into_iter().map(|field| (field, value(dice, field))).collect()
}

pub fn value(dice: &mut Dice, field: &str) -> Value {
    match field {
        "size" => (dice.serial() + 10).into(),
        "durable" => dice.percent(50).into(),
        "retry" => {
            let keys = dice.some(&["attempts", "delay"], 1, 2);
            keys.into_iter().map(|key| (key, dice.serial())).collect()
        }
        "tags" => {
            let keys = dice.some(&["cost", "tier", "example.org/unit"], 1, 2);
            keys.into_iter().map(|key| (key, word(dice))).collect()
        }
        "zones" => dice.some(&["north", "south", "east", "west"], 1, 3).into(),
        "rules" => {
            let count = dice.between(1, 2);
            (0..count).map(|_| json!({"prefix": word(dice), "days": dice.serial()})).collect()
        }
        _ => word(dice).into(),
    }
}

pub fn word(dice: &mut Dice) -> String {
    format!("{}{}", dice.pick(&["amber", "birch", "cedar"]), dice.serial())
}
