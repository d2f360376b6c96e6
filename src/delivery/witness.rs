//! The objects that deliveries are defined by, and which of several accounts of one counts.
//!
//! Git says what is wanted. So where a control plane's own delivery brings the definition of
//! another, that definition counts, and not the copy that the cluster has at the moment.

use std::collections::HashMap;

use itertools::Itertools;
use serde_json::Value;

use super::candidate::Candidate;
use super::context::{Context, Found};
use super::settings::given;
use super::spec::{Definition, Origin};
use super::title::title;
use super::{Tree, path};
use crate::model::kind_of;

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

/// An object of a control plane, or of the branch.
pub(super) struct Witness<'a> {
    pub object: &'a Value,
    pub kind: String,
    pub namespace: Option<&'a str>,
    pub name: &'a str,
    origin: Origin,
    pub control_plane: Option<&'a str>,
    found: Option<&'a Found<'a>>,
}

pub(super) type Witnesses<'a> = HashMap<(&'a str, &'a str), Vec<&'a Witness<'a>>>;

/// Finds what one definition refers to.
pub(super) struct Lookup<'a> {
    pub tree: &'a Tree,
    /// The definition's own.
    pub namespace: Option<&'a str>,
    pub own: &'a Witness<'a>,
    pub witnesses: &'a Witnesses<'a>,
    pub context: &'a Context,
}

/// What a ConfigMap or a Secret holds.
pub(super) enum Data {
    Known(Value),
    Absent,
    Unknown { keys: Vec<String> },
}

pub(super) fn witnesses<'a>(context: &'a Context, found: &'a [Found<'a>]) -> Vec<Witness<'a>> {
    let witness = |object: &'a Value, origin, control_plane| {
        let [name, namespace] = ["name", "namespace"].map(|key| given(&object["metadata"][key]));
        Some(Witness {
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
        shown
            .objects
            .iter()
            .filter_map(move |it| witness(it, Origin::ControlPlane, Some(plane.as_str())))
    });
    let in_branch = found.iter().filter_map(|it| {
        let control_plane = it.delivery.and_then(|it| it.control_plane.as_deref());
        let origin = it.delivery.map_or(Origin::Branch, |it| it.origin.max(Origin::ControlPlane));
        Some(Witness {
            namespace: it.namespace,
            found: Some(it),
            ..witness(it.object, origin, control_plane)?
        })
    });
    in_branch.chain(shown).collect()
}

impl<'a> Witness<'a> {
    pub fn title(&self) -> String {
        title(given(&self.object["kind"]).unwrap_or_default(), self.namespace, self.name)
    }

    /// Whether no other witness tells of the same object better.
    pub fn counts(&self, witnesses: &Witnesses) -> bool {
        let namesakes = witnesses.get(&(&*self.kind, self.name)).into_iter().flatten();
        let (in_branch, shown): (Vec<&Witness>, Vec<_>) = namesakes
            .filter(|it| is_alike(it.namespace, self.namespace))
            .partition(|it| it.found.is_some());
        let is_whole = |it: &Witness| it.found.is_some_and(|it| !it.has_unknown_fields);
        let is_beside = |it: &&Witness| it.control_plane == self.control_plane;
        match (self.found, self.control_plane) {
            (None, _) => !in_branch.iter().any(|it| is_beside(it) && is_whole(it)),
            (Some(_), Some(_)) => is_whole(self) || !shown.iter().any(is_beside),
            // Applied by hand. Of several namesakes, those that differ are for other clusters.
            (Some(_), None) => !shown
                .iter()
                .any(|it| in_branch.len() == 1 || agrees(&self.object["spec"], &it.object["spec"])),
        }
    }

    pub fn vouch_for(&self, mut candidate: Candidate) -> Candidate {
        let delivery = &mut candidate.delivery;
        let is_remote = self.origin == Origin::ControlPlane && !candidate.is_local;
        delivery.origin = if is_remote { Origin::OtherCluster } else { self.origin };
        delivery.control_plane = self.control_plane.filter(|_| !is_remote).map(str::to_owned);
        // The branch may define one name several times, once for each cluster.
        let home = self.control_plane.or(self.found.map(|it| it.home)).unwrap_or_default();
        delivery.id = format!("{} of {home}", delivery.id);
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
    pub fn data(&self, reference: &Value) -> Data {
        let name = given(&reference["name"]).unwrap_or_default();
        if reference["kind"] != "ConfigMap" {
            let secret = self.nearest(SECRET, self.namespace, name);
            let maps =
                secret.into_iter().flat_map(|it| [&it.object["data"], &it.object["stringData"]]);
            return Data::Unknown {
                keys: maps.filter_map(Value::as_object).flat_map(|it| it.keys().cloned()).collect(),
            };
        }
        let shown = self.own.control_plane.and_then(|it| self.context.shown.get(it));
        let is_readable = |it: &&Witness| {
            it.object["sops"].is_null() && it.found.is_none_or(|it| !it.has_unknown_fields)
        };
        match self.nearest(CONFIG_MAP, self.namespace, name).filter(is_readable) {
            Some(found) => Data::Known(found.object["data"].clone()),
            None if reference["optional"] == true
                && shown.is_some_and(|it| it.config_maps.contains(name)) =>
            {
                Data::Absent
            }
            None => Data::Unknown { keys: Vec::new() },
        }
    }

    /// The object of that name on the definition's own cluster. None if that cannot be told.
    fn nearest(&self, kind: &str, namespace: Option<&str>, name: &str) -> Option<&'a Witness<'a>> {
        let own = self.own;
        let closeness = |it: &&Witness| {
            let folders = own
                .found
                .zip(it.found)
                .map(|(own, it)| own.home.split('/').zip(it.home.split('/')));
            let is_whole = it.found.is_none_or(|it| !it.has_unknown_fields);
            let is_beside = it.control_plane == own.control_plane;
            (
                is_beside,
                is_whole,
                it.found.is_some(),
                folders.map(|it| it.take_while(|(a, b)| a == b).count()),
            )
        };
        let namesakes = self.witnesses.get(&(kind, name))?.iter().copied();
        let namesakes = namesakes.filter(|it| is_alike(it.namespace, namespace));
        let best = namesakes
            .filter(|it| is_alike(it.control_plane, own.control_plane))
            .max_set_by_key(closeness);
        let says = |it: &&'a Witness| [&it.object["data"], &it.object["spec"]];
        best.first().copied().filter(|_| best.iter().map(says).all_equal())
    }
}

/// What is not said may be anything.
fn is_alike(one: Option<&str>, other: Option<&str>) -> bool {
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
