//! An object as a delivery hands it to the cluster, with the route that it came by.

use std::sync::{Arc, OnceLock};

use jiff::Timestamp;
use serde_json::Value;

use super::route::{Route, Unit};
use crate::delivery::{Delivery, Origin, Renderer, Variables, path, placeholders};
use crate::model::{FieldPath, Source, kind_of};
use crate::render::Document;

const LOCAL_CONFIG: &str = "config.kubernetes.io/local-config";

#[derive(Debug)]
pub struct Object {
    /// As a product's id.
    pub kind: Arc<str>,
    pub name: Arc<str>,
    pub value: Arc<Value>,
    /// The file of its manifest or template.
    pub path: Arc<str>,
    /// Its place among that file's documents, if that is known.
    pub(super) index: Option<usize>,
    /// The fields whose values we cannot learn. They stand in `value` as they are written.
    pub unknown: Vec<FieldPath>,
    pub unit: Unit,
    pub route: Route,
    /// A program has rendered it.
    pub is_built: bool,
    /// What it was before its last change, if this process saw that.
    pub previous: OnceLock<Arc<Value>>,
    /// When it saw that.
    pub changed_at: OnceLock<Timestamp>,
}

impl Object {
    /// None for what is no object, or never leaves kustomize.
    pub(super) fn new(
        document: &Document,
        unit: &Unit,
        route: &Route,
        is_built: bool,
    ) -> Result<Option<Self>, String> {
        let (mut value, mut unknown) = (document.value.clone(), document.unknown.clone());
        let delivery = route.delivery.as_deref();
        let is_kustomized = !route.via.is_empty()
            || delivery.is_some_and(|it| matches!(it.renderer, Renderer::Kustomize(_)));
        let is_local =
            value["metadata"]["annotations"].get(LOCAL_CONFIG).is_some_and(|it| it != "false");
        let kind = kind_of(&value)
            .filter(|_| value["metadata"]["name"].is_string() && !(is_local && is_kustomized));
        let Some(kind) = kind else { return Ok(None) };

        let namespace =
            delivery.and_then(|it| it.target_namespace.as_deref()).or(route.namespace.as_deref());
        if let Some(namespace) = namespace.filter(|it| value["metadata"]["namespace"] != *it) {
            Arc::make_mut(&mut value)["metadata"]["namespace"] = namespace.into();
        }
        match delivery.map(|it| &it.variables) {
            Some(Some(variables)) if Variables::apply_to(&value) => {
                match variables.substitute(Arc::make_mut(&mut value)) {
                    Ok(fields) => unknown.extend(fields),
                    // A script in a ConfigMap is no reason to doubt the resources beside it.
                    Err(_) if is_built_in(&kind) => {
                        (value, unknown) = (document.value.clone(), vec![FieldPath::root()])
                    }
                    Err(why) => return Err(why),
                }
            }
            Some(_) => {}
            None => unknown.extend(placeholders(&value)),
        }
        for section in ["labels", "annotations"] {
            for (key, it) in delivery
                .and_then(|it| it.common_metadata[section].as_object())
                .into_iter()
                .flatten()
            {
                FieldPath::from("metadata")
                    .key(section)
                    .key(key)
                    .set(Arc::make_mut(&mut value), Some(it.clone()));
            }
        }
        let Some(name) = value["metadata"]["name"].as_str().map(Arc::from) else { return Ok(None) };
        let path = match (&document.source, unit) {
            (Some(source), Unit::Path(own)) if **source == **own => own.clone(),
            (Some(source), _) => source.as_str().into(),
            (None, Unit::Path(own)) => own.clone(),
            (None, Unit::Delivery(_)) => delivery.map_or("", |it| &it.path).into(),
        };
        let (unit, route, previous) = (unit.clone(), route.clone(), OnceLock::new());
        Ok(Some(Self {
            kind: kind.into(),
            name,
            value,
            path,
            index: document.index,
            unknown,
            unit,
            route,
            is_built,
            previous,
            changed_at: OnceLock::new(),
        }))
    }

    pub fn delivery(&self) -> Option<&Delivery> {
        self.route.delivery.as_deref()
    }

    /// The unknown fields that no request may change. With no known delivery, a placeholder may
    /// as well be plain text, and is the caller's to replace.
    pub fn fixed_fields(&self) -> &[FieldPath] {
        if self.delivery().is_some() { &self.unknown } else { &[] }
    }

    /// None if neither it nor its delivery names one.
    pub fn namespace(&self) -> Option<&str> {
        let own = self.value["metadata"]["namespace"].as_str().filter(|it| !it.is_empty());
        own.or_else(|| self.delivery()?.namespace.as_deref())
    }

    /// Its delivery's id, or else the outermost kustomization or the loose file that gives it.
    pub fn root(&self) -> &str {
        self.route.root(&self.unit)
    }

    /// The files and folders on its route, from the outermost.
    pub fn places(&self) -> impl Iterator<Item = &str> {
        let via = self.route.via.iter().rev().map(String::as_str);
        self.delivery()
            .map(|it| it.path.as_str())
            .into_iter()
            .chain(via)
            .chain(self.unit.path())
            .chain([&*self.path])
    }

    /// The outermost kustomization on its route, or else its file.
    pub fn entry_point(&self) -> &str {
        self.route
            .via
            .last()
            .map(String::as_str)
            .or(self.unit.path())
            .or(self.places().next())
            .unwrap_or_default()
    }

    /// Such as "Kustomization flux-system/apps", or a path.
    pub fn environment(&self) -> &str {
        self.delivery().map_or_else(|| path::shown(self.root()), |it| &it.name)
    }

    /// Its file, and what applies that where the file does not tell.
    pub fn origin(&self) -> String {
        match self.root() == &*self.path {
            true => self.path.to_string(),
            false => format!("{} through {}", self.path, self.environment()),
        }
    }

    /// Of several objects with one identity, the lowest is the resource.
    pub fn rank(&self) -> u8 {
        match self.delivery().map(|it| it.origin) {
            Some(Origin::Configuration | Origin::ControlPlane) => 0,
            Some(Origin::Branch) => 1,
            None => 2,
            Some(Origin::OtherCluster) => 3,
        }
    }

    /// Whether the two are one manifest that reaches one cluster twice, as when a delivery's
    /// folder lies inside another's.
    pub fn is_twin_of(&self, other: &Self) -> bool {
        let [own, theirs] = [self, other].map(|it| it.places().next().unwrap_or_default());
        let are_apart = self.delivery().zip(other.delivery()).is_some_and(|(a, b)| {
            let planes = a.control_plane.as_ref().zip(b.control_plane.as_ref());
            (a.name == b.name && a.id != b.id) || planes.is_some_and(|(a, b)| a != b)
        });
        let is_elsewhere =
            |it: &Self| it.delivery().is_some_and(|it| it.origin == Origin::OtherCluster);
        (&self.path, &self.value, self.namespace())
            == (&other.path, &other.value, other.namespace())
            && self.root() != other.root()
            && (path::is_within(own, theirs) || path::is_within(theirs, own))
            && !(are_apart || is_elsewhere(self) || is_elsewhere(other))
    }

    /// Whether its kind is one of Kubernetes' own.
    pub fn is_built_in(&self) -> bool {
        is_built_in(&self.kind)
    }

    /// What a change of it records.
    pub fn source(&self) -> Source {
        Source {
            delivery: self.delivery().map(|it| it.name.clone()),
            unknown: self.unknown.clone(),
            ..Source::default()
        }
    }

    pub fn is_from_chart(&self) -> bool {
        self.delivery().is_some_and(|it| matches!(it.renderer, Renderer::Helm(_)))
    }

    /// Whether Flux fills in variables in it.
    pub fn has_substitution(&self) -> bool {
        self.delivery().is_some_and(|it| it.variables.is_some())
            && !crate::manifest::is_shielded(&self.value)
    }
}

fn is_built_in(kind: &str) -> bool {
    kind.matches('.').count() == 1 || kind.ends_with(".k8s.io")
}
