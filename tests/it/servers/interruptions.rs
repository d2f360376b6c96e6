//! A request's whole life on real Gitea, with every call to it interrupted once.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use parking_lot::Mutex;
use reqwest::Method;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::gateway::{Fault, Gateway, MERGE, OPEN, PUSH};
use super::gitea::Gitea;
use crate::support::app::{App, Reply, cache, each, route, text};
use crate::support::eventually;

const WRITES: [&str; 6] =
    [PUSH, OPEN, "PATCH /pulls/N", MERGE, "POST /issues/N/comments", "PATCH /issues/comments/N"];

struct Ordeal {
    app: App,
    gitea: Gitea,
    gateway: Arc<Gateway>,
    /// For a kind of call, the faults that its first, second and later ones meet.
    faults: fn(&str) -> &'static [Fault],
    spoilt: Arc<Mutex<BTreeSet<String>>>,
    _secrets: TempDir,
}

impl Ordeal {
    async fn start(faults: fn(&str) -> &'static [Fault]) -> Option<Self> {
        let (gitea, secrets) = (Gitea::fresh().await?, TempDir::new().unwrap());
        let (gateway, url) = Gateway::start(&gitea.url).await;
        let app = App::serve(&gitea.config(&url, secrets.path())).ready().await;
        Some(Self { app, gitea, gateway, faults, spoilt: Arc::default(), _secrets: secrets })
    }

    /// From now on each kind of call meets its faults afresh.
    fn arm(&self) {
        let (faults, spoilt, mut seen) = (self.faults, self.spoilt.clone(), BTreeMap::new());
        self.gateway.spoil(move |call| {
            let count: &mut usize = seen.entry(call.to_owned()).or_default();
            *count += 1;
            let fault = faults(call).get(*count - 1).copied();
            spoilt.lock().extend(fault.map(|_| call.to_owned()));
            fault.unwrap_or(Fault::None)
        });
    }

    /// Kills and restarts the service whenever it hangs in a call, until `probe` is content.
    async fn until<T>(&mut self, probe: impl AsyncFn(&Self) -> Result<T, String>) -> T {
        eventually("the next stage", async || {
            if !self.gateway.take_hanging().is_empty() {
                self.app.restart();
            }
            probe(self).await
        })
        .await
    }

    async fn until_request(&mut self, request: &Value, test: impl Fn(&Value) -> bool) -> Value {
        self.until(async |it| {
            let now = it.app.read(request).await;
            if test(&now) { Ok(now) } else { Err(format!("{now:#}")) }
        })
        .await
    }

    async fn until_comment(&mut self, words: &str) {
        self.until(async |it| {
            let comments = it
                .gitea
                .on_repository(Method::GET, "/issues/1/comments", Value::Null)
                .await
                .expect(200);
            let bodies = each(&comments, "body");
            assert!(bodies.len() <= 1, "{bodies:?}");
            bodies
                .iter()
                .any(|it| it.contains(words))
                .then_some(())
                .ok_or_else(|| comments.to_string())
        })
        .await;
    }

    async fn live_through_a_request(&mut self) {
        let awaits_review = |it: &Value| it["waitingFor"]["kind"] == "review";
        self.arm();
        let request = self.app.submit(&cache("payments", "cart")).await;
        self.until_request(&request, awaits_review).await;

        self.arm();
        let amendment = json!({"annotations": {"sandbox.claimdesk.io/fail": "no room at the inn"}});
        Reply::to(self.app.call("developer", Method::PATCH, &route(&request, "")).json(&amendment))
            .await
            .expect(200);
        let request = self.until_request(&request, awaits_review).await;

        self.arm();
        self.app.approve(&request).await;
        self.until_comment("no room at the inn").await;
        let repo = self.gitea.clone();
        assert!(repo.files("main")[text(&request["files"][0]["path"])].contains("no room"));

        self.arm();
        repo.remove("main", text(&request["files"][0]["path"]));
        self.until_comment("Superseded").await;

        let other = self.app.submit(&cache("payments", "other")).await;
        self.until_request(&other, awaits_review).await;
        self.arm();
        // Its answer waits for the forge, which is just what is to be interrupted.
        tokio::spawn(self.app.call("developer", Method::POST, &route(&other, "/cancel")).send());
        self.until_request(&other, |it| it["phase"] == "cancelled").await;

        let pulls = Value::from(self.gitea.pulls().await);
        assert_eq!(each(&pulls, "state"), ["closed", "closed"]);
        assert!(text(&pulls[1]["body"]).contains("no room"), "{pulls:#}");
        let trailer = format!("Claimdesk-Request: {}", text(&request["id"]));
        assert_eq!(repo.commits_saying("main", &trailer).len(), 1);
        let spoilt = self.spoilt.lock();
        assert!(WRITES.iter().all(|call| spoilt.contains(*call)), "{spoilt:?}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_kill_before_and_after_each_write_leaves_one_pull_request_commit_and_comment() {
    let around_writes = |call: &str| match WRITES.contains(&call) {
        true => &[Fault::HangBefore, Fault::HangAfter][..],
        false => &[],
    };
    let Some(mut ordeal) = Ordeal::start(around_writes).await else { return };
    ordeal.live_through_a_request().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn losing_each_reply_leaves_one_pull_request_commit_and_comment() {
    let Some(mut ordeal) = Ordeal::start(|_| &[Fault::LoseReply]).await else { return };
    ordeal.live_through_a_request().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_forge_that_is_down_shows_on_a_request_in_review_which_goes_on_afterwards() {
    let Some(Ordeal { app, gitea, gateway, _secrets, .. }) = Ordeal::start(|_| &[]).await else {
        return;
    };
    let request = app.open(&cache("payments", "cart")).await;
    gateway.spoil(|_| Fault::Refuse);
    let held = app.until_waiting(&request, "retry").await;
    assert!(text(&held["waitingFor"]["message"]).contains("502"), "{held:#}");
    gitea.merge(&request, "rebase").await;
    gateway.spoil(|_| Fault::None);
    app.until_phase(&request, "ready").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_merge_that_the_forge_has_missed_is_noticed_while_another_request_has_its_turn() {
    let Some(Ordeal { app, gitea, _secrets, .. }) = Ordeal::start(|_| &[]).await else { return };
    gitea.clone().write("main", &[("claims/payments/kustomization.yaml", "resources: []\n")]);
    let checks = json!({
        "rule_name": "main", "enable_push": true,
        "enable_status_check": true, "status_check_contexts": ["lint"],
    });
    gitea.on_repository(Method::POST, "/branch_protections", checks).await.expect(201);
    let until_saying = async |request: &Value, words: &str| {
        let says = |it: &Value| it["waitingFor"]["message"].to_string().contains(words);
        app.until(&route(request, ""), says).await
    };

    // It edits a kustomization, so it keeps its turn while its check runs.
    let ahead = app.open(&cache("payments", "cart")).await;
    app.approve(&ahead).await;
    until_saying(&ahead, "lint").await;
    let missed = app.open(&cache("search", "index")).await;
    app.approve(&missed).await;
    until_saying(&missed, "its turn").await;

    // What Gitea leaves when a merge is cut off after its push.
    gitea.clone().fast_forward_main_to(text(&missed["pullRequest"]["branch"]));
    // `lifecycle` tests the minute that follows, and `replicas::handover` its end on Gitea.
    until_saying(&missed, "to confirm the merge").await;
    assert_eq!(app.read(&ahead).await["phase"], "in_review");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_merge_is_tried_again_while_the_forge_is_checking() {
    let Some(Ordeal { app, gateway, _secrets, .. }) = Ordeal::start(|_| &[]).await else { return };
    gateway.spoil_only(MERGE, Fault::Checking);
    let request = app.approve(&app.open(&cache("payments", "cart")).await).await;
    // `lifecycle` tests how long that goes on before it needs a person.
    let is_checking =
        |it: &Value| it["waitingFor"]["message"].to_string().contains("being checked");
    let waiting = app.until(&route(&request, ""), is_checking).await;
    assert_eq!(waiting["waitingFor"]["needsPerson"], false);

    let before = gateway.count(MERGE);
    eventually("three more tries", async || {
        let more = gateway.count(MERGE) - before;
        if more >= 3 { Ok(()) } else { Err(more.to_string()) }
    })
    .await;

    gateway.spoil(|_| Fault::None);
    app.until_phase(&request, "ready").await;
}
