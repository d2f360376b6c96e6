//! What the real `flux`, `kustomize` and `helm` make of a repository. No code of the service is used.
//!
//! Argo CD has no such command, so its settings become the calls that it would make.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Map, Value, json};
use tempfile::TempDir;

use super::site::{Files, write_all};
use crate::support::app::text;
use crate::support::on_path;

/// Every object, by what renders it and its identity.
pub type Rendered = BTreeMap<(Origin, Id), Value>;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    /// Such as `Kustomization flux-system/ads`.
    Delivery(String),
    /// An overlay or a plain folder that nothing delivers.
    Folder(String),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Id {
    pub kind: String,
    pub namespace: String,
    pub name: String,
}

impl Origin {
    pub fn delivery(&self) -> Option<&str> {
        match self {
            Self::Delivery(name) => Some(name),
            Self::Folder(_) => None,
        }
    }
}

impl Id {
    pub fn of(object: &Value) -> Self {
        let metadata = &object["metadata"];
        Self {
            kind: text(&object["kind"]).into(),
            namespace: metadata["namespace"].as_str().unwrap_or_default().into(),
            name: text(&metadata["name"]).into(),
        }
    }
}

impl fmt::Display for Id {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} {}/{}", self.kind, self.namespace, self.name)
    }
}

#[derive(Default)]
pub struct Programs {
    /// By the delivery and the files that it was given.
    built: RefCell<HashMap<(String, Files), Vec<Value>>>,
}

impl Programs {
    pub fn find() -> Option<Self> {
        on_path(&["flux", "kustomize", "helm"]).map(|()| Self::default())
    }

    /// Renders each delivery that the files declare, and these folders besides.
    pub fn render(&self, files: &Files, folders: &[impl AsRef<str>]) -> Result<Rendered, String> {
        let declared = declared(files)?;
        let deliveries = declared.iter().filter(|it| path_of(it).is_some()).map(|it| {
            (Origin::Delivery(Id::of(it).to_string()), with_variables_inline(it, &declared))
        });
        let folders = folders.iter().map(AsRef::as_ref).map(|path| {
            (Origin::Folder(path.into()), json!({"kind": "Folder", "spec": {"path": path}}))
        });
        let mut rendered = Rendered::new();
        for (origin, delivery) in deliveries.chain(folders) {
            for object in self.build(&delivery, files).map_err(|it| format!("{origin:?}: {it}"))? {
                let id = Id::of(&object);
                if rendered.insert((origin.clone(), id.clone()), object).is_some() {
                    return Err(format!("{origin:?} has {id} twice"));
                }
            }
        }
        Ok(rendered)
    }

    fn build(&self, delivery: &Value, files: &Files) -> Result<Vec<Value>, String> {
        let path = path_of(delivery).unwrap();
        let key = (delivery.to_string(), within_reach(path, files));
        if let Some(objects) = self.built.borrow().get(&key) {
            return Ok(objects.clone());
        }
        let copy = TempDir::new().unwrap();
        let root = copy.path().join("repository");
        write_all(&root, &key.1);
        let objects = match text(&delivery["kind"]) {
            "Kustomization" => flux_kustomization(delivery, &root, path),
            "HelmRelease" => helm_release(delivery, &root, path),
            "Application" => application(delivery, &root, path),
            _ => folder(&root.join(path), true),
        }?;
        self.built.borrow_mut().insert(key, objects.clone());
        Ok(objects)
    }
}

/// Each document of a text, without the empty ones.
pub fn documents(yaml: &str) -> Result<Vec<Value>, String> {
    let all = serde_saphyr::from_multiple::<Value>(yaml).map_err(|it| it.to_string())?;
    Ok(all.into_iter().filter(|it| !it.is_null()).collect())
}

/// The objects of all files but charts' templates, as they are written.
pub fn declared(files: &Files) -> Result<Vec<Value>, String> {
    let mut objects = Vec::new();
    for (path, yaml) in files {
        if path.ends_with(".yaml") && !path.contains("/templates/") {
            objects.extend(documents(yaml).map_err(|it| format!("{path}: {it}"))?);
        }
    }
    objects.retain(|it| it["kind"].is_string() && it["metadata"]["name"].is_string());
    Ok(objects)
}

fn path_of(delivery: &Value) -> Option<&str> {
    let spec = &delivery["spec"];
    let path = match delivery["kind"].as_str()? {
        "Kustomization" | "Folder" => &spec["path"],
        "HelmRelease" => &spec["chart"]["spec"]["chart"],
        "Application" => &spec["source"]["path"],
        _ => return None,
    };
    Some(path.as_str()?.trim_start_matches("./"))
}

/// `apps/NAME` and `clusters` stand alone, so a change elsewhere needs no new build of them.
/// They are built with nothing else at hand, so one that does reach out fails.
fn within_reach(path: &str, files: &Files) -> Files {
    let folder = match Vec::from_iter(path.split('/'))[..] {
        ["apps", name, ..] => format!("apps/{name}/"),
        ["clusters", ..] => "clusters/".into(),
        _ => String::new(),
    };
    files.clone().into_iter().filter(|(path, _)| path.starts_with(&folder)).collect()
}

/// A dry run skips `substituteFrom`. A later ConfigMap wins, and `substitute` wins over all.
fn with_variables_inline(delivery: &Value, declared: &[Value]) -> Value {
    let (mut inlined, post_build) = (delivery.clone(), &delivery["spec"]["postBuild"]);
    if let Some(sources) = post_build["substituteFrom"].as_array() {
        let maps = sources.iter().map(|source| {
            let (kind, name) = (text(&source["kind"]).into(), text(&source["name"]).into());
            let id = Id { kind, name, ..Id::of(delivery) };
            &declared.iter().find(|it| Id::of(it) == id).unwrap()["data"]
        });
        let maps = maps.chain([&post_build["substitute"]]).filter_map(Value::as_object);
        let variables: Map<_, _> = maps.flat_map(Map::clone).collect();
        inlined["spec"]["postBuild"] = json!({"substitute": variables});
    }
    inlined
}

fn flux_kustomization(delivery: &Value, root: &Path, path: &str) -> Result<Vec<Value>, String> {
    let (id, file) = (Id::of(delivery), root.with_file_name("delivery.yaml"));
    fs::write(&file, delivery.to_string()).unwrap();
    let mut flux = Command::new("flux");
    flux.args(["build", "kustomization", &id.name, "--dry-run", "--namespace", &id.namespace]);
    let mut objects = run(flux.args(["--path", path, "--kustomization-file"]).arg(file), root)?;
    for metadata in objects.iter_mut().map(|it| it["metadata"].as_object_mut().unwrap()) {
        // Flux's mark of ownership is no part of the manifest.
        let labels = metadata["labels"].as_object_mut().unwrap();
        labels.remove("kustomize.toolkit.fluxcd.io/name");
        labels.remove("kustomize.toolkit.fluxcd.io/namespace");
        if labels.is_empty() {
            metadata.remove("labels");
        }
    }
    Ok(objects)
}

fn helm_release(delivery: &Value, root: &Path, path: &str) -> Result<Vec<Value>, String> {
    let (id, spec) = (Id::of(delivery), &delivery["spec"]);
    let (release, namespace) = match spec["targetNamespace"].as_str() {
        Some(target) => (format!("{target}-{}", id.name), target),
        None => (id.name.clone(), id.namespace.as_str()),
    };
    let mut helm = helm(spec["releaseName"].as_str().unwrap_or(&release), path, namespace);
    for file in items(&spec["chart"]["spec"]["valuesFiles"]) {
        helm.args(["--values", text(file)]);
    }
    add_values(&mut helm, root, &spec["values"]);
    Ok(placed(run(&mut helm, root)?, namespace))
}

fn application(delivery: &Value, root: &Path, path: &str) -> Result<Vec<Value>, String> {
    let source = &delivery["spec"]["source"];
    let namespace = text(&delivery["spec"]["destination"]["namespace"]);
    let objects = if root.join(path).join("Chart.yaml").exists() {
        let (options, name) = (&source["helm"], &delivery["metadata"]["name"]);
        let mut helm = helm(options["releaseName"].as_str().unwrap_or(text(name)), path, namespace);
        for file in items(&options["valueFiles"]) {
            helm.arg("--values").arg(Path::new(path).join(text(file)));
        }
        add_values(&mut helm, root, options.get("valuesObject").unwrap_or(&options["values"]));
        for it in items(&options["parameters"]) {
            helm.arg(if it["forceString"] == true { "--set-string" } else { "--set" });
            helm.arg(format!("{}={}", text(&it["name"]), text(&it["value"])));
        }
        run(&mut helm, root)?
    } else {
        if let Some(options) = source["kustomize"].as_object() {
            edit_kustomization(&root.join(path).join("kustomization.yaml"), options)?;
        }
        folder(&root.join(path), source["directory"]["recurse"] == true)?
    };
    Ok(placed(objects, namespace))
}

/// Argo CD writes an Application's settings into its copy of the kustomization.
fn edit_kustomization(file: &Path, options: &Map<String, Value>) -> Result<(), String> {
    let yaml = fs::read_to_string(file).map_err(|it| format!("no kustomization: {it}"))?;
    let mut kustomization = documents(&yaml)?.remove(0);
    for (key, value) in options {
        kustomization[key] = match key.as_str() {
            "patches" => [items(&kustomization[key]), items(value)].concat().into(),
            "namePrefix" | "nameSuffix" | "namespace" => value.clone(),
            _ => return Err(format!("kustomize.{key} is not played here")),
        };
    }
    fs::write(file, kustomization.to_string()).unwrap();
    Ok(())
}

fn folder(path: &Path, recurse: bool) -> Result<Vec<Value>, String> {
    if path.join("kustomization.yaml").exists() {
        return run(Command::new("kustomize").arg("build"), path);
    }
    let mut objects = Vec::new();
    let entries = walkdir::WalkDir::new(path).max_depth(if recurse { usize::MAX } else { 1 });
    for entry in entries.into_iter().flatten() {
        if entry.path().extension().is_some_and(|it| it == "yaml") {
            objects.extend(documents(&fs::read_to_string(entry.path()).unwrap())?);
        }
    }
    match objects.iter().find(|it| !it["metadata"]["name"].is_string()) {
        Some(stray) => Err(format!("{stray} is no manifest")),
        None => Ok(objects),
    }
}

fn helm(release: &str, chart: &str, namespace: &str) -> Command {
    let mut helm = Command::new("helm");
    helm.args(["template", release, &format!("./{chart}"), "--namespace", namespace]);
    helm
}

/// `values` is a map, or YAML in a string.
fn add_values(helm: &mut Command, root: &Path, values: &Value) {
    if !values.is_null() {
        let file = root.with_file_name("values.yaml");
        fs::write(&file, values.as_str().map_or_else(|| values.to_string(), Into::into)).unwrap();
        helm.arg("--values").arg(file);
    }
}

/// Helm and Argo CD give their namespace only to an object that has none.
fn placed(mut objects: Vec<Value>, namespace: &str) -> Vec<Value> {
    for object in objects.iter_mut().filter(|it| it["metadata"]["namespace"].is_null()) {
        object["metadata"]["namespace"] = namespace.into();
    }
    objects
}

fn run(program: &mut Command, folder: &Path) -> Result<Vec<Value>, String> {
    let ended = program.current_dir(folder).env("KUBECONFIG", "/dev/null").output().unwrap();
    let [said, complaint] = [ended.stdout, ended.stderr].map(|it| String::from_utf8(it).unwrap());
    if ended.status.success() { documents(&said) } else { Err(complaint) }
}

pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// Each field that differs, as `spec.size: 1 -> 2`. A list counts as one field.
pub fn differing_fields(old: &Value, new: &Value) -> Vec<String> {
    fn compare(path: &str, old: &Value, new: &Value, found: &mut Vec<String>) {
        let has_keys = |it: &Value| it.as_object().is_some_and(|it| !it.is_empty());
        let is_map = |it: &Value| it.is_null() || it.is_object();
        if is_map(old) && is_map(new) && (has_keys(old) || has_keys(new)) {
            let keys = [old, new].into_iter().filter_map(Value::as_object).flat_map(Map::keys);
            for key in std::collections::BTreeSet::from_iter(keys) {
                compare(&format!("{path}.{key}"), &old[key], &new[key], found);
            }
        } else if old != new {
            found.push(format!("{}: {old} -> {new}", &path[1..]));
        }
    }
    let mut found = Vec::new();
    compare("", old, new, &mut found);
    found
}
