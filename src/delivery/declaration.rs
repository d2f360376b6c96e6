//! The objects that deliveries are defined by, and which of several copies of one takes precedence.
//!
//! Git says what is wanted. So where a control plane's own delivery brings the definition of
//! another, that definition counts, and not the copy that the cluster has at the moment.

use std::collections::HashMap;

use itertools::Itertools;
use serde_json::Value;

use super::candidate::Candidate;
use super::context::{BranchObject, Context};
use super::settings::given;
use super::spec::{Definition, Origin};
use super::title::title;
use super::{Tree, path};
use crate::model::{ControlPlaneId, kind_of};

pub(super) const KUSTOMIZATION: &str = "kustomization.kustomize.toolkit.fluxcd.io";
pub(super) const HELM_RELEASE: &str = "helmrelease.helm.toolkit.fluxcd.io";
pub(super) const APPLICATION: &str = "application.argoproj.io";
pub(super) const APPLICATION_SET: &str = "applicationset.argoproj.io";
const GIT_REPOSITORY: &str = "gitrepository.source.toolkit.fluxcd.io";
const CONFIG_MAP: &str = "configmap.";
const SECRET: &str = "secret.";

/// The kinds of object that deliveries are worked out from.
pub const KINDS: [&str; 7] =
    [KUSTOMIZATION, HELM_RELEASE, APPLICATION, APPLICATION_SET, GIT_REPOSITORY, CONFIG_MAP, SECRET];

/// An object that defines a delivery or that one refers to, on a control plane or in the branch.
pub(super) struct Declaration<'a> {
    pub object: &'a Value,
    pub kind: String,
    pub namespace: Option<&'a str>,
    pub name: &'a str,
    origin: Origin,
    pub control_plane: Option<&'a ControlPlaneId>,
    found: Option<&'a BranchObject<'a>>,
}

pub(super) type DeclarationIndex<'a> = HashMap<(&'a str, &'a str), Vec<&'a Declaration<'a>>>;

/// Finds what one definition refers to.
pub(super) struct Lookup<'a> {
    pub tree: &'a Tree,
    /// The definition's own.
    pub namespace: Option<&'a str>,
    pub own: &'a Declaration<'a>,
    pub declarations: &'a DeclarationIndex<'a>,
    pub context: &'a Context,
}

/// What a ConfigMap or a Secret holds.
pub(super) enum ConfigData {
    Known(Value),
    Absent,
    Unknown { keys: Vec<String> },
}

pub(super) fn declarations<'a>(
    context: &'a Context,
    found: &'a [BranchObject<'a>],
) -> Vec<Declaration<'a>> {
    let declare = |object: &'a Value, origin, control_plane| {
        let [name, namespace] = ["name", "namespace"].map(|key| given(&object["metadata"][key]));
        Some(Declaration {
            object,
            kind: kind_of(object)?,
            namespace,
            name: name?,
            origin,
            control_plane,
            found: None,
        })
    };
    let shown = context.shown.iter().flat_map(|(plane, shown)| {
        shown.objects.iter().filter_map(move |it| declare(it, Origin::ControlPlane, Some(plane)))
    });
    let in_branch = found.iter().filter_map(|it| {
        let control_plane = it.delivery.and_then(|it| it.control_plane.as_ref());
        let origin = it.delivery.map_or(Origin::Branch, |it| it.origin.max(Origin::ControlPlane));
        Some(Declaration {
            namespace: it.namespace,
            found: Some(it),
            ..declare(it.object, origin, control_plane)?
        })
    });
    in_branch.chain(shown).collect()
}

impl<'a> Declaration<'a> {
    pub fn title(&self) -> String {
        title(given(&self.object["kind"]).unwrap_or_default(), self.namespace, self.name)
    }

    /// Whether no other copy of the same object takes precedence.
    pub fn takes_precedence(&self, declarations: &DeclarationIndex) -> bool {
        let namesakes = declarations.get(&(&*self.kind, self.name)).into_iter().flatten();
        let (in_branch, shown): (Vec<&Declaration>, Vec<_>) = namesakes
            .filter(|it| may_match(it.namespace, self.namespace))
            .partition(|it| it.found.is_some());
        let is_whole = |it: &Declaration| it.found.is_some_and(|it| !it.has_unknown_fields);
        let is_on_same_plane = |it: &&Declaration| it.control_plane == self.control_plane;
        match (self.found, self.control_plane) {
            (None, _) => !in_branch.iter().any(|it| is_on_same_plane(it) && is_whole(it)),
            (Some(_), Some(_)) => is_whole(self) || !shown.iter().any(is_on_same_plane),
            // Applied by hand. Of several namesakes, those that differ are for other clusters.
            (Some(_), None) => !shown
                .iter()
                .any(|it| in_branch.len() == 1 || agrees(&self.object["spec"], &it.object["spec"])),
        }
    }

    /// Records on a candidate that it comes from this declaration.
    pub fn attribute(&self, mut candidate: Candidate) -> Candidate {
        let delivery = &mut candidate.delivery;
        let is_remote = self.origin == Origin::ControlPlane && !candidate.is_local;
        delivery.origin = if is_remote { Origin::OtherCluster } else { self.origin };
        delivery.control_plane = self.control_plane.filter(|_| !is_remote).cloned();
        // The branch may define one name several times, once for each cluster.
        let location = self
            .control_plane
            .map(ControlPlaneId::as_str)
            .or(self.found.map(|it| it.entry_point))
            .unwrap_or_default();
        delivery.id = format!("{} of {location}", delivery.id);
        delivery.definition = self.found.map(|found| Definition {
            kind: self.kind.clone(),
            name: self.name.to_owned(),
            namespace: self.namespace.map(str::to_owned),
            root: found.root.to_owned(),
            patches: candidate.patches.take(),
            values: candidate.values.take(),
        });
        candidate
    }
}

impl<'a> Lookup<'a> {
    pub fn folder(&self, written: &Value) -> Option<String> {
        self.tree.resolve(&path::join("", written.as_str().unwrap_or_default())?)
    }

    pub fn repository(&self, reference: &Value) -> Option<&'a Value> {
        let namespace = given(&reference["namespace"]).or(self.namespace);
        self.nearest(GIT_REPOSITORY, namespace, given(&reference["name"])?).map(|it| it.object)
    }

    /// Of an entry in `substituteFrom` or `valuesFrom`. No Secret's values are ever taken.
    pub fn data(&self, reference: &Value) -> ConfigData {
        let name = given(&reference["name"]).unwrap_or_default();
        if reference["kind"] != "ConfigMap" {
            let secret = self.nearest(SECRET, self.namespace, name);
            let maps =
                secret.into_iter().flat_map(|it| [&it.object["data"], &it.object["stringData"]]);
            return ConfigData::Unknown {
                keys: maps.filter_map(Value::as_object).flat_map(|it| it.keys().cloned()).collect(),
            };
        }
        let shown = self.own.control_plane.and_then(|it| self.context.shown.get(it));
        let is_readable = |it: &&Declaration| {
            it.object["sops"].is_null() && it.found.is_none_or(|it| !it.has_unknown_fields)
        };
        match self.nearest(CONFIG_MAP, self.namespace, name).filter(is_readable) {
            Some(found) => ConfigData::Known(found.object["data"].clone()),
            None if reference["optional"] == true
                && shown.is_some_and(|it| it.config_maps.contains(name)) =>
            {
                ConfigData::Absent
            }
            None => ConfigData::Unknown { keys: Vec::new() },
        }
    }

    /// The object of that name on the definition's own cluster. None if that cannot be told.
    fn nearest(
        &self,
        kind: &str,
        namespace: Option<&str>,
        name: &str,
    ) -> Option<&'a Declaration<'a>> {
        let own = self.own;
        let closeness = |it: &&Declaration| {
            let folders = own
                .found
                .zip(it.found)
                .map(|(own, it)| own.entry_point.split('/').zip(it.entry_point.split('/')));
            let is_whole = it.found.is_none_or(|it| !it.has_unknown_fields);
            let is_on_same_plane = it.control_plane == own.control_plane;
            (
                is_on_same_plane,
                is_whole,
                it.found.is_some(),
                folders.map(|it| it.take_while(|(a, b)| a == b).count()),
            )
        };
        let namesakes = self.declarations.get(&(kind, name))?.iter().copied();
        let namesakes = namesakes.filter(|it| may_match(it.namespace, namespace));
        let best = namesakes
            .filter(|it| may_match(it.control_plane, own.control_plane))
            .max_set_by_key(closeness);
        let says = |it: &&'a Declaration| [&it.object["data"], &it.object["spec"]];
        best.first().copied().filter(|_| best.iter().map(says).all_equal())
    }
}

/// An unknown value matches any.
fn may_match<T: PartialEq>(one: Option<T>, other: Option<T>) -> bool {
    one.zip(other).is_none_or(|(one, other)| one == other)
}

/// Whether the two agree wherever both say something. The cluster's copy has defaults, and is trimmed.
fn agrees(written: &Value, live: &Value) -> bool {
    match written.as_object() {
        Some(fields) => {
            fields.iter().all(|(key, it)| live.get(key).is_none_or(|live| agrees(it, live)))
        }
        None => written == live,
    }
}
