//! Trees made of objects in a list, which stands in for a cluster.

mod cloud_states;
mod conditions;
mod connections;
mod drift;
mod faults;
mod identities;
mod leaving;
mod old_errors;
mod retries;
mod timeouts;
mod updates;
mod walking;

use std::collections::HashMap;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::*;
use crate::model::{ObjectRef, Status};

const QUOTA: &str = "create failed: VpcLimitExceeded: The maximum number of VPCs has been reached.";
const CREDENTIALS: &str =
    "connect failed: no valid credential sources for Terraform AWS Provider found";
const UNRESOLVED: &str =
    "cannot resolve references: mg.Spec.ForProvider.VPCID: referenced field was empty";
const THROTTLED: &str = "observe failed: api error ThrottlingException: Rate exceeded";

fn at(minute: i64) -> Timestamp {
    "2026-03-01T12:00:00Z".parse::<Timestamp>().unwrap() + SignedDuration::from_mins(minute)
}

fn with(mut object: Value, patch: Value) -> Value {
    json_patch::merge(&mut object, &patch);
    object
}

/// From `Type=Status`, or `Type=Status/Reason`.
fn condition(head: &str, message: &str) -> Value {
    let (kind, rest) = head.split_once('=').unwrap();
    let (status, reason) = rest.split_once('/').unwrap_or((rest, ""));
    json!({"type": kind, "status": status, "reason": reason, "message": message, "lastTransitionTime": at(0)})
}

fn ready() -> Vec<Value> {
    vec![condition("Synced=True", ""), condition("Ready=True", "")]
}

fn creating(message: &str) -> Vec<Value> {
    vec![condition("Synced=True", ""), condition("Ready=False/Creating", message)]
}

fn erring(message: &str) -> Vec<Value> {
    vec![condition("Synced=False/ReconcileError", message)]
}

fn since(mut conditions: Vec<Value>, minute: i64) -> Vec<Value> {
    conditions.iter_mut().for_each(|it| it["lastTransitionTime"] = json!(at(minute)));
    conditions
}

fn object(api_version: &str, kind: &str, name: &str, conditions: Vec<Value>) -> Value {
    json!({
        "apiVersion": api_version, "kind": kind,
        "metadata": {"name": name, "namespace": "shop", "generation": 2, "creationTimestamp": at(0)},
        "status": {"conditions": conditions},
    })
}

fn managed(name: &str, conditions: Vec<Value>) -> Value {
    with(
        object("rds.aws.m.upbound.io/v1beta1", "Instance", name, conditions),
        json!({"spec": {"forProvider": {}}}),
    )
}

/// A managed resource that calls itself ready.
fn instance(generation: i64, wanted: Value, reported: Value) -> Value {
    let patch = json!({"metadata": {"generation": generation}, "spec": {"forProvider": wanted}, "status": {"atProvider": reported}});
    with(managed("db", ready()), patch)
}

fn deleted(object: Value) -> Value {
    with(
        object,
        json!({"metadata": {"deletionTimestamp": at(0), "finalizers": ["example.com/hold"]}}),
    )
}

fn reference(to: &Value) -> Value {
    json!({"apiVersion": to["apiVersion"], "kind": to["kind"], "name": to["metadata"]["name"]})
}

fn composite(name: &str, conditions: Vec<Value>, parts: &[&Value]) -> Value {
    let parts: Value = parts.iter().copied().map(reference).collect();
    with(
        object("example.com/v1", "Database", name, conditions),
        json!({"spec": {"crossplane": {"resourceRefs": parts}}}),
    )
}

/// A claim, and the composite of Crossplane 1 that it is bound to.
fn claim(conditions: Vec<Value>, parts: &[&Value]) -> [Value; 2] {
    let claim = object("example.com/v1", "Queue", "orders", conditions.clone());
    let composite = with(
        object("example.com/v1", "XQueue", "orders-x7k2p", conditions),
        json!({
            "metadata": {"namespace": null},
            "spec": {
                "claimRef": with(reference(&claim), json!({"namespace": "shop"})),
                "resourceRefs": parts.iter().copied().map(reference).collect::<Value>(),
            },
        }),
    );
    [with(claim, json!({"spec": {"resourceRef": reference(&composite)}})), composite]
}

fn event(about: &Value, message: &str, minute: i64) -> Value {
    json!({
        "apiVersion": "v1", "kind": "Event", "type": "Warning", "reason": "Cannot", "message": message,
        "involvedObject": with(reference(about), json!({"namespace": about["metadata"]["namespace"]})),
        "lastTimestamp": at(minute),
    })
}

fn health_settings() -> HealthSettings {
    HealthSettings { rules: Rules::new(&[]).unwrap(), timeouts: Timeouts::default() }
}

#[derive(Default)]
struct Cluster {
    objects: HashMap<String, Found>,
    warnings: Vec<Warning>,
    /// Zero unless the test is about it, so that a fault shows at once.
    passing: SignedDuration,
}

impl Cluster {
    /// With the default timeouts.
    fn patient(objects: &[&Value]) -> Self {
        Self { passing: Timeouts::default().passing, ..Self::of(objects) }
    }

    fn of(objects: &[&Value]) -> Self {
        let mut cluster = Self::default();
        objects.iter().for_each(|it| cluster.write(it, 0));
        cluster
    }

    fn write(&mut self, object: &Value, minute: i64) {
        if let Some(warning) = Warning::read(object) {
            return self.warnings.push(warning);
        }
        let before = match self.find(&ObjectRef::of(object)) {
            Found::Object(before) => Some(before),
            _ => None,
        };
        self.answer(
            object,
            Found::Object(Arc::new(Object::read(object, before.as_deref(), at(minute)))),
        );
    }

    fn answer(&mut self, object: &Value, found: Found) {
        self.objects.insert(ObjectRef::of(object).key(), found);
    }

    fn tree(&mut self, root: &Value, former: &[&Value], minute: i64) -> Tree {
        let (id, former) =
            (ObjectRef::of(root), Vec::from_iter(former.iter().copied().map(ObjectRef::of)));
        let found = self.find(&id);
        let gone_since = matches!(found, Found::Missing).then(|| at(0));
        let tree = Tree { gone_since, ..Tree::grow(id, found, &former, self) };
        let timeouts = Timeouts { passing: self.passing, ..Timeouts::default() };
        Judge::new(&health_settings(), Some(root), at(minute)).with_timeouts(timeouts).judge(tree)
    }

    fn verdict(&mut self, root: &Value, minute: i64) -> String {
        told(&self.tree(root, &[], minute).status)
    }
}

impl Objects for Cluster {
    fn find(&mut self, id: &ObjectRef) -> Found {
        assert!(!id.is_secret(), "a Secret was asked for");
        self.objects.get(&id.key()).cloned().unwrap_or(Found::Missing)
    }

    fn warnings(&self, about: &ObjectRef) -> Vec<Warning> {
        self.warnings.iter().filter(|it| it.about.key() == about.key()).cloned().collect()
    }
}

/// Such as `failing quota Platform Instance/db`.
fn told(status: &Status) -> String {
    let diagnosis = status
        .diagnosis
        .as_ref()
        .map(|it| format!(" {} {:?} {}", it.cause, it.who_acts, it.resource));
    format!("{}{}", status.health, diagnosis.unwrap_or_default())
}

/// Of the tree of the first object.
fn verdict(objects: &[&Value]) -> String {
    Cluster::of(objects).verdict(objects[0], 0)
}
