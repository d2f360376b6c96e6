//! One kind's schema, out of the OpenAPI document of its API version.

use serde_json::{Value, json};

use crate::model::{Selector, split_api_version};

/// With each reference replaced by what it refers to, as Crossplane gives it to functions.
pub fn schema_in(document: &Value, kind: &Selector) -> Option<Value> {
    let (schemas, (group, version)) =
        (&document["components"]["schemas"], split_api_version(&kind.api_version));
    let wanted = json!([{"group": group, "version": version, "kind": kind.kind}]);
    let (name, schema) = schemas
        .as_object()?
        .iter()
        .find(|(_, it)| it["x-kubernetes-group-version-kind"] == wanted)?;
    Some(resolved(schema, schemas, &mut vec![name]))
}

/// `path` has the schemas that this one is inside of.
fn resolved<'a>(node: &'a Value, schemas: &'a Value, path: &mut Vec<&'a str>) -> Value {
    let reference = node["$ref"].as_str().or(node["allOf"][0]["$ref"].as_str());
    match (reference.and_then(|it| it.strip_prefix("#/components/schemas/")), node) {
        (Some(name), _) if path.contains(&name) => json!({"type": "object"}),
        (Some(name), _) => {
            path.push(name);
            let schema = resolved(&schemas[name], schemas, path);
            path.pop();
            schema
        }
        (None, Value::Object(fields)) => {
            fields.iter().map(|(key, it)| (key, resolved(it, schemas, path))).collect()
        }
        (None, _) => node.clone(),
    }
}
