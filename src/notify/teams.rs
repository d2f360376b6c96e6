//! A notice as an Adaptive Card, for a Teams workflow that takes webhooks.

use serde_json::{Value, json};

use super::notice::Notice;

pub fn message(Notice { title, lines, link }: &Notice) -> Value {
    // A TextBlock or a FactSet would read Markdown. A TextRun does not.
    let paragraph = |text: &str, weight: &str| json!({"type": "RichTextBlock", "inlines": [{"type": "TextRun", "text": text, "weight": weight}]});
    let mut body = vec![paragraph(title, "bolder")];
    body.extend(lines.iter().map(|it| paragraph(it, "default")));
    let card = json!({
        "$schema": "http://adaptivecards.io/schemas/adaptive-card.json",
        "type": "AdaptiveCard",
        "version": "1.2",
        "body": body,
        "actions": [{"type": "Action.OpenUrl", "title": "Open in Claimdesk", "url": link}],
    });
    let attachment = json!({"contentType": "application/vnd.microsoft.card.adaptive", "contentUrl": null, "content": card});
    json!({"type": "message", "attachments": [attachment]})
}
