//! Products, and the fields of their schemas.

use console::style;
use itertools::Itertools;
use serde_json::Value;

use super::layout::{self, labelled};
use crate::client::wire::Product;
use crate::model::text;

pub fn list(width: Option<u16>, products: &[Product]) -> String {
    if products.is_empty() {
        return "No products.\n".to_owned();
    }
    let has_planes = !products.iter().map(|it| &it.control_plane).all_equal();
    let kinds = products.iter().unique_by(|it| &it.id).counts_by(|it| it.kind.to_lowercase());
    let row = |it: &Product| {
        let name =
            Some(it.kind.to_lowercase()).filter(|kind| kinds[kind] == 1).unwrap_or(it.id.clone());
        let plane = if has_planes { it.control_plane.clone() } else { String::new() };
        vec![name, plane, it.description.clone()]
    };
    layout::table(
        width,
        &["PRODUCT", "CONTROL PLANE", "DESCRIPTION"],
        &products.iter().map(row).collect_vec(),
    )
}

/// The fields of an object, or of the items of a list or a map. Each says whether it is required.
pub fn fields(schema: &Value) -> Vec<(&String, &Value, bool)> {
    if let Some(inner) = ["items", "additionalProperties"].iter().find_map(|it| schema.get(it)) {
        return fields(inner);
    }
    let is_required = |name: &String| {
        schema["required"].as_array().is_some_and(|it| it.iter().any(|it| it == name))
    };
    let properties = schema["properties"].as_object().into_iter().flatten();
    properties.map(|(name, field)| (name, field, is_required(name))).collect()
}

fn type_of(schema: &Value) -> String {
    match (text(&schema["type"]), &schema["additionalProperties"]) {
        ("array", _) => format!("list of {}", type_of(&schema["items"])),
        ("object", values @ Value::Object(_)) => format!("map of {}", type_of(values)),
        ("", _) => "any".to_owned(),
        (name, _) => name.to_owned(),
    }
}

pub fn choices(schema: &Value) -> Option<String> {
    let choices = schema.get("enum").or(schema["items"].get("enum"))?.as_array()?;
    Some(
        choices
            .iter()
            .map(|it| it.as_str().map_or_else(|| it.to_string(), str::to_owned))
            .join(", "),
    )
}

/// `path` is empty for the product itself.
pub fn explain(width: Option<u16>, product: &Product, path: &[&str], schema: &Value) -> String {
    let (title, description) = match path {
        [] => (
            format!("{} ({} of {})", product.title, product.kind, product.api_version),
            &*product.description,
        ),
        _ => (format!("{} spec.{}", product.kind, path.join(".")), text(&schema["description"])),
    };
    let value = |key: &str| schema.get(key).map(Value::to_string);
    let mut facts = vec![
        ("Type", (!path.is_empty()).then(|| type_of(schema))),
        ("One of", choices(schema)),
        ("Default", value("default")),
        ("Example", value("example")),
        ("Minimum", value("minimum")),
        ("Maximum", value("maximum")),
        ("Longest", value("maxLength")),
        ("Most items", value("maxItems")),
        ("Pattern", schema["pattern"].as_str().map(str::to_owned)),
    ];
    let rules = schema["x-kubernetes-validations"].as_array().into_iter().flatten();
    facts.extend(
        rules.map(|it| ("Rule", it["message"].as_str().or(it["rule"].as_str()).map(str::to_owned))),
    );
    let row = |(name, field, is_required): (&String, &Value, bool)| {
        let default = field.get("default").map(Value::to_string);
        let default = default.or(is_required.then(|| "required".to_owned())).unwrap_or_default();
        vec![name.clone(), type_of(field), default, text(&field["description"]).to_owned()]
    };
    let rows = fields(schema).into_iter().map(row).collect_vec();
    let header = ["FIELD", "TYPE", "DEFAULT", "DESCRIPTION"];
    let table = (!rows.is_empty()).then(|| format!("\n{}", layout::table(width, &header, &rows)));
    let description = textwrap::fill(description, width.map_or(usize::MAX, usize::from));
    format!(
        "{}\n{description}\n{}{}",
        style(title).bold(),
        labelled(&facts),
        table.unwrap_or_default()
    )
}
