//! A base branch, kept rendered as commits come and as the control planes' deliveries change.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::{StreamExt, stream};
use git2::Oid;
use jiff::Timestamp;
use parking_lot::RwLock;
use tokio::sync::broadcast;
use tokio::task::spawn_blocking;

use super::object::Object;
use super::route::Unit;
use super::snapshot::Snapshot;
use super::update::Update;
use crate::cluster::ControlPlane;
use crate::delivery::{Configured, Context};
use crate::git::{self, Changes};
use crate::model::ControlPlaneId;
use crate::render;

/// How far back we look for what a broken delivery last rendered, after a start.
const MOST_EARLIER_COMMITS: usize = 20;
const RETRY_EVERY: Duration = Duration::from_secs(60);

/// The objects that have come, gone or changed. An empty list means any.
pub type Touched = Arc<[Arc<Object>]>;

pub struct BaseBranch {
    pub git: Arc<git::Branch>,
    planes: Vec<Arc<ControlPlane>>,
    configured: Vec<Configured>,
    state: RwLock<State>,
    /// Held while the next snapshot is made.
    update_lock: tokio::sync::Mutex<()>,
    changes: broadcast::Sender<Touched>,
}

struct State {
    snapshot: Arc<Snapshot>,
    current_at: Timestamp,
    /// The control planes whose deliveries the snapshot has taken in.
    loaded_planes: BTreeSet<ControlPlaneId>,
}

impl BaseBranch {
    /// `planes` are those that it has placements for.
    pub fn new(
        git: Arc<git::Branch>,
        planes: Vec<Arc<ControlPlane>>,
        configured: Vec<Configured>,
    ) -> Arc<Self> {
        let snapshot = Arc::new(Snapshot::new(git.empty_tree()));
        let state = RwLock::new(State {
            snapshot,
            current_at: Timestamp::default(),
            loaded_planes: BTreeSet::new(),
        });
        Arc::new(Self {
            git,
            planes,
            configured,
            state,
            update_lock: Default::default(),
            changes: broadcast::channel(64).0,
        })
    }

    pub fn snapshot(&self) -> Arc<Snapshot> {
        self.state.read().snapshot.clone()
    }

    /// Whether the snapshot's history has this commit.
    pub async fn contains(&self, commit: &str) -> bool {
        let tip = self.snapshot().commit.map(|it| it.to_string()).unwrap_or_default();
        self.git.is_within(commit, &tip).await == Some(true)
    }

    /// The snapshot holds all that was pushed before this time.
    pub fn current_at(&self) -> Timestamp {
        self.state.read().current_at
    }

    /// Why the snapshot may be out of date.
    pub fn stale_reason(&self) -> Option<String> {
        self.git.stale_reason()
    }

    /// Until then, its objects may have other names than the control plane will know them by.
    pub fn is_loaded_for(&self, control_plane: &ControlPlaneId) -> bool {
        self.state.read().loaded_planes.contains(control_plane)
    }

    pub fn changes(&self) -> broadcast::Receiver<Touched> {
        self.changes.subscribe()
    }

    /// Keeps the snapshot current, for ever.
    pub async fn follow(self: Arc<Self>, every: Duration) {
        let mut changes =
            stream::select_all(self.planes.iter().map(|it| it.gitops.changes().boxed()));
        let poll = async {
            let mut retried = Instant::now();
            loop {
                let known = self.stale_reason();
                if let Err(error) = self.refresh().await
                    && (known != self.stale_reason() || known.is_none())
                {
                    tracing::warn!(repository = self.git.target.repository, "{error}");
                }
                if retried.elapsed() > RETRY_EVERY {
                    self.retry().await;
                    retried = Instant::now();
                }
                tokio::time::sleep(every).await;
            }
        };
        let listen = async {
            while changes.next().await.is_some() {
                // What fails here fails in the poll too, which says so.
                let _ = self.catch_up().await;
            }
        };
        tokio::join!(poll, listen);
    }

    /// Returns once the snapshot holds everything that was pushed before the call.
    pub async fn refresh(self: &Arc<Self>) -> git::Result<()> {
        self.git.fetch().await?;
        self.catch_up().await
    }

    /// The branch as it was at another commit.
    pub async fn snapshot_at(&self, commit: Oid) -> git::Result<Arc<Snapshot>> {
        let now = self.snapshot();
        if now.commit == Some(commit) {
            return Ok(now);
        }
        Ok(Arc::new(self.step(now, commit, None).await?.snapshot))
    }

    /// In a task of its own, so that a caller who gives up does not throw a long render away.
    pub async fn catch_up(self: &Arc<Self>) -> git::Result<()> {
        let branch = self.clone();
        tokio::spawn(async move { branch.render_head().await }).await?
    }

    async fn render_head(&self) -> git::Result<()> {
        let _guard = self.update_lock.lock().await;
        let Some(head) = self.git.head() else { return Ok(()) };
        loop {
            let old = self.snapshot();
            let (context, loaded_planes) = self.context(&old);
            let is_first = old.commit.is_none();
            let context = (is_first || context.shown != old.context.shown).then_some(context);
            if context.is_none() && old.commit == Some(head.commit) {
                let mut state = self.state.write();
                state.current_at = head.current_at;
                if !loaded_planes.is_subset(&state.loaded_planes) {
                    state.loaded_planes.extend(loaded_planes);
                    let _ = self.changes.send(Touched::default());
                }
                return Ok(());
            }
            let mut update = self.step(old.clone(), head.commit, context).await?;
            if is_first {
                update.snapshot = self.with_last_rendered(update.snapshot).await?;
            }
            self.publish(&old, update);
        }
    }

    /// What the control planes show now, and which of them have shown all that we asked for.
    fn context(&self, snapshot: &Snapshot) -> (Context, BTreeSet<ControlPlaneId>) {
        let (url, branch) = (self.git.url.clone(), self.git.target.branch.clone());
        let mut context =
            Context { url, branch, configured: self.configured.clone(), ..Context::default() };
        let mut loaded_planes = BTreeSet::new();
        for plane in &self.planes {
            // The sandbox's Flux only mirrors what we tell it.
            let shown = (!plane.is_simulated())
                .then(|| plane.gitops.shown(&snapshot.deliveries.config_maps));
            loaded_planes.extend(
                shown.as_ref().is_none_or(|(_, is_listed)| *is_listed).then(|| plane.name.clone()),
            );
            context.shown.extend(shown.map(|(shown, _)| (plane.name.clone(), shown)));
        }
        (context, loaded_planes)
    }

    async fn step(
        &self,
        from: Arc<Snapshot>,
        commit: Oid,
        context: Option<Context>,
    ) -> git::Result<Update> {
        let changes = match from.commit == Some(commit) {
            true => Changes::default(),
            false => self.git.changes(from.commit, commit).await?,
        };
        let mut update = spawn_blocking(move || from.update(changes, context)).await?;
        update.snapshot.commit = Some(commit);
        Ok(update)
    }

    /// Goes back until what fails now did not, and forward again, which keeps what it gave then.
    async fn with_last_rendered(&self, mut snapshot: Snapshot) -> git::Result<Snapshot> {
        let broken = |it: &Snapshot| {
            let refused =
                it.failures().filter(|(.., it)| matches!(it.error, render::Error::Refused(_)));
            let may_be_manifest = |path: &&str| {
                let text = it.tree.file(path).and_then(|it| it.text());
                text.is_some_and(|it| it.contains("kind") || it.contains("apiVersion"))
            };
            let unparsed = it.tree.unreadable().map(|(path, _)| path).filter(may_be_manifest);
            let unparsed = unparsed.map(|path| Unit::Path(path.into()));
            BTreeSet::from_iter(refused.map(|(unit, ..)| unit.clone()).chain(unparsed))
        };
        let (mut lacking, mut later) = (broken(&snapshot), Vec::new());
        while let Some(commit) =
            snapshot.commit.filter(|_| !lacking.is_empty() && later.len() < MOST_EARLIER_COMMITS)
            && let Some(parent) = self.git.parent(commit).await
        {
            later.push(commit);
            snapshot = self.step(Arc::new(snapshot), parent, None).await?.snapshot;
            lacking = &lacking & &broken(&snapshot);
        }
        for commit in later.into_iter().rev() {
            snapshot = self.step(Arc::new(snapshot), commit, None).await?.snapshot;
        }
        Ok(snapshot)
    }

    async fn retry(&self) {
        let _guard = self.update_lock.lock().await;
        let old = self.snapshot();
        let snapshot = old.clone();
        if let Ok(Some(update)) = spawn_blocking(move || snapshot.retry()).await
            && failures(&old) != failures(&update.snapshot)
        {
            self.publish(&old, update);
        }
    }

    fn publish(&self, old: &Snapshot, Update { snapshot, units, .. }: Update) {
        let (before, after) = (failures(old), failures(&snapshot));
        for (place, why) in after.difference(&before) {
            tracing::warn!(
                repository = self.git.target.repository,
                "{place} does not render: {why}"
            );
        }
        for (path, why) in
            snapshot.tree.unreadable().filter(|(path, _)| !old.tree.is_unreadable(path))
        {
            tracing::warn!(path, "the file does not parse: {why}");
        }
        // A failure shows on every object of its delivery.
        let is_contained = before == after && old.commit.is_some();
        let touched =
            old.objects_of(&units).chain(snapshot.objects_of(&units)).filter(|_| is_contained);
        let touched: Touched = touched.cloned().collect();
        let has_changed = !units.is_empty() || old.commit != snapshot.commit;
        // Whoever can see the commit has been told of it. Nobody listens before start-up is over.
        let mut state = self.state.write();
        state.snapshot = Arc::new(snapshot);
        if has_changed {
            let _ = self.changes.send(touched);
        }
    }
}

fn failures(snapshot: &Snapshot) -> BTreeSet<(String, String)> {
    snapshot.failures().map(|(.., it)| (it.place.clone(), it.error.to_string())).collect()
}
