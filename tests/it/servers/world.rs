//! One test's share of the bed: a database, a repository, a namespace and a read-only account.
//!
//! No Crossplane or GitOps tool runs there. The test plays both, with a script for Crossplane.

use std::fs;
use std::path::PathBuf;

use reqwest::Method;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::crossplane;
use super::gitea::Gitea;
use super::relay::Relay;
use crate::support::app::{App, text, usual_access};
use crate::support::bed::Bed;
use crate::support::cluster::Cluster;
use crate::support::database::new_postgres_on;
use crate::support::xcrd::crds_of;
use crate::support::{eventually, project};

const RBAC: &str = "/apis/rbac.authorization.k8s.io/v1";
const CROSSPLANE: &str = "apiextensions.crossplane.io/v1";

pub struct World {
    pub cluster: Cluster,
    pub gitea: Gitea,
    /// Also the name of the repository, the database and the roles.
    pub namespace: String,
    secrets: TempDir,
}

impl World {
    pub async fn new() -> Option<Self> {
        Some(Self::on(&Bed::shared()?).await)
    }

    pub async fn on(bed: &Bed) -> Self {
        let cluster = Cluster::on(bed).await;
        let namespace = cluster.fresh_namespace().await;
        let gitea = Gitea::on(bed, &namespace).await;
        let world = Self { cluster, gitea, namespace, secrets: TempDir::new().unwrap() };

        bed.once("starter-products", || world.install_starter_products()).await;
        let kubeconfig = bed.get("BED_KUBECONFIG");
        world.keep_secret("gitea-token", &world.gitea.service_token);
        world.keep_secret("database-url", &new_postgres_on(bed, &world.namespace).await);
        world.keep_secret("kubeconfig", &world.read_only_kubeconfig(&kubeconfig).await);
        world
    }

    pub async fn serve(&self) -> App {
        App::serve(&self.config(&self.gitea.url)).ready().await
    }

    pub fn config(&self, gitea_url: &str) -> String {
        let secret = |name| self.secret(name);
        format!(
            "database.url = {{ file = {:?} }}
             worker.lease_seconds = 8
             limits.calls_per_minute = 0
             {}
             [repositories.claims]
             forge = 'gitea'
             url = '{gitea_url}/{}.git'
             token = {{ file = {:?} }}
             poll_seconds = 2
             [control_planes.test]
             kubeconfig = {:?}
            ",
            secret("database-url"),
            usual_access(&[&format!("{}*", self.namespace), "platform", "-"]),
            self.gitea.repository,
            secret("gitea-token"),
            secret("kubeconfig"),
        )
    }

    /// Has the service reach the server that one of its secrets names through a relay.
    pub async fn relay(&self, secret: &str) -> Relay {
        let text = fs::read_to_string(self.secrets.path().join(secret)).unwrap();
        let server = regex::Regex::new(r"127\.0\.0\.1:\d+").unwrap().find(&text).unwrap().as_str();
        let relay = Relay::to(server.to_owned()).await;
        self.keep_secret(secret, &text.replace(server, &relay.address));
        relay
    }

    /// The file that holds it.
    pub fn secret(&self, name: &str) -> PathBuf {
        self.secrets.path().join(name)
    }

    pub fn keep_secret(&self, name: &str, secret: &str) {
        fs::write(self.secrets.path().join(name), format!("{secret}\n")).unwrap();
    }

    async fn read_only_kubeconfig(&self, of_admin: &str) -> String {
        let account = format!("/api/v1/namespaces/{}/serviceaccounts/claimdesk", self.namespace);
        self.cluster.apply(&account, &json!({"apiVersion": "v1", "kind": "ServiceAccount"})).await;
        self.let_service_read("", "namespaces").await;
        self.let_service_read("apiextensions.crossplane.io", "*").await;
        self.let_service_read("platform.example.com", "*").await;
        let (_, issued) = self
            .cluster
            .call(
                Method::POST,
                &format!("{account}/token"),
                Some(&json!({"spec": {"expirationSeconds": 86_400}})),
            )
            .await;

        let mut kubeconfig = yaml(&fs::read_to_string(of_admin).unwrap());
        kubeconfig["users"][0]["user"]["token"] = text(&issued["status"]["token"]).into();
        kubeconfig.to_string()
    }

    pub async fn let_service_read(&self, group: &str, resource: &str) {
        self.let_service_read_each(group, &[resource]).await;
    }

    /// The only verbs that the service's account ever gets. It replaces what it had in that group.
    pub async fn let_service_read_each(&self, group: &str, resources: &[&str]) {
        let name = format!("{}-{group}", self.namespace);
        let rules = json!([{"apiGroups": [group], "resources": resources, "verbs": ["get", "list", "watch"]}]);
        let role = json!({"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRole", "rules": rules});
        self.cluster.apply(&format!("{RBAC}/clusterroles/{name}"), &role).await;
        let binding = json!({
            "apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRoleBinding",
            "roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": name},
            "subjects": [{"kind": "ServiceAccount", "namespace": self.namespace, "name": "claimdesk"}],
        });
        self.cluster.apply(&format!("{RBAC}/clusterrolebindings/{name}"), &binding).await;
    }

    async fn install_starter_products(&self) {
        for (kind, plural) in [
            ("CompositeResourceDefinition", "compositeresourcedefinitions"),
            ("Composition", "compositions"),
        ] {
            self.cluster.install(&crossplane_crd(kind, plural)).await;
        }
        let files =
            walkdir::WalkDir::new(project("platform/products")).into_iter().map(Result::unwrap);
        for file in files.filter(|it| it.path().extension().is_some_and(|it| it == "yaml")) {
            let object = yaml(&fs::read_to_string(file.path()).unwrap());
            if object["kind"] == "CompositeResourceDefinition" {
                self.install_xrd(object).await;
            } else if object["kind"] == "Composition" {
                self.define("compositions", object).await;
            }
        }
    }

    /// Does for an XRD what Crossplane does: installs its CRDs and marks it established.
    pub async fn install_xrd(&self, xrd: Value) {
        for crd in crds_of(&xrd) {
            self.cluster.install(&crd).await;
        }
        let kind = xrd["kind"].clone();
        let path = self.define("compositeresourcedefinitions", xrd).await;
        let conditions = ["Established", "Offered"].map(|kind| {
            json!({"type": kind, "status": "True", "reason": "Watching",
                "lastTransitionTime": "2026-01-01T00:00:00Z"})
        });
        let status =
            json!({"apiVersion": CROSSPLANE, "kind": kind, "status": {"conditions": conditions}});
        self.cluster.apply(&format!("{path}/status"), &status).await;
    }

    /// Stores an XRD or a Composition, and gives its path.
    pub async fn define(&self, plural: &str, mut object: Value) -> String {
        object["apiVersion"] = json!(CROSSPLANE);
        let path = format!("/apis/{CROSSPLANE}/{plural}/{}", text(&object["metadata"]["name"]));
        self.cluster.apply(&path, &object).await;
        path
    }

    /// Plays the GitOps tool: applies what is on `main`. Gives each object's path.
    pub async fn sync(&self) -> Vec<String> {
        let mut paths = Vec::new();
        for (_, manifest) in
            self.gitea.clone().files("main").iter().filter(|(path, _)| path.starts_with("claims/"))
        {
            paths.push(self.apply(manifest).await);
        }
        paths
    }

    pub async fn apply(&self, manifest: &str) -> String {
        let object = yaml(manifest);
        let (name, namespace) =
            (text(&object["metadata"]["name"]), text(&object["metadata"]["namespace"]));
        let plural = format!("{}s", text(&object["kind"]).to_lowercase());
        let path =
            format!("/apis/{}/namespaces/{namespace}/{plural}/{name}", text(&object["apiVersion"]));
        self.cluster.apply(&path, &object).await;
        path
    }

    /// Plays Crossplane for one round. Says whether there was anything to do.
    pub async fn reconcile(&self, path: &str) -> bool {
        let (_, live) = self.cluster.call(Method::GET, path, None).await;
        let Some(conditions) = crossplane::next_conditions(&live) else { return false };
        let status = json!({"apiVersion": live["apiVersion"], "kind": live["kind"], "status": {"conditions": conditions}});
        self.cluster.apply(&format!("{path}/status"), &status).await;
        true
    }

    pub async fn sync_and_reconcile(&self) {
        for path in self.sync().await {
            while self.reconcile(&path).await {}
        }
    }

    pub async fn delete(&self, path: &str) {
        eventually(&format!("{path} to be gone"), async || {
            match self.cluster.call(Method::DELETE, path, None).await {
                (404, _) => Ok(()),
                (_, reply) => Err(reply.to_string()),
            }
        })
        .await;
    }
}

fn yaml(text: &str) -> Value {
    serde_saphyr::from_str(text).unwrap()
}

/// Crossplane's own CRD where the corpus is at hand, as other tests install it; else a stand-in.
fn crossplane_crd(kind: &str, plural: &str) -> Value {
    let group = "apiextensions.crossplane.io";
    let Some(shared) = std::env::var_os("CLAIMDESK_SHARED") else {
        return open_crd(group, kind, plural);
    };
    let file = format!("corpus/crds/crossplane__crossplane__{plural}.{group}.yaml");
    yaml(&fs::read_to_string(std::path::Path::new(&shared).join(file)).unwrap())
}

/// A cluster-scoped CRD that takes any content.
pub fn open_crd(group: &str, kind: &str, plural: &str) -> Value {
    let spec = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
    let schema = json!({"openAPIV3Schema": {"type": "object", "properties": {"spec": spec, "status": spec}}});
    json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("{plural}.{group}")},
        "spec": {"group": group, "scope": "Cluster", "names": {"kind": kind, "plural": plural},
            "versions": [{"name": "v1", "served": true, "storage": true, "schema": schema,
                "subresources": {"status": {}}}]},
    })
}
