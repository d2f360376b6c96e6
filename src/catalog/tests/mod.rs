//! The catalog as its callers see it, with the builders that its tests share.

mod composition;
mod corpus;
mod definitions;
mod examples;
mod names;
mod references;
mod refusals;
mod safeguards;
mod shapes;

use std::sync::Arc;

use serde_json::{Value, json};

use super::*;
use crate::model::Fault;

const SHAPES: [Shape; 4] =
    [Shape::Claim, Shape::LegacyComposite, Shape::NamespacedComposite, Shape::ClusterComposite];
const NONE: [&str; 0] = [];

/// `base` after a JSON Merge Patch.
fn patched(mut base: Value, patch: Value) -> Value {
    json_patch::merge(&mut base, &patch);
    base
}

fn version(name: &str, spec: Value) -> Value {
    let spec = patched(json!({"type": "object"}), spec);
    let schema = json!({"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}});
    json!({"name": name, "served": true, "referenceable": true, "schema": schema})
}

fn region() -> Value {
    json!({"properties": {"region": {"type": "string"}}})
}

fn open() -> Value {
    json!({"x-kubernetes-preserve-unknown-fields": true})
}

/// An XRD whose product is `Cache` in `example.com/v1`.
fn xrd(shape: Shape, spec: Value) -> Value {
    let names = json!({"kind": "Cache", "plural": "caches"});
    let (api, own) = match shape {
        Shape::Claim => {
            ("v1", json!({"names": {"kind": "XCache", "plural": "xcaches"}, "claimNames": names}))
        }
        Shape::LegacyComposite => ("v1", json!({"names": names})),
        Shape::ClusterComposite => ("v2", json!({"names": names, "scope": "Cluster"})),
        _ => ("v2", json!({"names": names})),
    };
    json!({
        "apiVersion": format!("apiextensions.crossplane.io/{api}"),
        "kind": "CompositeResourceDefinition",
        "metadata": {"name": format!("{}.example.com", own["names"]["plural"].as_str().unwrap())},
        "spec": patched(own, json!({"group": "example.com", "versions": [version("v1", spec)]})),
    })
}

fn usual_xrd(patch: Value) -> Value {
    patched(xrd(Shape::NamespacedComposite, region()), patch)
}

fn named_xrd(kind: &str, group: &str, annotations: Value) -> Value {
    let plural = format!("{}s", kind.to_lowercase());
    usual_xrd(json!({
        "metadata": {"name": format!("{plural}.{group}"), "annotations": annotations},
        "spec": {"group": group, "names": {"kind": kind, "plural": plural}},
    }))
}

fn composition(name: &str, kind: &str, labels: Value) -> Value {
    json!({
        "apiVersion": "apiextensions.crossplane.io/v1",
        "kind": "Composition",
        "metadata": {"name": name, "labels": labels},
        "spec": {"compositeTypeRef": {"apiVersion": "example.com/v1", "kind": kind}},
    })
}

fn catalog_with(objects: impl IntoIterator<Item = Value>, options: &Options) -> Catalog {
    let definition = |(at, object)| Definition { origin: format!("{at}.yaml"), object };
    Catalog::build(objects.into_iter().enumerate().map(definition).collect(), Vec::new(), options)
}

fn catalog(objects: impl IntoIterator<Item = Value>) -> Catalog {
    catalog_with(objects, &Options::default())
}

fn product(objects: impl IntoIterator<Item = Value>) -> Arc<Product> {
    let catalog = catalog(objects);
    assert_eq!(catalog.broken(), []);
    catalog.get("cache.example.com").unwrap().clone()
}

fn cache(spec: Value) -> Value {
    json!({"apiVersion": "example.com/v1", "kind": "Cache", "metadata": {"name": "cart"}, "spec": spec})
}

/// Each fault as "field code".
fn brief(faults: &[Fault]) -> Vec<String> {
    faults.iter().map(|it| format!("{} {}", it.field, it.code)).collect()
}

fn hint(fault: &Fault) -> &str {
    fault.hint.as_deref().unwrap_or_default()
}
