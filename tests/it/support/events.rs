//! A client of `/v1/events`.

use std::time::Duration;

use reqwest::Method;
use serde_json::Value;

use super::app::App;

pub struct Listener {
    stream: reqwest::Response,
    unread: Vec<u8>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Event {
    pub id: i64,
    pub name: String,
    pub data: Value,
}

impl Listener {
    pub async fn open(app: &App, token: &str, query: &str, last_id: Option<i64>) -> Self {
        let mut call = app.call(token, Method::GET, &format!("/v1/events?{query}"));
        if let Some(id) = last_id {
            call = call.header("last-event-id", id);
        }
        Self::to(call.send().await.unwrap().error_for_status().unwrap())
    }

    pub fn to(stream: reqwest::Response) -> Self {
        assert_eq!(stream.headers()["content-type"], "text/event-stream");
        Self { stream, unread: Vec::new() }
    }

    /// The next event, or none when the server has ended the stream.
    pub async fn next(&mut self) -> Option<Event> {
        tokio::time::timeout(Duration::from_secs(120), self.read())
            .await
            .expect("no event came")
            .unwrap()
    }

    /// The events up to and with the first that passes the test.
    pub async fn until(&mut self, test: impl Fn(&Value) -> bool) -> Vec<Event> {
        let mut events: Vec<Event> = Vec::new();
        while !events.last().is_some_and(|last| test(&last.data)) {
            events.push(self.next().await.expect("the stream ended"));
        }
        events
    }

    /// Fails when the stream is cut.
    pub async fn read(&mut self) -> reqwest::Result<Option<Event>> {
        loop {
            let Some(end) = self.unread.windows(2).position(|pair| pair == b"\n\n") else {
                let Some(chunk) = self.stream.chunk().await? else { return Ok(None) };
                self.unread.extend(chunk);
                continue;
            };
            let block = String::from_utf8(self.unread.drain(..end + 2).collect()).unwrap();
            let field = |name| block.lines().find_map(|line| line.strip_prefix(name));
            if let Some(data) = field("data: ") {
                let (id, name) =
                    (field("id: ").unwrap().parse().unwrap(), field("event: ").unwrap().to_owned());
                return Ok(Some(Event { id, name, data: serde_json::from_str(data).unwrap() }));
            }
        }
    }
}
