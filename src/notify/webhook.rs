//! An outgoing webhook, signed as the Standard Webhooks specification says.

use anyhow::{Context, ensure};
use aws_lc_rs::hmac;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use jiff::Timestamp;
use reqwest::header;
use secrecy::{ExposeSecret, SecretString};
use url::Url;

use super::post::{Failure, post};
use crate::http_client;
use crate::model::Scope;
use crate::policy::Patterns;

const SHORTEST_SECRET: usize = 16;

pub struct Webhook {
    client: reqwest::Client,
    url: Url,
    key: hmac::Key,
    namespaces: Patterns,
}

impl Webhook {
    pub fn new(url: Url, secret: &SecretString, namespaces: Patterns) -> anyhow::Result<Self> {
        ensure!(
            matches!(url.scheme(), "http" | "https"),
            "url must begin with https:// or http://"
        );
        let key = match secret.expose_secret().strip_prefix("whsec_") {
            Some(encoded) => BASE64_STANDARD
                .decode(encoded)
                .ok()
                .context("secret: whsec_ is not followed by Base64")?,
            None => secret.expose_secret().into(),
        };
        ensure!(key.len() >= SHORTEST_SECRET, "secret must have at least {SHORTEST_SECRET} bytes");
        let client = http_client::for_webhook()?;
        Ok(Self { client, url, key: hmac::Key::new(hmac::HMAC_SHA256, &key), namespaces })
    }

    pub fn wants(&self, scopes: &[Scope]) -> bool {
        scopes.iter().all(|it| self.namespaces.matches(it.namespace_or_dash()))
    }

    /// `id` is the same in each try, so that the receiver can tell a repeat.
    pub async fn send(&self, id: &str, body: &str) -> Result<(), Failure> {
        let time = Timestamp::now().as_second();
        let call = (self.client.post(self.url.clone()))
            .header(header::CONTENT_TYPE, "application/json")
            .header("webhook-id", id)
            .header("webhook-timestamp", time)
            .header("webhook-signature", self.signature(id, time, body));
        post(call.body(body.to_owned())).await.map(drop)
    }

    fn signature(&self, id: &str, time: i64, body: &str) -> String {
        let tag = hmac::sign(&self.key, format!("{id}.{time}.{body}").as_bytes());
        format!("v1,{}", BASE64_STANDARD.encode(tag))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_signature_is_that_of_the_specifications_test_vector() {
        let url = "http://127.0.0.1/".parse().unwrap();
        let secret = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw".into();
        let webhook = Webhook::new(url, &secret, Patterns::default()).unwrap();
        let signature = webhook.signature(
            "msg_p5jXN8AQM9LWM0D4loKWxJek",
            1_614_265_330,
            r#"{"test": 2432232314}"#,
        );
        assert_eq!(signature, "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=");
    }
}
