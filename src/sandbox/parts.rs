//! The parts that the sandbox would make of a manifest.

use serde_json::{Value, json};

use super::tree::{Tree, role};
use super::values::{members, network_values};
use crate::catalog::Shape;
use crate::model::{ObjectRef, ResourceId};
use crate::preview::SimulatedPart;

/// `manifest` is a composite or a claim, with its defaults.
pub fn parts_of(id: &ResourceId, shape: Shape, manifest: &Value) -> Vec<SimulatedPart> {
    let tree = Tree::of(id, shape, manifest);
    let values = members(&manifest["spec"], |key| !shape.is_machinery(key));
    let part = |at: &ObjectRef, within: Option<&ObjectRef>, spec: Value| SimulatedPart {
        name: role(at),
        within: within.map(role).into_iter().collect(),
        object: json!({"apiVersion": at.api_version, "kind": at.kind, "metadata": {"namespace": at.namespace}, "spec": spec}),
    };
    let network = network_values(&values);
    let mut parts = vec![
        part(&tree.connectivity, None, network.clone()),
        part(&tree.link, Some(&tree.connectivity), json!({"forProvider": network})),
        part(&tree.instance, None, json!({"forProvider": values})),
    ];
    parts.extend(tree.is_modern().then(|| part(&tree.secret(), None, Value::Null)));
    parts
}
