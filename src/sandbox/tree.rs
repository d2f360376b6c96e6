//! The objects that stand for one manifest, and how they refer to one another.
//!
//! ```text
//! claim, if there is one ── composite ─┬─ Instance
//!                                      ├─ Connectivity ── NetworkLink
//!                                      └─ Secret, under Crossplane 2
//! ```

use serde_json::{Value, json};

use super::objects::{named, uid};
use crate::catalog::Shape;
use crate::model::{ObjectRef, ResourceId};

/// As with real providers, namespaced kinds have a group of their own.
const CLUSTER_GROUP: &str = "simulated.claimdesk.io";
const NAMESPACED_GROUP: &str = "simulated.m.claimdesk.io";
/// The one simulated kind that may not be read.
pub const UNREADABLE_KIND: &str = "RestrictedKey";

pub struct Tree {
    pub shape: Shape,
    pub root: ObjectRef,
    /// The root itself, unless that is a claim.
    pub composite: ObjectRef,
    /// The root itself, if that is not composed.
    pub instance: ObjectRef,
    pub connectivity: ObjectRef,
    pub link: ObjectRef,
}

impl Tree {
    pub fn of(id: &ResourceId, shape: Shape, manifest: &Value) -> Self {
        let [api_version, kind] =
            ["apiVersion", "kind"].map(|key| manifest[key].as_str().unwrap_or_default());
        let root = named(api_version, kind, id.namespace.as_deref(), &id.name);
        let composite = match shape {
            Shape::Claim => {
                let name = format!("{}-{}", id.name, &uid(&root)[..5]);
                named(&format!("{CLUSTER_GROUP}/v1"), &format!("X{kind}"), None, &name)
            }
            _ => root.clone(),
        };
        let instance =
            if shape == Shape::Plain { root.clone() } else { part(&composite, "Instance") };
        let [connectivity, link] = ["Connectivity", "NetworkLink"].map(|it| part(&composite, it));
        Self { shape, root, composite, instance, connectivity, link }
    }

    pub fn is_modern(&self) -> bool {
        matches!(self.shape, Shape::NamespacedComposite | Shape::ClusterComposite)
    }

    pub fn part(&self, kind: &str) -> ObjectRef {
        part(&self.composite, kind)
    }

    /// Only ever referred to: the sandbox holds no Secret.
    pub fn secret(&self) -> ObjectRef {
        let namespace = self.root.namespace.as_deref().unwrap_or("crossplane-system");
        named("v1", "Secret", Some(namespace), &format!("{}-connection", self.root.name))
    }

    pub fn endpoint(&self) -> String {
        let namespace = self.root.namespace.as_deref().unwrap_or("cluster");
        format!("{}.{namespace}.simulated.invalid", self.root.name)
    }

    /// Where this generation of Crossplane keeps its own fields in a composite or claim.
    pub fn machinery<'a>(&self, object: &'a mut Value) -> &'a mut Value {
        let spec = map_at(object, "spec");
        if self.is_modern() { map_at(spec, "crossplane") } else { spec }
    }

    /// A namespaced composite leaves the namespace out of its references.
    pub fn reference(&self, to: &ObjectRef) -> Value {
        let mut reference = json!({"apiVersion": to.api_version, "kind": to.kind, "name": to.name});
        if let (Some(namespace), None) = (&to.namespace, &self.composite.namespace) {
            reference["namespace"] = json!(namespace);
        }
        reference
    }

    pub fn labels(&self) -> Value {
        let mut labels = json!({"crossplane.io/composite": self.composite.name});
        if self.shape == Shape::Claim {
            labels["crossplane.io/claim-name"] = json!(self.root.name);
            labels["crossplane.io/claim-namespace"] = json!(self.root.namespace);
        }
        labels
    }

    /// The metadata by which Crossplane marks a part of `owner`.
    pub fn marks(&self, part: &ObjectRef, owner: &ObjectRef) -> Value {
        let owner = json!({
            "apiVersion": owner.api_version, "kind": owner.kind, "name": owner.name,
            "uid": uid(owner), "controller": true, "blockOwnerDeletion": true,
        });
        json!({
            "annotations": {"crossplane.io/composition-resource-name": role(part)},
            "generateName": format!("{}-", self.composite.name),
            "labels": self.labels(),
            "ownerReferences": [owner],
        })
    }
}

/// What a composite's messages call a part.
pub fn role(part: &ObjectRef) -> String {
    part.kind.to_lowercase()
}

/// The map under a key. A manifest written by hand may have anything there, or nothing.
pub fn map_at<'a>(map: &'a mut Value, key: &str) -> &'a mut Value {
    if !map[key].is_object() {
        map[key] = json!({});
    }
    &mut map[key]
}

fn part(composite: &ObjectRef, kind: &str) -> ObjectRef {
    let group = if composite.namespace.is_some() { NAMESPACED_GROUP } else { CLUSTER_GROUP };
    let namespace = composite.namespace.as_deref();
    let seed = uid(&named("v1", kind, None, &uid(composite)));
    let name = format!("{}-{}", composite.name, &seed[seed.len() - 12..]);
    named(&format!("{group}/v1"), kind, namespace, &name)
}
