//! `apiVersion`, `kind` and `metadata`, which every resource has whatever its schema says.

use serde_json::{Map, Value};

use super::go::time::Time;
use super::names::{self, Syntax};
use super::report::{Report, invalid, required};
use crate::model::{Code, Fault, FieldPath};

const MOST_ANNOTATION_BYTES: usize = 256 * 1024;

/// What `name` and `generateName` must be in a new custom resource.
const NEW_NAMES: [Syntax; 2] = [
    names::DNS_SUBDOMAIN,
    Syntax { admits: |text| names::DNS_SUBDOMAIN.admits_prefix(text), ..names::DNS_SUBDOMAIN },
];

/// What they must be in any resource. No more is asked of an embedded one, or of the
/// `generateName` of an update.
const ANY_NAMES: [Syntax; 2] = [
    Syntax {
        admits: |text| !matches!(text, "." | "..") && !text.contains(['/', '%']),
        in_words: "a name without '/' and '%', other than \".\" and \"..\"",
    },
    Syntax { admits: |text| !text.contains(['/', '%']), in_words: "a name without '/' and '%'" },
];

/// A missing namespace is no fault: the tool that applies the manifest supplies one.
pub fn check_root(object: &Value, is_new: bool, report: &mut Report) {
    let (metadata, at) = (&object["metadata"], FieldPath::root().key("metadata"));
    if is_blank(&metadata["name"]) && (metadata.is_object() || metadata.is_null()) {
        report.error(required(at.key("name")));
    }
    for key in ["managedFields", "uid"].into_iter().filter(|key| !is_blank(&metadata[key])) {
        let message = "is kept by the cluster and cannot be applied";
        report.error(Fault::new(at.key(key), Code::Forbidden, message).with_hint("remove it"));
    }
    let [name, prefix] = NEW_NAMES;
    check_metadata(metadata, [name, if is_new { prefix } else { ANY_NAMES[1] }], &at, report);
}

pub fn check_embedded(resource: &Map<String, Value>, at: &FieldPath, report: &mut Report) {
    let field = |key: &str| resource.get(key).unwrap_or(&Value::Null);
    for key in ["apiVersion", "kind"].into_iter().filter(|key| is_blank(field(key))) {
        report.error(required(at.key(key)));
    }
    if text(field("apiVersion")).is_some_and(|it| it.matches('/').count() > 1) {
        report.error(invalid(&at.key("apiVersion"), "must be a version or group/version"));
    }
    if text(field("kind")).is_some_and(|it| !(names::DNS_1035_LABEL.admits)(&it.to_lowercase())) {
        report.error(invalid(&at.key("kind"), "must be the name of a kind, such as ConfigMap"));
    }
    let (metadata, at) = (field("metadata"), at.key("metadata"));
    // At the root the server overwrites these.
    if metadata["generation"].as_number().is_some_and(|it| !it.is_u64()) {
        report.error(invalid(&at.key("generation"), "must be a count"));
    }
    for key in ["creationTimestamp", "deletionTimestamp"] {
        if metadata[key].as_str().is_some_and(|it| Time::parse(it).is_none()) {
            report.error(invalid(&at.key(key), "must be a time such as 2030-01-31T12:00:00Z"));
        }
    }
    check_metadata(metadata, ANY_NAMES, &at, report);
}

/// Values of the wrong type are passed over here, since the check of the shape reports them.
fn check_metadata(
    metadata: &Value,
    [name, prefix]: [Syntax; 2],
    at: &FieldPath,
    report: &mut Report,
) {
    check_syntax(&metadata["name"], name, &at.key("name"), report);
    check_syntax(&metadata["namespace"], names::DNS_LABEL, &at.key("namespace"), report);
    check_syntax(&metadata["generateName"], prefix, &at.key("generateName"), report);
    for (key, value) in entries(&metadata["labels"]) {
        let at = at.key("labels").key(key);
        check_key(key, &at, report);
        check_syntax(value, names::LABEL_VALUE, &at, report);
    }
    check_annotations(&metadata["annotations"], &at.key("annotations"), report);
    check_finalizers(items(&metadata["finalizers"]), &at.key("finalizers"), report);
    check_owners(items(&metadata["ownerReferences"]), &at.key("ownerReferences"), report);
}

fn check_annotations(annotations: &Value, at: &FieldPath, report: &mut Report) {
    let mut bytes = 0;
    for (key, value) in entries(annotations) {
        check_key(&key.to_lowercase(), &at.key(key), report);
        bytes += key.len() + text(value).map_or(0, str::len);
    }
    if bytes > MOST_ANNOTATION_BYTES {
        let message = format!("must hold at most {MOST_ANNOTATION_BYTES} bytes, but hold {bytes}");
        report.error(Fault::new(at.clone(), Code::OutOfRange, message));
    }
}

fn check_finalizers(finalizers: &[Value], at: &FieldPath, report: &mut Report) {
    let Syntax { admits, in_words } = names::QUALIFIED_NAME;
    for (index, finalizer) in finalizers.iter().enumerate() {
        if finalizer.as_str().is_some_and(|it| !admits(it)) {
            report.error(invalid(&at.index(index), format!("must be {in_words}")));
        }
    }
    if ["orphan", "foregroundDeletion"].iter().all(|name| finalizers.iter().any(|it| it == name)) {
        report.error(invalid(at, "must not hold both orphan and foregroundDeletion"));
    }
}

fn check_owners(owners: &[Value], at: &FieldPath, report: &mut Report) {
    for (index, owner) in owners.iter().enumerate().filter(|(_, owner)| owner.is_object()) {
        let at = at.index(index);
        for key in ["apiVersion", "kind", "name", "uid"] {
            if is_blank(&owner[key]) {
                report.error(required(at.key(key)));
            }
        }
        let lacks_version = |it: &str| it.ends_with('/') || it.matches('/').count() > 1;
        if text(&owner["apiVersion"]).is_some_and(lacks_version) {
            report.error(invalid(&at.key("apiVersion"), "must be a version or group/version"));
        }
        if owner["apiVersion"] == "v1" && owner["kind"] == "Event" {
            report.error(invalid(&at, "must not be an Event"));
        }
    }
    if owners.iter().filter(|owner| owner["controller"] == true).count() > 1 {
        report.error(invalid(at, "must name at most one controller"));
    }
}

fn check_key(key: &str, at: &FieldPath, report: &mut Report) {
    let Syntax { admits, in_words } = names::QUALIFIED_NAME;
    if !admits(key) {
        report.error(invalid(at, format!("the key must be {in_words}")));
    }
}

fn check_syntax(value: &Value, syntax: Syntax, at: &FieldPath, report: &mut Report) {
    if text(value).is_some_and(|text| !(syntax.admits)(text)) {
        report.error(invalid(at, format!("must be {}", syntax.in_words)));
    }
}

fn is_blank(value: &Value) -> bool {
    value.is_null() || value == ""
}

fn text(value: &Value) -> Option<&str> {
    value.as_str().filter(|text| !text.is_empty())
}

fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
