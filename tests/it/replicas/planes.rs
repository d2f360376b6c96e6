//! Two control planes and two repositories in one installation.

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::servers::gateway::{Fault, Gateway};
use crate::servers::gitea::Gitea;
use crate::servers::world::World;
use crate::support::app::{App, cache, each, text, with};
use crate::support::bed::Bed;
use crate::support::events::Listener;
use crate::support::eventually;

/// `test` is the plane of the first world, and `prod` that of the second.
fn config(test: &World, prod: &World) -> String {
    format!(
        "default_control_plane = 'test'
         {}
         [control_planes.prod]
         kubeconfig = {:?}
         [repositories.prod]
         forge = 'gitea'
         url = '{}/{}.git'
         token = {{ file = {:?} }}
         poll_seconds = 2
         [[placements]]
         repository = 'claims'
         [[placements]]
         control_plane = 'prod'
         repository = 'prod'",
        test.config(&test.gitea.url),
        prod.secret("kubeconfig"),
        prod.gitea.url,
        prod.gitea.repository,
        prod.secret("gitea-token"),
    )
}

async fn merged(app: &App, body: &Value) -> Value {
    app.until_phase(&app.approve(&app.submit(body).await).await, "syncing").await
}

#[tokio::test(flavor = "multi_thread")]
async fn one_name_lives_on_two_planes_and_either_works_while_the_other_is_down() {
    let Some(bed) = Bed::own() else { return };
    let (test, prod) = (World::new().await.unwrap(), World::on(&bed).await);
    let namespace = &test.namespace;
    prod.cluster.ensure_namespace(namespace).await;
    let on_prod = |name| {
        with(cache(namespace, name), json!({"controlPlane": "prod", "spec": {"replicas": 3}}))
    };
    let mut app = App::serve(&config(&test, &prod)).ready().await;
    let prod_list = format!("/v1/resources?controlPlane=prod&namespace={namespace}");
    app.until(&prod_list, |it| it["total"] == 0).await;

    let bodies = [cache(namespace, "cart"), on_prod("cart")];
    let (small, large) = tokio::join!(merged(&app, &bodies[0]), merged(&app, &bodies[1]));
    for (world, request) in [(&test, &small), (&prod, &large)] {
        let file = &request["files"][0];
        assert_eq!(world.gitea.clone().files("main")[text(&file["path"])], file["content"]);
    }
    prod.sync_and_reconcile().await;
    app.until_phase(&large, "ready").await;
    let list = format!("/v1/resources?namespace={namespace}");
    let both = app.get("developer", &list).await.expect(200);
    assert_eq!(each(&both["items"], "controlPlane"), ["prod", "test"]);
    assert_eq!(each(&both["items"], "health"), ["ready", "missing"]);
    assert_eq!(app.read(&small).await["phase"], "syncing");

    bed.stop("gitea");
    bed.stop("kube-apiserver");
    let both = app.until(&list, |it| it["items"][0]["stale"].is_string()).await;
    assert!(both["items"][1]["stale"].is_null(), "{both:#}");
    let held = app.submit(&on_prod("later")).await;
    assert!(each(&held["warnings"], "code").contains(&"stale_view"), "{held:#}");
    app.until_waiting(&held, "retry").await;
    app.get("", "/readyz").await.expect(200);
    let mut listener = Listener::open(&app, "developer", "controlPlane=test", None).await;
    test.sync_and_reconcile().await;
    listener.until(|it| it["request"] == small["id"] && it["phase"] == "ready").await;

    // A replica that has never seen the other plane.
    assert!(app.terminate());
    app.restart();
    let app = app.ready().await;
    app.get("developer", &prod_list).await.expect_problem(503, "unavailable");
    app.post("developer", "/v1/requests", &on_prod("other"))
        .await
        .expect_problem(503, "unavailable");
    let mut listener = Listener::open(&app, "developer", "", None).await;
    let other = merged(&app, &cache(namespace, "other")).await;
    test.sync_and_reconcile().await;
    app.until_phase(&other, "ready").await;
    let events =
        listener.until(|it| it["resource"]["name"] == "other" && it["health"] == "ready").await;
    // What cannot be seen is not told to be gone.
    assert!(events.iter().all(|it| it.data["resource"]["controlPlane"] != "prod"), "{events:#?}");
    assert_eq!(
        each(&app.get("developer", &list).await.expect(200)["items"], "controlPlane"),
        ["test"; 2]
    );

    bed.restart("kube-apiserver");
    bed.restart("gitea");
    app.until_phase(&held, "in_review").await;
    app.until(&prod_list, |it| it["items"][0]["health"] == "ready").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn steps_that_wait_on_a_silent_forge_leave_room_for_the_other_repository() {
    const QUEUED: usize = 32;
    let Some(gitea) = Gitea::fresh().await else { return };
    let ((gateway, url), secrets) = (Gateway::start(&gitea.url).await, TempDir::new().unwrap());
    let placements = "[repositories.local]\nforge = 'builtin'
        [[placements]]\nnamespaces = ['search']\nrepository = 'local'
        [[placements]]\nrepository = 'claims'";
    let app = App::serve(&(gitea.config(&url, secrets.path()) + placements)).ready().await;
    gateway.spoil(|_| Fault::HangBefore);
    eventually("a fetch to hang", async || gateway.take_hanging().pop().ok_or_else(String::new))
        .await;

    for n in 0..QUEUED {
        app.submit(&cache("payments", &format!("cache-{n}"))).await;
    }
    app.provision(&cache("search", "index")).await;
    // In one queue, it would have come after most of them had waited out a timeout.
    let queued = app.get("admin", "/v1/requests?phase=queued").await.expect(200);
    let tried =
        queued["items"].as_array().unwrap().iter().filter(|it| it["waitingFor"]["kind"] == "retry");
    assert!(queued["total"] == QUEUED && tried.count() <= QUEUED / 2, "{queued:#}");
}
