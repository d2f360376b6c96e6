//! From a playbook's `fix` to the body of a request.

use anyhow::ensure;
use json_patch::PatchOperation;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::assign::set;
use super::case::Case;
use super::replace::Replace;
use crate::model::FieldPath;

/// One way to change the resource, a companion, or both.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Remedy {
    replace: Option<Replace>,
    /// A JSON Merge Patch on the spec.
    patch: Option<Map<String, Value>>,
    revert: bool,
    companion: Option<Companion>,
}

/// A new resource beside the one that is not well.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Companion {
    product: String,
    name: String,
    #[serde(default)]
    spec: Map<String, Value>,
}

impl Remedy {
    fn edits(&self) -> usize {
        [self.replace.is_some(), self.patch.is_some(), self.revert]
            .into_iter()
            .filter(|it| *it)
            .count()
    }

    pub fn check(&self) -> anyhow::Result<()> {
        ensure!(self.edits() <= 1, "takes only one of replace, patch and revert");
        ensure!(
            self.edits() == 1 || self.companion.is_some(),
            "needs replace, patch, revert or companion"
        );
        Ok(())
    }

    pub fn request(&self, case: &Case) -> Option<Value> {
        let effective = case.product.defaulted(case.manifest);
        let mut changes = Vec::new();
        if self.edits() > 0 {
            let is_allowed = |new: &Value| {
                new != case.manifest
                    && case.product.check(new, Some(case.manifest)).errors.is_empty()
            };
            changes.push(update(
                case,
                &self.candidates(case, &effective).into_iter().find(is_allowed)?,
            ));
        }
        if let Some(Companion { product, name, spec }) = &self.companion {
            let mut body = filled(&json!({"name": name, "spec": spec}), case, &effective)?;
            json_patch::merge(
                &mut body,
                &json!({"product": product, "controlPlane": case.id.control_plane, "namespace": case.id.namespace}),
            );
            changes.push(body);
        }
        Some(match <[Value; 1]>::try_from(changes) {
            Ok([only]) => only,
            Err(both) => json!({"changes": both}),
        })
    }

    /// The manifests to try, the best first.
    fn candidates(&self, case: &Case, effective: &Value) -> Vec<Value> {
        let with = |change: &dyn Fn(&mut Value)| {
            let mut new = case.manifest.clone();
            change(&mut new);
            new
        };
        if let Some(replace) = &self.replace {
            return replace.candidates(case, effective);
        }
        if let Some(patch) = &self.patch {
            let patch = filled(&json!({"spec": patch}), case, effective);
            return Vec::from_iter(patch.map(|patch| with(&|new| json_patch::merge(new, &patch))));
        }
        let Some(ready) = case.last_ready else { return Vec::new() };
        // A rule may forbid going all the way back, as where storage has grown meanwhile.
        let field = case
            .diagnosis
            .field
            .as_ref()
            .and_then(|it| Some((it, it.find(&case.product.defaulted(ready))?.clone())));
        let only_the_fault =
            field.map(|(field, value)| with(&|new| set(new, effective, field, value.clone())));
        std::iter::once(with(&|new| new["spec"] = ready["spec"].clone()))
            .chain(only_the_fault)
            .collect()
    }
}

/// It fails, rather than change the wrong thing, if it is submitted after Git has moved on.
fn update(case: &Case, new: &Value) -> Value {
    let operations = json_patch::diff(case.manifest, new).0;
    let guard = |operation: &PatchOperation| {
        let path = operation.path().as_str();
        Some(json!({"op": "test", "path": path, "value": case.manifest.pointer(path)?}))
    };
    let patch: Vec<_> =
        operations.iter().filter_map(guard).chain(operations.iter().map(|it| json!(it))).collect();
    let mut body = json!({"action": "update"});
    json_patch::merge(&mut body, &json!(case.id));
    body["patch"] = patch.into();
    body
}

/// Replaces `{name}`, `{namespace}` and `{spec.FIELD}` in each string. One that is the whole
/// string keeps its type. None if the resource lacks such a field.
fn filled(template: &Value, case: &Case, effective: &Value) -> Option<Value> {
    let fill = |it| filled(it, case, effective);
    let text = match template {
        Value::Array(items) => return items.iter().map(fill).collect(),
        Value::Object(fields) => {
            return fields.iter().map(|(key, it)| Some((key, fill(it)?))).collect();
        }
        Value::String(text) => text,
        plain => return Some(plain.clone()),
    };
    let mut pieces = text.split('{');
    let mut result = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (value, rest) = match piece.split_once('}') {
            Some(("name", rest)) => (json!(case.id.name), rest),
            Some(("namespace", rest)) => (json!(case.id.namespace.as_ref()?), rest),
            Some((field, rest)) if field.starts_with("spec.") => {
                (FieldPath::from(field).find(effective)?.clone(), rest)
            }
            _ => (json!("{"), piece),
        };
        match value {
            _ if rest.is_empty() && piece.len() + 1 == text.len() => return Some(value),
            Value::String(word) => result += &word,
            other => result += &other.to_string(),
        }
        result += rest;
    }
    Some(result.into())
}
