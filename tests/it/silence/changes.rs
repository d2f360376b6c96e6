//! A request's record tells of each change, and of what was really merged.

use serde_json::{Value, json};

use crate::agents::client::Client;
use crate::support::app::{
    App, SIMULATED, cache, cache_manifest, each, route, text, token, usual_access, with,
};

#[tokio::test]
async fn each_change_has_its_own_health_and_the_next_wave_names_the_one_that_fails() {
    let app = App::dev();
    let quota = json!({"annotations": {"sandbox.claimdesk.io/fail": "quota"}});
    let changes = [
        cache("payments", "ads"),
        with(cache("payments", "cart"), quota),
        cache("payments", "search"),
    ];
    let wave = app.submit(&json!({"changes": changes})).await;
    assert_eq!(wave["changes"][0]["health"], Value::Null);
    let next = app.submit(&with(cache("payments", "next"), json!({"after": [wave["id"]]}))).await;
    app.approve(&wave).await;

    let healths = |it: &Value| json!([0, 1, 2].map(|at| &it["changes"][at]["health"]));
    let is_settled = |it: &Value| healths(it) == json!(["ready", "failing", "ready"]);
    let wave = app.until(&route(&wave, ""), is_settled).await;
    let diagnosis = &wave["changes"][1]["diagnosis"];
    assert_eq!([&diagnosis["cause"], &diagnosis["namespace"]], ["quota", "payments"]);
    assert_eq!((&wave["diagnosis"], &wave["changes"][0]["diagnosis"]), (diagnosis, &Value::Null));
    let (whose, summary) = ("valkeycache payments/cart", text(&diagnosis["summary"]));
    assert_eq!(
        wave["waitingFor"]["message"],
        format!("Crossplane, which says of {whose}: {summary}")
    );
    assert!(
        each(&wave["timeline"], "message").contains(&&*format!("{whose}: {summary}")),
        "{wave:#}"
    );

    let tells_why = |it: &Value| text(&it["waitingFor"]["message"]).ends_with(summary);
    let next = app.until(&route(&next, ""), tells_why).await;
    assert!(text(&next["waitingFor"]["message"]).contains(&format!("({whose})")), "{next:#}");

    let asked = json!({"id": wave["id"], "timeoutSeconds": 0});
    let status = Client::connect(&app.url, "viewer").await.call("wait_for_request", &asked).await;
    assert_eq!(each(&status["unfinished"], "name"), ["cart"]);
    assert_eq!(status["unfinished"][0]["cause"], "quota");
}

#[tokio::test]
async fn the_record_shows_the_diff_and_the_cost_of_what_a_reviewer_has_merged() {
    let app = App::dev();
    let replicas = |count| with(cache("payments", "cart"), json!({"spec": {"replicas": count}}));
    app.provision(&replicas(1)).await;
    let update = |count| with(replicas(count), json!({"action": "update"}));
    let plan = app.post("developer", "/v1/plans", &update(4)).await.expect(200);
    let asked = app.open(&update(2)).await;
    assert_ne!(asked["cost"], plan["cost"]);

    let (file, branch) = (&plan["files"][0], text(&asked["pullRequest"]["branch"]));
    app.repo().write(branch, &[(text(&file["path"]), text(&file["content"]))]);
    app.repo().fast_forward_main_to(branch);
    let merged = app.until_phase(&asked, "ready").await;
    assert_eq!((&merged["cost"], &merged["files"]), (&plan["cost"], &plan["files"]));
    let fields = json!([{"field": "spec.replicas", "before": 1, "after": 4}]);
    assert_eq!((&merged["changes"][0]["fields"], &merged["revision"]), (&fields, &json!(2)));
    assert_ne!(merged["digest"], asked["digest"]);
}

#[tokio::test]
async fn what_a_reviewer_adds_for_another_team_is_shown_only_to_those_who_read_all() {
    let team = "[[grants]]\ngroups = ['team']\nrights = ['read']\nnamespaces = ['payments']\n";
    let app = App::serve(&format!(
        "{SIMULATED}{}{}{team}",
        usual_access(&["*"]),
        token("member", "team")
    ));
    let asked = app.open(&cache("payments", "cart")).await;
    let (path, branch) = (text(&asked["files"][0]["path"]), text(&asked["pullRequest"]["branch"]));
    let both = format!(
        "{}  replicas: 3\n---\n{}",
        cache_manifest("payments", "cart"),
        cache_manifest("secret", "a")
    );
    app.repo()
        .write(branch, &[(path, &both), ("claims/secret/b.yaml", &cache_manifest("secret", "b"))]);
    app.repo().fast_forward_main_to(branch);

    let merged = app.until_phase(&asked, "ready").await;
    assert_eq!(
        (&merged["files"][0]["content"], &merged["files"][0]["withheld"]),
        (&json!(both), &json!(false))
    );
    let seen = app.get("member", &route(&asked, "")).await.expect(200);
    assert_eq!(each(&seen["files"], "path"), [path]);
    assert_eq!(seen["changes"][0]["manifest"]["spec"]["replicas"], 3);
    assert!(
        seen["files"][0]["withheld"] == true && !seen.to_string().contains("secret"),
        "{seen:#}"
    );
}
