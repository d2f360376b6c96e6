//! The sandbox from outside: it takes manifests, runs its rounds and serves watches.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use futures::stream::{self, BoxStream, StreamExt};
use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::{Notify, watch};

use super::desired::{DesiredObject, Revision};
use super::objects::{Key, Notice, group, parse, qualified};
use super::tree::UNREADABLE_KIND;
use super::world::World;
use crate::catalog::Catalog;
use crate::cluster::{Kind, Served, Source, WatchError, WatchEvent};
use crate::model::{ObjectRef, ResourceId, Selector, Target};

/// Long enough to see each phase go by.
const ROUND: Duration = Duration::from_millis(250);

#[derive(Clone)]
pub struct Sandbox(Arc<Shared>);

struct Shared {
    world: Mutex<World>,
    /// None until Git has been read once, so that no list comes out empty by mistake.
    catalog: watch::Sender<Option<Arc<Catalog>>>,
    work: Notify,
}

impl Sandbox {
    pub fn new() -> Self {
        let (world, catalog) = (Mutex::new(World::new()), watch::Sender::new(None));
        Self(Arc::new(Shared { world, catalog, work: Notify::new() }))
    }

    /// Plays Flux: applies the manifests of these revisions, and prunes all others.
    pub fn sync(
        &self,
        catalog: Arc<Catalog>,
        revisions: BTreeMap<Target, Revision>,
        manifests: BTreeMap<ResourceId, DesiredObject>,
    ) {
        let is_start = self.0.catalog.borrow().is_none();
        self.0.world.lock().sync(revisions, manifests, is_start);
        self.0.catalog.send_replace(Some(catalog));
        self.0.work.notify_one();
    }

    /// Plays Crossplane, for ever.
    pub async fn reconcile(self) {
        loop {
            self.0.work.notified().await;
            tokio::time::sleep(ROUND).await;
            if self.0.world.lock().advance() {
                self.0.work.notify_one();
            }
        }
    }
}

#[async_trait]
impl Source for Sandbox {
    /// Every kind is served, though most have no objects.
    async fn discover(&self, api_version: &str, kind: &str) -> Result<Option<Served>, String> {
        let catalog = self.0.catalog.borrow().clone();
        let product = catalog.as_ref().and_then(|it| it.get(&qualified(api_version, kind)));
        let plural = product.map(|it| it.plural.clone()).unwrap_or_else(|| {
            let kind = kind.to_lowercase();
            let stem = kind.strip_suffix('y').filter(|it| !it.ends_with('e'));
            stem.map_or(format!("{kind}s"), |stem| format!("{stem}ies"))
        });
        Ok(Some(Served { api_version: api_version.to_owned(), plural }))
    }

    fn watch(&self, kind: &Kind) -> BoxStream<'static, Result<WatchEvent<Value>, WatchError>> {
        if kind.kind == UNREADABLE_KIND || (kind.kind == "Secret" && kind.api_version == "v1") {
            let (plural, group) = (&kind.plural, group(&kind.api_version));
            let why = format!(
                "{plural} is forbidden: User \"claimdesk\" cannot list resource \"{plural}\" in API group \"{group}\""
            );
            return stream::iter([Err(WatchError::Forbidden(why))]).boxed();
        }
        let (shared, only) = (self.0.clone(), kind.only.clone());
        let kind = qualified(&kind.api_version, &kind.kind);
        async_stream::stream! {
            let _ = shared.catalog.subscribe().wait_for(Option::is_some).await;
            let is_watched = |key: &Key| key.kind == kind && only.as_ref().is_none_or(|it| *it == key.name);
            let (listed, mut notices) = shared.world.lock().objects.list(&kind);
            yield Ok(WatchEvent::Init);
            for (_, object) in listed.into_iter().filter(|(key, _)| is_watched(key)) {
                yield Ok(WatchEvent::InitApply(parse(&object)));
            }
            yield Ok(WatchEvent::InitDone);
            // A watcher that falls behind sees the stream end, and lists again.
            while let Ok(Notice { key, object, is_gone }) = notices.recv().await {
                if is_watched(&key) {
                    let event = if is_gone { WatchEvent::Delete } else { WatchEvent::Apply };
                    yield Ok(event(parse(&object)));
                }
            }
        }
        .boxed()
    }

    async fn version_of(&self, _: &Kind, id: &ObjectRef) -> Result<Option<String>, String> {
        let object = self.0.world.lock().objects.get(id);
        Ok(object.and_then(|it| Some(it["metadata"]["resourceVersion"].as_str()?.to_owned())))
    }

    async fn list(&self, kind: &Kind, _: &Selector) -> Result<Vec<Value>, WatchError> {
        let (listed, _) =
            self.0.world.lock().objects.list(&qualified(&kind.api_version, &kind.kind));
        Ok(listed.iter().map(|(_, object)| parse(object)).collect())
    }

    async fn open_api(&self, _: &str) -> Result<Option<Value>, String> {
        Ok(None)
    }

    fn is_simulated(&self) -> bool {
        true
    }
}
