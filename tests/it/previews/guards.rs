//! What a preview means for a request. The sandbox plays the cluster.

use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::function::Function;
use super::*;
use crate::agents::client::Client;
use crate::support::app::{deletion, each, faults, route};

const MERGE_ALL: &str = "- {name: all, effect: auto-merge}\n";

struct Site {
    app: App,
    function: Function,
    catalog: TempDir,
    _policies: TempDir,
}

impl Site {
    /// It has the ledger with this spec, ready.
    async fn start(replacements: &[(&str, &str)], policies: &str, spec: Value) -> Option<Self> {
        let (function, catalog, folder) =
            (Function::start(None).await?, catalog(replacements), TempDir::new().unwrap());
        fs::write(folder.path().join("policies.yaml"), policies).unwrap();
        let [products, rules] = [&catalog, &folder].map(|it| it.path().to_str().unwrap());
        let app =
            App::dev_with(&["--catalog", products, "--policies", rules, &function.argument()]);
        let request = app.submit(&ledger(spec)).await;
        if request["autoMerge"].is_null() {
            app.approve(&request).await;
        }
        app.until_phase(&request, "ready").await;
        Some(Self { app, function, catalog, _policies: folder })
    }

    /// From now on a large ledger has no replica.
    async fn drop_large_replicas(&self) {
        write_catalog(self.catalog.path(), &[("WithoutReplica: []", "WithoutReplica: [large]")]);
        let probe =
            with(ledger(json!({"size": "large", "replica": true})), json!({"name": "probe"}));
        crate::support::eventually("the catalog to be read", async || {
            let lines = lines(preview_of(&plan(&self.app, &probe).await));
            (lines == ["create server"]).then_some(()).ok_or(lines.join(", "))
        })
        .await;
    }
}

#[tokio::test]
async fn the_plan_the_request_the_pull_request_an_agent_and_backstage_all_get_it() {
    let Some(site) = Site::start(&[], "[]", json!({"replica": true, "archive": true})).await else {
        return;
    };
    let (app, change) =
        (&site.app, update(json!({"size": "large", "replica": false, "archive": false})));
    assert_eq!(
        *preview_of(&app.post("developer", "/v1/plans", &change).await.expect(200)),
        Value::Null
    );

    let planned = plan(app, &change).await;
    let preview = preview_of(&planned);
    assert_eq!(lines(preview), ["delete replica", "orphan archive", "update server", RESIZED]);
    assert_eq!(
        [&preview["source"], &preview["complete"], &preview["why"]],
        [&json!("functions"), &json!(true), &Value::Null]
    );

    let agent = Client::connect(&app.url, "agent").await;
    let outline = agent.call("plan_request", &change).await;
    assert_eq!(each(&preview_of(&outline)["parts"], "action"), ["delete", "orphan", "update"]);

    let values = json!({"namespace": "shop", "name": "books", "spec": {"size": "large"}});
    let form = json!({"action": "update", "product": "ledger", "values": values});
    let dry_run = app.post("developer", "/v1/backstage/plans", &form).await.expect(200);
    assert_eq!(preview_of(&dry_run)["source"], "functions", "{dry_run:#}");

    let request = app.open(&change).await;
    assert_eq!(preview_of(&request), preview);
    let body = text(&app.pull(&request)["body"]).to_owned();
    let section = "**In the cloud**\n\n```text\n delete Instance replica\n orphan Subnet archive\n update Instance server\n";
    assert!(
        body.contains(section)
            && body.contains("these parts of ledger shop/books are deleted: Instance replica"),
        "{body}"
    );
    let status =
        agent.call("wait_for_request", &json!({"id": request["id"], "timeoutSeconds": 0})).await;
    assert_eq!(
        status["losses"][0]["untrustedText"],
        "delete Instance replica of ledger shop/books"
    );
}

#[tokio::test]
async fn a_lost_part_needs_a_person_only_where_there_is_data() {
    for (holds_data, auto_merge) in [("\"true\"", Value::Null), ("\"false\"", json!("all"))] {
        let Some(site) =
            Site::start(&[("\"true\"", holds_data)], MERGE_ALL, json!({"replica": true})).await
        else {
            return;
        };
        assert_eq!(plan(&site.app, &update(json!({"size": "large"}))).await["autoMerge"], "all");
        let request = site.app.submit(&update(json!({"replica": false}))).await;
        assert!(each(&request["warnings"], "code").contains(&"deletes_part"));
        assert_eq!(
            (&request["autoMerge"], request["needsReview"] == true),
            (&auto_merge, auto_merge.is_null())
        );
    }
}

#[tokio::test]
async fn a_fatal_result_refuses_and_an_immutable_field_warns() {
    let Some(Site { app, .. }) = &Site::start(&[], "[]", json!({})).await else { return };
    let refused = app
        .post("developer", "/v1/requests", &update(json!({"trouble": "fatal"})))
        .await
        .expect(422);
    assert_eq!(faults(&refused), ["spec function_refused"]);
    assert_eq!(refused["errors"][0]["message"], "a ledger cannot have that, @all");
    assert_eq!(plan(app, &update(json!({"trouble": "fatal"}))).await["errors"], refused["errors"]);

    let planned = plan(app, &update(json!({"engine": "mysql"}))).await;
    assert_eq!(preview_of(&planned)["parts"][0]["fields"][0]["immutable"], true);
    assert_eq!(each(&planned["warnings"], "code"), ["immutable_field"]);
}

#[tokio::test]
async fn policies_read_it_also_in_a_plan_that_asks_for_none() {
    let policies = "
- name: keep-replicas
  match: {actions: [update]}
  when: preview.parts.exists(it, it.action == 'delete' && it.name == 'replica')
  effect: deny
  message: a replica stays
- name: orphans
  when: preview.complete && preview.parts.exists(it, it.action == 'orphan')
  effect: require-approval
  message: it leaves something behind
";
    let Some(Site { app, .. }) =
        &Site::start(&[], policies, json!({"replica": true, "archive": true})).await
    else {
        return;
    };
    let denied =
        app.post("developer", "/v1/plans", &update(json!({"replica": false}))).await.expect(200);
    assert_eq!(faults(&denied), [" policy_denied"]);
    let held = app.submit(&update(json!({"archive": false}))).await;
    assert_eq!(
        (text(&held["phase"]), each(&held["approvals"], "policy")),
        ("awaiting_approval", vec!["orphans"])
    );
    app.until_phase(&app.approve(&held).await, "ready").await;
    let removal = plan(app, &deletion("ledger", "shop", "books")).await;
    assert_eq!(
        (&removal["valid"], &preview_of(&removal)["source"]),
        (&json!(true), &json!("tree"))
    );
}

#[tokio::test]
async fn a_deletion_that_is_new_at_the_merge_voids_the_approval() {
    let Some(site) = Site::start(&[], "[]", json!({"replica": true})).await else { return };
    let app = &site.app;
    let request = app.open(&update(json!({"size": "large"}))).await;
    assert_eq!(lines(preview_of(&request)), ["update replica", RESIZED, "update server", RESIZED]);
    site.drop_large_replicas().await;

    app.approve(&request).await;
    let again = app
        .until(&route(&request, ""), |it| {
            it["revision"] == 2 && it["waitingFor"]["kind"] == "review"
        })
        .await;
    assert_eq!(lines(preview_of(&again)), ["delete replica", "update server", RESIZED]);
    assert!(again["approval"].is_null() && again["needsReview"] == true);
    assert_eq!(each(&again["warnings"], "code"), ["preview_changed", "deletes_part"]);
    assert!(text(&app.pull(&again)["body"]).contains("would now also delete Instance replica"));
    let stale = json!({"digest": request["digest"]});
    app.post("admin", &route(&request, "/approve"), &stale)
        .await
        .expect_problem(409, "stale_digest");
    assert_eq!(app.until_phase(&app.approve(&again).await, "ready").await["revision"], 2);
}

#[tokio::test]
async fn with_no_function_to_ask_nothing_merges_by_itself_or_on_an_earlier_approval() {
    let Some(mut site) = Site::start(&[], "[]", json!({})).await else { return };
    let request = site.app.open(&update(json!({"size": "large"}))).await;
    site.function.stop();
    site.app.approve(&request).await;
    let again = site.app.until(&route(&request, ""), |it| it["revision"] == 2).await;
    assert!(again["approval"].is_null() && preview_of(&again)["failed"] == true);
    site.app.until_phase(&site.app.approve(&again).await, "ready").await;

    let Some(mut site) = Site::start(&[], MERGE_ALL, json!({})).await else { return };
    site.function.stop();
    let request = site.app.submit(&update(json!({"size": "large"}))).await;
    assert_eq!(
        (&request["autoMerge"], each(&request["warnings"], "code")),
        (&Value::Null, vec!["preview_failed"])
    );
}
