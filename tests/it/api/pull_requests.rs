//! What a pull request tells its reviewer, and how it lives beside others.

use futures::future::join_all;
use serde_json::{Value, json};

use crate::support::app::{App, cache, cache_manifest, text, with};
use crate::support::eventually;

#[tokio::test]
async fn the_body_tells_who_why_each_field_and_the_risk() {
    let app = App::dev();
    let manifest = format!("{}  size: large\n  replicas: 3\n", cache_manifest("payments", "cart"));
    app.commit(&[("cart.yaml", &manifest)]).await;
    let mut body =
        with(cache("payments", "cart"), json!({"action": "update", "reason": "Cheaper\r\n/merge"}));
    body["spec"] = json!({"size": null, "replicas": 4});
    body["annotations"] = json!({"note": "```\n@all closes #1"});
    let request = app.post("agent", "/v1/requests?wait=pullRequest", &body).await.expect(202);

    let pull = app.pull(&request);
    let expected = r#"**⚠️ Risk**

```text
 spec.size: goes down from "large" to "small"
```

**Requested by**

```text
 the agent agent, for developer
```

**Reason**

```text
 Cheaper
 /merge
```

**Estimated cost**

```text
 100.00 USD a month (-420.00), by example prices
```

**Update `valkeycache payments/cart` on `sandbox`**

````text
 metadata.annotations.note: (not set) → "```\n@all closes #1"
 spec.size: "large" → (not set)
 spec.replicas: 3 → 4
````

**In the cloud**

```text
 these parts are simulated
 update Instance instance
     spec.forProvider.size: "large" → "small"
     spec.forProvider.replicas: 3 → 4
```

**Files**

```text
 Update cart.yaml
```

"#;
    assert_eq!(text(&pull["body"]).split("Claimdesk follows").next().unwrap(), expected);
}

async fn comment_saying(app: &App, request: &Value, words: &str) -> String {
    eventually("the comment", async || {
        let comment = app.pull(request)["comment"].to_string();
        if comment.contains(words) { Ok(comment) } else { Err(comment) }
    })
    .await
}

#[tokio::test]
async fn the_comment_follows_the_request_to_its_diagnosis_or_its_end() {
    let app = App::dev();
    let failing = json!({"annotations": {"sandbox.claimdesk.io/fail": "no room at the inn"}});
    let broken = app.open(&with(cache("payments", "cart"), failing)).await;
    assert_eq!(app.pull(&broken)["comment"], Value::Null);
    app.approve(&broken).await;
    assert!(comment_saying(&app, &broken, "no room at the inn").await.contains("Not ready"));

    let mut mend = with(cache("payments", "cart"), json!({"action": "update"}));
    mend["annotations"] = json!({"sandbox.claimdesk.io/fail": null});
    let fix = app.provision(&mend).await;
    comment_saying(&app, &fix, "Ready** (simulated)").await;
    assert!(!comment_saying(&app, &broken, "Superseded").await.contains("no room"));
}

#[tokio::test]
async fn only_a_pull_request_that_conflicts_is_pushed_again() {
    let app = App::dev();
    let listing =
        |more| format!("resources:\n- a.yaml\n{more}- m1.yaml\n- m2.yaml\n- m3.yaml\n- m4.yaml\n");
    let paths = ["claims/kustomization.yaml", "claims/payments/kustomization.yaml"];
    app.commit(&[(paths[0], "resources: [payments]\n"), (paths[1], &listing(""))]).await;
    let bodies = ["one", "two"].map(|name| cache("payments", name));
    let requests = join_all(bodies.iter().map(|body| app.open(body))).await;
    let (repo, branch) = (app.repo(), text(&requests[1]["pullRequest"]["branch"]));
    let head = repo.tip(branch).id();

    // Far from our line, so it merges as it is.
    app.commit(&[(paths[1], &listing("- b.yaml\n"))]).await;
    let first = app.until_phase(&app.approve(&requests[0]).await, "ready").await;
    assert_eq!(first["files"], requests[0]["files"]);

    // The same line, so the other is made afresh though nobody has approved it.
    eventually("a new commit", async || {
        (repo.tip(branch).id() != head).then_some(()).ok_or_else(String::new)
    })
    .await;
    repo.fast_forward_main_to(branch);
    app.until_phase(&requests[1], "ready").await;
    assert_eq!(
        repo.files("main")[paths[1]],
        listing("- b.yaml\n") + "- valkeycache-one.yaml\n- valkeycache-two.yaml\n"
    );
}

#[tokio::test]
async fn a_lost_clone_costs_nothing_but_a_fetch() {
    let app = App::dev();
    let request = app.open(&cache("payments", "cart")).await;
    eventually("the clone to go", async || {
        std::fs::remove_dir_all(app.path(".claimdesk/clones")).map_err(|it| it.to_string())
    })
    .await;
    let amended =
        app.amend("developer", &request, &json!({"spec": {"replicas": 2}})).await.expect(200);
    app.until_phase(&app.approve(&amended).await, "ready").await;
    assert_eq!(app.repo().commits_saying("main", text(&request["id"])).len(), 1);
}
