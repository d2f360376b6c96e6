//! A branch at one commit, rendered. It never changes: a commit or a trial edit gives a new one,
//! which shares all that is the same.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::Arc;

use git2::Oid;
use imbl::OrdMap;
use itertools::Itertools;
use serde_json::{Value, json};

use super::object::Object;
use super::rendering::{Failure, Rendering};
use super::route::{Route, Unit};
use crate::delivery::{
    Context, Definition, Deliveries, Delivery, Kustomization, Origin, Tree, path,
};
use crate::manifest::{differences, invites_substitution};
use crate::model::digest_of;
use crate::render::{Error, Inputs};

type Units = OrdMap<Unit, Arc<Rendering>>;

#[derive(Clone)]
pub struct Snapshot {
    /// None until the first fetch.
    pub commit: Option<Oid>,
    pub tree: Tree,
    pub deliveries: Arc<Deliveries>,
    pub(super) context: Arc<Context>,
    units: Units,
    /// Those of the units that read more than their own file, and those that fail.
    readers: Units,
    failed: Units,
    /// By kind and name. The number only tells namesakes apart.
    objects: OrdMap<(Arc<str>, Arc<str>, usize), Arc<Object>>,
}

/// Why an object's delivery does not render.
pub struct RenderFailure {
    /// The folder or file that fails, and all that apply it. It may be another team's.
    pub subject: String,
    pub error: Error,
}

impl RenderFailure {
    /// Without a program's own words, which may quote anybody's file.
    pub fn summary(&self, subject: &str) -> String {
        match &self.error {
            Error::Refused(_) => format!("{subject} does not render"),
            error => format!("{subject} cannot be rendered here: {error}"),
        }
    }
}

impl Snapshot {
    pub fn new(tree: Tree) -> Self {
        let (deliveries, context, units, readers, failed, objects) = Default::default();
        Self { commit: None, tree, deliveries, context, units, readers, failed, objects }
    }

    pub(super) fn set(&mut self, unit: Unit, rendering: Option<Rendering>) {
        let key = |it: &Arc<Object>| (it.kind.clone(), it.name.clone(), Arc::as_ptr(it).addr());
        if let Some(old) = self.units.remove(&unit) {
            old.objects.iter().for_each(|it| _ = self.objects.remove(&key(it)));
            self.readers.remove(&unit);
            self.failed.remove(&unit);
        }
        let Some(rendering) = rendering.map(Arc::new) else { return };
        self.objects.extend(rendering.objects.iter().map(|it| (key(it), it.clone())));
        self.readers
            .extend(rendering.dependencies.is_some().then(|| (unit.clone(), rendering.clone())));
        self.failed.extend(rendering.failure.is_some().then(|| (unit.clone(), rendering.clone())));
        self.units.insert(unit, rendering);
    }

    pub fn rendering(&self, unit: &Unit) -> Option<&Rendering> {
        self.units.get(unit).map(AsRef::as_ref)
    }

    /// None for a unit that reads nothing but its own file.
    pub(super) fn inputs_of(&self, unit: &Unit) -> Option<&Inputs> {
        Some(&self.rendering(unit)?.dependencies.as_ref()?.inputs)
    }

    pub fn objects(&self) -> impl Iterator<Item = &Arc<Object>> {
        self.units.values().flat_map(|it| &it.objects)
    }

    pub fn of_kind<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Arc<Object>> {
        self.from(kind, "").take_while(move |it| *it.kind == *kind)
    }

    pub fn named<'a>(
        &'a self,
        kind: &'a str,
        name: &'a str,
    ) -> impl Iterator<Item = &'a Arc<Object>> {
        self.from(kind, name).take_while(move |it| *it.kind == *kind && *it.name == *name)
    }

    fn from(&self, kind: &str, name: &str) -> impl Iterator<Item = &Arc<Object>> + use<'_> {
        self.objects.range((kind.into(), name.into(), 0)..).map(|(_, it)| it)
    }

    /// The object in Git that holds a delivery's settings.
    pub fn definition_of<'a>(&'a self, delivery: &'a Delivery) -> Option<&'a Arc<Object>> {
        let Definition { kind, name, namespace, root, .. } = delivery.definition.as_ref()?;
        self.named(kind, name)
            .find(|it| it.root() == root && it.namespace() == namespace.as_deref())
    }

    /// Whether no program has a part in it.
    pub fn is_plain(&self) -> bool {
        self.readers.is_empty()
    }

    /// The units, other than a file's own, that read it.
    pub fn units_reading<'a>(
        &'a self,
        file: &'a str,
    ) -> impl Iterator<Item = (&'a Unit, &'a Rendering)> {
        let reads =
            move |it: &Rendering| it.dependencies.as_ref().is_some_and(|it| it.inputs.has(file));
        self.readers.iter().map(|(unit, it)| (unit, &**it)).filter(move |(_, it)| reads(it))
    }

    /// The kustomizations that a program reads, and that have patches.
    pub fn patching_kustomizations(&self) -> impl Iterator<Item = &Arc<Kustomization>> {
        let files = self
            .readers
            .values()
            .filter_map(|it| it.dependencies.as_ref())
            .flat_map(|it| &it.inputs.files);
        let named =
            files.filter(|it| Kustomization::is_named(it) && self.tree.file(it).is_some()).unique();
        named
            .filter_map(|it| self.tree.kustomization(path::parent(it)))
            .filter(|it| it.object["patches"].is_array())
    }

    pub(super) fn reading_units(&self) -> impl Iterator<Item = &Unit> {
        self.readers.keys()
    }

    /// The objects whose manifest or template is in this file.
    pub fn objects_from<'a>(&'a self, file: &'a str) -> impl Iterator<Item = &'a Arc<Object>> {
        let own = self.rendering(&Unit::Path(file.into()));
        let renderings = own.into_iter().chain(self.units_reading(file).map(|(_, it)| it));
        renderings.flat_map(|it| &it.objects).filter(move |it| *it.path == *file)
    }

    /// The documents of an object's file that may be its manifest, by number, the likeliest first.
    pub fn manifests_of(&self, object: &Object) -> Vec<(usize, &Value)> {
        let all = self.tree.documents(&object.path);
        if let Some(at) = object.index {
            return Vec::from_iter(all.get(at).map(|it| (at, &**it)));
        }
        let of_kind = all
            .iter()
            .map(AsRef::as_ref)
            .enumerate()
            .filter(|(_, it): &(_, &Value)| it["kind"] == object.value["kind"]);
        let mut documents = Vec::from_iter(of_kind);
        // Prefixes and suffixes leave the name inside, and only a patch replaces it.
        let name = |it: &Value| {
            it["metadata"]["name"].as_str().filter(|it| object.name.contains(it)).map(str::len)
        };
        if documents.iter().any(|(_, it)| name(it).is_some()) {
            documents.retain(|(_, it)| {
                name(it).is_some() || invites_substitution(&it["metadata"]["name"])
            });
        }
        documents.sort_by_cached_key(|(_, it)| {
            let is_elsewhere = it["metadata"]["namespace"]
                .as_str()
                .is_some_and(|it| Some(it) != object.namespace());
            (Reverse(name(it)), is_elsewhere, differences(it, &object.value).len())
        });
        documents
    }

    /// An object's manifest as it is written, unless other environments share its file.
    pub fn own_manifest_of(&self, object: &Object) -> Option<&Value> {
        let renderings = self.objects_from(&object.path).count();
        let (_, written) = *self.manifests_of(object).first()?;
        (renderings <= self.tree.documents(&object.path).len()).then_some(written)
    }

    /// The [root](Object::root) of each route by which a file is read.
    pub fn roots_reading(&self, file: &str) -> Vec<String> {
        let lister = self
            .tree
            .kustomization(path::parent(file))
            .filter(|it| Kustomization::is_named(file) && it.only_lists);
        let node = lister.map_or(file, |it| it.folder());
        let (own, routes) =
            (Unit::Path(node.into()), Route::all(&self.tree, &self.deliveries, node));
        let others = self.units_reading(file).flat_map(|(unit, it)| {
            it.dependencies.iter().flat_map(|it| &it.routes).map(move |it| it.root(unit))
        });
        routes.iter().map(|it| it.root(&own)).chain(others).map(str::to_owned).collect()
    }

    /// Changes with the file, and with whatever else decides what an edit of it does.
    pub fn version_of(&self, file: &str) -> Option<String> {
        let blob = self.tree.file(file)?.version;
        let routes = Route::all(&self.tree, &self.deliveries, file);
        let roots = self.roots_reading(file);
        if routes.iter().all(|it| it.delivery.is_none()) && roots == [file] {
            return Some(blob.to_string());
        }
        let inputs = self
            .units_reading(file)
            .filter_map(|(_, it)| it.dependencies.as_ref())
            .flat_map(|it| &it.inputs.files);
        let versions =
            Vec::from_iter(inputs.map(|it| Some(self.tree.file(it)?.version.to_string())));
        Some(
            digest_of(json!([blob.to_string(), Vec::from_iter(roots.iter().sorted()), versions]))
                .into(),
        )
    }

    pub fn failures(&self) -> impl Iterator<Item = (&Unit, &Rendering, &Failure)> {
        self.failed.iter().filter_map(|(unit, it)| Some((unit, &**it, it.failure.as_deref()?)))
    }

    /// A delivery fails as a whole, whichever part of it is broken. What only we cannot render
    /// says nothing of the other parts.
    pub fn obstacle_to(&self, object: &Object) -> Option<RenderFailure> {
        let delivery = object.delivery();
        if let Some((delivery, why)) = delivery.and_then(|it| Some((it, it.unsupported.as_ref()?)))
        {
            return Some(RenderFailure {
                subject: delivery.name.clone(),
                error: Error::Interrupted(why.clone()),
            });
        }
        let (path, file) = (&*object.path, self.tree.file(&object.path));
        if let Some(why) =
            file.and_then(|it| it.fault.as_ref()).filter(|_| self.tree.is_unreadable(path))
        {
            let error = Error::Refused(format!("{path}: {why}"));
            return Some(RenderFailure { subject: path.to_owned(), error });
        }
        let (.., failure) = self.failures().find(|(_, rendering, failure)| {
            let is_same_delivery = |it: &Route| {
                it.delivery.as_deref().zip(delivery).is_some_and(|(a, b)| a.id == b.id)
            };
            rendering.objects.iter().any(|it| std::ptr::eq(&**it, object))
                || (matches!(failure.error, Error::Refused(_))
                    && failure.routes.iter().any(is_same_delivery))
        })?;
        Some(RenderFailure { subject: failure.subject(), error: failure.error.clone() })
    }

    /// Whether what a file gives is unknown for now, because it does not parse or render.
    pub fn is_unrendered(&self, file: &str) -> bool {
        self.tree.is_unreadable(file)
            || self.units_reading(file).any(|(_, it)| it.failure.is_some())
    }

    /// Whether a delivery makes the namespace along with what it puts there.
    pub fn makes_namespace(&self, name: &str) -> bool {
        let asks_for_it =
            |it: &&Arc<Delivery>| it.creates_namespace && it.namespace.as_deref() == Some(name);
        self.deliveries.all().filter(asks_for_it).any(|it| it.origin != Origin::OtherCluster)
            || self.named("namespace.", name).any(|it| it.rank() < 2)
    }

    /// The files that have a part in an object: its manifest or template, and the kustomizations
    /// and values files on its route.
    pub fn files_of(&self, object: &Object) -> Vec<String> {
        let dependencies = self.rendering(&object.unit).and_then(|it| it.dependencies.as_ref());
        let is_manifest = |file: &&String| self.tree.listers(file).next().is_some();
        let inputs = dependencies.into_iter().flat_map(|it| &it.inputs.files);
        self.files_with(
            object,
            inputs.filter(|it| self.tree.file(it).is_some() && !is_manifest(it)),
        )
    }

    /// Only its own file, and the kustomizations that lead there.
    pub fn files_on_route_of(&self, object: &Object) -> Vec<String> {
        let dependencies = self.rendering(&object.unit).and_then(|it| it.dependencies.as_ref());
        let is_on_route = |file: &&String| {
            let folder = path::parent(file);
            Kustomization::is_named(file)
                && (folder == object.entry_point() || path::is_within(folder, &object.path))
        };
        self.files_with(
            object,
            dependencies.into_iter().flat_map(|it| &it.inputs.files).filter(is_on_route),
        )
    }

    fn files_with<'a>(
        &'a self,
        object: &Object,
        inputs: impl Iterator<Item = &'a String>,
    ) -> Vec<String> {
        let via = object.route.via.iter().filter_map(|it| Some(&self.tree.kustomization(it)?.path));
        let files = BTreeSet::from_iter(via.chain(inputs).filter(|it| ***it != *object.path));
        std::iter::once(object.path.to_string()).chain(files.into_iter().cloned()).collect()
    }

    /// All that the same run of a program gives.
    pub fn rendered_with(&self, object: &Object) -> impl Iterator<Item = &Object> {
        let rendering = self.rendering(&object.unit).filter(|it| it.dependencies.is_some());
        rendering.into_iter().flat_map(|it| &it.objects).map(AsRef::as_ref)
    }
}
