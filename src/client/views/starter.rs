//! The manifest of `init`: what is required is filled in, and all else is there to be uncommented.

use serde_json::{Map, Value, json};

use super::catalog::{choices, fields};
use crate::client::wire::Product;
use crate::manifest;
use crate::model::text;

const WIDTH: usize = 100;

pub fn manifest(product: &Product, namespace: Option<&str>, name: Option<&str>) -> String {
    let Product { example, schema, .. } = product;
    let mut metadata = json!({"name": name.unwrap_or(text(&example["name"]))});
    if let Some(namespace) =
        namespace.or(example["namespace"].as_str()).filter(|_| product.namespaced)
    {
        metadata["namespace"] = namespace.into();
    }
    let mut spec = example["spec"].as_object().cloned().unwrap_or_default();
    // Lines can be uncommented below a field, but not below `spec: {}`.
    if spec.is_empty() {
        let with_default = |(name, field, _): (&String, &Value, _)| {
            Some((name.clone(), field.get("default")?.clone()))
        };
        spec.extend(fields(schema).into_iter().find_map(with_default));
    }
    let head =
        json!({"apiVersion": product.api_version, "kind": product.kind, "metadata": metadata});
    let mut out = comment(&format!("{}: {}", product.title, product.description), "");
    out += &manifest::write(&head);
    write_field("spec", schema, Some(&spec.into()), "", &mut out);
    out
}

fn comment(words: &str, indent: &str) -> String {
    let prefix = format!("{indent}# ");
    let options = textwrap::Options::new(WIDTH).initial_indent(&prefix).subsequent_indent(&prefix);
    textwrap::fill(words, options.break_words(false)) + "\n"
}

/// Without a value, its lines are comments.
fn write_field(name: &str, schema: &Value, value: Option<&Value>, indent: &str, out: &mut String) {
    let prefix = if value.is_some() { indent.to_owned() } else { format!("{indent}# ") };
    let has_fields = schema.get("properties").is_some();
    let shown = match value {
        Some(value) if !has_fields => value.clone(),
        None if !has_fields => sample(schema),
        _ => json!({}),
    };
    let entry = manifest::write(&json!({name: shown}));
    let is_open = has_fields && value.and_then(Value::as_object).is_none_or(|it| !it.is_empty());
    let entry = if is_open { entry.trim_end().trim_end_matches(" {}") } else { &entry };
    out.extend(entry.lines().map(|line| format!("{prefix}{line}\n")));

    let indent = format!("{indent}  ");
    let inner = if has_fields { fields(schema) } else { Vec::new() };
    for (at, (name, field, is_required)) in inner.into_iter().enumerate() {
        let remarks = [
            field["description"].as_str().map(str::to_owned),
            choices(field).map(|it| format!("One of: {it}.")),
            is_required.then(|| "Required.".to_owned()),
        ];
        let remarks = remarks.into_iter().flatten().collect::<Vec<_>>().join(" ");
        out.extend((at > 0).then_some('\n'));
        out.extend((!remarks.is_empty()).then(|| comment(&remarks, &indent)));
        write_field(name, field, value.and_then(|it| it.get(name)), &indent, out);
    }
}

fn sample(schema: &Value) -> Value {
    let known = [&schema["default"], &schema["example"], &schema["enum"][0], &schema["minimum"]];
    if let Some(value) = known.into_iter().find(|it| !it.is_null()) {
        return value.clone();
    }
    match text(&schema["type"]) {
        "array" => json!([sample(&schema["items"])]),
        "object" if schema.get("properties").is_some() => {
            let required = fields(schema).into_iter().filter(|(.., is_required)| *is_required);
            required
                .map(|(name, field, _)| (name.clone(), sample(field)))
                .collect::<Map<_, _>>()
                .into()
        }
        "object" => json!({}),
        "integer" | "number" => json!(0),
        "boolean" => json!(false),
        _ => json!(""),
    }
}
