//! `forProvider` against `atProvider`: all that shows whether an update has reached the cloud.
//!
//! Many fields differ for good, because a cloud writes them its own way. So only a mismatch that
//! came with a change of the spec is waited for.

use jiff::Timestamp;
use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;

use crate::catalog::looks_like_credential;
use crate::model::{Digest, FieldPath, digest_of};

#[derive(Debug, Default)]
pub struct Cloud {
    pub mismatches: Vec<Mismatch>,
    /// Whether it is a managed resource whose provider has reported anything.
    pub(super) has_reported: bool,
    /// Its `managementPolicies` leave out `Update`, so Synced is true whatever differs.
    pub(super) is_never_updated: bool,
}

/// A field that a managed resource asks for, and that the cloud reports otherwise.
#[derive(Debug, Clone, PartialEq, Serialize, ToSchema)]
pub struct Mismatch {
    #[schema(value_type = String)]
    pub field: FieldPath,
    /// `…` for a long value, a block, or what may be a secret.
    pub wanted: Value,
    pub reported: Value,
    /// A digest of the field and the wanted value.
    #[serde(skip)]
    pub(super) mark: Digest,
    /// Set when we saw it come with a change of the spec.
    #[serde(skip)]
    pub(super) awaited_since: Option<Timestamp>,
}

impl Cloud {
    /// `before` is the comparison as it was last made, and the generation that it was made at.
    pub(super) fn read(
        object: &Value,
        before: Option<(&Self, Option<i64>)>,
        now: Timestamp,
    ) -> Self {
        let (mut wanted, mut reported) =
            (&object["spec"]["forProvider"], &object["status"]["atProvider"]);
        let mut at = FieldPath::from("spec.forProvider");
        // A wrapped manifest may be a Secret or a ConfigMap, which have data but no spec.
        if let Some(manifest) = wanted.get("manifest").filter(|it| it.is_object()) {
            (wanted, reported) = (&manifest["spec"], &reported["manifest"]["spec"]);
            at = at.key("manifest").key("spec");
        }
        let mut mismatches = Vec::new();
        compare(wanted, reported, &at, &mut mismatches);

        if let Some((before, generation)) = before.filter(|(cloud, _)| cloud.has_reported) {
            let has_changed = generation != object["metadata"]["generation"].as_i64();
            for new in &mut mismatches {
                let mut earlier = before.mismatches.iter();
                new.awaited_since = match earlier.find(|it| it.mark == new.mark) {
                    Some(same) => same.awaited_since,
                    None => has_changed.then_some(now),
                };
            }
        }
        let policies = object["spec"]["managementPolicies"].as_array();
        Self {
            mismatches,
            has_reported: reported.as_object().is_some_and(|it| !it.is_empty()),
            is_never_updated: policies
                .is_some_and(|all| all.iter().all(|it| it != "*" && it != "Update")),
        }
    }
}

fn compare(wanted: &Value, reported: &Value, at: &FieldPath, found: &mut Vec<Mismatch>) {
    match (wanted, reported) {
        _ if agrees(wanted, reported) => {}
        (Value::Object(fields), Value::Object(_)) => {
            fields.iter().for_each(|(key, it)| compare(it, &reported[key], &at.key(key), found));
        }
        // Older API versions write a single block as a list of one.
        (Value::Array(one), Value::Array(other)) if one.len() == 1 && other.len() == 1 => {
            compare(&one[0], &other[0], &at.index(0), found);
        }
        _ => found.push(Mismatch {
            field: at.clone(),
            wanted: shown(at, wanted),
            reported: shown(at, reported),
            mark: digest_of(serde_json::json!([at, wanted])),
            awaited_since: None,
        }),
    }
}

/// A block may hold anything, such as a container's environment, and so is not kept. Nor is a
/// value in such a place.
fn shown(at: &FieldPath, value: &Value) -> Value {
    const LONGEST: usize = 200;
    const PRIVATE: [&str; 9] = [
        "env",
        "variable",
        "appsetting",
        "password",
        "secret",
        "token",
        "credential",
        "userdata",
        "connectionstring",
    ];
    let (text, field) = (value.to_string(), at.to_string().to_lowercase());
    let is_private =
        PRIVATE.iter().any(|word| field.contains(word)) || looks_like_credential(&text).is_some();
    if is_private || text.len() > LONGEST || text.contains('{') {
        "…".into()
    } else {
        value.clone()
    }
}

/// Equal, but for the liberties that clouds take. What only one side has cannot disagree.
fn agrees(wanted: &Value, reported: &Value) -> bool {
    match (wanted, reported) {
        (Value::Null, _) | (_, Value::Null) => true,
        // Terraform reports an empty string for what it cannot read back.
        (_, Value::String(text)) if text.is_empty() => true,
        (Value::Object(fields), Value::Object(_)) => {
            fields.iter().all(|(key, it)| agrees(it, &reported[key]))
        }
        (Value::Array(wanted), Value::Array(reported)) => {
            // From its own place on, so that a list in the same order takes one pass.
            let others = |at| reported[at..].iter().chain(&reported[..at]);
            wanted.len() == reported.len()
                && wanted.iter().enumerate().all(|(at, one)| others(at).any(|it| agrees(one, it)))
        }
        (Value::Number(wanted), Value::Number(reported)) => wanted.as_f64() == reported.as_f64(),
        (Value::String(wanted), Value::String(reported)) => is_same_text(wanted, reported),
        (Value::String(text), other) | (other, Value::String(text)) => {
            text.parse().is_ok_and(|it: Value| it == *other)
        }
        _ => wanted == reported,
    }
}

fn is_same_text(wanted: &str, reported: &str) -> bool {
    let as_document = |text: &str| text.parse::<Value>().ok().filter(Value::is_object);
    wanted.eq_ignore_ascii_case(reported)
        // Version 16 is reported as 16.3, a DNS name with a final dot, and a name as its ARN or URL.
        || reported.strip_prefix(wanted).is_some_and(|rest| {
            rest.strip_prefix('.').is_some_and(|it| it.chars().all(|it| it.is_ascii_digit() || it == '.'))
        })
        || reported.strip_suffix(wanted).is_some_and(|rest| rest.ends_with(['/', ':']))
        || as_document(wanted).is_some_and(|it| Some(it) == as_document(reported))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_value_that_may_be_a_secret_is_not_kept() {
        let side = |it| json!({"class": it, "environment": [{"variables": {"DB": it}}], "masterPassword": it});
        let object =
            json!({"spec": {"forProvider": side("new")}, "status": {"atProvider": side("old")}});
        let kept = Cloud::read(&object, None, Timestamp::UNIX_EPOCH).mismatches;
        let values: Value = kept.into_iter().flat_map(|it| [it.wanted, it.reported]).collect();
        assert_eq!(values, json!(["new", "old", "…", "…", "…", "…"]));
    }
}
