//! A real Kubernetes API server.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, anyhow};
use async_trait::async_trait;
use futures::StreamExt;
use futures::stream::BoxStream;
use itertools::Itertools;
use kube::api::{Api, ApiResource, DynamicObject, GroupVersionKind, ListParams, TypeMeta};
use kube::config::{KubeConfigOptions, Kubeconfig, KubeconfigError};
use serde_json::Value;

use super::list_watch::{list_watch, unanswered};
use super::{Kind, Served, Source, WatchError, WatchEvent};
use crate::model::{ObjectRef, Selector, split_api_version};
use crate::schema::is_dns_label;

/// For discovery and for one object. A connection that has fallen silent never fails by itself.
const READ_TIMEOUT: Duration = Duration::from_secs(20);
/// For one selector of a function's.
const MOST_LISTED: u32 = 1000;

pub struct ApiServer(pub(super) kube::Client);

impl ApiServer {
    /// With no kubeconfig, uses the pod's service account. It never falls back to whichever
    /// cluster the shell happens to point at.
    pub async fn connect(
        kubeconfig: Option<&Path>,
        context: Option<String>,
    ) -> anyhow::Result<Self> {
        let config = match kubeconfig {
            Some(path) => {
                let options = KubeConfigOptions { context, ..KubeConfigOptions::default() };
                let file = read_kubeconfig(path).context("kubeconfig")?;
                kube::Config::from_custom_kubeconfig(file, &options).await.context("kubeconfig")?
            }
            None => kube::Config::incluster()
                .context("this is no pod, so set kubeconfig, or sandbox = true")?,
        };
        Ok(Self(config.try_into()?))
    }
}

impl ApiServer {
    fn api(&self, kind: &Kind, namespace: Option<&str>) -> Api<DynamicObject> {
        let (group, version) = split_api_version(&kind.api_version);
        let gvk = GroupVersionKind::gvk(group, version, &kind.kind);
        let resource = ApiResource::from_gvk_with_plural(&gvk, &kind.plural);
        match namespace {
            Some(namespace) => Api::namespaced_with(self.0.clone(), namespace, &resource),
            None => Api::all_with(self.0.clone(), &resource),
        }
    }

    async fn served_in(&self, api_version: &str, kind: &str) -> Result<Option<Served>, String> {
        let listed = match api_version.contains('/') {
            true => in_time(self.0.list_api_group_resources(api_version)).await,
            false => in_time(self.0.list_core_api_resources(api_version)).await,
        };
        let resources = match listed {
            Err(kube::Error::Api(status)) if status.code == 404 => return Ok(None),
            listed => listed.map_err(|error| error.to_string())?.resources,
        };
        // A subresource, such as `status`, is listed under the same kind.
        let found = resources.into_iter().find(|it| it.kind == kind && !it.name.contains('/'));
        Ok(found.map(|it| Served { api_version: api_version.to_owned(), plural: it.name }))
    }
}

#[async_trait]
impl Source for ApiServer {
    async fn discover(&self, api_version: &str, kind: &str) -> Result<Option<Served>, String> {
        let served = self.served_in(api_version, kind).await?;
        let (None, Some((group, _))) = (&served, api_version.split_once('/')) else {
            return Ok(served);
        };
        // After a provider's upgrade, a reference may name a version that is no longer served.
        let groups =
            in_time(self.0.list_api_groups()).await.map_err(|error| error.to_string())?.groups;
        for other in groups.into_iter().filter(|it| it.name == group).flat_map(|it| it.versions) {
            if let Some(served) = self.served_in(&other.group_version, kind).await? {
                return Ok(Some(served));
            }
        }
        Ok(None)
    }

    fn watch(&self, kind: &Kind) -> BoxStream<'static, Result<WatchEvent<Value>, WatchError>> {
        let (api, kind) = (self.api(kind, None), kind.clone());
        let field_selector = match &kind.only {
            Some(name) => Some(format!("metadata.name={name}")),
            None => (kind == Kind::warnings()).then(|| "type=Warning".to_owned()),
        };
        let events = list_watch(api, field_selector).map(move |event| {
            let plain = |object| plain(object, &kind);
            Ok(match event.map_err(|error| classify(error, &kind))? {
                WatchEvent::Init => WatchEvent::Init,
                WatchEvent::InitApply(object) => WatchEvent::InitApply(plain(object)?),
                WatchEvent::InitDone => WatchEvent::InitDone,
                WatchEvent::Apply(object) => WatchEvent::Apply(plain(object)?),
                WatchEvent::Delete(object) => WatchEvent::Delete(plain(object)?),
                WatchEvent::Silent => WatchEvent::Silent,
                WatchEvent::Resumed => WatchEvent::Resumed,
            })
        });
        events.boxed()
    }

    /// A list of one name in one namespace reads a single key, and takes no right that the watch
    /// does not.
    async fn version_of(&self, kind: &Kind, id: &ObjectRef) -> Result<Option<String>, String> {
        let by_name = ListParams::default().fields(&named(&id.name));
        // It comes from a reference and goes into a URL, and the kind may turn out to have none.
        let namespace = id.namespace.as_deref().filter(|it| is_dns_label(it));
        for namespace in namespace.map(Some).into_iter().chain([None]) {
            let list = match in_time(self.api(kind, namespace).list_metadata(&by_name)).await {
                Err(kube::Error::Api(status)) if status.code == 404 => continue,
                list => list.map_err(|error| error.to_string())?,
            };
            let mut found = list.items.into_iter().map(|it| it.metadata);
            let found = found.find(|it| it.namespace.as_deref() == namespace);
            return Ok(found.map(|it| it.resource_version.unwrap_or_default()));
        }
        Ok(None)
    }

    async fn list(&self, kind: &Kind, selector: &Selector) -> Result<Vec<Value>, WatchError> {
        let labels = selector.labels.iter().map(|(key, value)| format!("{key}={value}")).join(",");
        let wanted = ListParams {
            field_selector: selector.name.as_deref().map(named),
            label_selector: Some(labels).filter(|it| !it.is_empty()),
            ..ListParams::default().limit(MOST_LISTED)
        };
        let list = async |namespace| {
            in_time(self.api(kind, namespace).list(&wanted))
                .await
                .map_err(|error| classify(error, kind))
        };
        let namespace = selector.namespace.as_deref().filter(|it| is_dns_label(it));
        let listed = match list(namespace).await {
            // The kind has no namespaces.
            Err(WatchError::NotServed) if namespace.is_some() => list(None).await?,
            listed => listed?,
        };
        if listed.metadata.continue_.is_some_and(|it| !it.is_empty()) {
            return Err(WatchError::Failed(format!("more than {MOST_LISTED} match")));
        }
        let bare = listed.items.into_iter().update(|it| it.metadata.managed_fields = None);
        bare.map(|it| plain(it, kind)).collect()
    }

    async fn open_api(&self, api_version: &str) -> Result<Option<Value>, String> {
        let root = if api_version.contains('/') { "apis" } else { "api" };
        let call = http::Request::get(format!("/openapi/v3/{root}/{api_version}")).body(Vec::new());
        match in_time(self.0.request(call.map_err(|error| error.to_string())?)).await {
            Err(kube::Error::Api(status)) if status.code == 404 => Ok(None),
            document => document.map(Some).map_err(|error| error.to_string()),
        }
    }

    fn is_simulated(&self) -> bool {
        false
    }
}

/// A field selector.
fn named(name: &str) -> String {
    format!("metadata.name={}", name.replace('\\', r"\\").replace(',', r"\,").replace('=', r"\="))
}

fn plain(mut object: DynamicObject, kind: &Kind) -> Result<Value, WatchError> {
    // Items of built-in lists come without their type.
    object.types =
        Some(TypeMeta { api_version: kind.api_version.clone(), kind: kind.kind.clone() });
    serde_json::to_value(object).map_err(|error| WatchError::Failed(error.to_string()))
}

async fn in_time<T>(call: impl Future<Output = kube::Result<T>>) -> kube::Result<T> {
    tokio::time::timeout(READ_TIMEOUT, call).await.map_err(|_| unanswered())?
}

/// The parser's own words quote the lines around a mistake, and so perhaps a token.
fn read_kubeconfig(path: &Path) -> anyhow::Result<Kubeconfig> {
    Kubeconfig::read_from(path).map_err(|error| match error {
        KubeconfigError::Parse(error) => {
            let place = error.location().map(|it| format!(" at line {}", it.line()));
            anyhow!("{} has a mistake{}", path.display(), place.unwrap_or_default())
        }
        other => anyhow!("{other}"),
    })
}

fn classify(error: kube::Error, kind: &Kind) -> WatchError {
    match error {
        kube::Error::Api(status) => match status.code {
            403 => WatchError::Forbidden(format!(
                r#"{}; its ClusterRole needs the rule {{apiGroups: ["{}"], resources: ["{}"], verbs: ["get", "list", "watch"]}}"#,
                status.message,
                kind.group(),
                kind.plural
            )),
            404 => WatchError::NotServed,
            410 => WatchError::Expired,
            _ => WatchError::Failed(status.message),
        },
        other => WatchError::Failed(other.to_string()),
    }
}
