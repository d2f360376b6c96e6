//! What a control plane is read through: discovery, and a watch of one kind.

use std::sync::Arc;

use async_trait::async_trait;
use futures::stream::BoxStream;
use serde_json::Value;

use crate::catalog::Product;
use crate::model::{ObjectRef, Selector, split_api_version};
use crate::tasks::Tasks;

pub(super) type Events = BoxStream<'static, Result<WatchEvent<Value>, WatchError>>;

/// A source, and the supervisor of the tasks that watch it.
#[derive(Clone)]
pub struct Watches {
    pub source: Arc<dyn Source>,
    pub tasks: Tasks,
}

/// Where objects come from: an API server, or the sandbox.
#[async_trait]
pub trait Source: Send + Sync {
    /// How a kind is served, in this version if it can be; none if it is not served at all.
    async fn discover(&self, api_version: &str, kind: &str) -> Result<Option<Served>, String>;

    /// Lists, then watches. The caller drops the stream after an error and asks anew.
    fn watch(&self, kind: &Kind) -> BoxStream<'static, Result<WatchEvent<Value>, WatchError>>;

    /// The `resourceVersion` that the object has now; none if it does not exist.
    async fn version_of(&self, kind: &Kind, id: &ObjectRef) -> Result<Option<String>, String>;

    /// At least the objects that match, whole and as they are now.
    async fn list(&self, kind: &Kind, selector: &Selector) -> Result<Vec<Value>, WatchError>;

    /// The OpenAPI document of an API version; none if it is not served.
    async fn open_api(&self, api_version: &str) -> Result<Option<Value>, String>;

    fn is_simulated(&self) -> bool;
}

#[derive(Debug)]
pub enum WatchEvent<T> {
    /// A list begins.
    Init,
    InitApply(T),
    InitDone,
    Apply(T),
    Delete(T),
    /// The watch carries nothing, not even its own end. It is being tried again.
    Silent,
    /// It works again, and has brought what was missed.
    Resumed,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Served {
    pub api_version: String,
    pub plural: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Kind {
    pub api_version: String,
    pub kind: String,
    /// Empty to have discovery tell it.
    pub plural: String,
    /// Narrows the watch to one object, which RBAC can grant by name.
    pub only: Option<String>,
}

impl Kind {
    pub(super) fn new(api_version: &str, kind: &str, plural: &str) -> Self {
        let [api_version, kind, plural] = [api_version, kind, plural].map(str::to_owned);
        Self { api_version, kind, plural, only: None }
    }

    /// Of all events, only the warnings are asked for.
    pub(super) fn warnings() -> Self {
        Self::new("v1", "Event", "events")
    }

    pub(super) async fn as_served(&self, source: &dyn Source) -> Result<Self, WatchError> {
        if !self.plural.is_empty() {
            return Ok(self.clone());
        }
        let served =
            source.discover(&self.api_version, &self.kind).await.map_err(WatchError::Failed)?;
        let Served { api_version, plural } = served.ok_or(WatchError::NotServed)?;
        Ok(Self { api_version, plural, ..self.clone() })
    }

    pub(super) fn of(product: &Product) -> Self {
        Self::new(&product.api_version(), &product.kind, &product.plural)
    }

    pub(super) fn group(&self) -> &str {
        split_api_version(&self.api_version).0
    }

    /// RBAC does not tell versions apart.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        (self.group(), &self.kind, &self.only) == (other.group(), &other.kind, &other.only)
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum WatchError {
    NotServed,
    /// The watch fell too far behind to go on, which is routine.
    Expired,
    Forbidden(String),
    Failed(String),
}

/// It comes from a reference or a function and goes into a URL, where it must not lead to another resource.
pub(super) fn is_api_version(text: &str) -> bool {
    let is_name = |it: &str| {
        it.starts_with(|first: char| first.is_ascii_alphanumeric())
            && it.chars().all(|it| it.is_ascii_alphanumeric() || matches!(it, '.' | '-'))
    };
    text.splitn(2, '/').all(is_name)
}

#[cfg(test)]
mod tests {
    use super::is_api_version;

    #[test]
    fn only_a_group_and_a_version_go_into_a_url() {
        assert!(["v1", "rds.aws.m.upbound.io/v1beta1"].into_iter().all(is_api_version));
        for text in ["", "/v1", "../api/v1/secrets", "a/v1/secrets", "v1?x=", "a/.."] {
            assert!(!is_api_version(text), "{text}");
        }
    }
}
