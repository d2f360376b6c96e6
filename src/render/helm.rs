//! `helm template`, for a chart in the repository.

use std::sync::Arc;

use serde_json::{Value, json};

use super::document::Document;
use super::error::{Error, refused};
use super::job::{Content, Digest, Job};
use super::{Inputs, kustomize};
use crate::delivery::{Delivery, Release, Tree, Values, path};
use crate::manifest::{self, KUSTOMIZATION_FILES};
use crate::model::items;

const CHART: &str = "chart";
const DEEPEST_DEPENDENCY: usize = 5;
/// Template functions whose result differs from run to run.
const RANDOM: [&str; 9] = [
    "rand",
    "uuidv4",
    "now",
    "shuffle",
    "genCA",
    "SignedCert",
    "genPrivateKey",
    "htpasswd",
    "bcrypt",
];

pub struct Template {
    job: Job,
    patches: Vec<Value>,
}

impl Template {
    pub fn new(
        tree: &Tree,
        delivery: &Delivery,
        release: &Release,
        inputs: &mut Inputs,
    ) -> Result<Self, Error> {
        let mut job = Job::new("helm");
        let namespace = delivery.namespace.as_ref().or(delivery.target_namespace.as_ref());
        job.arguments = vec!["template".to_owned(), "--skip-tests".to_owned()];
        job.arguments.extend(namespace.map(|it| format!("--namespace={it}")));
        copy_chart(tree, &delivery.path, CHART, &mut job, inputs, 0);
        if release.replaces_defaults {
            job.files.remove(&path::child(CHART, "values.yaml"));
        }

        let mut missing = None;
        let mut copy = |job: &mut Job, file: &str, name: &str| {
            let real = tree.resolve(file).unwrap_or_default();
            inputs.files.extend([file.to_owned(), real.clone()]);
            job.copy(tree, &real, name.to_owned())
        };
        for (index, values) in release.values.iter().enumerate() {
            let name = format!("values-{index}.yaml");
            match values {
                Values::Inline(values) => job.write(name.clone(), values.to_string()),
                Values::File { path, .. } if copy(&mut job, path, &name) => {}
                Values::File { path, is_optional } => {
                    missing = missing.or((!is_optional).then_some(path));
                    continue;
                }
            }
            job.arguments.push(format!("--values={name}"));
        }
        for (index, (value, file)) in release.file_parameters.iter().enumerate() {
            let name = format!("parameter-{index}");
            // `--set-file` would take what follows a comma or an equals sign for another file.
            if !copy(&mut job, file, &name) || value.contains([',', '=']) {
                missing = missing.or(Some(file));
            }
            job.arguments.push(format!("--set-file={value}={name}"));
        }
        if let Some(file) = missing {
            return Err(refused(format!(
                "it takes values from {file}, which is not in the repository"
            )));
        }
        job.arguments.extend(release.flags.iter().cloned());
        job.arguments.extend(["--".to_owned(), release.name.clone(), format!("./{CHART}")]);
        Ok(Self { job, patches: release.patches.clone() })
    }

    pub fn digest(&self) -> Digest {
        self.job.digest(&json!(self.patches).to_string())
    }

    pub fn run(&self, tree: &Tree) -> Result<Vec<Document>, Error> {
        let mut documents = self.run_once(tree)?;
        if self.may_be_random(tree) {
            for (document, again) in documents.iter_mut().zip(self.run_once(tree)?) {
                document.unknown = manifest::differences(&document.value, &again.value)
                    .into_iter()
                    .map(|it| it.field)
                    .collect();
            }
        }
        Ok(documents)
    }

    fn may_be_random(&self, tree: &Tree) -> bool {
        self.job.files.iter().any(|(name, content)| match content {
            Content::Copy(from, file) if name.contains("/templates/") => {
                let bytes = tree.bytes(from, file).unwrap_or_default();
                let text = String::from_utf8_lossy(&bytes);
                RANDOM.iter().any(|it| text.contains(it))
            }
            _ => name.ends_with(".tgz"),
        })
    }

    fn run_once(&self, tree: &Tree) -> Result<Vec<Document>, Error> {
        let printed = format!("\n{}", String::from_utf8_lossy(&self.job.run(tree)?));
        let mut documents = Vec::new();
        for part in printed.split("\n---\n# Source: ").skip(1) {
            let (name, text) = part.split_once('\n').unwrap_or((part, ""));
            let source = self.source(name);
            let read = manifest::read(format!("{text}\n").as_bytes());
            let read = read
                .map_err(|error| refused(format!("what {name} gives cannot be read: {error}")))?;
            let document = |value| Document {
                value: Arc::new(value),
                source: source.clone(),
                index: None,
                unknown: Vec::new(),
            };
            documents.extend(read.into_iter().map(|it| document(it.object)));
        }
        if self.patches.is_empty() { Ok(documents) } else { self.patched(tree, &documents) }
    }

    /// Helm begins a template's name with the chart's, whatever the folder is called.
    fn source(&self, name: &str) -> Option<String> {
        match self.job.files.get(&path::child(CHART, name.split_once('/')?.1))? {
            Content::Copy(from, _) => Some(from.clone()),
            Content::Text(_) => None,
        }
    }

    fn patched(&self, tree: &Tree, documents: &[Document]) -> Result<Vec<Document>, Error> {
        let mut job = kustomize::building("");
        let names: Vec<_> = (0..documents.len()).map(|index| index.to_string()).collect();
        names
            .iter()
            .zip(documents)
            .for_each(|(name, it)| job.write(name.clone(), it.value.to_string()));
        let patches =
            self.patches.iter().map(|it| json!({"patch": it["patch"], "target": it["target"]}));
        let kustomization = json!({"resources": names, "patches": Value::from_iter(patches), "buildMetadata": ["originAnnotations"]});
        job.write(KUSTOMIZATION_FILES[0].to_owned(), kustomization.to_string());
        let traced = |it: Document| {
            let before = it.source.and_then(|name| documents.get(name.parse::<usize>().ok()?));
            Document { source: before.and_then(|it| it.source.clone()), ..it }
        };
        Ok(kustomize::run(&job, tree)?.into_iter().map(traced).collect())
    }
}

/// Dependencies in the repository are copied in. Those that would have to be fetched are left out.
fn copy_chart(
    tree: &Tree,
    folder: &str,
    to: &str,
    job: &mut Job,
    inputs: &mut Inputs,
    depth: usize,
) {
    inputs.folders.insert(folder.to_owned());
    for file in tree.below(folder) {
        let Some((inner, real)) = path::inside(folder, file).zip(tree.resolve(file)) else {
            continue;
        };
        let name = path::child(to, inner);
        inputs.files.extend((real != file).then(|| real.clone()));
        if tree.file(&real).is_none() && depth < DEEPEST_DEPENDENCY {
            copy_chart(tree, &real, &name, job, inputs, depth + 1);
        } else if inner != "values.schema.json"
            || tree.documents(&real).iter().all(|it| is_self_contained(it))
        {
            job.copy(tree, &real, name);
        }
    }
    let Some(chart) = tree.documents(&path::child(folder, "Chart.yaml")).first() else { return };
    let (vendored, mut kept) = (path::child(folder, "charts"), Vec::new());
    for dependency in items(&chart["dependencies"]) {
        let name = path::file_name(dependency["name"].as_str().unwrap_or_default());
        let local = dependency["repository"]
            .as_str()
            .and_then(|it| path::join(folder, it.strip_prefix("file://")?));
        match local.filter(|_| depth < DEEPEST_DEPENDENCY) {
            _ if tree
                .below(&vendored)
                .any(|it| path::inside(&vendored, it).is_some_and(|it| it.starts_with(name))) => {}
            Some(local) => {
                copy_chart(tree, &local, &format!("{to}/charts/{name}"), job, inputs, depth + 1)
            }
            None => continue,
        }
        kept.push(dependency);
    }
    if kept.len() < items(&chart["dependencies"]).count() {
        let mut chart = Value::clone(chart);
        chart["dependencies"] = json!(kept);
        job.write(path::child(to, "Chart.yaml"), chart.to_string());
    }
}

/// Helm would follow a schema's references to any file or address.
fn is_self_contained(schema: &Value) -> bool {
    match schema {
        Value::Array(items) => items.iter().all(is_self_contained),
        Value::Object(fields) => {
            fields.iter().all(|(key, value)| match (key.as_str(), value.as_str()) {
                ("$schema", Some(address)) => address.split('/').nth(2) == Some("json-schema.org"),
                ("$ref" | "$dynamicRef" | "$recursiveRef", Some(reference)) => {
                    reference.starts_with('#')
                }
                _ => is_self_contained(value),
            })
        }
        _ => true,
    }
}
