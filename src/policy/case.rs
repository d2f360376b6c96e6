//! A change as policies and prices see it.

use serde_json::{Value, json};

use crate::catalog::{Composition, Product};
use crate::model::{Action, Author, Cost, Preview, Principal, ResourceId};

/// A resource as one manifest has it.
#[derive(Clone)]
pub struct Subject<'a> {
    pub id: &'a ResourceId,
    pub product: &'a Product,
    pub owner: Option<String>,
    /// As the cluster holds it, or will.
    pub object: Value,
    composition: Option<&'a Composition>,
    pub remains: Remains,
}

/// What a deletion would leave in the cloud, where it is still billed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Remains {
    Nothing,
    SomeParts,
    Everything,
}

pub struct Case<'a> {
    pub old: Option<Subject<'a>>,
    pub new: Option<Subject<'a>>,
    /// While there is none, the policies that read it are not asked.
    pub preview: Option<&'a Preview>,
}

impl<'a> Subject<'a> {
    /// The resource once `manifest` has replaced `old`. For one as it is, both are the same.
    pub fn new(
        id: &'a ResourceId,
        product: &'a Product,
        owner: Option<String>,
        manifest: &Value,
        old: Option<&Value>,
        live: Option<&Value>,
    ) -> Self {
        let mut object = match old == Some(manifest) {
            true => product.stored(manifest, live),
            false => product.effective(manifest, old, live),
        };
        // A manifest may leave its namespace to the GitOps tool.
        if let (Some(metadata), Some(namespace)) =
            (object.get_mut("metadata").and_then(Value::as_object_mut), &id.namespace)
        {
            metadata.insert("namespace".to_owned(), namespace.as_str().into());
        }
        let composition = product.composition_of(manifest, old, live);
        Self { id, product, owner, object, composition, remains: Remains::Nothing }
    }

    /// The variable `resource`.
    pub(super) fn facts(&self) -> Value {
        let Self { id, product, object, composition, .. } = self;
        let region = product.region_field.as_ref().and_then(|field| field.find(object));
        known(json!({
            "controlPlane": id.control_plane,
            "product": id.product,
            "namespace": id.namespace,
            "name": id.name,
            "owner": self.owner,
            "region": region,
            "composition": composition.map(|it| json!({"name": it.name, "labels": it.labels})),
            "holdsData": product.holds_data,
        }))
    }
}

impl<'a> Case<'a> {
    pub fn action(&self) -> Action {
        match (&self.old, &self.new) {
            (None, _) => Action::Create,
            (_, None) => Action::Delete,
            _ => Action::Update,
        }
    }

    /// As it will be or, for a deletion, as it was.
    pub(super) fn subject(&self) -> Option<&Subject<'a>> {
        self.new.as_ref().or(self.old.as_ref())
    }
}

/// The variable `caller`.
pub(super) fn caller_facts(Author { requester, actor }: &Author) -> Value {
    let facts = |who: &Principal| json!({"id": who.id, "groups": who.groups});
    let own = json!({"isAgent": actor.is_some(), "actor": actor.as_ref().map(facts)});
    let mut all = facts(requester);
    json_patch::merge(&mut all, &own);
    all
}

/// The variable `cost`.
pub(super) fn cost_facts(Cost { monthly, previous, change, .. }: &Cost) -> Value {
    known(json!({"monthly": monthly, "previous": previous, "change": change}))
}

/// The variable `preview`.
pub(super) fn preview_facts(Preview { source, complete, failed, parts, .. }: &Preview) -> Value {
    let parts: Value = parts.iter().map(|it| known(json!(it))).collect();
    known(json!({"source": source, "complete": complete, "failed": failed, "parts": parts}))
}

/// What is unknown is absent, so that `has()` tells, and a policy that does not ask fails.
fn known(mut facts: Value) -> Value {
    if let Some(fields) = facts.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    facts
}
