//! What keeps a resource from being deleted: Crossplane's Usages, and resources that name it.

use std::sync::Arc;

use serde_json::Value;

use crate::catalog::Catalog;
use crate::cluster::ControlPlane;
use crate::model::{Action, Change, Fault, ResourceId, Scope, product_id};
use crate::service::Estate;

const USAGES: [&str; 3] = [
    "usage.protection.crossplane.io",
    "clusterusage.protection.crossplane.io",
    "usage.apiextensions.crossplane.io",
];

/// A deletion, and the request that it is part of.
struct Removal<'a> {
    estate: &'a Estate,
    plane: &'a ControlPlane,
    catalog: Arc<Catalog>,
    change: &'a Change,
    beside: &'a [Change],
    /// The resource, and those of the catalog's kinds that it is composed of.
    going: Vec<ResourceId>,
}

impl Estate {
    /// A fault for each thing that needs what `change` deletes, after the changes `beside` it are
    /// made. Outside the resource's own namespace, it is named only where `readable` allows.
    pub(super) fn dependents(
        &self,
        change: &Change,
        beside: &[Change],
        readable: impl Fn(&Scope) -> bool,
    ) -> Vec<Fault> {
        let id = &change.resource;
        let plane = self.planes.get(&id.control_plane);
        let Some(plane) = plane.filter(|_| change.action() == Action::Delete) else {
            return Vec::new();
        };
        let everything = self.names(plane);
        let going =
            everything.iter().filter(|it| *it == id || self.is_part_of(it, id)).cloned().collect();
        let catalog = plane.catalog().unwrap_or_default();
        let removal = Removal { estate: self, plane, catalog, change, beside, going };

        let users = everything.iter().filter_map(|user| removal.use_by(user, &readable));
        let fault = |who| {
            Fault::new("metadata.name", "in_use", format!("{id} is in use by {who}"))
                .with_hint("delete or change that first, or in the same request")
        };
        removal.usages().into_iter().chain(users).map(fault).collect()
    }

    /// Crossplane labels each part with the name of the outermost composite.
    pub(super) fn is_part_of(&self, part: &ResourceId, whole: &ResourceId) -> bool {
        let is_labelled = self.live(part).0.is_some_and(|live| is_composed_for(&live, whole));
        is_labelled && self.manifests(part).is_empty()
    }
}

fn is_composed_for(live: &Value, whole: &ResourceId) -> bool {
    let metadata = &live["metadata"];
    let label = |key: &str| metadata["labels"][format!("crossplane.io/{key}")].as_str();
    let (name, namespace) = match label("claim-name") {
        Some(claim) => (Some(claim), label("claim-namespace")),
        None => (
            label("composite"),
            metadata["namespace"].as_str().filter(|_| whole.namespace.is_some()),
        ),
    };
    name == Some(&whole.name)
        && namespace == whole.namespace.as_deref()
        && !metadata["ownerReferences"].is_null()
}

impl Removal<'_> {
    fn use_by(&self, user: &ResourceId, readable: impl Fn(&Scope) -> bool) -> Option<String> {
        if self.going.contains(user) {
            return None;
        }
        let resource = self.estate.root(user)?;
        let object = match self.beside.iter().find(|it| it.resource == *user) {
            Some(changed) => &changed.new,
            None => resource
                .manifest
                .as_ref()
                .map(|it| &it.entry.object)
                .or(resource.live.as_deref())?,
        };
        let product = self.catalog.get(&user.product)?;
        let field = self.going.iter().find_map(|id| {
            product.reference_to(
                object,
                user.namespace.as_deref(),
                self.catalog.get(&id.product)?,
                id,
            )
        })?;
        let scope = resource.scope();
        Some(match scope.adjoins(&self.change.scope()) || readable(&scope) {
            true => format!("{user}, which names it in {field}"),
            false => "a resource of another team".to_owned(),
        })
    }

    fn usages(&self) -> Vec<String> {
        let id = &self.change.resource;
        let live = self.estate.live(id).0;
        let mut found = self.usages_in_git();
        // A Usage of our own making orders the deletion of the parts, and goes with them.
        let foreign = self.plane.usages.all().filter(|usage| !is_composed_for(usage, id));
        let (over, in_force): (Vec<_>, Vec<_>) =
            (foreign.filter(|usage| self.protects(usage, live.as_deref()))).partition(|usage| {
                self.beside.iter().any(|it| it.new.is_null() && names(usage, "by", &it.resource))
            });
        found.extend(in_force.iter().map(|usage| describe(usage)));
        found.sort();
        found.dedup();
        // Crossplane's label tells of a Usage also where we may not read them.
        let is_marked =
            live.is_some_and(|it| it["metadata"]["labels"]["crossplane.io/in-use"] == "true");
        if found.is_empty() && over.is_empty() && is_marked {
            found.push("a Usage, as its label crossplane.io/in-use says".to_owned());
        }
        found
    }

    fn usages_in_git(&self) -> Vec<String> {
        let id = &self.change.resource;
        let is_deleted = |usage: &Value| {
            self.beside.iter().any(|it| it.new.is_null() && it.old.as_ref() == Some(usage))
        };
        let mut found = Vec::new();
        for (target, branch) in &self.estate.branches {
            let index = branch.index();
            for entry in USAGES.iter().flat_map(|kind| index.of_product(kind)) {
                let placement =
                    self.estate.placements.for_existing(target, &entry.path, &entry.product);
                let Some(placement) = placement.filter(|it| it.control_plane == id.control_plane)
                else {
                    continue;
                };
                let mut usage = entry.object.clone();
                let namespace =
                    index.kustomizations.namespace_of(&entry.path).or(entry.namespace());
                usage["metadata"]["namespace"] =
                    namespace.or(placement.default_namespace.as_deref()).into();
                if !is_deleted(&entry.object) && self.protects(&usage, self.change.old.as_ref()) {
                    found.push(describe(&usage));
                }
            }
        }
        found
    }

    fn protects(&self, usage: &Value, object: Option<&Value>) -> bool {
        let (of, object) = (&usage["spec"]["of"], object.unwrap_or(&Value::Null));
        let composite = &object["spec"]["resourceRef"];
        let is_of_composite = composite["name"].is_string()
            && composite["name"] == of["resourceRef"]["name"]
            && product_id(composite) == product_id(of);
        // Until Crossplane has resolved a selector, it may pick any that matches.
        let selector = of["resourceSelector"]["matchLabels"]
            .as_object()
            .filter(|_| of["resourceRef"].is_null());
        let is_selected = is_near(usage, "of", &self.change.resource)
            && selector.is_some_and(|wanted| {
                wanted.iter().all(|(key, it)| object["metadata"]["labels"][key] == *it)
            });
        is_of_composite || is_selected || self.going.iter().any(|id| names(usage, "of", id))
    }
}

/// Whether one end of a Usage, `of` or `by`, is this resource.
fn names(usage: &Value, end: &str, id: &ResourceId) -> bool {
    is_near(usage, end, id) && usage["spec"][end]["resourceRef"]["name"] == *id.name
}

/// Whether that end is of the resource's kind, and in its namespace.
fn is_near(usage: &Value, end: &str, id: &ResourceId) -> bool {
    let end = &usage["spec"][end];
    let namespace = [&end["resourceRef"], &end["resourceSelector"], &usage["metadata"]]
        .into_iter()
        .find_map(|it| it["namespace"].as_str());
    product_id(end).as_ref() == Some(&id.product)
        && (id.namespace.is_none() || id.namespace.as_deref() == namespace)
}

fn describe(usage: &Value) -> String {
    let text = |value: &'_ Value| value.as_str().unwrap_or_default().to_owned();
    let why = usage["spec"]["reason"].as_str().map(|it| format!(" ({it})")).unwrap_or_default();
    format!("the {} {}{why}", text(&usage["kind"]), text(&usage["metadata"]["name"]))
}
