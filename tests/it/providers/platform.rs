//! The products of the cases, and the kinds that they are made of.

use serde_json::{Value, json};

use crate::controllers::objects;
use crate::servers::world::World;

pub const SQL: &str = "postgresql.sql.m.crossplane.io/v1alpha1";
pub const LEGACY_SQL: &str = "postgresql.sql.crossplane.io/v1alpha1";
pub const HELM: &str = "helm.m.crossplane.io/v1beta1";
pub const KUBERNETES: &str = "kubernetes.m.crossplane.io/v1alpha1";

/// The API version and kind of each managed resource.
pub const MANAGED: [(&str, &str); 6] = [
    (SQL, "Role"),
    (SQL, "Database"),
    (SQL, "Extension"),
    (LEGACY_SQL, "Database"),
    (HELM, "Release"),
    (KUBERNETES, "Object"),
];

pub const COMPOSED: [&str; 5] =
    ["SqlDatabase", "LegacyDatabase", "XLegacyDatabase", "Site", "Setting"];

pub fn definitions(world: &World) -> Vec<Value> {
    objects::definitions(world, "tests/fixtures/providers/platform.yaml")
}

pub fn stand_ins() -> [Value; 6] {
    MANAGED.map(|(version, kind)| {
        let namespace = (version != LEGACY_SQL).then_some("any");
        let metadata = json!({"namespace": namespace});
        objects::stand_in_for(&json!({"apiVersion": version, "kind": kind, "metadata": metadata}))
    })
}

/// The namespace of a second team.
pub fn neighbour(world: &World) -> String {
    format!("{}-neighbour", world.namespace)
}
