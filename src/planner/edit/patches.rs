//! The kustomize patches along an object's include chain, and what an edit of one looks like.

use std::sync::Arc;

use regex::Regex;
use serde_json::{Value, json};

use super::fields::Assignment;
use crate::delivery::{IncludeChain, Kustomization, Renderer, Role, Tree, path};
use crate::inventory::Object;
use crate::manifest;
use crate::model::{FieldPath, items, text};

/// In the order in which kustomize applies them.
const LISTS: [&str; 3] = ["patchesStrategicMerge", "patches", "patchesJson6902"];

/// What has a list of patches.
#[derive(Clone)]
pub enum Holder {
    Kustomization(Arc<Kustomization>),
    /// The Flux Kustomization or the Application itself.
    Definition,
}

/// One patch that may reach the object.
#[derive(Clone)]
pub struct Patch {
    /// Its holder's place among the [`holders`].
    pub holder: usize,
    pub list: &'static str,
    pub index: usize,
    /// None where it stands in the list itself.
    pub file: Option<String>,
    /// A part of a manifest to merge, or a list of JSON Patch operations.
    pub document: Value,
    /// It names the object, and reaches no other.
    pub is_named: bool,
}

/// In the order in which their patches are applied.
pub fn holders(tree: &Tree, object: &Object, chain: &IncludeChain) -> Vec<Holder> {
    let mut holders = Vec::new();
    for kustomization in &chain.kustomizations {
        let components = items(&kustomization.object["components"])
            .filter_map(|it| path::join(kustomization.folder(), text(it)));
        let components = components.filter_map(|it| tree.kustomization(&it));
        let beside =
            components.filter(|it| chain.kustomizations.iter().all(|own| own.path != it.path));
        holders.extend(beside.chain([kustomization]).cloned().map(Holder::Kustomization));
    }
    let takes_patches =
        object.delivery().is_some_and(|it| matches!(it.renderer, Renderer::Kustomize(_)));
    holders.extend(takes_patches.then_some(Holder::Definition));
    holders
}

/// `written` is the object's manifest.
pub fn reaching(tree: &Tree, object: &Object, written: &Value, holders: &[Holder]) -> Vec<Patch> {
    let mut found = Vec::new();
    for (holder, owner) in holders.iter().enumerate() {
        let (folder, lists) = match (owner, object.delivery().map(|it| &it.renderer)) {
            (Holder::Kustomization(it), _) => (it.folder(), it.object.as_object()),
            (_, Some(Renderer::Kustomize(additions))) => ("", Some(additions)),
            _ => continue,
        };
        for list in LISTS {
            for (index, entry) in
                lists.and_then(|it| it.get(list)).into_iter().flat_map(items).enumerate()
            {
                let (file, documents) = content(tree, folder, entry);
                let patch = |document: Value| {
                    let is_named = targets_by_name(
                        entry.get("target").filter(|it| !it.is_null()),
                        &document,
                        object,
                        written,
                    )?;
                    Some(Patch { holder, list, index, file: file.clone(), document, is_named })
                };
                found.extend(documents.into_iter().filter_map(patch));
            }
        }
    }
    found
}

/// The file that an entry names, if any, and the patches in it.
pub fn content(tree: &Tree, folder: &str, entry: &Value) -> (Option<String>, Vec<Value>) {
    let inline = entry["patch"].as_str().or(entry.as_str().filter(|it| it.contains(['\n', '{'])));
    match inline {
        Some(inline) => (
            None,
            manifest::read(inline.as_bytes()).into_iter().flatten().map(|it| it.object).collect(),
        ),
        None => {
            let file = path::join(folder, entry["path"].as_str().unwrap_or(text(entry)))
                .unwrap_or_default();
            let documents = tree.documents(&file).iter().map(|it| Value::clone(it)).collect();
            (Some(file), documents)
        }
    }
}

/// None if a patch misses the object. Otherwise whether it picks it by name.
fn targets_by_name(
    target: Option<&Value>,
    document: &Value,
    object: &Object,
    written: &Value,
) -> Option<bool> {
    let first_name = text(&written["metadata"]["name"]);
    // Between its first name and its last, each prefix and suffix has given it another.
    let is_a_name = |name: &str| {
        name == first_name
            || name == &*object.name
            || (name.contains(first_name) && object.name.contains(name))
    };
    let Some(target) = target else {
        return (document["kind"] == written["kind"]
            && is_a_name(text(&document["metadata"]["name"])))
        .then_some(true);
    };
    let admits = |key: &str, value: &str| {
        text(&target[key]).is_empty()
            || Regex::new(&format!("^(?:{})$", text(&target[key])))
                .is_ok_and(|it| it.is_match(value))
    };
    let name = text(&target["name"]);
    let is_of_kind = admits("kind", text(&written["kind"]));
    (is_of_kind && (is_a_name(name) || admits("name", first_name) || admits("name", &object.name)))
        .then(|| is_a_name(name) && target["kind"] == written["kind"])
}

impl Patch {
    /// Whether it has a say in the field.
    pub fn touches(&self, field: &FieldPath) -> bool {
        let pointer = field.pointer() + "/";
        let overlaps = |it: &Value| {
            let other = format!("{}/", text(&it["path"]));
            other.starts_with(&pointer) || pointer.starts_with(&other)
        };
        items(&self.document).any(overlaps) || field.find(&self.document).is_some()
    }

    /// `is_set_below` says whether the field is there before this patch.
    pub fn assign(
        &mut self,
        Assignment { field, value }: &Assignment,
        object: &Object,
        is_set_below: bool,
    ) {
        let Value::Array(operations) = &mut self.document else {
            return field
                .set(&mut self.document, value.clone().or(is_set_below.then_some(Value::Null)));
        };
        let pointer = field.pointer();
        let sets_it =
            |it: &Value| it["path"] == *pointer && (it["op"] == "add" || it["op"] == "replace");
        match (operations.iter().rposition(sets_it), value) {
            (Some(last), Some(value)) => operations[last]["value"] = value.clone(),
            (Some(last), None) if !is_set_below => _ = operations.remove(last),
            (Some(last), None) => operations[last] = json!({"op": "remove", "path": pointer}),
            (None, None) => operations.push(json!({"op": "remove", "path": pointer})),
            (None, Some(value)) => {
                // `add` needs the map that it adds to.
                let mut above = FieldPath::root();
                for step in field.steps().split_last().map_or(&[][..], |(_, parents)| parents) {
                    above = above.steps().iter().chain([step]).cloned().collect();
                    let is_made = operations.iter().any(|it| it["path"] == *above.pointer());
                    if above.find(&object.value).is_none() && !is_made {
                        operations.push(json!({"op": "add", "path": above.pointer(), "value": {}}));
                    }
                }
                operations.push(json!({"op": "add", "path": pointer, "value": value}));
            }
        }
    }
}

/// A patch to merge that changes nothing yet. Kustomize knows an object by its first name too.
pub fn blank(object: &Object, written: &Value) -> Value {
    let mut metadata = json!({"name": written["metadata"]["name"]});
    if let Some(namespace) = written["metadata"].get("namespace").filter(|it| it.is_string()) {
        metadata["namespace"] = namespace.clone();
    }
    json!({"apiVersion": object.value["apiVersion"], "kind": written["kind"], "metadata": metadata})
}

/// The include chains from what applies an object down to its file, the likeliest first.
pub fn chains(tree: &Tree, object: &Object, written: &Value) -> Vec<IncludeChain> {
    let top = match (object.unit.path(), object.delivery()) {
        (Some(node), _) => vec![node.to_owned()],
        (None, delivery) => delivery.map(|it| it.nodes(tree)).unwrap_or_default(),
    };
    let mut chains = IncludeChain::all(tree, top);
    chains.retain(|it| it.file == *object.path);
    let outer = object.route.via.iter().filter_map(|it| tree.kustomization(it)).cloned();
    chains.iter_mut().for_each(|it| it.kustomizations.extend(outer.clone()));
    chains.sort_by_key(|it| {
        let is_elsewhere = it.namespace().is_some_and(|it| Some(it) != object.namespace());
        (is_elsewhere, it.name(text(&written["metadata"]["name"])) != *object.name)
    });
    chains
}

/// Whether a kustomization comes to the file by one chain only.
pub fn leads_once(tree: &Tree, kustomization: &Kustomization, file: &str) -> bool {
    let inner = kustomization.named(Role::Resource).chain(kustomization.named(Role::Component));
    IncludeChain::all(tree, inner.map(str::to_owned)).iter().filter(|it| it.file == file).count()
        <= 1
}
