//! What `preview` and `impact` have in the place of a cluster.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use itertools::Itertools;
use serde_json::Value;

use super::diagnose::read_objects;
use super::inputs;
use crate::app::checkout::{Repository, Settings};
use crate::app::{built_catalog, files};
use crate::catalog::{Catalog, Options, Product};
use crate::inventory::Object;
use crate::manifest;
use crate::model::{FieldPath, ObjectRef, Selector, text};

/// With all the objects that its folder holds, since a function may ask for any of them.
pub fn read_catalog(folder: Option<&Path>) -> anyhow::Result<(Catalog, Vec<Value>)> {
    let (definitions, unreadable) = match folder {
        Some(folder) => built_catalog::read(folder)?,
        None => (files::starter_definitions(), Vec::new()),
    };
    let objects = definitions.iter().map(|it| it.object.clone()).collect();
    let options = Options { crds: vec!["*".to_owned()], ..Options::default() };
    let catalog = Catalog::build(definitions, unreadable, &options);
    for broken in catalog.broken() {
        eprintln!("{}: warning: faulty definition: {}", broken.origin, broken.message);
    }
    Ok((catalog, objects))
}

/// An object of the inputs, and its file.
pub struct Manifest {
    pub file: String,
    pub object: Value,
}

/// The objects in files and folders. Those of a folder are as its repository renders them.
pub fn read_manifests(paths: &[PathBuf]) -> anyhow::Result<Vec<Manifest>> {
    let (mut manifests, mut repositories) = (Vec::new(), Vec::<Repository>::new());
    for input in inputs::expand(paths)? {
        let find = |all: &[Repository]| {
            all.iter()
                .positions(|it| {
                    input.real_path.as_deref().and_then(|file| it.path_of(file)).is_some()
                })
                .next()
        };
        if let Some(place) = input.place().filter(|place| {
            !input.named
                && find(&repositories).is_none()
                && repositories.iter().all(|it| it.root != *place)
        }) {
            repositories.extend(Repository::around(&place, &Settings::default())?);
        }
        let repository = find(&repositories).filter(|_| !input.named).map(|at| &repositories[at]);
        let rendered = repository
            .and_then(|it| Some((&it.snapshot, it.path_of(input.real_path.as_deref()?)?)));
        let objects = match rendered {
            Some((snapshot, path)) if !snapshot.tree.is_unreadable(&path) => {
                ensure!(
                    !snapshot.is_unrendered(&path),
                    "{} does not render; claimdesk validate says why",
                    input.name()
                );
                let placed = |it: &Object| {
                    let mut object = Value::clone(&it.value);
                    FieldPath::from("metadata.namespace")
                        .set(&mut object, it.namespace().map(Into::into));
                    object
                };
                snapshot.objects_from(&path).map(|it| placed(it)).collect_vec()
            }
            _ => match manifest::read(&input.read()?) {
                Ok(documents) => documents.into_iter().map(|it| it.object).collect(),
                Err(_) if !input.named && files::is_template(&input.read()?) => Vec::new(),
                Err(error) => {
                    return Err(error).with_context(|| format!("cannot read {}", input.name()));
                }
            },
        };
        manifests.extend(objects.into_iter().map(|object| Manifest { file: input.name(), object }));
    }
    Ok(manifests)
}

/// A manifest with no trace of a cluster, in the namespace that `kubectl apply` would give it.
pub fn as_applied(product: &Product, object: &Value) -> Value {
    let mut object = object.clone();
    manifest::strip_server_fields(&mut object);
    let namespace = ObjectRef::of(&object).namespace.unwrap_or_else(|| "default".to_owned());
    FieldPath::from("metadata.namespace")
        .set(&mut object, product.namespaced.then(|| namespace.into()));
    object
}

/// The objects that a dump has.
pub fn read_observed(paths: &[PathBuf]) -> anyhow::Result<Vec<Value>> {
    let read = |path: &PathBuf| read_objects(path).with_context(|| path.display().to_string());
    Ok(paths.iter().map(read).collect::<anyhow::Result<Vec<_>>>()?.concat())
}

/// Objects by their kinds and names. Of two with one identity, the first counts.
#[derive(Default)]
pub struct ObjectSet(HashMap<String, HashMap<String, Vec<Value>>>);

impl ObjectSet {
    pub fn find(&self, selector: &Selector) -> Vec<Value> {
        let Some(of_kind) = self.0.get(&selector.kind) else { return Vec::new() };
        let candidates = match &selector.name {
            Some(name) => Vec::from_iter(of_kind.get(name)),
            None => of_kind.values().collect(),
        };
        let matching = candidates.into_iter().flatten().filter(|it| selector.matches(it));
        matching.unique_by(|it| ObjectRef::of(it).key()).cloned().collect()
    }

    /// The one with this object's identity.
    pub fn twin_of(&self, object: &Value) -> Option<Value> {
        self.find(&ObjectRef::of(object).into()).pop()
    }
}

impl<'a> FromIterator<&'a Value> for ObjectSet {
    fn from_iter<I: IntoIterator<Item = &'a Value>>(objects: I) -> Self {
        let mut set = Self::default();
        for object in objects {
            let [kind, name] =
                [&object["kind"], &object["metadata"]["name"]].map(|it| text(it).to_owned());
            set.0.entry(kind).or_default().entry(name).or_default().push(object.clone());
        }
        set
    }
}
