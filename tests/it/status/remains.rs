//! What a plan makes of the cloud resources behind a resource that is to be deleted.

use serde_json::{Value, json};

use super::stage::{It, Stage};
use crate::support::app::{App, deletion, each};
use crate::support::eventually;

async fn provide(stage: &Stage, part: It, external_name: &str, policy: &str) {
    let annotations = json!({"crossplane.io/external-name": external_name});
    let fields =
        json!({"metadata": {"annotations": annotations}, "spec": {"deletionPolicy": policy}});
    stage.write("composition", part, fields).await;
    stage.provide(part, json!({})).await;
}

/// The plan for deleting these Stores, once it has this many errors.
async fn plan(stage: &Stage, app: &App, stores: &[&str], errors: usize) -> Value {
    let changes = stores.iter().map(|it| deletion("store", &stage.world.namespace, it));
    let body = json!({"changes": changes.collect::<Value>()});
    eventually("the plan", async || {
        let plan = app.post("developer", "/v1/plans", &body).await.expect(200);
        if each(&plan["errors"], "code").len() == errors {
            Ok(plan)
        } else {
            Err(format!("{plan:#}"))
        }
    })
    .await
}

/// The service may read no Usages here, and warns of that too.
fn risks(plan: &Value) -> Vec<&str> {
    each(&plan["warnings"], "code").into_iter().filter(|it| *it != "stale_view").collect()
}

#[tokio::test(flavor = "multi_thread")]
async fn orphaned_parts_are_named_and_what_another_resource_manages_is_not_deleted() {
    let Some(stage) = Stage::with(&["Store", "Instance"]).await else { return };
    let app = stage.serve("").await;
    let namespace = &stage.world.namespace;
    for (name, external_name) in [("a", "orders"), ("b", "other"), ("c", "third")] {
        provide(&stage, It("Instance", name), external_name, "Delete").await;
        stage.provision(&app, It("Store", name), &[It("Instance", name)]).await;
    }
    let alone = plan(&stage, &app, &["a"], 0).await;
    assert_eq!(risks(&alone), ["deletes_data"]);

    provide(&stage, It("Instance", "b"), "orders", "Delete").await;
    let refused = plan(&stage, &app, &["a"], 1).await;
    assert_eq!(
        each(&refused["errors"], "message"),
        [format!(
            "store {namespace}/a is in use by store {namespace}/b: both manage orders, which the \
             deletion would destroy"
        )]
    );
    let refusal = app.post("developer", "/v1/requests", &deletion("store", namespace, "b")).await;
    refusal.expect_problem(409, "in_use");
    plan(&stage, &app, &["a", "b"], 0).await;
    provide(&stage, It("Instance", "c"), "orders", "Delete").await;
    plan(&stage, &app, &["a", "b"], 2).await;

    provide(&stage, It("Instance", "a"), "orders", "Orphan").await;
    let orphaning = plan(&stage, &app, &["a"], 0).await;
    assert_eq!(risks(&orphaning), ["deletes_data", "left_behind"]);
    assert_eq!(
        orphaning["warnings"][1]["message"],
        format!(
            "by their policy, these parts of store {namespace}/a stay in the cloud: Instance/a (orders)"
        )
    );
}
