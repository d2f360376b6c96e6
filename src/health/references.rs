//! How claims and composites name their parts, in both generations of Crossplane.

use serde_json::{Value, json};

use super::first_difference;
use super::scalars::{text, word};
use crate::model::ObjectRef;

/// A claim and its composite each have their own.
const NOT_PASSED_ON: [&str; 6] = [
    "compositeDeletePolicy",
    "resourceRef",
    "resourceRefs",
    "claimRef",
    "writeConnectionSecretToRef",
    "publishConnectionDetailsTo",
];

pub fn parts(object: &Value) -> Box<[ObjectRef]> {
    let (spec, own) = (&object["spec"], text(&object["metadata"]["namespace"]));
    // Beside `crossplane`, the old names are free for the XRD's author to use.
    let (composite, composed) = match spec.get("crossplane") {
        Some(machinery) => (None, &machinery["resourceRefs"]),
        None => (reference(&spec["resourceRef"]), &spec["resourceRefs"]),
    };
    let composite = composite.map(|it| ObjectRef { namespace: None, ..it });
    // A namespaced composite composes in its own namespace only.
    let composed = composed.as_array().into_iter().flatten().filter_map(reference);
    let composed = composed.map(|it| ObjectRef { namespace: own.clone().or(it.namespace), ..it });
    composite.into_iter().chain(composed).collect()
}

/// None for the nameless placeholders of Crossplane 1.
pub(super) fn reference(value: &Value) -> Option<ObjectRef> {
    Some(ObjectRef {
        api_version: word(&value["apiVersion"])?,
        kind: word(&value["kind"])?,
        namespace: text(&value["namespace"]),
        name: text(&value["name"])?,
    })
}

/// One end of the tie between a claim and its composite.
#[derive(Debug)]
pub(super) struct Binding {
    /// On the composite's end, whose it is.
    pub claim: Option<ObjectRef>,
    /// Its API version, and the fields that Crossplane copies from the claim to the composite.
    passed_on: Value,
}

impl Binding {
    pub fn read(object: &Value) -> Option<Self> {
        let spec = object["spec"].as_object().filter(|it| !it.contains_key("crossplane"))?;
        let claim = spec.get("claimRef").and_then(reference);
        (claim.is_some() || spec.contains_key("resourceRef")).then(|| {
            let passed_on = spec.iter().filter(|(key, _)| !NOT_PASSED_ON.contains(&key.as_str()));
            let spec: Value = passed_on.map(|(key, it)| (key.clone(), it.clone())).collect();
            Self { claim, passed_on: json!({"apiVersion": object["apiVersion"], "spec": spec}) }
        })
    }

    /// Whether the composite lacks a field or has an earlier value. The claim mirrors its Ready
    /// all the same.
    pub fn is_ahead_of(&self, composite: &Self) -> bool {
        first_difference(&self.passed_on, &composite.passed_on).is_some()
    }
}
