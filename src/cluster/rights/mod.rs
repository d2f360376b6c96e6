//! What the service's account may do on a cluster.
//!
//! A control plane is started as usual, on a source that notes each kind that it asks for. So no
//! second list of what the service reads has to be kept in step with it.

mod composed;
mod review;
mod verdict;

use std::time::Duration;

use async_trait::async_trait;
use futures::{StreamExt, TryStreamExt, stream};
use parking_lot::Mutex;
use serde_json::Value;

use super::source::Events;
use super::{ApiServer, ControlPlane, Kind, Served, Source, WatchError};
use crate::model::{Check, ObjectRef, Selector};
use verdict::{KindAccess, Need};

const LOADING_TIME: Duration = Duration::from_secs(60);
const KINDS_AT_ONCE: usize = 8;

/// An API server that records which kinds are asked of it.
pub struct RightsProbe {
    server: ApiServer,
    asked: Mutex<Vec<Kind>>,
}

impl RightsProbe {
    pub fn on(server: ApiServer) -> Self {
        // Events are watched only from the first resource on.
        Self { server, asked: Mutex::new(vec![Kind::warnings()]) }
    }

    pub async fn greet(&self) -> Result<Check, Check> {
        let version = self.server.0.apiserver_version().await.map_err(unanswered)?;
        Ok(Check::ok(format!("reached Kubernetes {}", version.git_version)))
    }

    /// `plane` must have been started on this source.
    pub async fn examine(&self, plane: &ControlPlane) -> Vec<Check> {
        self.try_examine(plane).await.unwrap_or_else(|error| vec![unanswered(error)])
    }

    async fn try_examine(&self, plane: &ControlPlane) -> kube::Result<Vec<Check>> {
        let loaded = tokio::time::timeout(LOADING_TIME, self.until_loaded(plane)).await;
        let mut kinds: Vec<_> = self.needs(plane);
        for kind in composed::kinds(&self.server.0).await? {
            if !kinds.iter().any(|(_, known)| known.is_like(&kind)) {
                kinds.push((Need::FuturePart, kind));
            }
        }
        let accesses = stream::iter(kinds).map(|(need, kind)| self.access_to(need, kind));
        let accesses: Vec<_> = accesses.buffered(KINDS_AT_ONCE).try_collect().await?;

        let mut checks = verdict::on_reading(&accesses);
        checks.push(verdict::on_writing(&accesses));
        checks.push(verdict::on_secrets(self.server.reads_secrets().await?));
        if loaded.ok().transpose()?.is_none() {
            let message =
                "its objects were not listed within a minute, so kinds may be missing here";
            checks.push(Check::warning(message, "look at the load on the API server"));
        }
        Ok(checks)
    }

    /// Without the right to read the definitions, there is nothing to wait for.
    async fn until_loaded(&self, plane: &ControlPlane) -> kube::Result<()> {
        while !plane.is_loaded() {
            tokio::time::sleep(Duration::from_millis(250)).await;
            let needs = self.needs(plane).into_iter().filter(|_| plane.catalog().is_err());
            for (_, kind) in needs.filter(|(need, _)| *need == Need::Definition) {
                if !self.server.may(&["list"], &kind, None).await? {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    fn needs(&self, plane: &ControlPlane) -> Vec<(Need, Kind)> {
        let catalog = plane.catalog().unwrap_or_default();
        self.asked.lock().iter().map(|kind| (Need::of(kind, &catalog), kind.clone())).collect()
    }

    async fn access_to(&self, need: Need, mut kind: Kind) -> kube::Result<KindAccess> {
        let served = self.server.discover(&kind.api_version, &kind.kind).await;
        let served = served.map_err(|why| kube::Error::Service(why.into()))?;
        let Some(Served { plural, .. }) = served else {
            return Ok(KindAccess { need, kind, is_served: false, reads: false, writes: false });
        };
        kind.plural = plural;
        let (may_list, may_watch, writes) = tokio::try_join!(
            self.server.may(&["list"], &kind, None),
            self.server.may(&["watch"], &kind, None),
            self.server.may(&["create", "update", "patch", "delete"], &kind, None),
        )?;
        Ok(KindAccess { need, kind, is_served: true, reads: may_list && may_watch, writes })
    }

    fn note(&self, kind: Kind) {
        let mut asked = self.asked.lock();
        match asked.iter_mut().find(|it| it.is_like(&kind)) {
            // That a tree refers to it must not be lost.
            Some(known) if kind.plural.is_empty() => *known = kind,
            Some(_) => {}
            None => asked.push(kind),
        }
    }
}

#[async_trait]
impl Source for RightsProbe {
    async fn discover(&self, api_version: &str, kind: &str) -> Result<Option<Served>, String> {
        self.note(Kind::new(api_version, kind, ""));
        self.server.discover(api_version, kind).await
    }

    fn watch(&self, kind: &Kind) -> Events {
        self.note(kind.clone());
        self.server.watch(kind)
    }

    async fn version_of(&self, kind: &Kind, id: &ObjectRef) -> Result<Option<String>, String> {
        self.server.version_of(kind, id).await
    }

    async fn list(&self, kind: &Kind, selector: &Selector) -> Result<Vec<Value>, WatchError> {
        self.server.list(kind, selector).await
    }

    async fn open_api(&self, api_version: &str) -> Result<Option<Value>, String> {
        self.server.open_api(api_version).await
    }

    fn is_simulated(&self) -> bool {
        false
    }
}

fn unanswered(error: kube::Error) -> Check {
    match error {
        kube::Error::Api(status) if status.code == 401 => Check::fault(
            "the API server does not accept the credentials",
            "renew the token or certificate in kubeconfig",
        ),
        kube::Error::Api(status) => Check::fault(
            format!("the API server answered {}: {}", status.code, status.message),
            "check that kubeconfig signs in; every account may ask what it is allowed to do",
        ),
        error => Check::fault(
            format!("cannot use the API server: {:#}", anyhow::Error::new(error)),
            "check the server and its certificate authority in kubeconfig, and network policies",
        ),
    }
}
