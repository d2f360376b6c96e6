//! What a new catalog does to one resource.

use std::collections::HashSet;

use serde::Serialize;
use serde_json::{Value, json};
use tokio::runtime::Handle;

use crate::catalog::{Catalog, Product};
use crate::cli::offline::{Manifest, ObjectSet, as_applied};
use crate::functions::Functions;
use crate::manifest::{Difference, differences};
use crate::model::{Code, Fault, FieldPath, ObjectRef, Preview};
use crate::planner::{Objects, Surroundings};
use crate::preview::{self, Side};

/// A catalog, and all that its functions may read.
pub struct Version {
    pub catalog: Catalog,
    pub objects: ObjectSet,
}

pub struct Upgrade {
    old: Version,
    new: Version,
    observed: ObjectSet,
    functions: Option<Functions>,
    /// Some Composition, or something that one may read, is not as it was.
    is_recomposed: bool,
}

#[derive(Serialize)]
pub struct Effect {
    pub kind: String,
    pub namespace: Option<String>,
    pub name: String,
    pub file: String,
    /// Those that it did not have before.
    pub errors: Vec<Fault>,
    pub defaults: Vec<ChangedDefault>,
    pub preview: Preview,
}

#[derive(Serialize)]
pub struct ChangedDefault {
    pub field: FieldPath,
    pub before: Value,
    pub after: Value,
}

impl Effect {
    pub fn is_felt(&self) -> bool {
        self.is_harm()
            || !self.defaults.is_empty()
            || !self.preview.parts.is_empty()
            || self.preview.failed
    }

    pub fn is_harm(&self) -> bool {
        !self.errors.is_empty() || self.preview.losses().next().is_some()
    }
}

impl Upgrade {
    pub fn new(
        old: Version,
        new: Version,
        observed: ObjectSet,
        functions: Option<Functions>,
    ) -> Self {
        let is_kept = |it: &Value| {
            let now = new.objects.twin_of(it).unwrap_or_default();
            (&now["spec"], &now["data"]) == (&it["spec"], &it["data"])
        };
        let is_recomposed =
            !old.catalog.compositions().map(|it| &**it).chain(old.catalog.objects()).all(is_kept);
        Self { old, new, observed, functions, is_recomposed }
    }

    /// None for what is no resource of the old catalog. It blocks.
    pub fn effect_on(&self, Manifest { file, object }: &Manifest) -> Option<Effect> {
        let before = self.old.catalog.product_of_existing(object).ok()?;
        let object = as_applied(before, object);
        let (ObjectRef { kind, namespace, name, .. }, preview) =
            (ObjectRef::of(&object), Preview::absent("it is refused"));
        let mut effect = Effect {
            kind: kind.to_string(),
            namespace,
            name,
            file: file.clone(),
            errors: Vec::new(),
            defaults: Vec::new(),
            preview,
        };
        let Ok(after) = self.new.catalog.product_of_existing(&object) else {
            let message =
                "its definition is gone or faulty, and without one the cluster deletes it";
            effect.errors.push(Fault::new("kind", Code::DefinitionDeleted, message));
            return Some(effect);
        };
        effect.errors = new_errors(before, after, &object);
        let [old, new] = [before, after].map(|it| it.defaulted(&object));
        let changed = |Difference { field, old, new }| ChangedDefault {
            field,
            before: old.clone(),
            after: new.clone(),
        };
        effect.defaults = differences(&old, &new).into_iter().map(changed).collect();

        // Crossplane picks once, so a new default Composition is nothing to a resource that exists.
        let live = self.observed.twin_of(&object);
        let picked = before.composition_of(&object, Some(&object), live.as_ref());
        let (at, mut pinned) = (after.shape.machinery_path().key("compositionRef"), object.clone());
        at.set(&mut pinned, picked.map(|it| json!({"name": it.name})));
        let next = after.composition_of(&pinned, None, None);
        if let (Some(picked), None) = (picked, next) {
            let message = format!("the Composition \"{}\", which it uses, is gone", picked.name);
            effect.errors.push(Fault::new(at, Code::CompositionNotFound, message));
        }
        let is_switched = picked.map(|it| &it.name) != next.map(|it| &it.name);
        let old = before.stored(&object, live.as_ref());
        // The cluster keeps a default that it has once filled in.
        let new = after.stored(&object, Some(live.as_ref().unwrap_or(&old)));
        let is_manual = after
            .shape
            .machinery_path()
            .key("compositionUpdatePolicy")
            .find(&old)
            .is_some_and(|it| it == "Manual");
        let may_differ = (self.is_recomposed || is_switched) && !after.compositions.is_empty();
        match &self.functions {
            _ if !effect.errors.is_empty() => {}
            _ if is_manual && !is_switched => {
                effect.preview = Preview::absent("it stays on its revision")
            }
            None => {
                effect.preview =
                    Preview { failed: may_differ, ..Preview::absent("no --function is given") }
            }
            Some(functions) => {
                let [old, new] = [(&self.old, old), (&self.new, new)].map(|(version, object)| {
                    let find = Box::new(|selector: &_| version.objects.find(selector));
                    (find, &version.catalog, object)
                });
                let [old_host, new_host] = [&old, &new].map(|(find, catalog, _)| {
                    Surroundings::new(functions, catalog, Objects::Given(&**find))
                });
                let [old, new] =
                    [(&old, &old_host), (&new, &new_host)].map(|((_, catalog, object), host)| {
                        Side { host, catalog, object: object.clone() }
                    });
                match Handle::current().block_on(preview::preview(Some(old), new, live)) {
                    Ok(made) => effect.preview = Preview { read_from: Vec::new(), ..made },
                    Err(refusal) => {
                        effect.errors.push(Fault::new("spec", Code::FunctionRefused, refusal.words))
                    }
                }
            }
        }
        Some(effect)
    }
}

/// As a new object, since the API server excuses an update what it leaves as it was.
fn new_errors(before: &Product, after: &Product, object: &Value) -> Vec<Fault> {
    let known: HashSet<_> =
        before.check(object, None).errors.into_iter().map(|it| (it.field, it.code)).collect();
    let mut errors = after.check(object, None).errors;
    errors.retain(|it| {
        !it.code.is_about_composition() && !known.contains(&(it.field.clone(), it.code))
    });
    errors
}
