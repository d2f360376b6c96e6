//! How the service learns what happens on a forge, and how much it asks of it.

use std::time::{Duration, Instant};

use jiff::Timestamp;
use reqwest::Method;

use super::front::Trap;
use super::site::{Check, Kind, Rule, State};
use super::stage::{Stage, WEBHOOK_SECRET, number, until_waiting_for};
use crate::support::app::{Reply, cache, cache_manifest};
use crate::support::eventually;

on_forges!([gitea: Gitea, github: Github, gitlab: Gitlab] [
    webhooks_move_a_request_and_forged_ones_are_refused,
    a_poll_costs_the_same_however_many_are_open,
    no_call_goes_out_during_a_rate_limit,
]);

/// Opening this many on Gitea would take too long.
mod paging {
    use super::a_change_is_found_behind_a_page_of_newer_ones;

    on_forges!([github: Github, gitlab: Gitlab] [a_change_is_found_behind_a_page_of_newer_ones]);
}

const LIST: &str = "(sort|order_by)=(recentupdate|updated)";

async fn webhooks_move_a_request_and_forged_ones_are_refused(stage: &Stage) {
    let site = &stage.site;
    site.require(&[Rule::Check]).await;
    let app = stage.serve("poll_seconds = 3600").await;
    let path = format!("/v1/webhooks/{}", stage.kind.name());
    let signature = format!("sha256={}", "0".repeat(64));
    let post =
        || app.call("", Method::POST, &path).header("content-type", "application/json").body("{}");
    let forged =
        post().header("x-hub-signature-256", signature).header("x-gitlab-token", "a guess");
    for call in [post(), forged] {
        Reply::to(call).await.expect(401);
    }
    site.send_webhooks(&format!("{}{path}", app.url), WEBHOOK_SECRET).await;

    let closed = app.open(&cache("shop", "cart")).await;
    site.close(number(&closed)).await;
    app.until_phase(&closed, "rejected").await;

    let checked = app.approve(&app.open(&cache("shop", "cart")).await).await;
    until_waiting_for(&app, &checked, "required checks").await;
    let head = stage.pull(&checked).await.head;
    site.report_check(&head, Check::Failed).await;
    until_waiting_for(&app, &checked, "have failed").await;
    assert_eq!(stage.front.count(LIST), 0);

    site.repo().write("main", &[("by-hand.yaml", &cache_manifest("shop", "old"))]);
    app.until("/v1/resources", |it| it["total"] == 1).await;
    site.report_check(&head, Check::Passed).await;
    app.until_phase(&checked, "ready").await;
}

async fn a_poll_costs_the_same_however_many_are_open(stage: &Stage) {
    const ROUNDS: usize = 4;
    let app = stage.serve("").await;
    let bodies = ["a", "b", "c", "d"].map(|name| cache("shop", name));
    futures::future::join_all(bodies.iter().map(|body| app.open(body))).await;

    let is_list = regex::Regex::new(LIST).unwrap();
    eventually("quiet rounds", async || {
        let calls = stage.front.calls();
        // One more call is allowed, for the look at any one that is taken now and then.
        let lists: Vec<_> =
            calls.iter().rev().take(ROUNDS + 1).filter(|it| is_list.is_match(it)).collect();
        let idle = if stage.kind == Kind::Github { "&page=1 304" } else { "&page=1 200" };
        let is_quiet = lists.len() >= ROUNDS && lists.iter().all(|it| it.ends_with(idle));
        if is_quiet { Ok(()) } else { Err(calls.join("\n")) }
    })
    .await;
    assert_eq!(stage.states().await, [State::Open; 4]);
}

async fn a_change_is_found_behind_a_page_of_newer_ones(stage: &Stage) {
    let app = stage.serve("").await;
    let request = app.open(&cache("shop", "cart")).await;
    // With none open, the forge is not polled.
    app.open(&cache("shop", "stays-open")).await;
    stage.stand_in().with_backend(|backend| {
        backend.close(number(&request));
        for other in (0..25).map(|it| format!("other-{it}")) {
            backend
                .repository
                .reference(&format!("refs/heads/{other}"), backend.main(), false, "")
                .unwrap();
            backend.open(&other, "Somebody else's", "").unwrap();
        }
    });
    app.until_phase(&request, "rejected").await;
    // A spot check could find it too, but then the list would have stopped at its first page.
    eventually("the second page", async || match stage.front.count("&page=2 200") {
        0 => Err(stage.front.calls().join("\n")),
        _ => Ok(()),
    })
    .await;
    assert_eq!(stage.front.count("&page=3"), 0);
}

async fn no_call_goes_out_during_a_rate_limit(stage: &Stage) {
    const LIMIT: Duration = Duration::from_secs(4);
    let app = stage.serve("").await;
    let first = app.open(&cache("shop", "a")).await;
    let began = Instant::now();
    // Both ends of a span are by the forge's clock, which here is far behind.
    let (now, end) = (Timestamp::UNIX_EPOCH, Timestamp::UNIX_EPOCH + LIMIT);
    let date = |it: Timestamp| it.strftime("%a, %d %b %Y %H:%M:%S GMT").to_string();
    let (status, mut headers) = match stage.kind {
        Kind::Gitea => (429, vec![("retry-after", date(end))]),
        Kind::Gitlab => (429, vec![("retry-after", LIMIT.as_secs().to_string())]),
        Kind::Github => (
            403,
            vec![
                ("x-ratelimit-remaining", "0".into()),
                ("x-ratelimit-reset", end.as_second().to_string()),
            ],
        ),
    };
    headers.push(("date", date(now)));
    stage.front.trap(LIST, Trap::Answer(status, headers, "Retry later"));
    eventually("the limit", async || match stage.front.count(&format!(" {status}$")) {
        0 => Err(stage.front.calls().join("\n")),
        _ => Ok(()),
    })
    .await;

    // Each of these would call at once. Calls count from the first answer, because the service's
    // other tasks go on until it has read the refusal.
    app.approve(&first).await;
    let before = stage.front.arrivals();
    let second = app.submit(&cache("shop", "b")).await;
    loop {
        let since = stage.front.arrivals() - before;
        if began.elapsed() >= LIMIT {
            break;
        }
        // A call may have been on the wire.
        assert!(since <= 1, "{:#?}", stage.front.calls());
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    app.until_phase(&first, "ready").await;
    app.until_phase(&second, "in_review").await;
}
