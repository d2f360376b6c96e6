//! A simulated control plane in memory. It plays the GitOps tool and Crossplane, and is watched
//! through the same [`Source`] as a real cluster.

mod crossplane;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use futures::StreamExt;
use futures::stream::BoxStream;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::{Notify, broadcast, watch};

use crate::cluster::{Kind, Served, Source, WatchError, WatchEvent};
use crate::model::{ResourceId, product_id};

/// Long enough to see each phase go by.
const ROUND: Duration = Duration::from_millis(400);

#[derive(Clone)]
pub struct Sandbox(Arc<Shared>);

struct Shared {
    objects: Mutex<BTreeMap<ResourceId, Simulated>>,
    events: broadcast::Sender<WatchEvent<Value>>,
    /// False until Git has been read once, so that no list comes out empty by mistake.
    populated: watch::Sender<bool>,
    work: Notify,
}

struct Simulated {
    manifest: Value,
    live: Value,
}

impl Sandbox {
    pub fn new() -> Self {
        Self(Arc::new(Shared {
            objects: Mutex::default(),
            events: broadcast::channel(4096).0,
            populated: watch::Sender::new(false),
            work: Notify::new(),
        }))
    }

    /// Plays the GitOps tool: applies these manifests and prunes all others.
    pub fn sync(&self, manifests: BTreeMap<ResourceId, Value>) {
        let mut objects = self.0.objects.lock();
        for (_, pruned) in objects.extract_if(.., |id, _| !manifests.contains_key(id)) {
            self.tell(WatchEvent::Delete(pruned.live));
        }
        for (id, manifest) in manifests {
            let before = objects.get(&id);
            if before.is_some_and(|it| it.manifest == manifest) {
                continue;
            }
            let mut live = applied(&id, &manifest, before.map(|it| &it.live));
            // A real cluster would not have started over when we did.
            while !*self.0.populated.borrow() && advance(&mut live) {}
            self.tell(WatchEvent::Apply(live.clone()));
            objects.insert(id, Simulated { manifest, live });
        }
        self.0.populated.send_replace(true);
        self.0.work.notify_one();
    }

    /// Plays Crossplane, for ever.
    pub async fn reconcile(self) {
        loop {
            self.0.work.notified().await;
            tokio::time::sleep(ROUND).await;
            for object in self.0.objects.lock().values_mut() {
                if advance(&mut object.live) {
                    self.tell(WatchEvent::Apply(object.live.clone()));
                    self.0.work.notify_one();
                }
            }
        }
    }

    fn tell(&self, event: WatchEvent<Value>) {
        // With nobody watching, the next list tells it.
        let _ = self.0.events.send(event);
    }
}

/// The manifest as an API server would hold it.
fn applied(id: &ResourceId, manifest: &Value, before: Option<&Value>) -> Value {
    let before = before.unwrap_or(&Value::Null);
    let generation = before["metadata"]["generation"].as_i64().unwrap_or_default();
    let spec_changed = before.is_null() || before["spec"] != manifest["spec"];
    let mut live = manifest.clone();
    live["metadata"]["generation"] = json!(generation + i64::from(spec_changed));
    live["metadata"]["namespace"] = json!(id.namespace);
    live["status"] = before["status"].clone();
    live
}

fn advance(live: &mut Value) -> bool {
    let next = crossplane::next_conditions(live);
    next.map(|conditions| live["status"] = json!({"conditions": conditions})).is_some()
}

#[async_trait]
impl Source for Sandbox {
    async fn discover(&self, _api_version: &str, kind: &str) -> Result<Option<Served>, String> {
        Ok(Some(Served { plural: format!("{}s", kind.to_lowercase()), namespaced: true }))
    }

    fn watch(&self, kind: &Kind) -> BoxStream<'static, Result<WatchEvent<Value>, WatchError>> {
        let shared = self.0.clone();
        let product = product_id(&json!({"apiVersion": kind.api_version, "kind": kind.kind}));
        let wanted = move |object: &Value| product_id(object) == product;
        async_stream::stream! {
            let _ = shared.populated.subscribe().wait_for(|populated| *populated).await;
            let (listed, mut events) = {
                let objects = shared.objects.lock();
                let listed = objects.values().map(|it| &it.live).filter(|it| wanted(it));
                (listed.cloned().collect::<Vec<_>>(), shared.events.subscribe())
            };
            yield Ok(WatchEvent::Init);
            for object in listed {
                yield Ok(WatchEvent::InitApply(object));
            }
            yield Ok(WatchEvent::InitDone);
            // A watcher that falls behind sees the stream end, and lists again.
            while let Ok(event) = events.recv().await {
                if matches!(&event, WatchEvent::Apply(it) | WatchEvent::Delete(it) if wanted(it)) {
                    yield Ok(event);
                }
            }
        }
        .boxed()
    }

    fn is_simulated(&self) -> bool {
        true
    }
}
