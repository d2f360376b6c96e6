//! What a change form has beyond values: fields to remove, and a patch that alters nothing else.

use serde_json::Value;

use super::field::{Field, Shape, is_hollow};
use crate::model::{Code, Fault, FieldPath, Step};

impl Field<'_> {
    /// The fields that can be taken out of a manifest, but for the keys of maps.
    pub fn removable(&self, at: &FieldPath) -> Vec<String> {
        let Shape::Group { members, .. } = &self.shape else { return Vec::new() };
        let mut paths = Vec::new();
        for member in members {
            let (field, at) = (&member.field, at.key(member.key));
            if !field.is_required || field.default().is_some() {
                paths.push(at.to_string());
            }
            paths.extend(field.removable(&at));
        }
        paths
    }

    /// Makes a merge patch on the spec remove a field, such as `spec.tags.team`.
    pub fn remove(&self, path: &str, patch: &mut Value) -> Result<(), Fault> {
        let refusal = |code, why: &str| Fault::new("remove", code, format!("{path} {why}"));
        let unknown = || {
            let known = self.removable(&"spec".into());
            refusal(Code::UnknownField, "is no field that can be removed")
                .suggesting(path, known.iter().map(String::as_str))
        };
        let parsed = FieldPath::from(path.trim());
        let steps = match parsed.steps() {
            [first, steps @ ..] if first.is_among(&["spec"]) && !steps.is_empty() => steps,
            _ => return Err(unknown()),
        };
        // None once the path has led into what the schema does not describe.
        let (mut field, mut place) = (Some(self), patch);
        for step in steps {
            let Step::Key(key) = step else { return Err(unknown()) };
            field = match field.map(|it| (it.below(key), &it.shape)) {
                Some((Some(below), _)) => Some(below),
                None | Some((_, Shape::Yaml | Shape::Group { rest: Some(_), .. })) => None,
                Some(_) => return Err(unknown()),
            };
            if !place.is_object() && !place.is_null() {
                break;
            }
            place = &mut place[key];
        }
        match place.is_null() {
            true => Ok(()),
            false => Err(refusal(Code::Duplicate, "cannot be both set and removed")),
        }
    }

    /// Fits a merge patch to what the manifest has now. An object that is not written there has
    /// its default, which would be lost if the patch brought it into being with one key.
    pub fn fit(&self, patch: &mut Value, current: &Value) {
        let Some(fields) = patch.as_object_mut() else { return };
        fields.retain(|key, value| {
            let (field, now) = (self.below(key), &current[key]);
            let Some(field) = field.filter(|_| value.is_object()) else {
                return !(value.is_null() && now.is_null());
            };
            let default = field.default().filter(|_| now.is_null());
            field.fit(value, default.unwrap_or(now));
            if is_hollow(value) {
                return false;
            }
            if let Some(mut whole) = default.cloned() {
                json_patch::merge(&mut whole, value);
                *value = whole;
            }
            true
        });
    }
}
