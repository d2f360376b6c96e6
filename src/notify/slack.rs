//! A notice in Slack's Block Kit, for an incoming webhook or `chat.postMessage`.

use reqwest::Response;
use serde_json::{Value, json};

use super::notice::Notice;
use super::post::Failure;

pub const POST_MESSAGE: &str = "https://slack.com/api/chat.postMessage";

pub fn message(Notice { title, lines, link }: &Notice) -> Value {
    let section = |text: &str| json!({"type": "section", "text": {"type": "plain_text", "text": text, "emoji": false}});
    let mut blocks = vec![section(title)];
    blocks.extend(lines.iter().map(|it| section(it)));
    // A button would call back an app that is not there.
    let link = format!("<{}|Open in Claimdesk>", link.as_str().replace('&', "&amp;"));
    blocks.push(json!({"type": "context", "elements": [{"type": "mrkdwn", "text": link}]}));
    json!({"text": title, "mrkdwn": false, "unfurl_links": false, "unfurl_media": false, "blocks": blocks})
}

/// The Web API answers 200 to what it refuses, too.
pub async fn check(reply: Response) -> Result<(), Failure> {
    let reply: Value = reply.json().await?;
    if reply["ok"] == true {
        return Ok(());
    }
    let error = reply["error"].as_str().unwrap_or_default();
    Err(Failure {
        why: format!("Slack answered {error:?}"),
        is_refusal: error.starts_with("invalid_blocks") || error.ends_with("too_long"),
        retry_after: None,
    })
}
