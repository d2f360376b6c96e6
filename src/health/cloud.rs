//! `forProvider` against `atProvider`: all that shows whether an update has reached the cloud.
//!
//! Many fields differ for good, because a cloud writes them its own way. So only a mismatch that
//! came with a change of the spec is waited for.

use jiff::Timestamp;
use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;

use super::scalars::{fingerprint, text};
use crate::catalog::may_be_secret;
use crate::model::{Digest, FieldPath, Step, digest_of};

#[derive(Debug, Default)]
pub struct Cloud {
    pub mismatches: Box<[Mismatch]>,
    pub(super) unreported: Box<[Unreported]>,
    /// Set when the cloud keeps changes for its maintenance window: that window, or nothing.
    pub(super) deferred_to: Option<Box<str>>,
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
    /// The cloud reports nothing there, which it may also do for good.
    #[serde(skip)]
    pub is_blank: bool,
}

/// A setting of which the cloud says nothing. Only hashes are kept, since it may be a secret.
#[derive(Debug)]
pub(super) struct Unreported {
    /// Of the field and its value.
    pub mark: u64,
    value: u64,
}

impl Unreported {
    pub fn has_value(&self, value: &Value) -> bool {
        self.value == fingerprint(value)
    }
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
        let (mut mismatches, mut unreported) = (Vec::new(), Vec::new());
        compare(wanted, reported, &at, &mut mismatches);
        list_unreported(wanted, reported, &mut Vec::new(), &mut unreported);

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
            deferred_to: maintenance_window(wanted, reported).filter(|_| !mismatches.is_empty()),
            mismatches: mismatches.into(),
            unreported: unreported.into(),
            has_reported: reported.as_object().is_some_and(|it| !it.is_empty()),
            is_never_updated: policies
                .is_some_and(|all| all.iter().all(|it| it != "*" && it != "Update")),
        }
    }
}

fn compare(wanted: &Value, reported: &Value, at: &FieldPath, found: &mut Vec<Mismatch>) {
    let mismatch = |at: &FieldPath, wanted: &Value, reported: &Value, is_blank| Mismatch {
        field: at.clone(),
        wanted: shown(at, wanted),
        reported: shown(at, reported),
        mark: digest_of(serde_json::json!([at, wanted])),
        awaited_since: None,
        is_blank,
    };
    match (wanted, reported) {
        _ if wanted == reported => {}
        (Value::Object(fields), Value::Object(theirs)) => {
            let is_map = fields.values().chain(theirs.values()).all(Value::is_string);
            for (key, it) in fields.iter().filter(|(key, it)| **it != reported[key]) {
                let at = at.key(key);
                // A map is reported whole, but a block of texts may just look like one.
                match is_map && at.steps().len() > 3 && reported[key].is_null() {
                    true => found.push(mismatch(&at, it, &Value::Null, !is_tag(&at) || it == "")),
                    false => compare(it, &reported[key], &at, found),
                }
            }
        }
        // Older API versions write a single block as a list of one.
        (Value::Array(one), Value::Array(other)) if one.len() == 1 && other.len() == 1 => {
            compare(&one[0], &other[0], &at.index(0), found);
        }
        (Value::String(_), _) if reported == "" => found.push(mismatch(at, wanted, reported, true)),
        _ if agrees(wanted, reported) => {}
        _ => found.push(mismatch(at, wanted, reported, false)),
    }
}

fn is_tag(at: &FieldPath) -> bool {
    let [.., Step::Key(map), _] = at.steps() else { return false };
    ["tags", "Tags", "labels", "Labels"].iter().any(|it| map.ends_with(it))
}

fn list_unreported<'a>(
    wanted: &'a Value,
    reported: &Value,
    path: &mut Vec<&'a str>,
    found: &mut Vec<Unreported>,
) {
    match (wanted, reported) {
        (Value::Object(fields), _) => {
            // The provider resolves these into the field beside them.
            let is_reference = |key: &str| {
                !key.ends_with("SecretRef")
                    && ["Ref", "Refs", "Selector"].iter().any(|it| key.ends_with(it))
            };
            for (key, it) in fields.iter().filter(|(key, _)| !is_reference(key)) {
                path.push(key);
                list_unreported(it, &reported[key], path, found);
                path.pop();
            }
        }
        (Value::Array(one), Value::Array(other)) if one.len() == 1 && other.len() == 1 => {
            list_unreported(&one[0], &other[0], path, found);
        }
        _ if wanted != reported && (reported.is_null() || reported == "") => found
            .push(Unreported { mark: fingerprint(&(&path, wanted)), value: fingerprint(wanted) }),
        _ => {}
    }
}

/// Where a window is plain text, as on RDS and ElastiCache, changes wait for it unless told not to.
fn maintenance_window(wanted: &Value, reported: &Value) -> Option<Box<str>> {
    let either =
        |key: &str| [wanted, reported].into_iter().map(|it| &it[key]).find(|it| !it.is_null());
    let mut windows =
        ["maintenanceWindow", "preferredMaintenanceWindow"].into_iter().filter_map(either);
    let window = windows.find_map(text);
    let is_immediate =
        ["applyImmediately", "applyModificationsImmediately"].into_iter().find_map(either);
    let is_deferred = is_immediate.map_or(window.is_some(), |it| it == false);
    is_deferred.then(|| window.unwrap_or_default().into())
}

fn shown(at: &FieldPath, value: &Value) -> Value {
    const LONGEST: usize = 200;
    let text = value.to_string();
    if text.len() > LONGEST || may_be_secret(at, &text) { "…".into() } else { value.clone() }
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
