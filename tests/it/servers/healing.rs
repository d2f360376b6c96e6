//! Self-healing on the real API server, Gitea and PostgreSQL. The test plays the GitOps tool,
//! Crossplane and the cloud, and approves nothing but the first request.

use reqwest::Method;
use serde_json::{Value, json};
use tempfile::NamedTempFile;

use super::world::{World, open_crd};
use crate::support::app::{App, cache, each, playbooks, playbooks_grant, route, text, with};
use crate::support::eventually;

const ASKED: [&str; 2] = ["subnet-0000000a", "subnet-0000000b"];
const FALLBACKS: [&str; 3] = ["subnet-000000f1", "subnet-000000f2", "subnet-000000f3"];

struct Scene {
    world: World,
    app: App,
    request: Value,
    /// The subnets that the cloud has.
    subnets: &'static [&'static str],
    _playbook: NamedTempFile,
}

impl Scene {
    async fn start(subnets: &'static [&'static str]) -> Option<Self> {
        let world = World::new().await?;
        let crd = open_crd(&leaf_group(&world), "SubnetGroup", "subnetgroups");
        world.cluster.install(&with(crd, json!({"spec": {"scope": "Namespaced"}}))).await;
        world.let_service_read(&leaf_group(&world), "*").await;

        let (_playbook, key) = playbooks(&format!(
            "name: fallback-subnet\nmode: auto-merge\ncoolDownSeconds: 3\nfix: {{replace: {{with: {FALLBACKS:?}}}}}"
        ));
        // A subnet that is not found might yet be made.
        let key = format!("status.passing_seconds = 1\n{key}");
        let config = [key, world.config(&world.gitea.url), playbooks_grant(&world.namespace)];
        let app = App::serve(&config.concat()).ready().await;
        let network = json!({"spec": {"network": {"id": "vpc-0123abcd", "subnetIds": ASKED}}});
        let request =
            app.approve(&app.submit(&with(cache(&world.namespace, "cart"), network)).await).await;
        Some(Self { world, app, request, subnets, _playbook })
    }

    /// One round of applying what is in Git. The root never says anything but that all is well.
    async fn play(&self) {
        let Self { world, .. } = self;
        let api_version = format!("{}/v1", leaf_group(world));
        let leaf =
            json!({"apiVersion": api_version, "kind": "SubnetGroup", "name": "cart-subnets"});
        let leaf_path =
            format!("/apis/{api_version}/namespaces/{}/subnetgroups/cart-subnets", world.namespace);
        for manifest in
            world.gitea.clone().files("main").into_values().filter(|it| it.contains("ValkeyCache"))
        {
            let mut root: Value = serde_saphyr::from_str(&manifest).unwrap();
            root["spec"]["crossplane"] = json!({"resourceRefs": [leaf]});
            let wanted = json!({"subnetIds": root["spec"]["network"]["subnetIds"]});
            let missing = wanted["subnetIds"]
                .as_array()
                .unwrap()
                .iter()
                .map(text)
                .find(|it| !self.subnets.contains(it));
            let error = missing.map(|it| {
                format!("create failed: SubnetNotFound: The subnet ID '{it}' does not exist")
            });

            let head = json!({"apiVersion": api_version, "kind": "SubnetGroup"});
            world
                .cluster
                .apply(&leaf_path, &with(head.clone(), json!({"spec": {"forProvider": wanted}})))
                .await;
            let status = if error.is_some() { "False" } else { "True" };
            let conditions = json!([{"type": "Synced", "status": status, "message": error.unwrap_or_default()}, {"type": "Ready", "status": status}]);
            world
                .cluster
                .apply(
                    &format!("{leaf_path}/status"),
                    &with(head, json!({"status": {"conditions": conditions}})),
                )
                .await;
            let path = world.apply(&root.to_string()).await;
            while world.reconcile(&path).await {}
        }
    }

    async fn play_until(&self, path: &str, test: impl Fn(&Value) -> bool) -> Value {
        eventually(path, async || {
            self.play().await;
            let seen = self.app.get("admin", path).await.body;
            if test(&seen) { Ok(seen) } else { Err(format!("{seen:#}")) }
        })
        .await
    }

    fn resource(&self) -> String {
        format!("/v1/resources/valkeycache/{}/cart", self.world.namespace)
    }
}

fn leaf_group(world: &World) -> String {
    format!("cloud.{}.example.com", world.namespace)
}

#[tokio::test(flavor = "multi_thread")]
async fn a_missing_subnet_on_a_leaf_is_diagnosed_fixed_merged_and_ready_with_nobody_involved() {
    let Some(scene) = Scene::start(&[ASKED[0], FALLBACKS[0]]).await else { return };
    let first =
        scene.play_until(&route(&scene.request, ""), |it| it["phase"] == "superseded").await;
    assert!(first["timeline"].to_string().contains(ASKED[1]), "{first:#}");

    let fix = json!({"id": first["supersededBy"][0]});
    let fix = scene.play_until(&route(&fix, ""), |it| it["phase"] == "ready").await;
    assert_eq!([&fix["requester"], &fix["approval"]["by"]], ["playbook:fallback-subnet"; 2]);
    assert_eq!(
        fix["changes"][0]["manifest"]["spec"]["network"]["subnetIds"],
        json!([ASKED[0], FALLBACKS[0]])
    );
    let pull = scene.world.gitea.on_pull(&fix, Method::GET, "", Value::Null).await.expect(200);
    let evidence = "SubnetGroup/cart-subnets says: create failed: SubnetNotFound";
    assert!(pull["merged"] == true && text(&pull["body"]).contains(evidence), "{pull:#}");
    assert_eq!(scene.app.get("admin", &scene.resource()).await.body["health"], "ready");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_fix_that_does_not_help_stops_at_its_limit_across_restarts() {
    let Some(mut scene) = Scene::start(&[ASKED[0]]).await else { return };
    let resource = scene.resource();
    scene.play_until(&resource, |it| it["diagnosis"]["fix"]["attempts"][0].is_string()).await;
    assert!(scene.app.terminate());
    scene.app.restart();

    let has_stopped =
        |it: &Value| it["diagnosis"]["fix"]["stopped"].to_string().contains("limit of 2");
    let fix = scene.play_until(&resource, has_stopped).await["diagnosis"]["fix"].take();
    // A third is left for a person to judge.
    assert!(fix["request"].to_string().contains(FALLBACKS[2]), "{fix:#}");
    let last = route(&json!({"id": fix["attempts"][1]}), "");
    scene.app.restart();
    scene.app.until(&last, |it| has_stopped(it) && it["waitingFor"]["needsPerson"] == true).await;
    let requests = scene.app.get("admin", "/v1/requests").await.expect(200);
    assert_eq!(each(&requests["items"], "phase"), ["provisioning", "superseded", "superseded"]);
}
