//! The objects of one kind, kept in memory by a list and a watch.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::StreamExt;
use parking_lot::RwLock;
use serde_json::Value;
use tokio_util::task::AbortOnDropHandle;

use super::{Kind, Source, WatchError, WatchEvent};

const SHORTEST_PAUSE: Duration = Duration::from_millis(200);
const LONGEST_PAUSE: Duration = Duration::from_secs(10);

/// Namespace and name.
type Key = (Option<String>, String);

/// How far a mirror can be believed.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Sight {
    #[default]
    Loading,
    Current,
    /// The cluster has no such kind.
    NotServed,
    /// It was current once, and has lost its watch.
    Stale(String),
    /// It has never been listed.
    Blind(String),
}

impl Sight {
    /// Why the mirror may differ from the cluster.
    pub fn trouble(&self) -> Option<String> {
        match self {
            Self::Current | Self::NotServed => None,
            Self::Loading => Some("the first list is still under way".to_owned()),
            Self::Stale(why) | Self::Blind(why) => Some(why.clone()),
        }
    }
}

pub struct Mirror {
    pub kind: Kind,
    state: Arc<RwLock<State>>,
    _watch: AbortOnDropHandle<()>,
}

#[derive(Default)]
struct State {
    sight: Sight,
    objects: BTreeMap<Key, Arc<Value>>,
}

impl Mirror {
    /// `changed` is told the key of an object that changed, or none when all may have.
    pub fn start(
        source: Arc<dyn Source>,
        kind: Kind,
        changed: impl Fn(Option<Key>) + Send + Sync + 'static,
    ) -> Self {
        let state = Arc::<RwLock<State>>::default();
        let watcher = Watcher { source, kind: kind.clone(), state: state.clone(), changed };
        Self { kind, state, _watch: AbortOnDropHandle::new(tokio::spawn(watcher.run())) }
    }

    pub fn sight(&self) -> Sight {
        self.state.read().sight.clone()
    }

    pub fn get(&self, namespace: Option<&str>, name: &str) -> Option<Arc<Value>> {
        self.state.read().objects.get(&(namespace.map(str::to_owned), name.to_owned())).cloned()
    }

    pub fn all(&self) -> Vec<(Key, Arc<Value>)> {
        self.state
            .read()
            .objects
            .iter()
            .map(|(key, object)| (key.clone(), object.clone()))
            .collect()
    }
}

struct Watcher<F> {
    source: Arc<dyn Source>,
    kind: Kind,
    state: Arc<RwLock<State>>,
    changed: F,
}

impl<F: Fn(Option<Key>) + Sync> Watcher<F> {
    /// Lists again after every error. A watch that resumed by itself would give no sign of it,
    /// and the mirror could not tell when it is current again.
    async fn run(self) {
        let mut pause = SHORTEST_PAUSE;
        loop {
            let began = Instant::now();
            let error = self.follow().await;
            self.record(error);
            if began.elapsed() > LONGEST_PAUSE * 2 {
                pause = SHORTEST_PAUSE;
            }
            tokio::time::sleep(pause).await;
            pause = (pause * 2).min(LONGEST_PAUSE);
        }
    }

    async fn follow(&self) -> WatchError {
        let mut events = self.source.watch(&self.kind);
        let mut listed = BTreeMap::new();
        while let Some(event) = events.next().await {
            match event {
                Err(error) => return error,
                Ok(WatchEvent::Init) => listed.clear(),
                Ok(WatchEvent::InitApply(object)) => {
                    drop(listed.insert(key_of(&object), Arc::new(object)))
                }
                // Only a whole list may replace what we have.
                Ok(WatchEvent::InitDone) => {
                    let objects = std::mem::take(&mut listed);
                    *self.state.write() = State { sight: Sight::Current, objects };
                    (self.changed)(None);
                }
                Ok(WatchEvent::Apply(object)) => {
                    let key = key_of(&object);
                    self.state.write().objects.insert(key.clone(), Arc::new(object));
                    (self.changed)(Some(key));
                }
                Ok(WatchEvent::Delete(object)) => {
                    let key = key_of(&object);
                    self.state.write().objects.remove(&key);
                    (self.changed)(Some(key));
                }
            }
        }
        WatchError::Expired
    }

    fn record(&self, error: WatchError) {
        let mut state = self.state.write();
        let sight = match (error, &state.sight) {
            (WatchError::Expired, _) => return,
            (WatchError::NotServed, _) => Sight::NotServed,
            (WatchError::Failed(why), Sight::Current | Sight::Stale(_)) => Sight::Stale(why),
            (WatchError::Failed(why), _) => Sight::Blind(why),
        };
        if sight == state.sight {
            return;
        }
        match sight.trouble() {
            Some(why) => tracing::warn!("cannot watch {}: {why}", self.kind.plural),
            None => state.objects.clear(),
        }
        state.sight = sight;
        drop(state);
        (self.changed)(None);
    }
}

fn key_of(object: &Value) -> Key {
    let text = |field: &str| object["metadata"][field].as_str().map(str::to_owned);
    (text("namespace"), text("name").unwrap_or_default())
}
