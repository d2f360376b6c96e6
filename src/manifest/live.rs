//! From a live object, as `kubectl get` prints it, back to a manifest.

use serde_json::{Map, Value};
use wildmatch::WildMatch;

/// Metadata that only the API server writes.
const SERVER_METADATA: [&str; 8] = [
    "uid",
    "resourceVersion",
    "generation",
    "creationTimestamp",
    "deletionTimestamp",
    "deletionGracePeriodSeconds",
    "managedFields",
    "selfLink",
];
const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
const CROSSPLANE_FINALIZERS: [&str; 2] = ["*.crossplane.io", "*.crossplane.io/*"];

/// What Crossplane, Argo CD and Flux write into an object that they manage.
const CONTROLLER_LABELS: [&str; 9] = [
    "crossplane.io/composite",
    "crossplane.io/claim-name",
    "crossplane.io/claim-namespace",
    "argocd.argoproj.io/instance",
    "kustomize.toolkit.fluxcd.io/name",
    "kustomize.toolkit.fluxcd.io/namespace",
    "helm.toolkit.fluxcd.io/name",
    "helm.toolkit.fluxcd.io/namespace",
    "applyset.kubernetes.io/part-of",
];
const CONTROLLER_ANNOTATIONS: [&str; 7] = [
    "crossplane.io/composition-resource-name",
    "crossplane.io/external-create-*",
    "upjet.crossplane.io/provider-meta",
    "argocd.argoproj.io/tracking-id",
    "argocd.argoproj.io/installation-id",
    "kustomize.toolkit.fluxcd.io/checksum",
    "reconcile.fluxcd.io/requestedAt",
];
const BINDINGS: [&str; 3] = ["resourceRef", "resourceRefs", "claimRef"];

/// Whether an object shows that it came from an API server.
pub fn is_live(object: &Value) -> bool {
    let is_set = |key| object["metadata"][key].as_str().is_some_and(|value| !value.is_empty());
    is_set("uid") || is_set("resourceVersion")
}

/// Removes what the cluster added to a manifest.
///
/// What a controller writes, a person can write too. So that is removed only from an object that
/// shows it came from a server, and is otherwise left to be judged as the author's.
pub fn strip_server_fields(object: &mut Value) {
    let was_live = is_live(object);
    let Some(object) = object.as_object_mut() else { return };
    object.shift_remove("status");
    let Some(Value::Object(metadata)) = object.get_mut("metadata") else { return };
    metadata.retain(|key, _| !SERVER_METADATA.contains(&key.as_str()));
    remove_within(metadata, "annotations", &[LAST_APPLIED]);
    remove_within(metadata, "finalizers", &CROSSPLANE_FINALIZERS);
    if !was_live {
        return;
    }
    metadata.shift_remove("ownerReferences");
    remove_within(metadata, "labels", &CONTROLLER_LABELS);
    remove_within(metadata, "annotations", &CONTROLLER_ANNOTATIONS);
    if let Some(Value::Object(spec)) = object.get_mut("spec") {
        // Crossplane 2 keeps its fields under `spec.crossplane`, and leaves the rest to the XRD.
        match spec.get_mut("crossplane") {
            Some(Value::Object(machinery)) => {
                unbind(machinery);
                if machinery.is_empty() {
                    spec.shift_remove("crossplane");
                }
            }
            _ => unbind(spec),
        }
    }
}

fn unbind(machinery: &mut Map<String, Value>) {
    machinery.retain(|key, _| !BINDINGS.contains(&key.as_str()));
    // Under the manual policy, the revision is the author's choice.
    if machinery.get("compositionUpdatePolicy").is_none_or(|policy| policy != "Manual") {
        machinery.shift_remove("compositionRevisionRef");
    }
}

/// Removes the matching keys or items from a field, and the field too if that empties it.
fn remove_within(metadata: &mut Map<String, Value>, field: &str, patterns: &[&str]) {
    let kept = |name: &str| !patterns.iter().any(|pattern| WildMatch::new(pattern).matches(name));
    let emptied = match metadata.get_mut(field) {
        Some(Value::Object(map)) if !map.is_empty() => {
            map.retain(|key, _| kept(key));
            map.is_empty()
        }
        Some(Value::Array(list)) if !list.is_empty() => {
            list.retain(|item| item.as_str().is_none_or(kept));
            list.is_empty()
        }
        _ => false,
    };
    if emptied {
        metadata.shift_remove(field);
    }
}
