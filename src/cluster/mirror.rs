//! The objects of one kind, kept in memory by a list and a watch.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::sync::Arc;
use std::time::{Duration, Instant};

use backon::{BackoffBuilder, ExponentialBuilder};
use futures::StreamExt;
use parking_lot::RwLock;
use serde_json::{Value, json};
use tokio_util::task::AbortOnDropHandle;

use super::source::{Events, Kind, Source, WatchError, WatchEvent, Watches};
use crate::model::{Packed, ProductId};

const SHORTEST_PAUSE: Duration = Duration::from_millis(200);
const LONGEST_PAUSE: Duration = Duration::from_secs(10);
const BACKOFF: ExponentialBuilder = ExponentialBuilder::new()
    .with_min_delay(SHORTEST_PAUSE)
    .with_max_delay(LONGEST_PAUSE)
    .without_max_times();

/// How long the list after an expired watch may take before the mirror counts as stale.
const RELISTING_TIME: Duration = Duration::from_secs(2);

/// The partition that an object is in, which is its namespace as a rule, and its name.
pub type Key = (Option<String>, String);

/// The mirror of each product, by its id.
pub type Mirrors = Arc<RwLock<BTreeMap<ProductId, Arc<Mirror<Packed>>>>>;

/// What a mirror keeps of each object.
pub trait Cached: Sized + Send + Sync + 'static {
    fn key(object: &Value) -> Key {
        let text = |field: &str| object["metadata"][field].as_str().map(str::to_owned);
        (text("namespace"), text("name").unwrap_or_default())
    }

    /// None to keep nothing. `before` is what was kept of the same object.
    fn keep(object: Value, before: Option<&Self>) -> Option<Self>;
}

/// The whole object. Managed fields are bulky and seldom read, so each set is kept as text.
impl Cached for Value {
    fn keep(mut object: Value, _: Option<&Self>) -> Option<Self> {
        if let Some(Value::Array(entries)) = object.pointer_mut("/metadata/managedFields") {
            entries.retain(|it| it["subresource"].is_null());
            for entry in entries {
                *entry =
                    json!({"manager": entry["manager"], "fieldsV1": entry["fieldsV1"].to_string()});
            }
        }
        Some(object)
    }
}

impl Cached for Packed {
    fn keep(object: Value, _: Option<&Self>) -> Option<Self> {
        Value::keep(object, None).as_ref().map(Self::of)
    }
}

/// How far a mirror can be believed.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum WatchState {
    #[default]
    Loading,
    Current,
    /// The cluster has no such kind.
    NotServed,
    /// It was current once, and has lost its watch.
    Stale(String),
    /// It has never been listed, or may no longer be.
    Unreadable(String),
}

impl WatchState {
    /// Whether an object that the mirror lacks was absent when we last could tell.
    pub fn has_list(&self) -> bool {
        !matches!(self, Self::Loading | Self::Unreadable(_))
    }

    /// Why the mirror may differ from the cluster.
    pub fn stale_reason(&self) -> Option<String> {
        match self {
            Self::Current | Self::NotServed => None,
            Self::Loading => Some("the first list is still under way".to_owned()),
            Self::Stale(why) | Self::Unreadable(why) => Some(why.clone()),
        }
    }
}

pub struct Mirror<T = Value> {
    pub kind: Kind,
    state: Arc<RwLock<State<T>>>,
    _watch: AbortOnDropHandle<()>,
}

struct State<T> {
    watch_state: WatchState,
    /// The last error was a refusal, which does not pass by itself.
    is_forbidden: bool,
    objects: BTreeMap<Key, Arc<T>>,
}

impl Mirror {
    /// `changed` is told the key of an object that changed, or none when all may have.
    pub fn start(
        watches: Watches,
        kind: Kind,
        changed: impl Fn(Option<Key>) + Send + Sync + 'static,
    ) -> Self {
        Self::keeping(watches, kind, changed)
    }
}

impl<T: Cached> Mirror<T> {
    /// As [`Mirror::start`], for a mirror that keeps less than whole objects.
    pub fn keeping(
        watches: Watches,
        kind: Kind,
        changed: impl Fn(Option<Key>) + Send + Sync + 'static,
    ) -> Self {
        let state = Arc::new(RwLock::new(State {
            watch_state: WatchState::Loading,
            is_forbidden: false,
            objects: BTreeMap::new(),
        }));
        let Watches { source, tasks } = watches;
        let watcher = Watcher { source, kind: kind.clone(), state: state.clone(), changed };
        let watch = tasks.spawn(format!("watch {}", kind.kind), watcher.run());
        Self { kind, state, _watch: AbortOnDropHandle::new(watch) }
    }

    pub fn watch_state(&self) -> WatchState {
        self.state.read().watch_state.clone()
    }

    /// Whether it has no list, and may get one with nobody's help.
    pub fn awaits_list(&self) -> bool {
        let state = self.state.read();
        !state.watch_state.has_list() && !state.is_forbidden
    }

    pub fn get(&self, namespace: Option<&str>, name: &str) -> Option<Arc<T>> {
        self.state.read().objects.get(&(namespace.map(str::to_owned), name.to_owned())).cloned()
    }

    pub fn partition(&self, partition: &str) -> Vec<Arc<T>> {
        let (state, first) = (self.state.read(), (Some(partition.to_owned()), String::new()));
        let in_partition = state.objects.range(&first..).take_while(|(key, _)| key.0 == first.0);
        in_partition.map(|(_, object)| object.clone()).collect()
    }

    pub fn all(&self) -> Vec<(Key, Arc<T>)> {
        self.state
            .read()
            .objects
            .iter()
            .map(|(key, object)| (key.clone(), object.clone()))
            .collect()
    }
}

struct Watcher<T, F> {
    source: Arc<dyn Source>,
    kind: Kind,
    state: Arc<RwLock<State<T>>>,
    changed: F,
}

impl<T: Cached, F: Fn(Option<Key>) + Sync> Watcher<T, F> {
    /// Lists again after every error. A watch that resumed by itself would give no sign of it,
    /// and the mirror could not tell when it is current again.
    async fn run(self) {
        let mut backoff = BACKOFF.build();
        loop {
            let began = Instant::now();
            let Err(error) = self.follow().await;
            if began.elapsed() > LONGEST_PAUSE * 2 {
                backoff = BACKOFF.build();
            }
            let pause = backoff.next().unwrap_or(LONGEST_PAUSE);
            if error != WatchError::Expired || pause > RELISTING_TIME {
                self.record(error);
            }
            tokio::time::sleep(pause).await;
        }
    }

    async fn follow(&self) -> Result<Infallible, WatchError> {
        let mut events = self.source.watch(&self.kind.as_served(&*self.source).await?);
        let overdue = async {
            tokio::time::sleep(RELISTING_TIME).await;
            self.record(WatchError::Expired);
            std::future::pending().await
        };
        let objects = tokio::select! {
            listed = self.list(&mut events) => listed?,
            never = overdue => never,
        };
        // Only a whole list may replace what we have.
        *self.state.write() =
            State { watch_state: WatchState::Current, is_forbidden: false, objects };
        (self.changed)(None);

        loop {
            let (key, kept) = match events.next().await.ok_or(WatchError::Expired)?? {
                WatchEvent::Apply(object) => self.keep(object),
                WatchEvent::Delete(object) => (T::key(&object), None),
                WatchEvent::Silent => {
                    self.record(WatchError::Failed("its watch has fallen silent".to_owned()));
                    continue;
                }
                WatchEvent::Resumed => {
                    self.state.write().watch_state = WatchState::Current;
                    (self.changed)(None);
                    continue;
                }
                _ => return Err(WatchError::Expired),
            };
            match kept {
                Some(kept) => self.state.write().objects.insert(key.clone(), kept),
                None => self.state.write().objects.remove(&key),
            };
            (self.changed)(Some(key));
        }
    }

    async fn list(&self, events: &mut Events) -> Result<BTreeMap<Key, Arc<T>>, WatchError> {
        let mut listed = Vec::new();
        loop {
            match events.next().await.ok_or(WatchError::Expired)?? {
                WatchEvent::InitApply(object) => {
                    let (key, kept) = self.keep(object);
                    listed.extend(kept.map(|kept| (key, kept)));
                }
                // Built at once, the map's nodes are full. Keys that come in order leave them half empty.
                WatchEvent::InitDone => return Ok(listed.into_iter().collect()),
                _ => listed.clear(),
            }
        }
    }

    fn keep(&self, object: Value) -> (Key, Option<Arc<T>>) {
        let key = T::key(&object);
        let before = self.state.read().objects.get(&key).cloned();
        (key, T::keep(object, before.as_deref()).map(Arc::new))
    }

    fn record(&self, error: WatchError) {
        let mut state = self.state.write();
        state.is_forbidden = matches!(error, WatchError::Forbidden(_));
        let watch_state = match (error, &state.watch_state) {
            (WatchError::Expired, WatchState::Current) => {
                WatchState::Stale("its watch has expired".to_owned())
            }
            (WatchError::Expired, _) => return,
            (WatchError::NotServed, _) => WatchState::NotServed,
            (WatchError::Failed(why), WatchState::Current | WatchState::Stale(_)) => {
                WatchState::Stale(why)
            }
            (WatchError::Failed(why) | WatchError::Forbidden(why), _) => {
                WatchState::Unreadable(why)
            }
        };
        if watch_state == state.watch_state {
            return;
        }
        match watch_state.stale_reason() {
            Some(why) => tracing::warn!("cannot watch {}: {why}", self.kind.kind),
            None => state.objects.clear(),
        }
        state.watch_state = watch_state;
        drop(state);
        (self.changed)(None);
    }
}
