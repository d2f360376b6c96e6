//! A plan must change what the programs render by exactly what was asked for, and say so truly.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::requests::Request;
use crate::deliveries::programs::{Id, Origin, Rendered, declared, differing_fields, items};
use crate::deliveries::site::Files;
use crate::support::app::{text, with};

const NO_SUBSTITUTION: &str = "kustomize.toolkit.fluxcd.io/substitute";

pub fn check(
    request: &Request,
    plan: &Value,
    old: &Rendered,
    new: &Rendered,
) -> Result<(), String> {
    let [change] = items(&plan["changes"]) else { return Err("there is not one change".into()) };
    let is_new = |key: &&(Origin, Id)| key.1 == request.id && !old.contains_key(key);
    let origin = request.origin.as_ref().or_else(|| Some(&new.keys().find(is_new)?.0));
    let origin = origin.ok_or("nothing renders the new resource")?;
    same("the delivery", &json!({"is": origin.delivery()}), &json!({"is": change["delivery"]}))?;

    let own = (origin.clone(), request.id.clone());
    for key in
        BTreeSet::from_iter(old.keys().chain(new.keys())).into_iter().filter(|it| **it != own)
    {
        let [mut old, mut new] = [old, new].map(|it| it.get(key).cloned().unwrap_or_default());
        if origin.delivery() == Some(&key.1.to_string()) {
            [old, new] = [old, new].map(without_inline_edits);
        }
        same(&format!("{} in {:?}", key.1, key.0), &old, &new)?;
    }

    let [old, new] = [old, new].map(|it| it.get(&own).unwrap_or(&Value::Null));
    match request.action() {
        "delete" => same("the deleted resource", &Value::Null, new)?,
        // It may gain fields from its environment, but no value that was asked for may differ.
        "create" => same("the new resource", &with(new.clone(), request.patch()), new)?,
        _ => {
            let wanted = without_emptied(with(old.clone(), request.patch()), old);
            same("the resource", &unshielded(wanted, request), &unshielded(new.clone(), request))?;
            check_fields(change, old, new)?;
        }
    }
    let [shown, new] = [&change["manifest"], new].map(without_namespace);
    same("the plan's manifest", &new, &shown)
}

/// Flux packs a chart again only for a new version, unless it is told to at each revision. So an
/// edit of a values file would never arrive.
pub fn check_release(plan: &Value, files: &Files) -> Result<(), String> {
    let delivery = &plan["changes"][0]["delivery"];
    let is_pinned = |it: &Value| {
        it["kind"] == "HelmRelease"
            && *delivery == Id::of(it).to_string()
            && it["spec"]["chart"]["spec"]["reconcileStrategy"] != "Revision"
    };
    let mut paths = items(&plan["files"]).iter().map(|it| text(&it["path"]));
    match paths.find(|it| !it.starts_with("clusters/")) {
        Some(path) if declared(files)?.iter().any(is_pinned) => Err(format!("Flux ignores {path}")),
        _ => Ok(()),
    }
}

/// The plan's `fields` must cover the fields of the spec that differ, and no others.
fn check_fields(change: &Value, old: &Value, new: &Value) -> Result<(), String> {
    let top =
        |field: &str| Some(field.strip_prefix("spec.")?.split(['.', '[', ':']).next()?.to_owned());
    let differing = BTreeSet::from_iter(differing_fields(old, new).iter().filter_map(|it| top(it)));
    let mut shown = BTreeSet::new();
    for field in items(&change["fields"]) {
        let name = text(&field["field"]);
        shown.extend(top(name));
        if !name.contains('[') && !name.contains('/') {
            let pointer = format!("/{}", name.replace('.', "/"));
            let [before, after] = [old, new].map(|it| it.pointer(&pointer));
            same(name, &json!({"field": name, "before": before, "after": after}), field)?;
        }
    }
    same("the plan's fields", &json!({"are": differing}), &json!({"are": shown}))
}

pub fn same(what: &str, expected: &Value, found: &Value) -> Result<(), String> {
    match differing_fields(expected, found)[..] {
        [] => Ok(()),
        ref fields => Err(format!("{what} is not as expected: {}", fields.join("; "))),
    }
}

/// A manifest need not spell out the namespace that its delivery gives it.
pub fn without_namespace(object: &Value) -> Value {
    match object {
        Value::Null => Value::Null,
        _ => with(object.clone(), json!({"metadata": {"namespace": null}})),
    }
}

/// A delivery without the settings that a request for one of its resources may edit.
fn without_inline_edits(delivery: Value) -> Value {
    let helm = json!({"values": null, "valuesObject": null, "parameters": null});
    let source = json!({"helm": helm, "kustomize": {"patches": null}});
    with(delivery, json!({"spec": {"patches": null, "values": null, "source": source}}))
}

/// A map goes with its last key.
fn without_emptied(mut new: Value, old: &Value) -> Value {
    if let Some(fields) = new.as_object_mut() {
        fields.retain(|key, value| {
            *value = without_emptied(value.take(), &old[key]);
            *value != json!({}) || old[key] == json!({})
        });
    }
    new
}

/// Text that Flux would substitute may be shielded by an annotation. If that also turns off one of
/// the repository's own variables, the field that has it differs.
fn unshielded(object: Value, request: &Request) -> Value {
    if !request.body.to_string().contains('$') {
        return object;
    }
    let bare = with(object, json!({"metadata": {"annotations": {NO_SUBSTITUTION: null}}}));
    without_emptied(bare, &Value::Null)
}
