//! A requester who may write to the repository, against the base branch's review rule.

use reqwest::Method;
use serde_json::{Value, json};

use super::site::Person::{Colleague, Requester, Reviewer};
use super::site::{Check, Kind, Rule, State};
use super::stage::{Stage, WEBHOOK_SECRET, number, until_waiting_for};
use crate::support::app::{App, Reply, cache, each, route};
use crate::support::eventually;

on_forges!([gitea: Gitea, github: Github, gitlab: Gitlab] [
    under_a_one_review_rule_no_pull_request_comes_before_an_approval_here,
    under_our_status_the_requesters_own_review_merges_nothing,
    an_amendment_takes_back_reviews_and_auto_merge,
    reviews_that_cannot_be_dismissed_hold_an_amendment_back,
    a_new_denial_takes_back_reviews_and_auto_merge,
    other_pull_requests_pass_unless_they_carry_a_requests_commit,
    a_forced_push_of_the_base_renews_every_pull_request,
]);

/// Gitea shows its rules to every reader, and has no queue.
mod hosted {
    use super::{
        a_queue_that_a_person_joined_is_left, a_rule_that_cannot_be_read_counts_as_one_review,
    };

    on_forges!([github: Github, gitlab: Gitlab] [
        a_rule_that_cannot_be_read_counts_as_one_review,
        a_queue_that_a_person_joined_is_left,
    ]);
}

async fn until_status(stage: &Stage, commit: &str, state: &str) {
    eventually(&format!("the status {state}"), async || match stage.site.status(commit).await {
        Some(shown) if shown == state => Ok(()),
        shown => Err(format!("{shown:?}")),
    })
    .await;
}

async fn until_new_head(stage: &Stage, request: &Value, old: &str) -> String {
    eventually("a new head", async || {
        Some(stage.pull(request).await.head).filter(|it| it != old).ok_or_else(String::new)
    })
    .await
}

/// Returns once the service has read the pull request's reviews, and acted on them.
async fn until_reviews_are_read(stage: &Stage) {
    let reads = || stage.front.count(r"GET .*/status(es)?\?");
    let before = reads();
    // One step may have been under way already.
    eventually("two looks", async || (reads() >= before + 2).then_some(()).ok_or_else(String::new))
        .await;
}

async fn amend(app: &App, request: &Value, body: Value) -> Value {
    Reply::to(app.call("developer", Method::PATCH, &route(request, "")).json(&body))
        .await
        .expect(200)
}

fn with_policies(stage: &Stage, policies: &str) -> App {
    App::serve(&format!(
        "policies = [{}]\n{}",
        stage.file("policies.yaml", policies),
        stage.config("")
    ))
}

async fn under_a_one_review_rule_no_pull_request_comes_before_an_approval_here(stage: &Stage) {
    let site = &stage.site;
    site.require(&[Rule::Approval]).await;
    let app = with_policies(stage, "{name: toys, effect: auto-merge, match: {namespaces: [toys]}}")
        .ready()
        .await;
    let plan = app.post("developer", "/v1/plans", &cache("shop", "cart")).await.expect(200);
    assert_eq!(each(&plan["approvals"], "policy"), ["branch-review"]);
    let request = app.submit(&cache("shop", "cart")).await;
    assert_eq!(request["phase"], "awaiting_approval");
    // What a policy has approved needs no person.
    let automatic = app.open(&cache("toys", "cart")).await;
    assert_eq!((number(&automatic), site.repo().branches().len()), (1, 2));
    assert_eq!(app.read(&request).await["phase"], "awaiting_approval");

    let request = app.until_phase(&app.approve(&request).await, "in_review").await;
    assert_eq!(each(&request["approvals"], "approvedBy"), ["admin"]);
    let approved = stage.pull(&request).await.head;
    until_status(stage, &approved, "success").await;

    // The forge never gets to see a revision that only its requester has.
    site.set_auto_merge(number(&request)).await;
    let amended = amend(&app, &request, json!({"spec": {"replicas": 3}})).await;
    assert_eq!(amended["waitingFor"]["kind"], "approval");
    until_status(stage, &approved, "pending").await;
    until_reviews_are_read(stage).await;
    assert!(!site.cancel_auto_merge(number(&request)).await);
    assert_eq!(stage.pull(&request).await.head, approved);

    app.approve(&amended).await;
    let head = until_new_head(stage, &request, &approved).await;
    until_status(stage, &head, "success").await;
    site.approve(Reviewer, number(&request)).await;
    let done = app.until_phase(&request, "ready").await;
    assert_eq!(done["changes"][0]["manifest"]["spec"]["replicas"], 3);

    // With the status required, those that wait are let go.
    let held = app.submit(&cache("shop", "wishlist")).await;
    assert_eq!(held["phase"], "awaiting_approval");
    site.require(&[Rule::Approval, Rule::Status]).await;
    assert_eq!(app.until_phase(&held, "in_review").await["approvals"], json!([]));

    // A rule that is only a moment old holds too.
    site.require(&[Rule::Approval]).await;
    let late = app.submit(&cache("shop", "late")).await;
    assert_eq!(app.until_phase(&late, "awaiting_approval").await["pullRequest"], Value::Null);
    assert_eq!(site.pulls().await.len(), 3);
}

async fn a_rule_that_cannot_be_read_counts_as_one_review(stage: &Stage) {
    stage.site.require(&[Rule::Hidden]).await;
    let app = stage.serve("").await;
    let request = app.submit(&cache("shop", "cart")).await;
    assert_eq!(request["phase"], "awaiting_approval");
    until_waiting_for(&app, &request, "main may require a review").await;
    app.until_phase(&app.approve(&request).await, "ready").await;
}

async fn under_our_status_the_requesters_own_review_merges_nothing(stage: &Stage) {
    let site = &stage.site;
    site.require(&[Rule::Approval, Rule::Status]).await;
    let app = stage.serve(&format!("accounts.{} = 'admin'", site.account(Colleague).await)).await;

    let request = app.open(&cache("shop", "cart")).await;
    let head = stage.pull(&request).await.head;
    until_status(stage, &head, "pending").await;
    site.approve(Requester, number(&request)).await;
    until_reviews_are_read(stage).await;
    assert!(!site.try_merge(number(&request)).await);
    site.set_auto_merge(number(&request)).await;
    assert_eq!(
        (site.status(&head).await.unwrap().as_str(), stage.states().await),
        ("pending", vec![State::Open])
    );

    // Of two accounts, one is not the requester's.
    site.approve(Reviewer, number(&request)).await;
    app.until_phase(&request, "ready").await;
    assert_eq!(site.status(&head).await.unwrap(), "success");

    // One is enough, if we know whose it is.
    let request = app.open(&cache("shop", "wishlist")).await;
    site.approve(Colleague, number(&request)).await;
    until_status(stage, &stage.pull(&request).await.head, "success").await;
    assert!(site.try_merge(number(&request)).await);

    // So is an approval here, which a cancel takes back.
    let request = app.approve(&app.open(&cache("shop", "orders")).await).await;
    let head = stage.pull(&request).await.head;
    until_status(stage, &head, "success").await;
    app.post("developer", &route(&request, "/cancel"), &json!({})).await.expect(200);
    app.until_phase(&request, "cancelled").await;
    assert_eq!(site.status(&head).await.unwrap(), "pending");
}

async fn an_amendment_takes_back_reviews_and_auto_merge(stage: &Stage) {
    let site = &stage.site;
    let app = stage.serve(&format!("accounts.{} = 'admin'", site.account(Reviewer).await)).await;
    for (name, amendment, may_dismiss) in [
        ("cart", json!({"reason": "Not what the reviewer read"}), false),
        ("wishlist", json!({"spec": {"replicas": 3}}), true),
    ] {
        if may_dismiss {
            site.promote_service().await;
        }
        // The check keeps the first revision from merging.
        site.require(&[Rule::Approval, Rule::Status, Rule::Check]).await;
        let request = app.open(&cache("shop", name)).await;
        let reviewed = stage.pull(&request).await.head;
        site.report_check(&reviewed, Check::Running).await;
        site.approve(Reviewer, number(&request)).await;
        until_status(stage, &reviewed, "success").await;
        site.set_auto_merge(number(&request)).await;

        let amended = amend(&app, &request, amendment).await;
        let head = until_new_head(stage, &request, &reviewed).await;
        site.report_check(&head, Check::Passed).await;
        app.until_waiting(&amended, "review").await;
        until_status(stage, &head, "pending").await;
        assert!(!site.cancel_auto_merge(number(&request)).await);
        if may_dismiss || stage.kind == Kind::Gitea {
            assert_eq!(site.approvals(number(&request)).await, 0);
        }

        // Nor does the old review make two with the requester's own.
        site.approve(Requester, number(&request)).await;
        until_reviews_are_read(stage).await;
        assert!(!site.try_merge(number(&request)).await);
        site.approve(Reviewer, number(&request)).await;
        until_status(stage, &head, "success").await;
        assert!(site.try_merge(number(&request)).await);
        app.until_phase(&request, "ready").await;
    }
}

async fn reviews_that_cannot_be_dismissed_hold_an_amendment_back(stage: &Stage) {
    let site = &stage.site;
    site.require(&[Rule::TwoApprovals]).await;
    let app = stage.serve("").await;
    let request = app.open(&cache("shop", "cart")).await;
    let reviewed = stage.pull(&request).await.head;
    site.approve(Requester, number(&request)).await;
    site.approve(Reviewer, number(&request)).await;

    let amended = amend(&app, &request, json!({"spec": {"replicas": 3}})).await;
    until_waiting_for(&app, &amended, "has kept the approvals of an earlier revision").await;
    assert_eq!(stage.pull(&request).await.head, reviewed);

    site.promote_service().await;
    until_new_head(stage, &request, &reviewed).await;
    assert_eq!(site.approvals(number(&request)).await, 0);
    assert!(!site.try_merge(number(&request)).await);
}

async fn a_new_denial_takes_back_reviews_and_auto_merge(stage: &Stage) {
    let site = &stage.site;
    site.promote_service().await;
    site.require(&[Rule::Approval, Rule::Status, Rule::Check]).await;
    let app = with_policies(stage, "[]").ready().await;
    let request = app.open(&cache("shop", "cart")).await;
    let head = stage.pull(&request).await.head;
    site.report_check(&head, Check::Running).await;
    site.approve(Reviewer, number(&request)).await;
    site.approve(Colleague, number(&request)).await;
    until_status(stage, &head, "success").await;
    site.set_auto_merge(number(&request)).await;

    stage.file("policies.yaml", "{name: freeze, effect: deny, message: nothing changes today}");
    until_waiting_for(&app, &request, "nothing changes today").await;
    assert_eq!(site.status(&head).await.unwrap(), "failure");
    assert_eq!(site.approvals(number(&request)).await, 0);
    site.report_check(&head, Check::Passed).await;
    assert!(!site.cancel_auto_merge(number(&request)).await);
    assert!(!site.try_merge(number(&request)).await);
}

async fn a_queue_that_a_person_joined_is_left(stage: &Stage) {
    let forge = stage.stand_in();
    stage.site.require(&[Rule::Queue, Rule::Status]).await;
    let app = with_policies(stage, "[]").ready().await;
    let request = app.open(&cache("shop", "cart")).await;
    let join = async || {
        stage.site.approve(Reviewer, number(&request)).await;
        stage.site.approve(Colleague, number(&request)).await;
        until_status(stage, &stage.pull(&request).await.head, "success").await;
        forge.with_backend(|backend| backend.enqueue(number(&request)));
    };

    join().await;
    if stage.kind == Kind::Github {
        let group = forge.with_backend(|backend| backend.merge_group(number(&request)));
        until_status(stage, &group.to_string(), "success").await;
    }
    let queued = stage.pull(&request).await.head;
    app.amend("developer", &request, &json!({"spec": {"replicas": 3}})).await.expect(200);
    until_new_head(stage, &request, &queued).await;
    assert!(forge.with_backend(|backend| backend.queue.is_empty()));

    app.until_waiting(&request, "review").await;
    join().await;
    stage.file("policies.yaml", "{name: freeze, effect: deny, message: nothing changes today}");
    until_waiting_for(&app, &request, "nothing changes today").await;
    assert!(forge.with_backend(|backend| backend.queue.is_empty()));
}

async fn other_pull_requests_pass_unless_they_carry_a_requests_commit(stage: &Stage) {
    let (site, repo) = (&stage.site, stage.site.repo());
    site.require(&[Rule::Status]).await;
    let by_hand = async |branch: &str, from: &str, file: Option<&str>| {
        repo.reset(branch, repo.tip(from).id());
        file.inspect(|it| repo.write(branch, &[(it, "By hand")]));
        site.open(branch).await;
        repo.tip(branch).id().to_string()
    };
    let older = by_hand("older", "main", Some("older.txt")).await;
    let app = stage.serve("").await;
    until_status(stage, &older, "success").await;
    let newer = by_hand("claimdesk/by-hand", "main", Some("newer.txt")).await;
    until_status(stage, &newer, "success").await;

    let request = app.open(&cache("shop", "cart")).await;
    let head = stage.pull(&request).await.head;
    until_status(stage, &head, "pending").await;
    assert_eq!(
        by_hand("copy", request["pullRequest"]["branch"].as_str().unwrap(), None).await,
        head
    );
    eventually("a look at the copy", async || {
        (stage.front.count(&format!(r"GET .*/commits/{head}(\?| )")) > 0)
            .then_some(())
            .ok_or_else(String::new)
    })
    .await;
    // They are dealt with one at a time, so the copy has been by then.
    repo.write("older", &[("older.txt", "Once more")]);
    until_status(stage, &repo.tip("older").id().to_string(), "success").await;
    assert_eq!(stage.front.count(&format!("POST .*/statuses/{head}")), 1);
    assert!(!site.try_merge(number(&request)).await);
}

async fn a_forced_push_of_the_base_renews_every_pull_request(stage: &Stage) {
    let repo = stage.site.repo();
    let clean = repo.tip("main").id();
    repo.write("main", &[("removed.txt", "A mistake")]);
    // With no spot check in all the test, only the push itself can tell.
    let app = stage.serve("poll_seconds = 3600").await;
    let path = format!("{}/v1/webhooks/{}", app.url, stage.kind.name());
    stage.site.send_webhooks(&path, WEBHOOK_SECRET).await;
    let mut open = Vec::new();
    for name in ["cart", "wishlist"] {
        let request = app.open(&cache("shop", name)).await;
        open.push((stage.pull(&request).await.head, request));
    }

    repo.reset("main", clean);
    for (head, request) in &open {
        until_new_head(stage, request, head).await;
        let branch = request["pullRequest"]["branch"].as_str().unwrap();
        assert_eq!(repo.tip(branch).parent_id(0).unwrap(), clean);
    }
}
