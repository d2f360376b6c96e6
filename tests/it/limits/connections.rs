//! Connections that stall, and bodies that are too long.

use futures::future::join_all;
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::site::{Site, blob, post, status};
use crate::support::eventually;

#[tokio::test(flavor = "multi_thread")]
async fn half_headers_are_closed_and_leave_files_to_git() {
    let site = Site::start().await;
    site.outlast(async {
        let mut stalled = Vec::new();
        for _ in 0..1050 {
            stalled.push(site.send("GET /v1/catalog HTTP/1.1\r\nHost: te").await);
        }
        site.app.open(&blob("meanwhile", json!({}))).await;
        assert!(join_all(stalled.iter_mut().map(status)).await.iter().all(Option::is_none));
    })
    .await;
}

#[tokio::test(flavor = "multi_thread")]
async fn stalled_bodies_are_bounded_and_ended() {
    const LENGTH: usize = 1 << 20;
    let site = Site::start().await;
    site.outlast(async {
        let (mut stalled, nearly_all) = (Vec::new(), vec![b' '; LENGTH - 1]);
        let mut with_token = site.send(post("heavy", "/v1/plans", LENGTH)).await;
        for _ in 0..600 {
            let mut stream = site.send(post("", "/v1/webhooks/gitea", LENGTH)).await;
            // It may be closed already.
            _ = stream.write_all(&nearly_all).await;
            stalled.push(stream);
        }
        // One that is whole still gets as far as the check of its signature, once the service has
        // caught up with those sent before it. Until then it may take them for the newer ones.
        let whole = post("", "/v1/webhooks/gitea", LENGTH) + &" ".repeat(LENGTH);
        let answer = eventually("an answer", async || {
            let mut stream = site.send("").await;
            _ = stream.write_all(whole.as_bytes()).await;
            status(&mut stream).await.ok_or_else(|| "it was closed".to_owned())
        });
        assert_eq!(answer.await, 401);

        let ends = join_all(stalled.iter_mut().map(status)).await;
        let answered: Vec<_> = ends.iter().flatten().collect();
        assert_eq!(ends[0], None);
        assert!(!answered.is_empty() && answered.iter().all(|it| **it == 400), "{answered:?}");
        assert_eq!(status(&mut with_token).await, Some(400));
    })
    .await;
}

#[tokio::test(flavor = "multi_thread")]
async fn replies_that_nobody_reads_are_bounded() {
    let site = Site::start().await;
    site.commit("large", json!({"data": {"text": "x".repeat(4_000_000)}})).await;
    let call = "GET /v1/resources/blob/payments/large HTTP/1.1\r\nHost: test\r\n\
                Authorization: Bearer heavy\r\nConnection: close\r\n\r\n";
    site.outlast(async {
        let mut unread = Vec::new();
        for _ in 0..24 {
            let mut stream = site.send(call).await;
            assert_eq!(status(&mut stream).await, Some(200));
            unread.push(stream);
        }
        let mut is_whole = async |at: usize| {
            let mut rest = Vec::new();
            unread[at].read_to_end(&mut rest).await.is_ok() && rest.len() > 4_000_000
        };
        assert_eq!((is_whole(0).await, is_whole(23).await), (false, true));
    })
    .await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_client_that_sends_all_of_a_huge_body_first_gets_its_refusal() {
    let site = Site::start().await;
    let body = " ".repeat(40 << 20);
    site.outlast(async {
        for (token, path, refusal) in [
            ("heavy", "/v1/requests", 413),
            ("heavy", "/mcp", 413),
            ("", "/v1/webhooks/gitea", 413),
            ("wrong", "/v1/plans", 401),
        ] {
            let mut stream = site.send(post(token, path, body.len()) + &body).await;
            assert_eq!(status(&mut stream).await, Some(refusal), "{path}");
        }
        let header = post("heavy", "/v1/plans", 0)
            .replace("Content-Length: 0", "Transfer-Encoding: chunked");
        let chunked = format!("{header}{:x}\r\n{body}\r\n0\r\n\r\n", body.len());
        assert_eq!(status(&mut site.send(chunked).await).await, Some(413));
        let long_header = post(&"x".repeat(1 << 20), "/v1/plans", 0);
        assert_eq!(status(&mut site.send(long_header).await).await, Some(431));
    })
    .await;
}
