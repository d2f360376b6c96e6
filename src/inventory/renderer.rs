//! Rendering units: reading their files, or having a program do it.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::Value;

use super::object::Object;
use super::rendering::{Dependencies, Failure, Rendering};
use super::route::{Route, Unit};
use super::snapshot::Snapshot;
use crate::delivery::{Delivery, File, IncludeChain, Tree, path};
use crate::model::FieldPath;
use crate::render::{self, Build, Document, Error, Inputs, Output};

struct Task {
    unit: Unit,
    routes: Vec<Route>,
    build: Option<Build>,
}

impl Snapshot {
    /// None for a unit that nothing applies. Blocks while programs run.
    pub(super) fn render<'a>(
        &self,
        units: impl Iterator<Item = &'a Unit>,
    ) -> Vec<(Unit, Option<Rendering>)> {
        let (tasks, files): (Vec<_>, Vec<_>) =
            units.map(|it| self.task(it)).partition(|it| it.build.is_some());
        let finish = |task: &Task| (task.unit.clone(), self.carry_out(task));
        let next = AtomicUsize::new(0);
        let work = || {
            Vec::from_iter(
                std::iter::from_fn(|| tasks.get(next.fetch_add(1, Ordering::Relaxed))).map(finish),
            )
        };
        std::thread::scope(|threads| {
            let others = if tasks.len() > 1 { render::parallelism() - 1 } else { 0 };
            let others = Vec::from_iter((0..others).map(|_| threads.spawn(work)));
            let mut done = Vec::from_iter(files.iter().map(finish).chain(work()));
            for other in others {
                done.extend(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            }
            done
        })
    }

    fn task(&self, unit: &Unit) -> Task {
        let tree = &self.tree;
        let (routes, build) = match unit {
            Unit::Delivery(id) => {
                let delivery =
                    self.deliveries.all().find(|it| it.id == **id && it.is_rendered_whole());
                let route =
                    |it: &Arc<Delivery>| Route { delivery: Some(it.clone()), ..Route::default() };
                (
                    Vec::from_iter(delivery.map(route)),
                    delivery.map(|it| Build::of_delivery(tree, it)),
                )
            }
            // Its resources are the units.
            Unit::Path(node) if tree.kustomization(node).is_some_and(|it| it.only_lists) => {
                (Vec::new(), None)
            }
            Unit::Path(node) => {
                let routes = Route::all(tree, &self.deliveries, node);
                let folder = tree
                    .resolve(node)
                    .filter(|it| !routes.is_empty() && tree.kustomization(it).is_some());
                (routes, folder.map(|it| Build::of_folder(tree, &it)))
            }
        };
        Task { unit: unit.clone(), routes, build }
    }

    fn carry_out(&self, Task { unit, routes, build }: &Task) -> Option<Rendering> {
        let first = routes.first()?;
        let mut rendering = Rendering::default();
        let dependencies = |inputs, output| {
            Some(Box::new(Dependencies { inputs, routes: routes.clone(), output }))
        };
        let output = match build {
            Some(build) => {
                let digest = build.digest();
                let known =
                    self.rendering(unit).and_then(|it| it.dependencies.as_ref()?.output.clone());
                let output = known
                    .filter(|(it, _)| Some(*it) == digest)
                    .map_or_else(|| build.run(&self.tree), |(_, it)| Ok(it));
                rendering.dependencies =
                    dependencies(build.inputs.clone(), digest.zip(output.clone().ok()));
                output
            }
            None => {
                let node = unit.path()?;
                let file = self.tree.resolve(node).unwrap_or_default();
                if file != node {
                    rendering.dependencies = dependencies(
                        Inputs { folders: [file.clone()].into(), ..Inputs::default() },
                        None,
                    );
                }
                // Where no delivery lists it, a broken file is nobody's trouble but its own.
                let is_needed = routes.iter().any(|it| it.delivery.is_some() && !it.via.is_empty());
                // What it last gave has not left Git, just as where a delivery fails with it.
                if !is_needed && self.tree.is_unreadable(&file) {
                    rendering.objects =
                        self.rendering(unit).map(|it| it.objects.clone()).unwrap_or_default();
                }
                read(&self.tree, node, file)
                    .or_else(|error| if is_needed { Err(error) } else { Ok(Output::default()) })
            }
        };
        let objects = |documents: &[Document], is_built| {
            let all = routes.iter().flat_map(|route| {
                documents.iter().map(move |it| Object::new(it, unit, route, is_built))
            });
            let all: Result<Vec<_>, _> =
                all.filter_map(Result::transpose).map(|it| it.map(Arc::new)).collect();
            all.map_err(Error::Refused)
        };
        match output.and_then(|it| objects(&it, build.is_some())) {
            Ok(objects) => rendering.objects.extend(objects),
            Err(error) => {
                if error == Error::NotInstalled("kustomize") {
                    let nodes = unit
                        .path()
                        .map(|it| vec![it.to_owned()])
                        .or(first.delivery.as_ref().map(|it| it.nodes(&self.tree)));
                    rendering.objects =
                        objects(&outline(&self.tree, nodes.unwrap_or_default()), true)
                            .unwrap_or_default();
                }
                let place = unit
                    .path()
                    .map(path::shown)
                    .or(first.delivery.as_ref().map(|it| &*it.name))?
                    .to_owned();
                rendering.failure =
                    Some(Box::new(Failure { error, place, routes: routes.clone() }));
            }
        }
        rendering.objects.shrink_to_fit();
        Some(rendering).filter(|it| {
            !it.objects.is_empty() || it.failure.is_some() || it.dependencies.is_some()
        })
    }
}

fn read(tree: &Tree, node: &str, path: String) -> Result<Output, Error> {
    let missing = || {
        Error::Refused(format!(
            "a kustomization lists {node}, which is no file and no folder with a kustomization"
        ))
    };
    let file = tree.file(&path).ok_or_else(missing)?;
    let values = match &file.fault {
        Some(why) => Err(why.clone()),
        None if File::is_data(&path) => Ok(file.documents.clone()),
        None => {
            let bytes =
                tree.bytes(&path, file).map_err(|error| Error::Interrupted(error.to_string()))?;
            let read = File::parse(&bytes).map_err(|error| error.to_string());
            read.map(|it| it.into_iter().map(|it| Arc::new(it.object)).collect())
        }
    };
    let values = values.map_err(|why| Error::Refused(format!("{path}: {why}")))?;
    Ok(values
        .into_iter()
        .enumerate()
        .map(|(at, value)| Document {
            value,
            source: Some(path.clone()),
            index: Some(at),
            unknown: Vec::new(),
        })
        .collect())
}

/// Without the program: which objects there are, as far as lists and name prefixes tell, and
/// nothing of what they say.
fn outline(tree: &Tree, nodes: Vec<String>) -> Vec<Document> {
    let unknown =
        Vec::from(["spec", "metadata.labels", "metadata.annotations"].map(FieldPath::from));
    let mut documents = Vec::new();
    for chain in IncludeChain::all(tree, nodes) {
        for (at, written) in tree.file(&chain.file).iter().flat_map(|it| &it.documents).enumerate()
        {
            let Some(name) = written["metadata"]["name"].as_str() else { continue };
            let mut value = Value::clone(written);
            value["metadata"]["name"] = chain.name(name).into();
            chain.namespace().into_iter().for_each(|it| value["metadata"]["namespace"] = it.into());
            documents.push(Document {
                value: Arc::new(value),
                source: Some(chain.file.clone()),
                index: Some(at),
                unknown: unknown.clone(),
            });
        }
    }
    documents
}
