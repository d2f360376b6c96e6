//! Random requests, most of which a person could carry out by hand.

use serde_json::{Value, json};

use super::dice::Dice;
use super::layout::{Environment, Layout};
use super::products::{self, FIELDS, KINDS};
use crate::deliveries::programs::{Id, Origin};
use crate::support::app::{deletion, text, with};

/// Texts that one of the programs would take for something else, unless they are written with care.
const AWKWARD: &[&str] = &[
    "${x}",
    "in ${stage} at ${scale}",
    "costs $$5 or $${x}",
    "{{ .Values.region }}",
    "a: b, c # d",
    "two\nlines",
    "1.30",
    "yes",
];

/// A resource that is in the inventory.
#[derive(Clone)]
pub struct Resource<'a> {
    pub id: &'a Id,
    pub origin: &'a Origin,
    pub object: &'a Value,
}

pub struct Request {
    pub body: Value,
    pub id: Id,
    pub environment: Environment,
    /// What renders the resource. None for a create.
    pub origin: Option<Origin>,
    /// Whether a create has a delivery of its own to go into, under the name that it asks for.
    pub has_a_home: bool,
}

impl Request {
    pub fn new(dice: &mut Dice, layout: &Layout, resources: &[Resource]) -> Self {
        if resources.is_empty() || dice.percent(22) {
            return Self::create(dice, layout);
        }
        let Resource { id, origin, object } = dice.pick(resources);
        let environment = layout.environments.iter().find(|it| it.namespace == id.namespace);
        let environment = environment.unwrap().clone();
        let body = match dice.percent(22) {
            true => deletion(&id.kind, &id.namespace, &id.name),
            false => update(dice, id, object, &environment),
        };
        Self { body, id: id.clone(), environment, origin: Some(origin.clone()), has_a_home: false }
    }

    fn create(dice: &mut Dice, layout: &Layout) -> Self {
        let environment = dice.pick(&layout.environments);
        let kind = dice.pick(environment.kinds);
        let ((prefix, suffix), bare) = (&environment.affixes, format!("new{}", dice.serial()));
        let affixed = format!("{prefix}{bare}{suffix}");
        let name = if dice.percent(85) { affixed.clone() } else { bare };
        let mut spec = products::spec(dice, environment.fields);
        if dice.percent(25) {
            spec["note"] = dice.pick(AWKWARD).into();
        }
        let namespace = environment.namespace.clone();
        let body = json!({"action": "create", "product": kind, "namespace": namespace, "name": name, "spec": spec});
        let has_a_home = environment.takes_new && name == affixed;
        let id = Id { kind: kind.into(), namespace, name };
        Self { body, id, environment, origin: None, has_a_home }
    }

    pub fn action(&self) -> &str {
        text(&self.body["action"])
    }

    /// What it asks for, as a merge patch on the object.
    pub fn patch(&self) -> Value {
        patch_of(&self.body)
    }
}

pub fn is_product(id: &Id) -> bool {
    KINDS.contains(&id.kind.as_str())
}

fn patch_of(body: &Value) -> Value {
    let mut patch = json!({"spec": body["spec"]});
    if let Some(labels) = body.get("labels") {
        patch["metadata"] = json!({"labels": labels});
    }
    patch
}

/// One that changes something.
fn update(dice: &mut Dice, id: &Id, object: &Value, environment: &Environment) -> Value {
    loop {
        let fields = if dice.percent(92) { environment.fields } else { FIELDS };
        let mut spec = products::part(dice, fields);
        if dice.percent(25) {
            spec["note"] = dice.pick(AWKWARD).into();
        }
        if dice.percent(30)
            && let Some((field, removal)) = removal(dice, &object["spec"])
        {
            if dice.percent(50) {
                spec = json!({});
            }
            spec[field] = removal;
        }
        let mut body = json!({"action": "update", "product": id.kind, "namespace": id.namespace, "name": id.name, "spec": spec});
        if dice.percent(if environment.shape.starts_with("chart") { 2 } else { 12 }) {
            body["labels"] = json!({"example.org/squad": products::word(dice)});
        }
        if with(object.clone(), patch_of(&body)) != *object {
            return body;
        }
    }
}

/// A field that the spec has, and the patch that removes it or one of its keys.
fn removal(dice: &mut Dice, spec: &Value) -> Option<(&'static str, Value)> {
    let present = FIELDS.iter().filter(|it| **it != "size" && spec.get(it).is_some());
    let field = *dice.some(&Vec::from_iter(present), 1, 1).pop()?;
    Some(match spec[field].as_object() {
        Some(map) if dice.percent(70) => {
            (field, json!({dice.pick(&Vec::from_iter(map.keys())): null}))
        }
        _ => (field, Value::Null),
    })
}
