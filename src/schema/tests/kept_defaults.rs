//! Defaults that outlast the manifest which left their field out.

use serde_json::{Value, json};

use super::{compile, manifest};

const POOLS: &str = "
properties:
  pools:
    type: array
    x-kubernetes-list-type: map
    x-kubernetes-list-map-keys: [name]
    default: [{name: general}]
    items: {type: object, required: [name], properties: {name: {type: string}}}
";

fn pools(names: &[&str]) -> Value {
    manifest(json!({"pools": Vec::from_iter(names.iter().map(|name| json!({"name": name})))}))
}

#[test]
fn a_default_item_counts_for_as_long_as_the_cluster_has_it() {
    let schema = compile(POOLS).unwrap();
    let both = pools(&["general", "gpu"]);
    assert_eq!(schema.updated(&pools(&["gpu"]), &manifest(json!({})), None), both);

    let live = pools(&["general", "gpu", "by-hand"]);
    assert_eq!(schema.stored(&pools(&["gpu"]), Some(&live)), both);
    assert_eq!(schema.stored(&pools(&["gpu"]), Some(&pools(&["gpu"]))), pools(&["gpu"]));
    assert_eq!(
        schema.updated(&pools(&["spot"]), &pools(&["gpu"]), Some(&live)),
        pools(&["general", "spot"])
    );
    // Once a manifest has written it, the next one can remove it.
    assert_eq!(schema.updated(&pools(&["gpu"]), &both, Some(&live)), pools(&["gpu"]));
}
