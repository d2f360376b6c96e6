//! From one snapshot to the next, rendering again only what a change can reach.
//!
//! A new commit and the proof of an edit take the same way, so they cannot disagree.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use itertools::{EitherOrBoth, Itertools};
use jiff::Timestamp;

use super::object::Object;
use super::rendering::Rendering;
use super::route::{Affected, Unit};
use super::snapshot::Snapshot;
use crate::delivery::{
    self, BranchObject, Context, Deliveries, Delivery, Kustomization, Renderer, path,
};
use crate::git::Changes;
use crate::render::Error;

/// Deliveries bring deliveries. Each level takes a round or two, and a circle has to end.
const MOST_ROUNDS: usize = 24;

/// Whether to render a unit of the snapshot that is being made.
type Wanted<'a> = &'a dyn Fn(&Snapshot, &Unit) -> bool;

pub struct Update {
    pub snapshot: Snapshot,
    /// Those that were rendered again.
    pub units: BTreeSet<Unit>,
    pub differences: Vec<Difference>,
}

/// One object of one delivery. At least one side is there.
#[derive(Debug)]
pub struct Difference {
    pub old: Option<Arc<Object>>,
    pub new: Option<Arc<Object>>,
}

impl Difference {
    pub fn sides(&self) -> impl Iterator<Item = &Arc<Object>> {
        self.old.iter().chain(&self.new)
    }
}

impl Snapshot {
    /// Blocks while programs run. With no `context`, that stays as it is.
    pub fn update(&self, changes: Changes, context: Option<Context>) -> Update {
        self.update_some(changes, context, &|_, _| true)
    }

    /// As [`Self::update`], but the units that are not `wanted` stay as they were.
    pub(super) fn update_some(
        &self,
        Changes { mut files, is_whole }: Changes,
        context: Option<Context>,
        wanted: Wanted,
    ) -> Update {
        let mut next = self.clone();
        if is_whole {
            files.splice(..0, self.tree.below("").map(|it| (it.to_owned(), None)));
        }
        let paths: BTreeSet<_> =
            files.into_iter().map(|(path, file)| (next.tree.set(&path, file), path).1).collect();
        let mut affected = Affected::new(&next.tree);
        let mut rediscovers = context.is_some();
        for path in &paths {
            rediscovers |= self.trace(path, &mut affected);
        }
        let units = affected.units;
        next.context = context.map_or(next.context, Arc::new);
        self.settle(next, units, rediscovers, wanted)
    }

    /// Tries again what has failed through no fault of the files.
    pub(super) fn retry(&self) -> Option<Update> {
        let passing = self.failures().filter(|(.., it)| !matches!(it.error, Error::Refused(_)));
        let units: BTreeSet<_> = passing.map(|(unit, ..)| unit.clone()).collect();
        (!units.is_empty()).then(|| self.settle(self.clone(), units, false, &|_, _| true))
    }

    /// Notes what a changed file can reach. Says whether the deliveries may be others now.
    fn trace(&self, file: &str, affected: &mut Affected) -> bool {
        let (old, new, folder) = (&self.tree, affected.tree, path::parent(file));
        affected.add(file);
        affected.units.extend(self.units_reading(file).map(|(unit, _)| unit.clone()));
        let [was, is] = [old, new].map(|it| it.file(file));
        let mut is_restructured =
            was.is_some() != is.is_some() && path::file_name(file) == "Chart.yaml";

        if [was, is].into_iter().flatten().any(|it| it.link.is_some()) {
            affected.units.extend(self.reading_units().cloned());
            affected.add_folder("");
            return true;
        }
        if Kustomization::is_named(file) {
            let [was, is] = [old, new].map(|it| it.kustomization(folder).map(AsRef::as_ref));
            let effect = |it: Option<&Kustomization>| {
                it.map(|it| it.only_lists.then(|| it.namespace().map(str::to_owned)))
            };
            let reached: Vec<_> = match effect(was) == effect(is) {
                true => Kustomization::changed_references(was, is).collect(),
                false => [was, is].into_iter().flatten().flat_map(|it| &it.references).collect(),
            };
            affected.add(folder);
            reached.into_iter().for_each(|(node, _)| affected.add_with_listed(node));
            is_restructured |=
                was.map(Kustomization::has_replacements) != is.map(Kustomization::has_replacements);
        }
        if is_restructured {
            affected.add_folder(folder);
        }
        is_restructured
            || old.has_folder(folder) != new.has_folder(folder)
            || path::file_name(file).starts_with(".argocd-source")
    }

    fn settle(
        &self,
        mut next: Self,
        mut units: BTreeSet<Unit>,
        mut rediscovers: bool,
        wanted: Wanted,
    ) -> Update {
        let mut rendered = BTreeSet::new();
        for _ in 0..MOST_ROUNDS {
            units.retain(|it| wanted(&next, it));
            rediscovers |= next.render_again(&units);
            rendered.append(&mut units);
            if std::mem::take(&mut rediscovers) {
                units = next.rediscover();
            }
            if units.is_empty() {
                break;
            }
        }
        Update { differences: differences(self, &next, &rendered), snapshot: next, units: rendered }
    }

    /// Says whether an object that deliveries are worked out from was among the units.
    fn render_again(&mut self, units: &BTreeSet<Unit>) -> bool {
        let before: Vec<_> = self.objects_of(units).cloned().collect();
        let mut renderings = self.render(units.iter());
        for (unit, rendering) in &mut renderings {
            let unit = &*unit;
            let Some(Rendering { objects, failure: Some(failure), .. }) = rendering else {
                continue;
            };
            if !objects.is_empty() && matches!(failure.error, Error::NotInstalled(_)) {
                continue;
            }
            // It may have been the sum of its parts until now, and those have lost their routes.
            let came_through_it = |it: &&Arc<Object>| match unit {
                Unit::Path(node) => {
                    it.unit == *unit || it.route.via.iter().any(|it| **it == **node)
                }
                Unit::Delivery(id) => it.root() == &**id,
            };
            let own = self.rendering(unit).into_iter().flat_map(|it| &it.objects);
            *objects = own
                .chain(before.iter().filter(came_through_it))
                .unique_by(|it| Arc::as_ptr(it))
                .cloned()
                .collect();
        }
        // All go first, since an object may move from one unit to another.
        units.iter().for_each(|unit| self.set(unit.clone(), None));
        renderings.into_iter().for_each(|(unit, rendering)| self.set(unit, rendering));
        before.iter().chain(self.objects_of(units)).any(|it| delivery::KINDS.contains(&&*it.kind))
    }

    /// Gives the units that the new deliveries read otherwise than the old.
    fn rediscover(&mut self) -> BTreeSet<Unit> {
        let objects = delivery::KINDS.iter().flat_map(|kind| self.of_kind(kind));
        let objects = objects.sorted_by_key(|it| (it.rank(), it.entry_point(), &it.name));
        let found = objects.map(|it| BranchObject {
            object: &it.value,
            namespace: it.namespace(),
            delivery: it.delivery(),
            root: it.root(),
            entry_point: it.entry_point(),
            has_unknown_fields: it.delivery().is_some() && !it.unknown.is_empty(),
        });
        let new = Deliveries::discover(&self.tree, &self.context, &Vec::from_iter(found));
        let old = std::mem::replace(&mut self.deliveries, Arc::new(new));

        let mut affected = Affected::new(&self.tree);
        for (own, other) in [(&old, &self.deliveries), (&self.deliveries, &old)] {
            let other: HashMap<_, &Arc<Delivery>> = other.all().map(|it| (&it.id, it)).collect();
            for delivery in own.all().filter(|it| other.get(&it.id) != Some(it)) {
                affected.units.insert(Unit::Delivery(delivery.id.as_str().into()));
                if !matches!(delivery.renderer, Renderer::Helm(_)) {
                    delivery.nodes(&self.tree).iter().for_each(|it| affected.add_with_listed(it));
                }
            }
        }
        affected.units
    }

    pub fn objects_of<'a>(
        &'a self,
        units: &'a BTreeSet<Unit>,
    ) -> impl Iterator<Item = &'a Arc<Object>> {
        units.iter().filter_map(|it| self.rendering(it)).flat_map(|it| &it.objects)
    }
}

/// It also lets each object remember what it was.
fn differences(before: &Snapshot, after: &Snapshot, units: &BTreeSet<Unit>) -> Vec<Difference> {
    let mut namesakes: BTreeMap<_, [Vec<&Arc<Object>>; 2]> = BTreeMap::new();
    for (side, snapshot) in [before, after].into_iter().enumerate() {
        for it in snapshot.objects_of(units) {
            namesakes.entry((it.root(), &it.kind, it.namespace(), &it.name)).or_default()[side]
                .push(it);
        }
    }
    let mut found = Vec::new();
    for pair in namesakes.into_values().flat_map(|[old, new]| old.into_iter().zip_longest(new)) {
        if let EitherOrBoth::Both(old, new) = pair {
            let is_same = says_the_same(old, new);
            let previous = if is_same { old.previous.get() } else { Some(&old.value) };
            previous.inspect(|it| _ = new.previous.set(Arc::clone(it)));
            let at = if is_same { old.changed_at.get().copied() } else { Some(Timestamp::now()) };
            at.inspect(|it| _ = new.changed_at.set(*it));
            if is_same {
                continue;
            }
        }
        let (old, new) = pair.map_any(Arc::clone, Arc::clone).left_and_right();
        found.push(Difference { old, new });
    }
    found
}

/// What is random differs between any two runs.
pub(super) fn says_the_same(old: &Object, new: &Object) -> bool {
    let is_random =
        |field| old.is_from_chart() && [old, new].iter().all(|it| it.unknown.contains(field));
    old.value == new.value
        || crate::manifest::object_differences(&old.value, &new.value)
            .iter()
            .all(|it| is_random(&it.field))
}
