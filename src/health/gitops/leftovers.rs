//! What a tool has applied from our repository and no longer finds there.
//!
//! That Git seems to lack an object proves nothing: it may come by a way that we cannot render.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::objects::GitOpsObjects;
use super::route::Route;
use super::{argo, flux};
use crate::clone_url::RepositoryKey;
use crate::model::{ResourceId, items, text};

/// A product's id, a namespace and a name.
type Key<'a> = (String, &'a str, &'a str);

pub struct Leftovers<'a> {
    /// What Argo CD has marked for pruning, with the Application's folder.
    marked: HashMap<Key<'a>, String>,
    /// By namespace and name, each with its inventory.
    kustomizations: HashMap<[&'a str; 2], (Route<'a>, HashSet<Key<'a>>)>,
}

impl<'a> Leftovers<'a> {
    pub fn of(objects: &'a GitOpsObjects, url: &str) -> Self {
        let ours = RepositoryKey::of(url);
        let is_ours = |route: &Route| {
            route.url.is_some_and(|it| ours.likeness(&RepositoryKey::of(it)).is_some())
        };
        let mut marked = HashMap::new();
        for route in argo::routes(objects).filter(is_ours) {
            let entries = items(&route.object["status"]["resources"]);
            for entry in entries.filter(|it| it["requiresPruning"] == true) {
                let (product, namespace, name) = key(argo::identity(entry));
                // It at times gives a cluster-scoped object the namespace of its Application.
                for namespace in [namespace, ""] {
                    marked.insert((product.clone(), namespace, name), route.folder.clone());
                }
            }
        }
        let kustomizations = flux::routes(objects).filter(is_ours).map(|route| {
            let object = route.object;
            let name = ["namespace", "name"].map(|key| text(&object["metadata"][key]));
            (name, (route, flux::inventory(object).map(key).collect()))
        });
        Self { marked, kustomizations: kustomizations.collect() }
    }

    /// The namespace and name of the Kustomization that has applied a live object.
    pub fn applier_of(live: &Value) -> Option<[String; 2]> {
        let label =
            |key| live["metadata"]["labels"][format!("kustomize.toolkit.fluxcd.io/{key}")].as_str();
        Some([label("namespace")?.to_owned(), label("name")?.to_owned()])
    }

    /// The folder that a live resource has left, if a tool says that it has left one.
    pub fn folder_of(&self, id: &ResourceId, applier: Option<&[String; 2]>) -> Option<String> {
        let key = (id.product.to_string(), id.namespace.as_deref().unwrap_or_default(), &*id.name);
        if let Some(folder) = self.marked.get(&key) {
            return Some(folder.clone());
        }
        let (route, inventory) =
            self.kustomizations.get(&applier?.each_ref().map(String::as_str))?;
        // The inventory is written at the end of a run, so only then does it lack nothing new.
        let ready = flux::ready(route.object);
        let has_left = match text(&ready["reason"]) {
            "PruneFailed" => flux::own_part(id, text(&ready["message"])).is_some(),
            _ => ready["status"] == "True" && !inventory.contains(&key),
        };
        has_left.then(|| route.folder.clone())
    }
}

fn key([group, kind, namespace, name]: [&str; 4]) -> Key<'_> {
    (format!("{kind}.{group}").to_lowercase(), namespace, name)
}
