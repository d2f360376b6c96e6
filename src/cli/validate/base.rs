//! `--base`: what happens to the rendered objects when a branch becomes the working tree.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, ensure};
use itertools::Itertools;
use serde_json::Value;

use super::check::{Checker, kind_of, kinds_defined_by};
use super::report::Entry;
use super::run::{Rendered, Run};
use crate::app::checkout::{self, Settings};
use crate::catalog::Definition;
use crate::cli::inputs::Input;
use crate::delivery::{File, Kustomization};
use crate::git::Checkout;
use crate::inventory::{Difference, Object, Snapshot, Unit, Update};
use crate::manifest::is_same_object;
use crate::model::{Code, Fault, some_of};

const MOST_NAMED: usize = 5;

/// A checkout's branch as it left its base, and its working tree.
pub struct Comparison {
    root: PathBuf,
    /// What is asked for. With none, the whole checkout.
    paths: Vec<PathBuf>,
    before: Snapshot,
    after: Snapshot,
    altered: Vec<String>,
    units: BTreeSet<Unit>,
    edits: Vec<Difference>,
}

impl Comparison {
    pub fn read(base: &str, paths: &[PathBuf], settings: &Settings) -> anyhow::Result<Self> {
        let paths = paths
            .iter()
            .map(|it| checkout::without_links(it))
            .collect::<anyhow::Result<Vec<_>>>()?;
        let inside = paths.first().and_then(|it| it.ancestors().find(|it| it.is_dir()));
        let checkout = Checkout::open(inside.unwrap_or(Path::new(".")))
            .context("--base needs a Git checkout")?;
        let (root, fork) = (&checkout.root, checkout.fork_from(base)?);
        let (empty, files) = checkout.files_at(fork)?;
        let before =
            Snapshot::new(empty).update(files, Some(settings.context(checkout.url()))).snapshot;
        for path in &paths {
            // A slip in a path would otherwise pass everything.
            let was_there = |it: String| {
                path.exists() || before.tree.file(&it).is_some() || before.tree.has_folder(&it)
            };
            ensure!(
                checkout::inner_path(root, path).is_some_and(was_there),
                "{} is neither in the checkout nor in {base}",
                path.display()
            );
        }
        let altered = checkout.altered_since(Some(fork))?;
        let Update { snapshot: after, units, differences } =
            before.update(checkout::read(root, &altered, |_| true)?, None);
        let edits = edits(&before, &after, differences);
        Ok(Self { root: root.clone(), paths, before, after, altered, units, edits })
    }

    /// The XRDs and CRDs that the change alters.
    pub fn changed_definitions(&self) -> impl Iterator<Item = Definition> {
        let altered =
            self.edits.iter().filter_map(|it| it.new.as_ref().filter(|_| it.old.is_some()));
        altered
            .filter(|it| is_definition(it))
            .map(|it| Definition { origin: it.path.to_string(), object: Value::clone(&it.value) })
    }

    pub fn check(&self, checker: &Checker, run: &mut Run) -> anyhow::Result<()> {
        let Self { root, paths, before, after, altered, units, edits } = self;
        run.enter(after);

        let is_wanted =
            |file: &str| paths.is_empty() || paths.iter().any(|it| root.join(file).starts_with(it));
        let mut edits = Vec::from_iter(edits);
        edits.retain(|Difference { old, new }| {
            let sides = [(old, before), (new, after)]
                .into_iter()
                .filter_map(|(it, snapshot)| Some((it.as_ref()?, snapshot)));
            sides.flat_map(|(it, snapshot)| snapshot.files_of(it)).any(|it| is_wanted(&it))
        });
        let earlier: HashMap<_, _> = edits
            .iter()
            .filter_map(|it| Some((Arc::as_ptr(it.new.as_ref()?), it.old.as_ref())))
            .collect();

        let changed = altered
            .iter()
            .map(String::as_str)
            .filter(|it| is_wanted(it) && after.tree.file(it).is_some());
        let changed: BTreeSet<_> = changed
            .filter(|it| File::is_data(it) || after.tree.listers(it).next().is_some())
            .collect();
        let edited = edits.iter().filter_map(|it| Some(&*it.new.as_ref()?.path));
        // Whoever asks for a definition asks for all of its resources.
        let wanted_kinds: BTreeSet<_> = edits
            .iter()
            .flat_map(|it| &it.new)
            .filter(|it| is_definition(it))
            .flat_map(|it| kinds_defined_by(&it.value))
            .collect();
        let is_redefined = |it: &Object| {
            checker.is_redefined(&it.value)
                && (is_wanted(&it.path) || wanted_kinds.contains(&kind_of(&it.value)))
        };
        let redefined = after.objects().filter(|it| is_redefined(it)).map(|it| &*it.path);
        let redefined = redefined.filter(|it| after.tree.file(it).is_some());
        for file in &changed | &edited.chain(redefined).collect() {
            if after.tree.file(file).is_some_and(|it| it.link.is_some() || !File::is_data(file)) {
                run.entries.push(Entry::unchecked(file));
                continue;
            }
            let is_whole = changed.contains(file);
            let objects =
                after.objects_from(file).filter_map(|it| match earlier.get(&Arc::as_ptr(it)) {
                    Some(old) => Some((&**it, old.map(|it| &*it.value))),
                    // One that is as it was counts as an update of itself.
                    None => (is_whole || is_redefined(it)).then_some((&**it, Some(&*it.value))),
                });
            let rendered =
                Rendered { snapshot: after, path: file, objects: objects.collect(), is_whole };
            run.check_file(&Input::in_checkout(root, file), Some(&rendered))?;
        }
        for (_, _, failure) in after.failures().filter(|(unit, ..)| units.contains(unit)) {
            let is_concerned = |file: &&String| {
                after.is_unrendered(file)
                    || Kustomization::is_named(file)
                    || **file == failure.place
            };
            if paths.is_empty()
                || is_wanted(&failure.place)
                || altered.iter().filter(is_concerned).any(|it| is_wanted(it))
            {
                run.check_failure(after, failure, true, str::to_owned);
            }
        }
        // A file that no longer parses is an error of its own, and no deletion.
        let gone = edits.iter().filter(|it| it.new.is_none()).filter_map(|it| it.old.as_ref());
        for gone in gone.filter(|it| !after.tree.is_unreadable(&it.path)) {
            run.check_deletion(gone);
            run.entries.extend(left_undefined(gone, after));
        }
        run.entries.extend(edits.iter().filter_map(|it| changed_composition(it)));
        Ok(())
    }
}

fn is_definition(object: &Object) -> bool {
    let (group, kind) = kind_of(&object.value);
    matches!(
        (&*group, &*kind),
        ("apiextensions.crossplane.io", "CompositeResourceDefinition")
            | ("apiextensions.k8s.io", "CustomResourceDefinition")
    )
}

/// With its definition, the cluster deletes every object of a kind.
fn left_undefined(gone: &Object, after: &Snapshot) -> Option<Entry> {
    let kinds = is_definition(gone).then(|| Vec::from_iter(kinds_defined_by(&gone.value)))?;
    let left = after.objects().filter(|it| kinds.contains(&kind_of(&it.value)));
    let files = some_of(MOST_NAMED, left.map(|it| it.path.to_string()).unique())?;
    let fault = Fault::new(
        "",
        Code::DefinitionDeleted,
        format!("the cluster would delete its resources too, such as those in {files}"),
    );
    let mut entry = Entry { deleted: true, ..Entry::of(gone.path.to_string(), None, &gone.value) };
    entry.record(None, vec![fault], Vec::new());
    Some(entry)
}

/// Only its functions can tell what that does.
fn changed_composition(Difference { old, new }: &Difference) -> Option<Entry> {
    let (old, new) = old.as_ref().zip(new.as_ref())?;
    let is_composition =
        kind_of(&new.value) == ("apiextensions.crossplane.io".into(), "Composition".into());
    (is_composition && old.value["spec"] != new.value["spec"]).then(|| {
        let fault = Fault::new(
            "spec",
            Code::CompositionChanged,
            "may delete parts of existing resources, which is not checked here",
        );
        let mut entry =
            Entry { skipped: true, ..Entry::of(new.path.to_string(), None, &new.value) };
        entry.record(None, Vec::new(), vec![fault.with_hint("run claimdesk impact")]);
        entry
    })
}

/// An object that leaves one delivery and comes into another has moved. One that is only cut loose
/// from a delivery that goes on is pruned by it.
fn edits(before: &Snapshot, after: &Snapshot, differences: Vec<Difference>) -> Vec<Difference> {
    let (mut edits, mut namesakes) = (Vec::new(), BTreeMap::<_, [Vec<Arc<Object>>; 2]>::new());
    for difference in differences {
        let (side, object) = match difference {
            Difference { old: Some(old), new: None } => (0, old),
            Difference { old: None, new: Some(new) } => (1, new),
            both => {
                edits.push(both);
                continue;
            }
        };
        let key = (object.kind.clone(), object.namespace().map(str::to_owned), object.name.clone());
        namesakes.entry(key).or_default()[side].push(object);
    }
    let goes_on = |it: &Object| match it.delivery() {
        Some(own) => after.deliveries.all().any(|it| it.id == own.id),
        None => {
            after.tree.kustomization(it.root()).is_some()
                && after.tree.referrers(it.root()).next().is_none()
        }
    };
    let was_read = |it: &Object| {
        it.delivery().is_none()
            && before
                .objects_from(&it.path)
                .any(|old| old.root() != it.root() && old.places().any(|place| place == it.root()))
    };
    let pruning: BTreeSet<_> = namesakes
        .values()
        .flat_map(|[old, _]| old)
        .filter(|it| goes_on(it))
        .map(|it| it.path.clone())
        .collect();
    for [mut old, mut new] in namesakes.into_values() {
        new.retain(|it| !(pruning.contains(&it.path) && was_read(it)));
        while !(old.is_empty() && new.is_empty()) {
            edits.push(Difference { old: old.pop(), new: new.pop() });
        }
    }
    edits.retain(|it| {
        it.old
            .as_ref()
            .zip(it.new.as_ref())
            .is_none_or(|(old, new)| !is_same_object(&old.value, &new.value))
    });
    edits
}
