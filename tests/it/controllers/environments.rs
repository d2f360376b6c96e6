//! Two environments share a base and a chart, and the real Flux or Argo CD applies them. What is
//! asked for one must not reach the other.
//!
//! No Crossplane runs: the test plays it, with the stand-in of `servers`.

use std::collections::BTreeSet;

use reqwest::Method;
use serde_json::{Value, json};

use super::objects::{
    apply, condition, object, path, repository_url, serve_with_deliveries, until,
};
use super::programs::Programs;
use super::story::Tool;
use super::{argo_cd, flux};
use crate::servers::world::World;
use crate::support::app::{App, each, phases, with};
use crate::support::overlays::borrowed;

const ENVIRONMENTS: [&str; 2] = ["dev", "prod"];
/// Each environment has both: the first from the base, the second from the chart.
const CACHES: [&str; 2] = ["cart", "sessions"];

const CART: &str = "\
apiVersion: platform.example.com/v1alpha1
kind: ValkeyCache
metadata:
  name: cart
spec:
  region: eu-west-1
  size: small
";

const TEMPLATE: &str = "\
apiVersion: platform.example.com/v1alpha1
kind: ValkeyCache
metadata:
  name: sessions
spec:
  region: eu-west-1
  size: {{ .Values.cache.memory }}
";

struct Stage<'a> {
    world: &'a World,
    tool: Tool,
}

pub async fn change_one(tool: Tool) {
    let mut programs = Programs::new();
    let world = &World::new().await.expect("the servers that scripts/test starts");
    let stage = Stage { world, tool };
    stage.set_up(&mut programs).await;
    let app = serve_with_deliveries(world, "").await;
    stage.check_deliveries(&app).await;

    let files = ["apps/dev/kustomization.yaml", "apps/dev/valkeycache-cart.patch.yaml"];
    stage.change(&app, "dev", "cart", ("size", "medium"), &files).await;
    let values = if tool == Tool::Flux { "releases/dev.yaml" } else { "charts/cache/dev.yaml" };
    stage.change(&app, "dev", "sessions", ("size", "large"), &[values]).await;

    if tool == Tool::Flux {
        stage.check_variables(&app).await;
        let policy = ("evictionPolicy", "noeviction");
        stage.change(&app, "prod", "cart", policy, &["apps/prod/cart.yaml"]).await;
        stage.check_variables(&app).await;
    }
}

impl Stage<'_> {
    async fn set_up(&self, programs: &mut Programs) {
        let world = self.world;
        let public = json!({"private": false});
        world.gitea.on_repository(Method::PATCH, "", public).await.expect(200);
        for environment in ENVIRONMENTS {
            world.cluster.ensure_namespace(&self.namespace(environment)).await;
        }
        world.gitea.clone().write("main", &borrowed(&self.files()));

        match self.tool {
            Tool::Flux => {
                flux::start(world, programs).await;
                flux::start_helm(world, programs);
                let (known, secret) = (json!({"size": "large"}), json!({"replicas": "3"}));
                apply(world, &object(world, "ConfigMap", "prod", json!({"data": known}))).await;
                apply(world, &object(world, "Secret", "prod", json!({"stringData": secret}))).await;
                flux::fetch_source(world).await;
            }
            Tool::ArgoCd => argo_cd::start(world, programs).await,
        }
        for definition in self.definitions() {
            apply(world, &definition).await;
        }
        self.deliver().await;
    }

    fn files(&self) -> Vec<(String, String)> {
        let prod = match self.tool {
            Tool::Flux => CART.replace("small", "${size}\n  replicas: ${replicas}"),
            Tool::ArgoCd => CART.replace("small", "large"),
        };
        let shared = [
            ("apps/base/kustomization.yaml", "resources:\n  - cart.yaml\n"),
            ("apps/base/cart.yaml", CART),
            ("apps/prod/cart.yaml", &prod),
            ("charts/cache/Chart.yaml", "apiVersion: v2\nname: cache\nversion: 1.0.0\n"),
            ("charts/cache/values.yaml", "cache:\n  memory: small\n"),
            ("charts/cache/templates/cache.yaml", TEMPLATE),
        ];
        let mut files = Vec::from(shared.map(|(path, text)| (path.to_owned(), text.to_owned())));
        for (environment, patches) in [("dev", ""), ("prod", "patches:\n  - path: cart.yaml\n")] {
            let namespace = self.namespace(environment);
            let overlay = format!("namespace: {namespace}\nresources:\n  - ../base\n{patches}");
            files.push((format!("apps/{environment}/kustomization.yaml"), overlay));
            let (path, content) = match self.tool {
                Tool::Flux => ("releases", self.release(environment)),
                Tool::ArgoCd => ("charts/cache", json!({"cache": {"memory": "medium"}})),
            };
            let content = serde_saphyr::to_string(&content).unwrap();
            files.push((format!("{path}/{environment}.yaml"), content));
        }
        files
    }

    /// With `Revision`, each commit upgrades both releases.
    fn release(&self, environment: &str) -> Value {
        let chart = json!({
            "chart": "./charts/cache", "reconcileStrategy": "Revision",
            "sourceRef": {"kind": "GitRepository", "name": "claims"},
        });
        let spec = json!({
            "interval": "1h", "chart": {"spec": chart}, "targetNamespace": self.namespace(environment),
            // Helm would wait for the stand-in, which waits for Helm.
            "install": {"disableWait": true}, "upgrade": {"disableWait": true},
            "values": {"cache": {"memory": "medium"}},
        });
        object(self.world, "HelmRelease", &format!("sessions-{environment}"), json!({"spec": spec}))
    }

    /// What is applied by hand. Git has none of it.
    fn definitions(&self) -> Vec<Value> {
        let kustomization = |name: &str, path: &str, more: Value| {
            let source = json!({"kind": "GitRepository", "name": "claims"});
            let spec = json!({"sourceRef": source, "path": path, "interval": "1h", "prune": true});
            object(self.world, "Kustomization", name, json!({"spec": with(spec, more)}))
        };
        let application = |name: &str, environment: &str, source: Value| {
            let branch = json!({"repoURL": repository_url(self.world), "targetRevision": "main"});
            let spec = json!({
                "project": "default", "source": with(branch, source), "syncPolicy": {"automated": {}},
                "destination": {"server": "https://kubernetes.default.svc", "namespace": self.namespace(environment)},
            });
            let name = format!("{name}-{environment}");
            object(self.world, "Application", &name, json!({"spec": spec}))
        };
        let applications = |it: &str| {
            let helm = json!({"valueFiles": [format!("{it}.yaml")]});
            [
                application("cart", it, json!({"path": format!("apps/{it}")})),
                application("sessions", it, json!({"path": "charts/cache", "helm": helm})),
            ]
        };
        let sources = ["Secret", "ConfigMap"].map(|kind| json!({"kind": kind, "name": "prod"}));
        match self.tool {
            Tool::Flux => vec![
                kustomization("cart-dev", "./apps/dev", json!({})),
                kustomization(
                    "cart-prod",
                    "./apps/prod",
                    json!({"postBuild": {"substituteFrom": sources}}),
                ),
                kustomization("releases", "./releases", json!({})),
            ],
            Tool::ArgoCd => ENVIRONMENTS.into_iter().flat_map(applications).collect(),
        }
    }

    /// Has the tool look at Git. Returns once it is done with `main` in both environments.
    async fn deliver(&self) {
        let world = self.world;
        let commit = world.gitea.clone().tip("main").id().to_string();
        let has = |revision: &Value| revision.as_str().is_some_and(|it| it.contains(&commit[..12]));
        match self.tool {
            Tool::Flux => {
                flux::fetch_source(world).await;
                for it in self.definitions() {
                    until(world, &it, |live| has(&live["status"]["lastAppliedRevision"])).await;
                }
                let is_released = |live: &Value| {
                    let ready = condition(live, "Ready");
                    has(&live["status"]["history"][0]["chartVersion"])
                        && ready["status"] == "True"
                        && ready["observedGeneration"] == live["metadata"]["generation"]
                };
                for environment in ENVIRONMENTS {
                    until(world, &self.release(environment), is_released).await;
                }
            }
            Tool::ArgoCd => {
                let is_synced = |live: &Value| {
                    let sync = &live["status"]["sync"];
                    has(&sync["revision"])
                        && sync["status"] == "Synced"
                        && live["operation"].is_null()
                };
                for application in self.definitions() {
                    argo_cd::refresh(world, application.clone()).await;
                    until(world, &application, is_synced).await;
                }
            }
        }
        for (environment, name) in all_caches() {
            while world.reconcile(&path(&self.live(environment, name).await)).await {}
        }
    }

    async fn check_deliveries(&self, app: &App) {
        for (environment, name) in all_caches() {
            let kind = match (self.tool, name) {
                (Tool::ArgoCd, _) => "Application",
                (Tool::Flux, "cart") => "Kustomization",
                (Tool::Flux, _) => "HelmRelease",
            };
            let delivery = format!("{kind} {}/{name}-{environment}", self.world.namespace);
            let seen =
                app.until(&self.route(environment, name), |it| it["health"] == "ready").await;
            assert_eq!(seen["git"]["delivery"], delivery, "{seen:#}");
            assert_eq!(seen["drift"]["state"], "in_sync", "{seen:#}");
        }
        let branch = &app.get("admin", "/v1/repositories").await.expect(200)["items"][0];
        let count = if self.tool == Tool::Flux { 5 } else { 4 };
        assert_eq!(each(&branch["deliveries"], "origin"), vec!["control_plane"; count]);
        assert_eq!([&branch["undelivered"], &branch["unrendered"]], [&json!([]); 2]);
    }

    /// The size is from the ConfigMap, and the replicas are from the Secret.
    async fn check_variables(&self, app: &App) {
        let live = self.live("prod", "cart").await;
        assert_eq!(
            [&live["spec"]["size"], &live["spec"]["replicas"]],
            [&json!("large"), &json!(3)]
        );
        let seen = app.until(&self.route("prod", "cart"), |it| it["health"] == "ready").await;
        assert_eq!(seen["manifest"]["spec"]["size"], "large");
        assert_eq!(seen["manifest"]["spec"]["replicas"], "${replicas}");
        assert_eq!(seen["unknown"], json!(["spec.replicas"]));
        assert_eq!(seen["drift"], json!({"state": "in_sync", "fields": [], "flipping": []}));
        let patch = &self.world.gitea.clone().files("main")["apps/prod/cart.yaml"];
        assert!(patch.contains("  size: ${size}\n  replicas: ${replicas}\n"), "{patch}");
    }

    /// Takes a change of one field to `ready`. Only `files` may change, and only that one object.
    async fn change(
        &self,
        app: &App,
        environment: &str,
        name: &str,
        (field, value): (&str, &str),
        files: &[&str],
    ) {
        let mut expected = Vec::new();
        for it in all_caches() {
            let (generation, spec) = self.state(it).await;
            expected.push(match it == (environment, name) {
                true => (generation + 1, with(spec, json!({field: value}))),
                false => (generation, spec),
            });
        }
        let before = self.world.gitea.clone().files("main");

        let body = json!({
            "action": "update", "product": "valkeycache", "namespace": self.namespace(environment),
            "name": name, "spec": {field: value},
        });
        let request = app.approve(&app.submit(&body).await).await;
        let waiting = app.until_waiting(&request, "sync").await;
        assert_eq!(waiting["phase"], "syncing");
        self.deliver().await;
        // New values may take a second upgrade, after that for the new chart, and the stand-in
        // acts only when it is called.
        let live = self.live(environment, name).await;
        until(self.world, &live, |it| it["spec"][field] == value).await;
        while self.world.reconcile(&path(&live)).await {}
        let done = app.until_phase(&request, "ready").await;
        assert_eq!(phases(&done)[..3], ["queued", "in_review", "syncing"]);

        for (it, expected) in all_caches().zip(expected) {
            assert_eq!(self.state(it).await, expected, "{it:?}");
        }
        let after = self.world.gitea.clone().files("main");
        let paths = BTreeSet::from_iter(before.keys().chain(after.keys()));
        let changed =
            Vec::from_iter(paths.into_iter().filter(|it| before.get(*it) != after.get(*it)));
        assert_eq!(changed, files);
    }

    async fn state(&self, (environment, name): (&str, &str)) -> (i64, Value) {
        let live = self.live(environment, name).await;
        (live["metadata"]["generation"].as_i64().unwrap(), live["spec"].clone())
    }

    async fn live(&self, environment: &str, name: &str) -> Value {
        let cache = json!({
            "apiVersion": "platform.example.com/v1alpha1", "kind": "ValkeyCache",
            "metadata": {"name": name, "namespace": self.namespace(environment)},
        });
        until(self.world, &cache, |live| live["kind"] == cache["kind"]).await
    }

    fn route(&self, environment: &str, name: &str) -> String {
        format!("/v1/resources/valkeycache/{}/{name}", self.namespace(environment))
    }

    fn namespace(&self, environment: &str) -> String {
        format!("{}-{environment}", self.world.namespace)
    }
}

fn all_caches() -> impl Iterator<Item = (&'static str, &'static str)> {
    ENVIRONMENTS.into_iter().flat_map(|environment| CACHES.map(|name| (environment, name)))
}
