//! Judging the trees that a change or the passing of time has marked.

use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use jiff::{SignedDuration, Timestamp};
use tokio::sync::Notify;

use super::report::Report;
use super::state::{Entry, State, Trees};
use crate::health::{Found, Judge, Object, Tree};
use crate::model::{Changed, Health, ObjectRef, Packed, ResourceId};
use crate::tasks;

/// How many trees are judged before others get their turn.
const BATCH: usize = 64;
const TICK: Duration = Duration::from_millis(100);
/// How long one kind whose list hangs may keep the service from starting.
const LONGEST_START: Duration = Duration::from_secs(30);

impl Trees {
    pub(super) async fn keep_judged(trees: Weak<Self>, work: Arc<Notify>) {
        let began = Instant::now();
        let judge = |trees: Arc<Self>| {
            let marked = trees.state.lock().marked.len();
            tasks::scanning(marked, || trees.judge_some(began))
        };
        while let Some(has_more) = trees.upgrade().map(judge) {
            match has_more {
                true => tokio::task::yield_now().await,
                false => drop(tokio::time::timeout(TICK, work.notified()).await),
            }
        }
    }

    /// Says whether more are marked.
    fn judge_some(&self, began: Instant) -> bool {
        let (state, now) = (&mut *self.state.lock(), Timestamp::now());
        while state.timers.first().is_some_and(|(due, _)| *due <= now) {
            state.marked.extend(state.timers.pop_first().map(|(_, id)| id));
        }
        for _ in 0..BATCH {
            let Some(id) = state.marked.pop_first() else { break };
            self.judge(state, &id);
        }
        if !state.marked.is_empty() {
            return true;
        }
        state.parts.drop_unneeded_kinds();
        if !state.have_loaded && state.has_catalog {
            let is_listed = self.mirrors.read().keys().all(|it| state.listed.contains(it));
            let mut reports = state.entries.values().filter_map(|it| it.report.as_ref());
            if is_listed
                && (began.elapsed() > LONGEST_START || !reports.any(|it| it.tree.is_loading()))
            {
                state.have_loaded = true;
                let _ = self.changes.send(Changed::Everything);
            }
        }
        false
    }

    /// Takes over the root from its product's mirror, and marks the tree if that is news.
    pub(super) fn take_root(&self, state: &mut State, id: &ResourceId) {
        let mirror = self.mirrors.read().get(&id.product).cloned();
        // A root whose kind cannot be listed is not gone.
        let Some(mirror) = mirror.filter(|it| it.watch_state().has_list()) else { return };
        match (mirror.get(id.namespace.as_deref(), &id.name), state.entries.get_mut(id)) {
            (Some(live), Some(entry)) if !Arc::ptr_eq(&live, &entry.root) => {
                if entry.is_live {
                    entry.flips.note(&entry.root.unpack(), &live.unpack(), Timestamp::now());
                }
                (entry.root, entry.is_live) = (live, true);
            }
            (Some(live), None) => {
                let is_claimed_kind = state.claimed_kinds.contains(&id.product);
                if !(is_claimed_kind && state.is_part(id, &live.unpack())) {
                    self.follow(state, id, live);
                }
                return;
            }
            (None, Some(entry)) if entry.is_live => entry.is_live = false,
            _ => return,
        }
        self.mark(state, [Arc::new(id.clone())]);
    }

    /// Gives a live root a tree of its own.
    pub(super) fn follow(&self, state: &mut State, id: &ResourceId, live: Arc<Packed>) {
        let id = Arc::new(id.clone());
        state.entries.entry(id.clone()).or_insert(Entry { is_live: true, ..Entry::of(live) });
        self.mark(state, [id]);
    }

    pub(super) fn judge(&self, state: &mut State, id: &Arc<ResourceId>) {
        self.take_root(state, id);
        state.marked.remove(id);
        let Some(mut entry) = state.entries.remove(id) else { return };
        let is_in_catalog = self.mirrors.read().contains_key(&id.product);
        let new = is_in_catalog.then(|| self.examine(state, id, &mut entry));
        let new = new.filter(|it| entry.is_live || it.tree.parts().next().is_some());
        let old = entry.report.take();
        if !is_in_catalog {
            self.hold_identities(state, id, old.as_deref(), None);
        }

        state.parts.reindex(id, old.as_ref().map(|it| &it.tree), new.as_ref().map(|it| &it.tree));
        if let Some(due) = old.as_ref().and_then(|it| it.tree.due) {
            state.timers.remove(&(due, id.clone()));
        }
        state.timers.extend(new.as_ref().and_then(|it| it.tree.due).map(|due| (due, id.clone())));
        match new.is_some() && !entry.is_live {
            true => state.remains.insert(id.clone()),
            false => state.remains.remove(id),
        };
        let is_news = match (&old, &new) {
            (Some(old), Some(new)) => !old.says_the_same_as(new),
            (old, new) => old.is_some() || new.is_some(),
        };
        // Until the trees have loaded, everything is still to be announced.
        if is_news && state.have_loaded {
            let _ = self.changes.send(Changed::Resource((**id).clone()));
        }
        if let Some(new) = new {
            state.entries.insert(id.clone(), Entry { report: Some(Arc::new(new)), ..entry });
        }
    }

    /// The parts of a resource that is itself a part count for the outermost one.
    fn hold_identities(
        &self,
        state: &mut State,
        id: &Arc<ResourceId>,
        old: Option<&Report>,
        new: Option<&Tree>,
    ) {
        let old = old.filter(|it| !it.is_part).map(|it| &it.tree);
        let concerned = state.identities.reindex(id, old, new);
        if !concerned.is_empty() {
            self.mark(state, concerned);
        }
    }

    fn examine(&self, state: &mut State, id: &Arc<ResourceId>, entry: &mut Entry) -> Report {
        let (now, old) = (Timestamp::now(), entry.report.as_deref());
        let before = old.and_then(|it| it.tree.root().object());
        let whole = entry.root.unpack();
        let root = Object::read(&whole, before.map(AsRef::as_ref), now);
        let root_id = ObjectRef { namespace: id.namespace.clone(), ..(*root.id).clone() };

        let seen = old.iter().flat_map(|it| it.tree.parts()).map(|it| (*it.id).clone());
        let mut former: Vec<_> = seen.chain(entry.recalled.drain(..)).collect();
        // The root's last version may have come and gone since it was judged.
        if !entry.is_live && old.is_none_or(|it| !Arc::ptr_eq(&it.root, &entry.root)) {
            former.extend(root.parts.iter().cloned());
        }
        let found = if entry.is_live { Found::Object(Arc::new(root)) } else { Found::Missing };
        let is_part = state.is_part(id, &whole);
        let mut lookup = state.parts.lookup();
        let mut tree = Tree::grow(root_id, found, &former, &mut lookup);
        let stale = lookup.stale;
        tree.gone_since =
            (!entry.is_live).then(|| old.and_then(|it| it.tree.gone_since).unwrap_or(now));
        tree.shrank_at = old.map(|it| &it.tree).and_then(|before| {
            if tree.has_lost_a_part_of(before) { Some(now) } else { before.shrank_at }
        });
        self.hold_identities(state, id, old, (!is_part).then_some(&tree));
        let mut shared = Vec::new();
        for node in &mut tree.nodes {
            let identity = state.identities.shared_by(node);
            node.is_shared = identity.is_some();
            shared.extend(identity);
        }

        let judge =
            || Judge::new(&self.health_settings, Some(&whole), now).with_timeouts(self.timeouts);
        let mut tree = judge().awaiting_controller().judge(tree);
        entry.update.take_if(|it| {
            !judge().await_cloud(&mut tree, &it.baselines, it.since) && !tree.is_loading()
        });

        // Ready has to hold on a second look: Crossplane 1 does not say which spec it means, and
        // a pipeline may be about to compose its next stage.
        let steady_since = (tree.status.health == Health::Ready).then(|| {
            let unchanged =
                old.filter(|it| it.tree.has_shape_of(&tree)).and_then(|it| it.steady_since);
            unchanged.unwrap_or_else(|| {
                if state.have_loaded { now } else { self.found_steady_since(&tree, now) }
            })
        });
        let settled = steady_since.and_then(|it| it.checked_add(self.timeouts.settling).ok());
        if settled.is_some_and(|it| it > now) {
            (tree.status, tree.due) = (Health::Progressing.into(), settled);
        }
        Report { tree, root: entry.root.clone(), stale, is_part, shared, steady_since }
    }

    /// For a tree that is ready at our start. Conditions give their time cut to the second.
    fn found_steady_since(&self, tree: &Tree, now: Timestamp) -> Timestamp {
        // The sandbox starts with us, and plays a cluster that has long been there.
        let changed = tree.last_transition().filter(|_| !self.is_simulated);
        let changed = changed.and_then(|it| it.checked_add(SignedDuration::from_secs(1)).ok());
        changed.map_or(Timestamp::UNIX_EPOCH, |it| it.min(now))
    }
}
