//! Small or permitted bodies that ask for much work.

use futures::future::join_all;
use reqwest::Method;
use serde_json::{Value, json};

use super::site::{Site, blob, post};
use crate::support::app::{Reply, faults, text, with};
use crate::support::eventually;

/// Sends a spec by each way there is, and gives the replies.
async fn by_every_interface(site: &Site, spec: &Value) -> Vec<Reply> {
    let app = &site.app;
    let open = app.post("heavy", "/v1/requests", &blob("open", json!({}))).await.expect(202);
    let body = blob("large", spec.clone());
    let form =
        json!({"product": "blob", "values": {"namespace": "payments", "name": "a", "spec": spec}});
    let manifest = format!(
        "apiVersion: test.example.com/v1\nkind: Blob\n\
         metadata: {{name: a, namespace: payments}}\nspec: {spec}\n"
    );
    // YAML wants a key of over 1,024 characters announced.
    let manifest = manifest.replace("{\"kkk", "{? \"kkk");
    let call = |method, path: &str| app.call("heavy", method, path);
    let calls = [
        call(Method::POST, "/v1/plans").json(&body),
        call(Method::POST, "/v1/requests").json(&body),
        call(Method::POST, "/v1/plans").header("content-type", "application/yaml").body(manifest),
        call(Method::PATCH, &format!("/v1/requests/{}", text(&open["id"])))
            .json(&json!({"spec": spec})),
        call(Method::POST, "/v1/backstage/plans").json(&form),
        plan_by_mcp(site, &body),
    ];
    join_all(calls.map(Reply::to)).await
}

fn plan_by_mcp(site: &Site, body: &Value) -> reqwest::RequestBuilder {
    let params = json!({"name": "plan_request", "arguments": body});
    (site.app.call("heavy", Method::POST, "/mcp"))
        .header("accept", "application/json, text/event-stream")
        .json(&json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}))
}

fn update(name: &str, patch: Vec<Value>) -> Value {
    json!({"action": "update", "product": "blob", "namespace": "payments", "name": name,
        "patch": patch})
}

/// Makes `spec.data.list` 2^times values.
fn doublings(times: usize) -> Vec<Value> {
    vec![json!({"op": "copy", "from": "/spec/data/list", "path": "/spec/data/list/-"}); times]
}

#[tokio::test(flavor = "multi_thread")]
async fn many_faults_under_a_long_key_are_refused_before_they_are_made() {
    let site = Site::start().await;
    let spec = json!({"data": {"k".repeat(500_000): vec!["\u{1}"; 30_000]}});
    for reply in site.outlast(by_every_interface(&site, &spec)).await {
        let problem = reply.expect_problem(400, "too_complex");
        assert!(text(&problem["detail"]).contains("4096 bytes"), "{problem}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn faults_are_collected_up_to_a_cap() {
    let site = Site::start().await;
    let faulty = |name| blob(name, json!({"data": {"list": vec!["\u{1}"; 20_000]}}));
    let body = json!({"changes": [faulty("a"), faulty("b"), blob("sound", json!({}))]});
    let plan = site.outlast(site.app.post("heavy", "/v1/plans", &body)).await.expect(200);
    assert_eq!((&plan["valid"], faults(&plan).len()), (&json!(false), 500));
    assert_eq!(plan["changes"], json!([]), "it went on after the cap");
}

#[tokio::test(flavor = "multi_thread")]
async fn half_a_million_numbers_are_refused() {
    let site = Site::start().await;
    let spec = json!({"data": {"list": vec![0; 500_000]}});
    for reply in site.outlast(by_every_interface(&site, &spec)).await {
        let problem = reply.expect_problem(400, "too_complex");
        assert!(text(&problem["detail"]).contains("50000 values"), "{problem}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn the_largest_plans_are_made_however_many_come_at_once() {
    let site = Site::start().await;
    let body = blob("large", json!({"data": {"list": vec![0; 49_900]}}));
    let plan =
        async |_| site.app.post("heavy", "/v1/plans", &body).await.expect(200)["valid"] == true;
    assert_eq!(site.outlast(join_all((0..28).map(plan))).await, [true; 28]);
}

#[tokio::test(flavor = "multi_thread")]
async fn the_patches_of_a_request_share_one_budget() {
    let site = Site::start().await;
    for name in ["a", "b"] {
        site.commit(name, json!({"data": {"list": []}})).await;
    }
    let plan = async |body: Value| site.app.post("heavy", "/v1/plans", &body).await.expect(200);
    site.outlast(async {
        let tests = vec![json!({"op": "test", "path": "/kind", "value": "Blob"}); 82];
        let bomb = update("a", [doublings(17), tests].concat());
        assert_eq!(faults(&plan(bomb.clone()).await), ["patch[15] patch_failed"]);
        let told = Reply::to(plan_by_mcp(&site, &bomb)).await.expect(200).to_string();
        assert!(told.contains("patch_failed"), "{told}");

        // What a patch takes out again has cost as much.
        let emptied = vec![json!({"op": "replace", "path": "/spec/data/list", "value": [1]})];
        let changes = ["a", "b"].map(|it| update(it, [doublings(15), emptied.clone()].concat()));
        assert_eq!(plan(changes[0].clone()).await["valid"], true);
        let both = plan(json!({"changes": changes})).await;
        assert_eq!(faults(&both), ["changes[1].patch[14] patch_failed"]);
    })
    .await;
}

#[tokio::test(flavor = "multi_thread")]
async fn what_a_small_body_expands_to_is_limited_too() {
    let site = Site::start().await;
    let numbers = |count| json!({"data": {"list": vec![0; count]}});
    for name in ["a", "b", "c"] {
        site.commit(name, numbers(30_000)).await;
    }
    let refusal =
        async |path, body: Value| faults(&site.app.post("heavy", path, &body).await.expect(200));
    site.outlast(async {
        let defaults = blob("new", json!({"pools": vec![json!({}); 40_000]}));
        assert_eq!(refusal("/v1/plans", defaults).await, [" too_complex"]);

        let regions = json!({"regions": Vec::from_iter((0..100).map(|n| format!("r{n}")))});
        let everywhere = with(blob("new", numbers(4000)), regions);
        assert_eq!(refusal("/v1/plans", everywhere).await, [" too_complex"]);

        let label = |name| with(update(name, vec![]), json!({"labels": {"a": "b"}}));
        let changes = json!({"changes": (["a", "b", "c"].map(label))});
        assert_eq!(refusal("/v1/plans", changes).await, ["changes[2] too_complex"]);

        let more = json!({"spec": {"data": {"more": vec![0; 30_000]}}});
        assert_eq!(refusal("/v1/plans", with(update("a", vec![]), more)).await, [" too_complex"]);

        let aliases = (0..13).map(|n| format!("k{}: &k{} [*k{n}, *k{n}]\n", n + 1, n + 1));
        let aliases = format!("k0: &k0 x\n{}", aliases.collect::<String>());
        let form = |action, values| {
            let values = with(json!({"namespace": "payments", "name": "a"}), values);
            json!({"action": action, "product": "blob", "values": values})
        };
        let texts = form("create", json!({"spec": {"texts": vec![aliases; 2000]}}));
        assert_eq!(refusal("/v1/backstage/plans", texts).await, ["spec.texts[1] too_complex"]);
        let path = format!("spec.data{}", ".a".repeat(400_000));
        let deep = form("update", json!({"remove": [path]}));
        assert_eq!(refusal("/v1/backstage/plans", deep).await, ["remove too_complex"]);

        // Each item of a list would get a copy of its type.
        let list = json!({"apiVersion": "v".repeat(800_000), "kind": "BlobList",
            "items": vec![json!({}); 40_000]});
        assert_eq!(refusal("/v1/plans", list).await, [" too_many_changes"]);
    })
    .await;
}

#[tokio::test(flavor = "multi_thread")]
async fn work_ends_when_its_caller_leaves() {
    let site = Site::start().await;
    // Millions of CEL steps for each change: far more work than a call has time for.
    let costly = |n| blob(&format!("b{n}"), json!({"pairs": vec![vec![0; 30]; 15]}));
    let body = json!({"changes": Vec::from_iter((0..100).map(costly))}).to_string();
    let call = post("heavy", "/v1/plans", body.len()) + &body;
    let before = site.cpu_time();
    let leaving = join_all((0..4).map(|_| site.send(&call))).await;
    eventually("the plans to be under way", async || {
        (site.cpu_time() - before > 200).then_some(()).ok_or_else(String::new)
    })
    .await;
    site.outlast(async {}).await;

    drop(leaving);
    // It needs one of the caller's four turns, which those plans have until they end.
    let next = blob("next", json!({}));
    assert_eq!(
        site.outlast(site.app.post("heavy", "/v1/plans", &next)).await.expect(200)["valid"],
        true
    );
}
