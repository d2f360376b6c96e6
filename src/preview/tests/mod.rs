//! The functions here are closures, and the cluster is a list.

mod changes;
mod crossplane;
mod limits;
mod secrets;
mod stages;

use std::cell::Cell;

use async_trait::async_trait;
use futures::executor::block_on;
use serde_json::{Value, json};

use super::*;
use crate::catalog::{Catalog, Definition, Options};
use crate::model::{Preview, Selector};

type Function = Box<dyn Fn(&Request) -> Response>;

/// Its products are `Store` and `Disk`, and the claim `Box`. Each has a function of its own name.
struct Bench {
    functions: Vec<(&'static str, Function)>,
    cluster: Vec<Value>,
    /// Merged over the step of `store`.
    step: Value,
    calls: Cell<usize>,
}

#[async_trait(?Send)]
impl Host for Bench {
    async fn call(&self, function: &str, request: &Request<'_>) -> Result<Response, String> {
        self.calls.update(|it| it + 1);
        let (_, run) =
            self.functions.iter().find(|(name, _)| *name == function).ok_or("is unreachable")?;
        Ok(run(request))
    }

    async fn read(&self, selector: &Selector) -> Result<Vec<Value>, String> {
        assert_ne!(selector.kind, "Secret");
        Ok(self.cluster.iter().filter(|it| selector.matches(it)).cloned().collect())
    }

    async fn schema(&self, kind: &Selector) -> Result<Option<Value>, String> {
        Ok(Some(json!({"title": kind.kind})))
    }

    fn sees_cluster(&self) -> bool {
        true
    }
}

impl Bench {
    fn of(store: impl Fn(&Request) -> Response + 'static) -> Self {
        Self { functions: Vec::new(), cluster: Vec::new(), step: json!({}), calls: Cell::new(0) }
            .and("store", store)
    }

    fn and(
        mut self,
        name: &'static str,
        function: impl Fn(&Request) -> Response + 'static,
    ) -> Self {
        self.functions.push((name, Box::new(function)));
        self
    }

    fn having(mut self, objects: impl IntoIterator<Item = Value>) -> Self {
        self.cluster.extend(objects);
        self
    }

    fn catalog(&self) -> Catalog {
        let mut store = composition("Store");
        json_patch::merge(&mut store["spec"]["pipeline"][0], &self.step);
        store["metadata"]["annotations"] =
            json!({"claimdesk.io/immutable-fields": "Server.cloud.example.com: [engine]"});
        let legacy = json!({"spec": {"scope": "LegacyCluster", "claimNames": {"kind": "Box", "plural": "boxes"}}});
        let objects = [definition("Store"), definition("Disk"), with(definition("XBox"), legacy)];
        let objects = objects.into_iter().chain([store, composition("Disk"), composition("XBox")]);
        let definitions =
            objects.map(|object| Definition { origin: String::new(), object }).collect();
        let catalog = Catalog::build(definitions, Vec::new(), &Options::default());
        assert_eq!(catalog.broken(), []);
        catalog
    }

    fn try_objects(
        &self,
        old: Option<Value>,
        new: Value,
        live: Option<Value>,
    ) -> Result<Preview, Refusal> {
        let catalog = self.catalog();
        let side = |object| Side { host: self, catalog: &catalog, object };
        block_on(preview(old.map(side), side(new), live))
    }

    /// A change of the Store `a`, which is live if it has parts here.
    fn try_update(&self, old: Value, new: Value) -> Result<Preview, Refusal> {
        let own =
            self.cluster.iter().filter(|it| it["metadata"]["ownerReferences"][0]["uid"] == "a");
        let references: Vec<_> = own.map(reference).collect();
        let state =
            json!({"metadata": {"uid": "a"}, "spec": {"crossplane": {"resourceRefs": references}}});
        let live = (!references.is_empty()).then(|| with(store(old.clone()), state));
        self.try_objects(Some(store(old)), store(new), live)
    }

    fn update(&self, old: Value, new: Value) -> Preview {
        self.try_update(old, new).unwrap()
    }

    fn create(&self, spec: Value) -> Preview {
        self.try_objects(None, store(spec), None).unwrap()
    }
}

fn with(mut object: Value, patch: Value) -> Value {
    json_patch::merge(&mut object, &patch);
    object
}

fn definition(kind: &str) -> Value {
    let plural = format!("{}s", kind.to_lowercase());
    let spec = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true,
        "properties": {"tier": {"type": "string", "default": "slow"}}});
    let schema = json!({"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}});
    json!({
        "apiVersion": "apiextensions.crossplane.io/v1", "kind": "CompositeResourceDefinition",
        "metadata": {"name": format!("{plural}.example.com")},
        "spec": {"group": "example.com", "scope": "Namespaced", "names": {"kind": kind, "plural": plural},
            "versions": [{"name": "v1", "served": true, "referenceable": true, "schema": schema}]},
    })
}

fn composition(kind: &str) -> Value {
    let name = kind.to_lowercase();
    json!({
        "apiVersion": "apiextensions.crossplane.io/v1", "kind": "Composition", "metadata": {"name": name},
        "spec": {"compositeTypeRef": {"apiVersion": "example.com/v1", "kind": kind},
            "pipeline": [{"step": "compose", "functionRef": {"name": name}}]},
    })
}

fn store(spec: Value) -> Value {
    json!({"apiVersion": "example.com/v1", "kind": "Store", "metadata": {"name": "a", "namespace": "shop"}, "spec": spec})
}

fn server(settings: Value) -> Value {
    json!({"apiVersion": "cloud.m.example.com/v1", "kind": "Server", "spec": {"forProvider": settings}})
}

/// A ready part of the composite with the uid `owner`.
fn existing(owner: &str, name: &str, part: Value) -> Value {
    let annotations = json!({"crossplane.io/composition-resource-name": name, "crossplane.io/external-name": format!("{name}-1")});
    let metadata = json!({"name": format!("{owner}-{name}"), "namespace": "shop", "annotations": annotations,
        "ownerReferences": [{"uid": owner, "controller": true}]});
    with(
        json!({"metadata": metadata, "status": {"conditions": [{"type": "Ready", "status": "True"}]}}),
        part,
    )
}

fn reference(part: &Value) -> Value {
    json!({"apiVersion": part["apiVersion"], "kind": part["kind"], "name": part["metadata"]["name"]})
}

fn spec<'a>(request: &'a Request) -> &'a Value {
    &request.observed.composite.object["spec"]
}

fn observed<'a>(request: &'a Request, part: &str) -> &'a Value {
    request.observed.parts.get(part).map_or(&Value::Null, |it| &it.object)
}

/// A part that is null is left out.
fn composing(parts: Value) -> Response {
    let parts = parts.as_object().unwrap().iter().filter(|(_, it)| !it.is_null());
    let parts = parts.map(|(name, it)| (name.clone(), it.clone().into())).collect();
    Response { desired: State { parts, ..State::default() }, ..Response::default() }
}

fn fatal(words: &str) -> Response {
    Response { fatal: Some(words.to_owned()), ..Response::default() }
}

#[track_caller]
fn assert_says(preview: &Preview, lines: &[&str]) {
    assert_eq!(preview.describe(true).lines().collect::<Vec<_>>(), lines);
}

const STAGED: &str =
    "incomplete: it comes in stages, and the later ones were worked out with made-up values";
