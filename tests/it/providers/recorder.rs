//! Notes each change of a case's objects as it happens, with what the cloud then holds.

use std::cell::RefCell;
use std::sync::Arc;
use std::time::Duration;

use futures::{StreamExt, TryStreamExt};
use jiff::Timestamp;
use kube::api::WatchEvent;
use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::broadcast;

use super::cast::next_whole_second;
use super::cloud::Cloud;
use super::platform::{COMPOSED, MANAGED};
use super::recording::{self, Change};
use crate::controllers::objects::{group, plural};
use crate::servers::world::World;
use crate::support::app::text;

/// For a change that the service has seen to reach the recorder too.
const LAG: Duration = Duration::from_millis(500);

/// The changes of all cases.
pub struct Changes(broadcast::Sender<Arc<Change>>);

impl Changes {
    pub fn watch(world: &World) -> Self {
        let (sender, _) = broadcast::channel(100_000);
        let own = format!("{}/v1", group(world));
        let kinds = MANAGED.into_iter().chain(COMPOSED.map(|kind| (own.as_str(), kind)));
        let paths = kinds.map(|(version, kind)| format!("/apis/{version}/{}?", plural(kind)));
        for path in paths.chain(["/api/v1/events?fieldSelector=type%3DWarning&".to_owned()]) {
            tokio::spawn(follow(world.cluster.client(), path, sender.clone()));
        }
        Self(sender)
    }
}

/// It ends at once for a kind whose provider is not installed.
async fn follow(client: kube::Client, path: String, sender: broadcast::Sender<Arc<Change>>) {
    let mut version = "0".to_owned();
    // A kind that is new refuses its first watches.
    loop {
        let uri = format!("{path}watch=true&resourceVersion={version}");
        let request = axum::http::Request::get(uri).body(Vec::new()).unwrap();
        let mut events = match client.request_events::<Value>(request).await {
            Ok(events) => events.boxed(),
            Err(kube::Error::Api(status)) if status.code == 404 => return,
            Err(_) => futures::stream::empty().boxed(),
        };
        while let Ok(Some(event)) = events.try_next().await {
            let (object, is_gone) = match event {
                WatchEvent::Added(it) | WatchEvent::Modified(it) => (it, false),
                WatchEvent::Deleted(it) => (it, true),
                WatchEvent::Bookmark(_) | WatchEvent::Error(_) => continue,
            };
            version = text(&object["metadata"]["resourceVersion"]).to_owned();
            let _ = sender.send(Arc::new(Change {
                at: Timestamp::now(),
                object,
                is_gone,
                cloud: None,
            }));
        }
        tokio::time::sleep(LAG / 10).await;
    }
}

pub struct Recorder {
    case: String,
    scenes: RefCell<Vec<(String, Timestamp)>>,
    changes: Arc<Mutex<Vec<Change>>>,
}

impl Recorder {
    pub fn new(case: &str, all: &Changes, cloud: &Cloud) -> Self {
        let changes = Arc::<Mutex<Vec<Change>>>::default();
        let (name, cloud, noted) = (case.to_owned(), cloud.clone(), changes.clone());
        let mut all = all.0.subscribe();
        tokio::spawn(async move {
            // Parts are named after their root, and events after their object.
            let is_own = |it: &Arc<Change>| {
                it.object["metadata"]["name"].as_str().is_some_and(|it| it.starts_with(&name))
            };
            while let Ok(first) = all.recv().await {
                let waiting = std::iter::from_fn(|| all.try_recv().ok());
                let batch: Vec<_> = std::iter::once(first).chain(waiting).filter(is_own).collect();
                if !batch.is_empty() {
                    let cloud = Some(cloud.holdings(&name).await);
                    let batch =
                        batch.iter().map(|it| Change { cloud: cloud.clone(), ..(**it).clone() });
                    noted.lock().extend(batch);
                }
            }
        });
        Self { case: case.to_owned(), scenes: RefCell::default(), changes }
    }

    pub async fn begin(&self, scene: &str) {
        tokio::time::sleep(LAG).await;
        let start = next_whole_second().await;
        self.scenes.borrow_mut().push((scene.to_owned(), start));
    }

    pub async fn save(&self, namespace: &str) {
        let end = Timestamp::now() + LAG;
        tokio::time::sleep(LAG * 6).await;
        let mut changes = self.changes.lock().clone();
        changes.retain(|it| it.at < end);
        recording::save(&self.case, namespace, &self.scenes.borrow(), changes);
    }
}
