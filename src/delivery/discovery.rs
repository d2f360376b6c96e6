//! Finding a branch's deliveries: in the configuration, on the control planes, and in the branch.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use itertools::Itertools;

use super::candidate::Candidate;
use super::context::{BranchObject, Context};
use super::declaration::{
    APPLICATION, APPLICATION_SET, Declaration, DeclarationIndex, HELM_RELEASE, KUSTOMIZATION,
    Lookup, declarations,
};
use super::settings::given;
use super::spec::{Delivery, Origin};
use super::title::title;
use super::{Tree, application_set, argo, flux, path};
use crate::clone_url::{Likeness, RepositoryKey};
use crate::model::items;

#[derive(Debug, Default)]
pub struct Deliveries {
    by_path: BTreeMap<String, Vec<Arc<Delivery>>>,
    /// The names of the ConfigMaps that they take variables or values from.
    pub config_maps: BTreeSet<String>,
    /// Each ApplicationSet that we cannot expand, and why.
    pub unexpanded: BTreeMap<String, String>,
}

impl Deliveries {
    pub fn discover(tree: &Tree, context: &Context, found: &[BranchObject]) -> Self {
        let all = declarations(context, found);
        let mut index = DeclarationIndex::new();
        all.iter().for_each(|declaration| {
            index.entry((&declaration.kind, declaration.name)).or_default().push(declaration)
        });

        let (mut deliveries, mut candidates) = (Self::default(), Vec::new());
        for own in all.iter().filter(|declaration| declaration.takes_precedence(&index)) {
            let lookup =
                Lookup { tree, namespace: own.namespace, own, declarations: &index, context };
            match candidates_of(own, &lookup) {
                Ok(made) => {
                    candidates.extend(made.into_iter().map(|candidate| own.attribute(candidate)))
                }
                Err(why) if own.control_plane.is_none() => {
                    _ = deliveries.unexpanded.insert(own.title(), why)
                }
                // The control plane has its Applications.
                Err(_) => {}
            }
            let spec = &own.object["spec"];
            let sources =
                items(&spec["postBuild"]["substituteFrom"]).chain(items(&spec["valuesFrom"]));
            let sources =
                sources.filter(|it| it["kind"] == "ConfigMap" && own.control_plane.is_some());
            deliveries
                .config_maps
                .extend(sources.filter_map(|it| given(&it["name"])).map(str::to_owned));
        }

        let configured =
            context.configured.iter().enumerate().filter_map(|(at, it)| it.delivery(at, tree));
        for delivery in configured.chain(by_precedence(of_this_branch(candidates, tree, context))) {
            let same_path = deliveries.by_path.entry(delivery.path.clone()).or_default();
            if !same_path.iter().any(|it| supersedes(it, &delivery)) {
                let is_other_cluster = delivery.origin == Origin::Branch
                    && same_path.iter().any(|it| it.origin < Origin::Branch);
                let origin = if is_other_cluster { Origin::OtherCluster } else { delivery.origin };
                same_path.push(Arc::new(Delivery { origin, ..delivery }));
            }
        }
        deliveries
    }

    pub fn all(&self) -> impl Iterator<Item = &Arc<Delivery>> {
        self.by_path.values().flatten()
    }

    pub fn at(&self, folder: &str) -> &[Arc<Delivery>] {
        self.by_path.get(folder).map_or(&[], Vec::as_slice)
    }

    /// Those whose folder is this path, or holds it.
    pub fn around<'a>(&'a self, path: &'a str) -> impl Iterator<Item = &'a Arc<Delivery>> {
        std::iter::once(path).chain(path::ancestors(path)).flat_map(|it| self.at(it))
    }
}

/// The deliveries that an object defines. An error says why they cannot be worked out.
fn candidates_of(own: &Declaration, lookup: &Lookup) -> Result<Vec<Candidate>, String> {
    Ok(match own.kind.as_str() {
        KUSTOMIZATION => Vec::from_iter(flux::kustomization(own.object, own.title(), lookup)),
        HELM_RELEASE => Vec::from_iter(flux::helm_release(own.object, own.title(), lookup)),
        APPLICATION => argo::application(own.object, &own.title(), lookup),
        APPLICATION_SET => {
            let made = application_set::expand(own.object, lookup.tree)?;
            let candidates = made.iter().flat_map(|it| {
                let name = given(&it["metadata"]["name"]).unwrap_or_default();
                argo::application(it, &title("Application", own.namespace, name), lookup)
            });
            // Its template is every Application's, so no edit for one goes there.
            candidates.map(|it| Candidate { patches: None, values: None, ..it }).collect()
        }
        _ => Vec::new(),
    })
}

/// Whether a delivery of the same folder, from a weaker origin, is only a copy of `known`.
fn supersedes(known: &Delivery, other: &Delivery) -> bool {
    let is_generated = other.definition.as_ref().is_some_and(|it| it.kind == APPLICATION_SET);
    let has_same_target =
        (&known.namespace, &known.target_namespace) == (&other.namespace, &other.target_namespace);
    match (known.origin, other.origin) {
        _ if known.id == other.id => true,
        (Origin::Configuration, Origin::ControlPlane) => {
            has_same_target && known.control_plane == other.control_plane
        }
        (Origin::Configuration, Origin::Branch) => {
            has_same_target && known.variables == other.variables
        }
        (Origin::ControlPlane, Origin::Branch) => is_generated && known.name == other.name,
        _ => false,
    }
}

/// A definition names a repository by any of its addresses, or by one that it had elsewhere.
fn of_this_branch(
    mut candidates: Vec<Candidate>,
    tree: &Tree,
    context: &Context,
) -> Vec<Candidate> {
    let ours = RepositoryKey::of(&context.url);
    let likeness = |it: &Candidate| ours.likeness(&RepositoryKey::of(it.url.as_deref()?));
    let has_folder = |it: &Candidate| tree.has_folder(&it.delivery.path);
    let is_named =
        candidates.iter().any(|it| likeness(it).is_some_and(|it| it != Likeness::SameName));
    // Every repository has a root, so that is no sign.
    let telling = candidates.iter().filter(|it| has_folder(it) && !it.delivery.path.is_empty());
    let plausible: BTreeSet<_> = telling.filter_map(|it| it.url.clone()).collect();
    candidates.retain(|it| {
        let is_seen = it.delivery.origin == Origin::ControlPlane;
        match (likeness(it), &it.url) {
            (Some(Likeness::Same | Likeness::SamePath), _) => is_seen || has_folder(it),
            (_, None) => has_folder(it) && !(is_seen && it.delivery.path.is_empty()),
            (Some(Likeness::SameName), _) => !is_named && has_folder(it),
            (None, Some(url)) => {
                !is_named
                    && !is_seen
                    && has_folder(it)
                    && (plausible.is_empty() || plausible.contains(url))
            }
        }
    });
    let follows_branch = |it: &Candidate| {
        it.revision.as_ref().is_none_or(|it| it.trim_start_matches("refs/heads/") == context.branch)
    };
    let followed: BTreeSet<_> = candidates
        .iter()
        .filter(|it| follows_branch(it))
        .map(|it| it.delivery.path.clone())
        .collect();
    // One that is pinned to a tag still tells how its folder is meant to be read.
    candidates.retain(|it| follows_branch(it) || !followed.contains(&it.delivery.path));
    candidates
}

/// The strongest origins first. Where the branch has a folder applied both locally and to a remote
/// cluster, the local one is taken to be the control plane's.
fn by_precedence(candidates: Vec<Candidate>) -> Vec<Delivery> {
    let local: BTreeSet<_> =
        candidates.iter().filter(|it| it.is_local).map(|it| it.delivery.path.clone()).collect();
    let settled =
        candidates.into_iter().map(|Candidate { delivery, is_local, .. }| {
            match !is_local && local.contains(&delivery.path) {
                true => Delivery { origin: Origin::OtherCluster, ..delivery },
                false => delivery,
            }
        });
    settled.sorted_by_key(|it| it.origin).collect()
}
