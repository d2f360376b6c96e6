//! `kustomize build`.
//!
//! Kustomize itself is told to read no file outside a kustomization's folder. That leaves the
//! folders that one names, which are checked here. Flux does allow files from elsewhere, so those
//! are copied in.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::{Map, Value, json};

use super::Inputs;
use super::document::Document;
use super::error::{Error, refused};
use super::job::Job;
use crate::delivery::{Delivery, Renderer, Role, Tree, path, references};
use crate::manifest::{self, KUSTOMIZATION_FILES};
use crate::model::items;

const FROM_ELSEWHERE: &str = ".elsewhere";
const ORIGIN: &str = "config.kubernetes.io/origin";
/// The keys that may name a folder. Go would also take them in another letter case.
const FOLDER_KEYS: [&str; 6] =
    ["resources", "bases", "components", "generators", "transformers", "validators"];

struct Copier<'a> {
    tree: &'a Tree,
    job: Job,
    inputs: &'a mut Inputs,
    seen: BTreeSet<String>,
    pending: Vec<String>,
    /// The first. The walk goes on, since the inputs have to be whole.
    fault: Option<String>,
}

pub fn job(
    tree: &Tree,
    folder: &str,
    delivery: Option<&Delivery>,
    inputs: &mut Inputs,
) -> Result<Job, Error> {
    let (seen, pending) = (BTreeSet::from([folder.to_owned()]), Vec::new());
    let mut copier = Copier { tree, job: building(folder), inputs, seen, pending, fault: None };
    let mut root = copier.read(folder).unwrap_or_else(|| {
        copier.inputs.folders.insert(folder.to_owned());
        let nodes = delivery.map(|it| it.nodes(tree)).unwrap_or_default();
        let is_manifest = |it: &&String| tree.file(it).is_none_or(|it| it.documents.iter().any(|it| it["kind"].is_string()));
        json!({"resources": Vec::from_iter(nodes.iter().filter(is_manifest).map(|it| path::relative(folder, it)))})
    });
    if let Some(Renderer::Kustomize(additions)) = delivery.map(|it| &it.renderer) {
        add(&mut root, additions);
    }
    add(&mut root, &Map::from_iter([("buildMetadata".to_owned(), json!(["originAnnotations"]))]));
    copier.copy(folder, root);
    while let Some(folder) = copier.pending.pop() {
        if let Some(object) = copier.read(&folder) {
            copier.copy(&folder, object);
        }
    }
    copier.fault.map_or(Ok(copier.job), |why| Err(refused(why)))
}

pub fn building(folder: &str) -> Job {
    let mut job = Job::new("kustomize");
    job.arguments = vec![
        "build".to_owned(),
        "--load-restrictor=LoadRestrictionsRootOnly".to_owned(),
        format!("./{folder}"),
    ];
    job
}

/// As Flux and Argo CD do: a list gets longer, and anything else is replaced.
fn add(kustomization: &mut Value, additions: &Map<String, Value>) {
    for (key, value) in additions {
        match (&mut kustomization[key], value) {
            (Value::Array(own), Value::Array(more)) => own.extend(more.iter().cloned()),
            (own, _) => *own = value.clone(),
        }
    }
}

impl Copier<'_> {
    fn read(&mut self, folder: &str) -> Option<Value> {
        self.inputs.files.extend(KUSTOMIZATION_FILES.map(|it| path::child(folder, it)));
        let own = self.tree.kustomization(folder)?;
        let object = own.object.as_object().cloned().unwrap_or_default();
        let is_disguised = |key: &&String| {
            !FOLDER_KEYS.contains(&key.as_str())
                && FOLDER_KEYS.iter().any(|it| key.to_uppercase().to_lowercase() == *it)
        };
        let disguised =
            object.keys().find(is_disguised).map(|key| format!("write {key} in lower case"));
        if let Some(why) = own.fault.clone().or(disguised) {
            self.fault.get_or_insert(format!("{}: {why}", own.path));
        }
        Some(object.into())
    }

    /// Writes a kustomization with each of its paths checked, and copies what they name.
    fn copy(&mut self, folder: &str, original: Value) {
        let mut object = original.clone();
        for reference in references(&original) {
            let rewritten = match reference.path_from(folder) {
                Some(target) => Some(format!(
                    "{}{}",
                    reference.key,
                    self.follow(folder, &target, reference.role)
                )),
                None if reference.is_remote() && reference.role != Role::Input => None,
                None => {
                    let (place, written) = (path::shown(folder), reference.written);
                    self.fault.get_or_insert(format!("the kustomization in {place} names {written}, which is not in the repository"));
                    None
                }
            };
            object
                .pointer_mut(&reference.pointer)
                .into_iter()
                .for_each(|it| *it = json!(rewritten));
        }
        for key in FOLDER_KEYS {
            let Some(Value::Array(entries)) = object.get_mut(key) else { continue };
            entries.retain(Value::is_string);
            // A plugin that is written out gets a file, or kustomize might try its text as a path.
            for (index, entry) in entries.iter_mut().enumerate() {
                if let Some(text) = entry.as_str().filter(|it| it.contains(['\n', '{'])) {
                    let name = format!(".{key}-{index}.yaml");
                    self.job.write(path::child(folder, &name), text.to_owned());
                    *entry = name.into();
                }
            }
        }
        // Charts from a registry are left out, as remote bases are.
        object
            .get_mut("helmCharts")
            .and_then(Value::as_array_mut)
            .into_iter()
            .for_each(|it| it.retain(|it| it["repo"].is_null()));
        self.job.write(path::child(folder, KUSTOMIZATION_FILES[0]), object.to_string());
    }

    /// Gives what the copy has to call it.
    fn follow(&mut self, folder: &str, target: &str, role: Role) -> String {
        let real = self.tree.resolve(target).unwrap_or_default();
        self.inputs.files.extend([target.to_owned(), real.clone()]);
        if self.tree.resolve(target).is_none() {
            self.fault
                .get_or_insert(format!("{target} is a link that leads out of the repository"));
        } else if self.tree.file(&real).is_none() {
            self.pending.extend(self.seen.insert(real.clone()).then(|| real.clone()));
            return path::relative(folder, &real);
        }
        let name = path::inside(folder, target)
            .map_or_else(|| format!("{FROM_ELSEWHERE}/{target}"), str::to_owned);
        self.job.copy(self.tree, &real, path::child(folder, &name));
        if role == Role::Plugin {
            let tree = self.tree;
            let keys = ["path", "paths", "files", "envs", "targetFilePath"];
            let values = tree.documents(&real).iter().flat_map(|it| keys.map(|key| &it[key]));
            let named = values
                .flat_map(|it| items(it).chain([it]))
                .filter_map(|it| it.as_str()?.rsplit('=').next());
            for file in named.filter_map(|it| path::join(folder, it)) {
                self.follow(folder, &file, Role::Input);
            }
        }
        name
    }
}

pub fn run(job: &Job, tree: &Tree) -> Result<Vec<Document>, Error> {
    let folder = job.arguments.last().map_or("", String::as_str);
    let printed = manifest::read(&job.run(tree)?)
        .map_err(|error| refused(format!("what kustomize prints cannot be read: {error}")))?;
    let document = |mut value: Value| {
        let file = take_origin(&mut value).and_then(|it| path::join(folder, &it));
        let file = file.map(|it| {
            it.rsplit_once(&format!("{FROM_ELSEWHERE}/"))
                .map_or(it.clone(), |(_, it)| it.to_owned())
        });
        Document {
            value: Arc::new(value),
            source: file.and_then(|it| tree.resolve(&it)),
            index: None,
            unknown: Vec::new(),
        }
    };
    Ok(printed.into_iter().map(|it| document(it.object)).collect())
}

fn take_origin(object: &mut Value) -> Option<String> {
    let metadata = object.get_mut("metadata")?.as_object_mut()?;
    let annotations = metadata.get_mut("annotations")?.as_object_mut()?;
    let origin = annotations.shift_remove(ORIGIN)?;
    if annotations.is_empty() {
        metadata.shift_remove("annotations");
    }
    let origin = manifest::read(origin.as_str()?.as_bytes()).ok()?.pop()?.object;
    origin["path"].as_str().or(origin["configuredIn"].as_str()).map(str::to_owned)
}
