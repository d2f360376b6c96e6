//! From a form in a real Backstage to a pull request on real Gitea, by both paths.

use std::process::Command;
use std::time::{Duration, Instant};

use reqwest::Method;
use serde_json::{Value, json};

use super::backend::Site;
use super::{CACHES, FEED};
use crate::servers::gitea::Gitea;
use crate::servers::world::World;
use crate::support::BINARY;
use crate::support::app::{App, Reply, text, with};

fn health(found: &[Value]) -> Option<&str> {
    found.first()?["metadata"]["annotations"]["claimdesk.io/health"].as_str()
}

#[tokio::test(flavor = "multi_thread")]
async fn a_signed_in_user_creates_changes_and_deletes_through_the_module() {
    let Some(site) = Site::reserve() else { return };
    let Some(world) = World::new().await else { return };
    let namespace = &world.namespace;
    let app = App::serve(&[world.config(&world.gitea.url), site.config(namespace)].concat());
    let app = app.ready().await;
    // As docs/backstage.md has it.
    let stitching = json!({"stitchingStrategy": {"pollingInterval": {"milliseconds": 200}}});
    let settings = json!({"claimdesk": {"baseUrl": app.url}, "catalog": stitching});
    let backstage = site.start("module", &[], settings).await;
    let (alice, bob) = (backstage.sign_in("alice").await, backstage.sign_in("bob").await);
    backstage.until(&alice, "kind=api,metadata.name=claimdesk", |it| it.len() == 1).await;

    let (create, cart) =
        (format!("create-{CACHES}"), json!({"name": "cart", "namespace": namespace}));
    let spec = json!({"region": "eu-west-1", "size": "medium", "replicas": 1, "allowedCidrs": []});
    let values = with(
        cart.clone(),
        json!({"owner": "group:default/team-payments", "system": "system:default/shop", "spec": spec}),
    );
    // A rule of the XRD that no form can check.
    let invalid = with(values.clone(), json!({"spec": {"network": {"id": "vpc-0123abcd"}}}));
    let error = backstage.run(&alice, &create, &invalid).await.error.unwrap();
    assert!(
        error.starts_with("spec.network: give either name, or both id and subnetIds"),
        "{error}"
    );
    let error = backstage.run(&bob, &create, &values).await.error.unwrap();
    assert_eq!(error, format!("bob may not request {CACHES} in the namespace {namespace}"));
    assert!(world.gitea.pulls().await.is_empty());

    let task = backstage.run(&alice, &create, &values).await;
    let request = app.read(&task.request()).await;
    assert_eq!(request["requester"], "alice");
    assert_eq!(request["changes"][0]["owner"], "payments");
    assert_eq!(
        request["changes"][0]["manifest"]["spec"],
        json!({"region": "eu-west-1", "size": "medium"})
    );
    let pull = world.gitea.on_pull(&request, Method::GET, "", Value::Null).await.expect(200);
    assert_eq!(task.link("Pull request"), pull["html_url"].as_str());
    let live = format!("{}/requests/{}", app.url, text(&request["id"]));
    assert_eq!(task.link("Follow the request"), Some(live.as_str()));
    let commits = world.gitea.on_pull(&request, Method::GET, "/commits", Value::Null).await;
    assert_eq!(commits.expect(200)[0]["commit"]["author"]["name"], "alice");

    // The task's id is the key, and she is the same caller with her own token.
    let again = app.call(&alice, Method::POST, "/v1/backstage/requests");
    let again = again
        .header("idempotency-key", &task.id)
        .json(&json!({"product": CACHES, "values": values}));
    assert_eq!(Reply::to(again).await.expect(202)["request"]["id"], request["id"]);

    let filter =
        format!("metadata.annotations.claimdesk.io/resource=test/{CACHES}/{namespace}/cart");
    world.gitea.merge(&request, "squash").await;
    backstage.until(&alice, &filter, |it| health(it) == Some("missing")).await;
    let path = world.sync().await.remove(0);
    world.reconcile(&path).await;
    backstage.until(&alice, &filter, |it| health(it) == Some("progressing")).await;
    assert!(world.reconcile(&path).await);
    let became_ready = Instant::now();
    app.until("/v1/resources?health=ready", |it| it["items"].to_string().contains(namespace)).await;
    let ours = became_ready.elapsed();
    let entity = backstage.until(&alice, &filter, |it| health(it) == Some("ready")).await.remove(0);
    let took = became_ready.elapsed();
    println!("after the condition, Claimdesk said ready in {ours:?} and Backstage in {took:?}");
    assert!(took < Duration::from_secs(5), "{took:?}");
    let relations = entity["relations"].as_array().unwrap().iter();
    let mut relations: Vec<_> =
        relations.map(|it| [text(&it["type"]), text(&it["targetRef"])]).collect();
    relations.sort_unstable();
    assert_eq!(
        relations,
        [["ownedBy", "group:default/team-payments"], ["partOf", "system:default/shop"]]
    );

    let more = with(cart.clone(), json!({"spec": {"replicas": 3, "allowedCidrs": []}}));
    let task = backstage.run(&alice, &format!("change-{CACHES}"), &more).await;
    let change = app.read(&task.request()).await;
    let expected =
        with(request["changes"][0]["manifest"].clone(), json!({"spec": {"replicas": 3}}));
    assert_eq!(change["changes"][0]["manifest"], expected);
    world.gitea.merge(&change, "squash").await;
    world.sync_and_reconcile().await;
    app.until_phase(&change, "ready").await;

    let (delete, confirmed) = (format!("delete-{CACHES}"), with(cart, json!({"confirm": "cart"})));
    assert!(
        backstage.run(&bob, &delete, &confirmed).await.error.unwrap().starts_with("bob may not")
    );
    let deletion = app.read(&backstage.run(&alice, &delete, &confirmed).await.request()).await;
    world.gitea.merge(&deletion, "squash").await;
    world.delete(&path).await;
    app.until_phase(&deletion, "deleted").await;
    backstage.until(&alice, &filter, <[_]>::is_empty).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn the_open_feed_and_exported_files_work_with_none_of_our_code() {
    let Some(site) = Site::reserve() else { return };
    let Some(gitea) = Gitea::fresh().await else { return };
    let folder = tempfile::tempdir().unwrap();
    let open = "backstage.open_feed = ['Template', 'Resource']\n".to_owned();
    let config = [open, gitea.config(&gitea.url, folder.path()), site.config("payments")];
    let app = App::serve(&config.concat()).ready().await;
    let exported = folder.path().join("templates");
    let export = ["templates", "--via", "proxy", "--control-plane", "sandbox"];
    assert!(Command::new(BINARY).args(export).arg(&exported).output().unwrap().status.success());

    let rules = json!([{"allow": ["Template", "Resource", "Location"]}]);
    let locations = [
        json!({"type": "url", "target": format!("{}{FEED}?via=proxy", app.url), "rules": rules}),
        json!({"type": "file", "target": exported.join("catalog-info.yaml"), "rules": rules}),
    ];
    let endpoint =
        json!({"target": app.url, "credentials": "forward", "allowedHeaders": ["Idempotency-Key"]});
    let settings = json!({
        "backend": {"reading": {"allow": [{"host": app.url.trim_start_matches("http://")}]}},
        "catalog": {"processingInterval": {"seconds": 5}},
        "proxy": {"endpoints": {"/claimdesk": endpoint}},
    });
    let backstage = site.start("proxy", &locations, settings).await;
    let (alice, bob) = (backstage.sign_in("alice").await, backstage.sign_in("bob").await);

    let create = format!("create-{CACHES}");
    let values = json!({"name": "cart", "namespace": "payments", "spec": {"region": "eu-west-1", "size": "small"}});
    let refused = backstage.run(&bob, &create, &values).await;
    assert!(refused.error.is_some() && refused.log.contains("bob may not request"), "{refused:?}");
    let audited = app.get("admin", "/v1/audit?action=submit&outcome=refused&principal=bob").await;
    assert_eq!(audited.expect(200)["total"], 1);

    let task = backstage.run(&alice, &create, &values).await;
    let request = app.read(&task.request()).await;
    assert_eq!(request["requester"], "alice");
    assert_eq!(request["changes"][0]["manifest"]["spec"], json!({"region": "eu-west-1"}));
    assert_eq!(task.link("Pull request"), gitea.pulls().await[0]["html_url"].as_str());
    let again = app.call(&alice, Method::POST, "/v1/backstage/requests");
    let again = again
        .header("idempotency-key", &task.id)
        .json(&json!({"product": CACHES, "values": values}));
    assert_eq!(Reply::to(again).await.expect(202)["request"]["id"], request["id"]);

    let other = with(values, json!({"name": "from-a-file"}));
    let task = backstage.run(&alice, &format!("{create}_sandbox"), &other).await;
    assert_eq!(app.read(&task.request()).await["changes"][0]["name"], "from-a-file");

    gitea.merge(&request, "merge").await;
    backstage.until(&alice, "kind=resource", |it| health(it) == Some("ready")).await;
}
