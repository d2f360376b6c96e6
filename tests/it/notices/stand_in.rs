//! Stands in for Slack's incoming webhooks and `chat.postMessage`, and for a Teams workflow. It
//! answers as their references say, and holds each message to the shapes and limits given there.

use std::fs;
use std::sync::Arc;
use std::time::Instant;

use axum::extract::{Path, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Json, Router};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::app::text;
use crate::support::{eventually, serve_on_loopback};

pub const BOT_TOKEN: &str = "xoxb-of-the-stand-in";

#[derive(Debug, Clone)]
pub struct Message {
    pub channel: String,
    /// Its paragraphs, as they were sent.
    pub lines: Vec<String>,
    pub link: String,
    pub at: Instant,
}

impl Message {
    /// As a person sees it.
    pub fn shown(&self) -> String {
        self.lines.join("\n").replace('\u{2060}', "")
    }
}

#[derive(Default)]
pub struct Service {
    messages: Mutex<Vec<Message>>,
    /// When the channel `busy` was told to wait, and when `archived` was refused.
    pub refusals: Mutex<Vec<(String, Instant)>>,
}

pub struct Chat {
    pub service: Arc<Service>,
    url: String,
    secrets: TempDir,
}

impl Chat {
    pub async fn start() -> Self {
        let service = Arc::<Service>::default();
        let router = Router::new()
            .route("/services/{channel}", post(slack_webhook))
            .route("/api/chat.postMessage", post(post_message))
            .route("/workflows/{channel}", post(teams))
            .with_state(service.clone());
        Self { service, url: serve_on_loopback(|_| router).await, secrets: TempDir::new().unwrap() }
    }

    /// The table of a channel. `key` is `slack_webhook`, `slack_token` or `teams_webhook`.
    pub fn channel(&self, name: &str, key: &str, routing: &str) -> String {
        let (url, file) = (&self.url, self.secrets.path().join(name));
        let (secret, more) = match key {
            "slack_webhook" => (format!("{url}/services/{name}"), String::new()),
            "teams_webhook" => (format!("{url}/workflows/{name}?sig=a"), String::new()),
            _ => (
                BOT_TOKEN.to_owned(),
                format!("slack_channel = '{name}'\nslack_url = '{url}/api/chat.postMessage'"),
            ),
        };
        fs::write(&file, secret + "\n").unwrap();
        format!("[notices.{name}]\n{key} = {{ file = {file:?} }}\n{more}\n{routing}\n")
    }

    /// All of a channel's messages, once one has come that begins so.
    pub async fn until(&self, channel: &str, beginning: &str) -> Vec<Message> {
        eventually(beginning, async || {
            let all = self.service.messages.lock().clone();
            let own = Vec::from_iter(all.into_iter().filter(|it| it.channel == channel));
            if own.iter().any(|it| it.shown().starts_with(beginning)) {
                Ok(own)
            } else {
                Err(format!("{own:#?}"))
            }
        })
        .await
    }
}

impl Service {
    fn refuses(&self, channel: &str) -> bool {
        let mut refusals = self.refusals.lock();
        let refuses = channel == "archived"
            || (channel == "busy" && refusals.iter().all(|(it, _)| it != channel));
        refusals.extend(refuses.then(|| (channel.to_owned(), Instant::now())));
        refuses
    }

    fn take_blocks(&self, channel: String, body: &Value) {
        assert_eq!((&body["mrkdwn"], &body["unfurl_links"]), (&json!(false), &json!(false)));
        let (context, sections) = body["blocks"].as_array().unwrap().split_last().unwrap();
        assert!(sections.len() < 50 && sections[0]["text"]["text"] == body["text"]);
        let line = |section: &Value| {
            assert_eq!(
                (text(&section["type"]), text(&section["text"]["type"])),
                ("section", "plain_text")
            );
            let line = text(&section["text"]["text"]);
            assert!((1..=3000).contains(&line.chars().count()));
            line.to_owned()
        };
        let link = text(&context["elements"][0]["text"])
            .strip_prefix('<')
            .unwrap()
            .split_once('|')
            .unwrap()
            .0;
        let (lines, link) = (sections.iter().map(line).collect(), link.to_owned());
        self.messages.lock().push(Message { channel, lines, link, at: Instant::now() });
    }
}

async fn slack_webhook(
    State(service): State<Arc<Service>>,
    Path(channel): Path<String>,
    Json(body): Json<Value>,
) -> Response {
    if service.refuses(&channel) {
        return (StatusCode::TOO_MANY_REQUESTS, [("Retry-After", "2")], "rate_limited")
            .into_response();
    }
    service.take_blocks(channel, &body);
    "ok".into_response()
}

async fn post_message(
    State(service): State<Arc<Service>>,
    headers: HeaderMap,
    Json(body): Json<Value>,
) -> Json<Value> {
    assert_eq!(headers["authorization"], format!("Bearer {BOT_TOKEN}"));
    let channel = text(&body["channel"]).to_owned();
    if service.refuses(&channel) {
        return Json(json!({"ok": false, "error": "is_archived"}));
    }
    service.take_blocks(channel, &body);
    Json(json!({"ok": true}))
}

async fn teams(
    State(service): State<Arc<Service>>,
    Path(channel): Path<String>,
    Json(body): Json<Value>,
) -> StatusCode {
    let attachment = &body["attachments"][0];
    assert!(body["type"] == "message" && body.to_string().len() < 28_000);
    assert_eq!(attachment["contentType"], "application/vnd.microsoft.card.adaptive");
    let line = |block: &Value| {
        assert_eq!(
            (text(&block["type"]), text(&block["inlines"][0]["type"])),
            ("RichTextBlock", "TextRun")
        );
        text(&block["inlines"][0]["text"]).to_owned()
    };
    let lines = attachment["content"]["body"].as_array().unwrap().iter().map(line).collect();
    let link = text(&attachment["content"]["actions"][0]["url"]).to_owned();
    service.messages.lock().push(Message { channel, lines, link, at: Instant::now() });
    StatusCode::ACCEPTED
}
