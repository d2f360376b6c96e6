//! The real Crossplane and providers. The test plays the GitOps tool and the platform team.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fs;
use std::process::Command;
use std::time::Duration;

use reqwest::Method;
use serde_json::{Value, json};
use sqlx::PgConnection;
use tokio::net::TcpListener;

use super::cast::{Access, Act, Cast};
use super::cloud::Cloud;
use super::platform::{self, HELM, KUBERNETES, LEGACY_SQL, SQL};
use super::recorder::Recorder;
use crate::controllers::crossplane;
use crate::controllers::objects::{apply, condition, object};
use crate::controllers::programs::{Programs, install_crds};
use crate::servers::world::World;
use crate::support::app::{App, text};
use crate::support::bed::Bed;
use crate::support::{needs, project};

/// Nothing listens there, since the network is the test's own.
const CLOSED_PORT: u16 = 5433;

#[derive(Clone, Copy)]
pub enum Provider {
    Sql,
    Helm,
    Kubernetes,
}

pub async fn start(bed: &Bed, world: &World, cloud: &Cloud, providers: &[Provider]) -> Programs {
    let mut programs = Programs::on(bed);
    crossplane::start(world, &mut programs).await;
    let kubeconfig = fs::read_to_string(bed.get("BED_KUBECONFIG")).unwrap();
    for (provider, port) in providers.iter().zip((8200..).step_by(10)) {
        let metrics = format!("--metrics-bind-address=127.0.0.1:{port}");
        // These two see that an update has worked only at their next poll, by default in 10 minutes.
        let polling = format!(
            "{metrics} --health-probe-bind-addr=127.0.0.1:{} --webhook-port={} --poll=5s",
            port + 1,
            port + 2
        );
        let (name, arguments) = match provider {
            Provider::Sql => ("provider-sql", metrics),
            Provider::Helm => ("provider-helm", polling),
            Provider::Kubernetes => ("provider-kubernetes", polling),
        };
        install_crds(world, name).await;
        programs.start(name, &arguments, &[("TLS_SERVER_CERTS_DIR", ".")]);
        match provider {
            Provider::Sql => {
                add_account(cloud, "provider", "SUPERUSER").await;
                configure_sql(world, cloud, "default", Access::Working).await;
            }
            Provider::Helm => {
                serve_chart(&programs).await;
                configure_cluster(world, HELM, &kubeconfig).await;
            }
            Provider::Kubernetes => configure_cluster(world, KUBERNETES, &kubeconfig).await,
        }
    }
    crossplane::define(world, platform::definitions(world)).await;
    programs
}

/// The account's password is its name.
async fn add_account(cloud: &Cloud, name: &str, attributes: &str) {
    // The provider's driver refuses a password that is hashed only once, as the bed's are.
    let create = format!("CREATE ROLE \"{name}\" LOGIN PASSWORD '{name}' {attributes}");
    cloud.execute(format!("SET scram_iterations = 4096; {create}")).await;
}

async fn configure_sql(world: &World, cloud: &Cloud, name: &str, access: Access) {
    let mut account = "provider".to_owned();
    if let Access::Account(attributes) = access {
        account = format!("account-{name}");
        add_account(cloud, &account, attributes).await;
    }
    if access != Access::NoSecret {
        let password = if access == Access::WrongPassword { "outdated" } else { &account };
        let port =
            if access == Access::ClosedPort { CLOSED_PORT } else { cloud.postgres.port().unwrap() };
        let data = json!({"endpoint": "127.0.0.1", "port": port.to_string(), "username": account, "password": password});
        apply(world, &object(world, "Secret", name, json!({"stringData": data}))).await;
    }
    let secret = json!({"namespace": world.namespace, "name": name});
    let credentials =
        json!({"source": "PostgreSQLConnectionSecret", "connectionSecretRef": secret});
    let spec = json!({"sslMode": "disable", "credentials": credentials});
    for (version, kind) in [(SQL, "ClusterProviderConfig"), (LEGACY_SQL, "ProviderConfig")] {
        let config =
            json!({"apiVersion": version, "kind": kind, "metadata": {"name": name}, "spec": spec});
        apply(world, &config).await;
    }
}

async fn configure_cluster(world: &World, version: &str, kubeconfig: &str) {
    let data = json!({"stringData": {"kubeconfig": kubeconfig}});
    apply(world, &object(world, "Secret", "cluster", data)).await;
    let secret = json!({"namespace": world.namespace, "name": "cluster", "key": "kubeconfig"});
    let config = json!({
        "apiVersion": version, "kind": "ClusterProviderConfig", "metadata": {"name": "default"},
        "spec": {"credentials": {"source": "Secret", "secretRef": secret}},
    });
    apply(world, &config).await;
}

/// At the address that the Composition names.
async fn serve_chart(programs: &Programs) {
    let mut helm = Command::new(needs::bed_program("helm").unwrap());
    helm.arg("package").arg(project("tests/fixtures/providers/chart"));
    assert!(helm.current_dir(programs.folder()).output().unwrap().status.success());
    let chart = fs::read(programs.folder().join("site-1.0.0.tgz")).unwrap();
    let router = axum::Router::new().fallback(async move || chart);
    let listener = TcpListener::bind("127.0.0.1:8879").await.unwrap();
    tokio::spawn(axum::serve(listener, router).into_future());
}

pub struct Real<'a> {
    case: String,
    world: &'a World,
    app: &'a App,
    cloud: &'a Cloud,
    recorder: Option<Recorder>,
    /// The paths of what has been applied.
    applied: RefCell<BTreeSet<String>>,
    session: RefCell<Option<PgConnection>>,
}

impl<'a> Real<'a> {
    pub fn new(
        case: &str,
        (world, app): (&'a World, &'a App),
        cloud: &'a Cloud,
        recorder: Option<Recorder>,
    ) -> Self {
        let (applied, session) = Default::default();
        Self { case: case.to_owned(), world, app, cloud, recorder, applied, session }
    }

    /// Applies the case's manifests, and gives their paths.
    async fn apply_main(&self) -> BTreeSet<String> {
        let mut paths = BTreeSet::new();
        for (file, manifest) in self.app.repo().files("main") {
            if !(file.starts_with("claims/") && file.ends_with(".yaml")) {
                continue;
            }
            let object: Value = serde_saphyr::from_str(&manifest).unwrap();
            if object["metadata"]["name"].as_str().is_some_and(|it| it.starts_with(&self.case)) {
                paths.insert(self.world.apply(&manifest).await);
            }
        }
        paths
    }

    async fn act(&self, act: &Act) {
        match act {
            Act::Apply => {
                let paths = self.apply_main().await;
                self.applied.borrow_mut().extend(paths);
            }
            Act::Prune => {
                let kept = self.apply_main().await;
                for path in self.applied.replace(kept.clone()).difference(&kept) {
                    let (status, reply) = self.world.cluster.call(Method::DELETE, path, None).await;
                    assert_eq!(status, 200, "{reply}");
                }
            }
            Act::Sql(statements) => self.cloud.execute(statements.clone()).await,
            Act::Configure(access) => {
                configure_sql(self.world, self.cloud, &self.case, *access).await
            }
            Act::Session(true) => {
                let session = self.cloud.connect(&self.case).await.unwrap();
                self.session.replace(Some(session));
            }
            Act::Session(false) => drop(self.session.take()),
            Act::Namespace(name) => self.world.cluster.ensure_namespace(name).await,
            Act::Retry => self.retry().await,
        }
    }

    async fn retry(&self) {
        let (cluster, namespace) = (&self.world.cluster, &self.world.namespace);
        for round in 0..30 {
            tokio::time::sleep(Duration::from_secs(2)).await;
            let mut is_all_well = true;
            for plural in ["roles", "databases", "extensions"] {
                let parts = format!("/apis/{SQL}/namespaces/{namespace}/{plural}");
                let (_, listed) = cluster.call(Method::GET, &parts, None).await;
                for part in listed["items"].as_array().unwrap() {
                    let name = text(&part["metadata"]["name"]);
                    if name.starts_with(&self.case)
                        && condition(part, "Synced")["status"] == "False"
                    {
                        is_all_well = false;
                        // With its uid, so that one which has just gone is not made anew.
                        let metadata = json!({"uid": part["metadata"]["uid"], "annotations": {"retry": round.to_string()}});
                        let touch =
                            json!({"apiVersion": SQL, "kind": part["kind"], "metadata": metadata});
                        let path = format!("{parts}/{name}?fieldManager=operator");
                        cluster.call(Method::PATCH, &path, Some(&touch)).await;
                    }
                }
            }
            if is_all_well {
                return;
            }
        }
    }
}

#[async_trait::async_trait(?Send)]
impl Cast for Real<'_> {
    async fn play(&self, scene: &str, acts: &[Act]) {
        if let Some(recorder) = &self.recorder {
            recorder.begin(scene).await;
        }
        for act in acts {
            self.act(act).await;
        }
    }

    async fn cloud(&self) -> Vec<String> {
        self.cloud.holdings(&self.case).await
    }

    async fn finish(&self) {
        if let Some(recorder) = &self.recorder {
            recorder.save(&self.world.namespace).await;
        }
    }
}
