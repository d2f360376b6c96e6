//! The rules. Each gives one message for each violation.

use std::collections::{BTreeMap, BTreeSet};

use super::imports::{self, Import};
use super::modules::Tree;

/// For each importing file, the names that it takes from each other file.
#[derive(Default)]
struct Evidence<'a>(BTreeMap<(&'a str, &'a str), BTreeSet<String>>);

impl<'a> Evidence<'a> {
    fn add(&mut self, tree: &'a Tree, import: &Import, source: &[String]) {
        let files = (&*tree.modules[import.from].file, &*tree.modules[source].file);
        let name = import.item.as_deref().unwrap_or("the module");
        self.0.entry(files).or_default().insert(name.to_owned());
    }

    fn lines(&self) -> String {
        let lines = self.0.iter().map(|((importer, source), names)| {
            let names = Vec::from_iter(names.iter().map(String::as_str)).join(", ");
            format!("  {importer} imports {names} from {source}\n")
        });
        lines.collect()
    }
}

pub fn layers(tree: &Tree, layers: &[&str], behind_service: &[&str]) -> Vec<String> {
    let row = |name: &str| layers.iter().position(|row| row.split(' ').any(|it| it == name));
    let mut violations = Vec::new();
    for (path, module) in &tree.modules {
        if let [name] = &path[..]
            && row(name).is_none()
        {
            violations.push(format!(
                "`{name}` ({}) is in no layer.\nAdd it to LAYERS in src/architecture/mod.rs, in \
                 the lowest row that its imports allow.",
                module.file
            ));
        }
    }

    let mut crossings = BTreeMap::<_, Evidence>::new();
    for import in imports::all(tree) {
        // A re-export from one top-level module in another hides neither of them.
        let reexporting = Some(&import.named).filter(|it| it.first() != import.defining.first());
        for source in reexporting.into_iter().chain([&import.defining]) {
            if let (Some(from), Some(to)) = (import.from.first(), source.first()) {
                crossings.entry((from, to.clone())).or_default().add(tree, &import, source);
            }
        }
    }
    for ((from, to), evidence) in crossings {
        if row(from).zip(row(&to)).is_some_and(|(from, to)| to < from) {
            violations.push(format!(
                "`{from}` imports from `{to}`, which is in a layer above it:\n{}Move those names \
                 down to the layer of `{from}` or below, or have the caller pass in what is needed.",
                evidence.lines()
            ));
        } else if from == "api" && behind_service.contains(&to.as_str()) {
            violations.push(format!(
                "`api` imports from `{to}`, which it may reach only through `service`:\n{}Have a \
                 type in `service` do the work and return a view, or move a plain type to `model`.",
                evidence.lines()
            ));
        }
    }
    violations
}

/// A file or a subfolder of one folder, by its module. The folder's own module is its `mod.rs`.
type Entry<'a> = &'a [String];
type Graph<'a> = BTreeMap<Entry<'a>, BTreeMap<Entry<'a>, Evidence<'a>>>;

pub fn circles(tree: &Tree) -> Vec<String> {
    let mut folders = BTreeMap::<Entry, Graph>::new();
    for import in imports::all(tree) {
        let (importer, source) = (&tree.modules[import.from], &tree.modules[&import.defining]);
        let (from, to) = (&importer.file_module[..], &source.file_module[..]);
        let only_reexports = !importer.has_code
            && (importer.file.ends_with("/mod.rs") || importer.file_module.is_empty());
        // Naming an enclosing module takes nothing from its file yet.
        let only_names_parent = import.item.is_none() && from.starts_with(to);
        if from == to || only_reexports || only_names_parent {
            continue;
        }
        let depth = from.iter().zip(to).take_while(|(a, b)| a == b).count();
        let [from, to] = [from, to].map(|path| &path[..path.len().min(depth + 1)]);
        let edges = folders.entry(&from[..depth]).or_default().entry(from).or_default();
        edges.entry(to).or_default().add(tree, &import, &import.defining);
    }

    let mut violations = Vec::new();
    for (folder, graph) in &folders {
        let folder: String = folder.iter().map(|name| format!("{name}/")).collect();
        for circle in strongly_connected(graph) {
            let edges = circle.iter().flat_map(|from| &graph[from]);
            let within = edges.filter(|(to, _)| circle.contains(*to));
            let lines: String = within.map(|(_, evidence)| evidence.lines()).collect();
            violations.push(format!(
                "In src/{folder}, {} files or subfolders import each other in a circle:\n{lines}\
                 Choose one direction. Move the names that go against it into a file that imports \
                 none of these, or move the code that uses them.",
                circle.len()
            ));
        }
    }
    violations
}

/// The largest sets in which every entry leads to every other.
fn strongly_connected<'a>(graph: &Graph<'a>) -> BTreeSet<BTreeSet<Entry<'a>>> {
    let reach: BTreeMap<_, _> = graph.keys().map(|&from| (from, reachable(graph, from))).collect();
    let sets = reach.iter().map(|(from, reached)| {
        let leads_back = |to: &Entry| reach.get(to).is_some_and(|it| it.contains(from));
        reached.iter().copied().filter(leads_back).collect::<BTreeSet<_>>()
    });
    sets.filter(|set| !set.is_empty()).collect()
}

fn reachable<'a>(graph: &Graph<'a>, start: Entry<'a>) -> BTreeSet<Entry<'a>> {
    let (mut reached, mut pending) = (BTreeSet::new(), vec![start]);
    while let Some(entry) = pending.pop() {
        let next = graph.get(entry).into_iter().flat_map(BTreeMap::keys);
        pending.extend(next.filter(|&&it| reached.insert(it)));
    }
    reached
}
