//! Kustomize patches: strategic or JSON, by name or by kind, inline or in a file.

use serde_json::{Value, json};

use super::dice::Dice;
use super::layout::Layout;
use super::products::{self, FIELDS, KINDS};
use super::yaml;
use crate::support::app::{text, with};

struct Patch {
    body: Value,
    /// Null for a strategic patch that names its resource itself.
    target: Value,
}

impl Patch {
    fn new(dice: &mut Dice, manifests: &[Value]) -> Self {
        let resources = manifests.iter().filter(|it| KINDS.contains(&text(&it["kind"])));
        let resource = dice.pick(&Vec::from_iter(resources));
        let (kind, name) = (text(&resource["kind"]), text(&resource["metadata"]["name"]));
        let by_name = !name.contains('$') && dice.percent(70);
        let target = match by_name {
            true => {
                json!({"group": "shop.example.org", "version": "v1", "kind": kind, "name": name})
            }
            false => json!({"kind": kind}),
        };
        let part = products::part(dice, FIELDS);
        if dice.percent(50) {
            let operations = part.as_object().unwrap().iter().map(|(field, value)| {
                let operation = if field == "size" { "replace" } else { "add" };
                json!({"op": operation, "path": format!("/spec/{field}"), "value": value})
            });
            return Self { body: operations.collect(), target };
        }
        let body = products::manifest(kind, if by_name { name } else { "any" }, part);
        Self { body, target: if by_name && dice.percent(70) { Value::Null } else { target } }
    }

    fn inline(self, dice: &mut Dice) -> Value {
        with(json!({"patch": yaml::document(dice, &self.body)}), json!({"target": self.target}))
    }
}

/// For the `patches` of a Flux Kustomization or an Application. Null when there are none.
pub fn inline(dice: &mut Dice, manifests: &[Value]) -> Value {
    let count = dice.pick(&[0, 0, 1, 2]);
    let patches = Vec::from_iter((0..count).map(|_| Patch::new(dice, manifests).inline(dice)));
    if patches.is_empty() { Value::Null } else { patches.into() }
}

/// Adds patches to the settings of the kustomization in `folder`, also under the older keys.
pub fn add(
    layout: &mut Layout,
    dice: &mut Dice,
    folder: &str,
    manifests: &[Value],
    count: usize,
    settings: &mut Value,
) {
    for _ in 0..count {
        let patch = Patch::new(dice, manifests);
        let (key, entry) = if dice.percent(45) {
            ("patches", patch.inline(dice))
        } else {
            let (file, older) = (format!("patch{}.yaml", dice.serial()), dice.percent(25));
            layout.write(dice, &format!("{folder}/{file}"), std::slice::from_ref(&patch.body));
            match patch.target {
                Value::Null if older => ("patchesStrategicMerge", file.into()),
                target if older && patch.body.is_array() && target["name"].is_string() => {
                    ("patchesJson6902", json!({"path": file, "target": target}))
                }
                target => ("patches", with(json!({"path": file}), json!({"target": target}))),
            }
        };
        let list = settings.as_object_mut().unwrap().entry(key).or_insert(json!([]));
        list.as_array_mut().unwrap().push(entry);
    }
}
