//! Deliveries as a real API server shows them, under stand-in CRDs. No controller acts on them.
//!
//! Other tests' services see these objects too, and pass over them by their repository.

use serde_json::{Value, json};

use super::objects::{TOOLS, apply, object, repository_url, serve_with_deliveries, stand_in};
use crate::servers::world::World;
use crate::support::app::{App, cache, each, faults, text, with};
use crate::support::eventually;

const HERE: &str = "https://kubernetes.default.svc";
const PLACEMENT: &str = "[[placements]]\npath = 'tenants/{namespace}/{kind}-{name}.yaml'\n";

struct Stage {
    world: World,
    app: App,
}

#[tokio::test(flavor = "multi_thread")]
async fn deliveries_are_taken_from_the_control_plane() {
    let Some(world) = World::new().await else { return };
    for kind in TOOLS.into_iter().chain(["ApplicationSet"]) {
        world.cluster.install(&stand_in(&world, kind)).await;
    }
    let app = serve_with_deliveries(&world, PLACEMENT).await;

    let stage = Stage { world, app };
    stage.follow_a_kustomization().await;
    stage.create_in_missing_namespaces().await;
    stage.share_a_file_with_another_cluster().await;
}

impl Stage {
    async fn follow_a_kustomization(&self) {
        let Self { world, app } = self;
        let source = json!({"spec": {"url": repository_url(world), "ref": {"branch": "main"}}});
        let source = object(world, "GitRepository", "shop", source);
        let kustomization = |target| {
            let spec = json!({
                "sourceRef": {"kind": "GitRepository", "name": "shop"}, "path": "./storefront",
                "targetNamespace": self.namespace(target),
                "postBuild": {"substituteFrom": [{"kind": "ConfigMap", "name": "shop"}]},
            });
            object(world, "Kustomization", "shop", json!({"spec": spec}))
        };
        let settings = |size| object(world, "ConfigMap", "shop", json!({"data": {"size": size}}));
        let by_hand = [source.clone(), kustomization("written"), settings("small")];
        let commit = self
            .commit(&[
                ("bootstrap/shop.yaml", &by_hand.map(|it| it.to_string()).join("\n---\n")),
                ("storefront/basket.yaml", &manifest("basket", "${size}")),
            ])
            .await;
        let delivery = format!("Kustomization {}/shop", world.namespace);
        let until_basket_is = async |namespace, size: &str, origin: &str| {
            let route = format!("/v1/resources/valkeycache/{}/basket", self.namespace(namespace));
            let basket = app.until(&route, |it| it["manifest"]["spec"]["size"] == size).await;
            assert_eq!(basket["git"]["delivery"], delivery);
            assert_eq!(self.namespaces_of("basket").await, [self.namespace(namespace)]);
            let branch = &app.get("admin", "/v1/repositories").await.expect(200)["items"][0];
            assert_eq!(each(&branch["deliveries"], "origin"), [origin]);
            assert_eq!(branch["commit"], commit);
        };
        until_basket_is("written", "small", "branch").await;

        for it in [source, settings("medium"), kustomization("applied")] {
            apply(world, &it).await;
        }
        until_basket_is("applied", "medium", "control_plane").await;
        apply(world, &kustomization("moved")).await;
        until_basket_is("moved", "medium", "control_plane").await;
        apply(world, &settings("large")).await;
        until_basket_is("moved", "large", "control_plane").await;
    }

    async fn create_in_missing_namespaces(&self) {
        let world = &self.world;
        let creating = json!({"syncPolicy": {"syncOptions": ["CreateNamespace=true"]}});
        let [open, closed, new] = ["open", "closed", "new"].map(|it| self.namespace(it));
        for (namespace, more) in [(&open, creating.clone()), (&closed, json!({}))] {
            let folder = format!("tenants/{namespace}");
            self.commit(&[(&format!("{folder}/.gitkeep"), "")]).await;
            self.add_application(namespace, with(self.spec(&folder, HERE, namespace), more)).await;
        }
        let request = self.app.submit(&cache(&open, "queue")).await;
        let delivery = format!("Application {}/{open}", world.namespace);
        assert_eq!(request["changes"][0]["delivery"], delivery);
        for namespace in [&closed, &new] {
            let plan = self.plan(&cache(namespace, "queue")).await;
            assert_eq!(faults(&plan), ["namespace namespace_missing"]);
        }

        // Its folder comes with the request, so there is no such Application yet.
        let git =
            json!({"repoURL": repository_url(world), "directories": [{"path": "tenants/*-new"}]});
        let template = json!({
            "metadata": {"name": "{{path.basename}}"},
            "spec": with(self.spec("{{path}}", HERE, "{{path.basename}}"), creating),
        });
        let spec = json!({"generators": [{"git": git}], "template": template});
        apply(world, &object(world, "ApplicationSet", "tenants", json!({"spec": spec}))).await;
        eventually("the ApplicationSet to count", async || {
            let plan = self.plan(&cache(&new, "queue")).await;
            if plan["valid"] == true { Ok(()) } else { Err(plan.to_string()) }
        })
        .await;
        let request = self.app.submit(&cache(&new, "queue")).await;
        let delivery = format!("Application {}/{new}", world.namespace);
        assert_eq!(request["changes"][0]["delivery"], delivery);
        let plan = self.plan(&cache(&closed, "queue")).await;
        assert_eq!(faults(&plan), ["namespace namespace_missing"]);
    }

    async fn share_a_file_with_another_cluster(&self) {
        let own = &self.world.namespace;
        self.commit(&[("everywhere/tariffs.yaml", &manifest("tariffs", "small"))]).await;
        self.add_application("here", self.spec("everywhere", HERE, own)).await;
        let update = json!({"action": "update", "spec": {"size": "large"}});
        let update = with(cache(own, "tariffs"), update);
        let plan = self.plan(&update).await;
        assert_eq!(each(&plan["files"], "path"), ["everywhere/tariffs.yaml"], "{plan:#}");
        assert_eq!(plan["valid"], true);

        let spec = self.spec("everywhere", "https://edge.example.com", &self.namespace("edge"));
        assert_eq!(self.add_application("edge", spec).await["origin"], "other_cluster");
        assert_eq!(self.namespaces_of("tariffs").await, [own.as_str()]);
        self.app
            .post("developer", "/v1/requests", &update)
            .await
            .expect_problem(409, "affects_others");
    }

    fn spec(&self, folder: &str, server: &str, namespace: &str) -> Value {
        json!({
            "source": {"repoURL": repository_url(&self.world), "path": folder},
            "destination": {"server": server, "namespace": namespace},
        })
    }

    /// Gives its delivery, once the service lists that.
    async fn add_application(&self, name: &str, spec: Value) -> Value {
        let world = &self.world;
        apply(world, &object(world, "Application", name, json!({"spec": spec}))).await;
        let name = format!("Application {}/{name}", world.namespace);
        let find = |page: &Value| {
            page["items"][0]["deliveries"].as_array()?.iter().find(|it| it["name"] == name).cloned()
        };
        find(&self.app.until("/v1/repositories", |it| find(it).is_some()).await).unwrap()
    }

    async fn commit(&self, files: &[(&str, &str)]) -> String {
        let repo = self.world.gitea.clone();
        repo.write("main", files);
        let tip = repo.tip("main").id().to_string();
        self.app.until("/v1/repositories", |it| it["items"][0]["commit"] == tip).await;
        tip
    }

    async fn plan(&self, body: &Value) -> Value {
        self.app.post("developer", "/v1/plans", body).await.expect(200)
    }

    /// Where Git has a resource of this name.
    async fn namespaces_of(&self, name: &str) -> Vec<String> {
        let page = self.app.get("admin", &format!("/v1/resources?q={name}")).await.expect(200);
        let in_git = page["items"].as_array().unwrap().iter().filter(|it| it["git"].is_object());
        in_git.map(|it| text(&it["namespace"]).to_owned()).collect()
    }

    fn namespace(&self, suffix: &str) -> String {
        format!("{}-{suffix}", self.world.namespace)
    }
}

fn manifest(name: &str, size: &str) -> String {
    format!(
        "apiVersion: platform.example.com/v1alpha1\nkind: ValkeyCache\nmetadata:\n  name: {name}\n\
         spec:\n  region: eu-west-1\n  size: {size}\n"
    )
}
