//! Reading whole objects from the source itself, for the rare reader whom a mirror keeps too little.

use serde_json::Value;

use super::control_plane::ControlPlane;
use super::source::{Kind, WatchError, is_api_version};
use crate::model::Selector;

impl ControlPlane {
    /// Nothing for a kind that is not served.
    pub async fn read(&self, selector: &Selector) -> Result<Vec<Value>, String> {
        if selector.is_for_secrets() {
            return Err("Secrets are never read".to_owned());
        }
        let key = (checked(&selector.api_version)?.to_owned(), selector.kind.clone());
        let (source, known) = (&*self.watches.source, self.served.lock().get(&key).cloned());
        let listed = async {
            let kind = match known {
                Some(kind) => kind,
                None => Kind::new(&key.0, &key.1, "").as_served(source).await?,
            };
            let objects = source.list(&kind, selector).await?;
            self.served.lock().insert(key.clone(), kind);
            Ok(objects)
        };
        match listed.await {
            Ok(objects) => Ok(objects.into_iter().filter(|it| selector.matches(it)).collect()),
            Err(WatchError::Forbidden(why)) => Err(why),
            // It may be served in another version now, which the next try finds out.
            Err(WatchError::NotServed) if self.served.lock().remove(&key).is_some() => {
                Box::pin(self.read(selector)).await
            }
            Err(WatchError::NotServed) => Ok(Vec::new()),
            Err(error) => {
                tracing::warn!("cannot read {}: {error:?}", selector.kind);
                Err("the API server does not answer, or has too many of them".to_owned())
            }
        }
    }

    /// The OpenAPI document of an API version. None if it is not served.
    pub async fn read_open_api(&self, api_version: &str) -> Result<Option<Value>, String> {
        self.watches.source.open_api(checked(api_version)?).await.map_err(|why| {
            tracing::warn!("cannot read the schemas of {api_version}: {why}");
            "the API server does not give it".to_owned()
        })
    }
}

fn checked(api_version: &str) -> Result<&str, String> {
    Some(api_version)
        .filter(|it| is_api_version(it))
        .ok_or_else(|| format!("{api_version:?} is no API version"))
}
