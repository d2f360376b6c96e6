//! What a preview needs from outside.

use async_trait::async_trait;
use serde_json::Value;

use super::protocol::{Request, Response};
use crate::model::Selector;

/// Users see its errors, so they hold no address.
#[async_trait(?Send)]
pub trait Host {
    async fn call(&self, function: &str, request: &Request<'_>) -> Result<Response, String>;

    /// It is never asked for a Secret.
    async fn read(&self, selector: &Selector) -> Result<Vec<Value>, String>;

    /// A kind's OpenAPI schema, with no references in it. None for a kind that is not served.
    async fn schema(&self, kind: &Selector) -> Result<Option<Value>, String>;

    /// Whether what `read` does not find is known not to exist.
    fn sees_cluster(&self) -> bool;
}
