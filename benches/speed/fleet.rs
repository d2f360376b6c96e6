//! An installation with many resources, each a composite and nine managed resources.
//!
//! No Crossplane runs here. The objects are written as it leaves them when they are ready.

use std::fs;

use futures::{StreamExt, stream};
use reqwest::Method;
use serde_json::{Value, json};
use sqlx::{Connection, PgConnection};
use tempfile::TempDir;

use crate::gitea::Gitea;
use crate::issuer::Issuer;
use crate::support::app::{App, text, usual_access, with};
use crate::support::cluster::Cluster;
use crate::support::database::new_postgres;
use crate::support::xcrd::crds_of;
use crate::support::{eventually, needs, project};

const REGIONS: [&str; 3] = ["eu-west-1", "us-east-1", "ap-southeast-1"];
const PART_KINDS: [&str; 3] = ["Group", "Rule", "Node"];
const PARTS: usize = 9;
const PER_TEAM: usize = 100;
const APPLY: &str = "?fieldManager=test&force=true";

pub struct Fleet {
    pub size: usize,
    pub app: App,
    pub objects: Objects,
    pub gitea: Gitea,
    pub database_url: String,
    /// A JWT that may read and request everywhere.
    pub token: String,

    _folder: TempDir,
}

/// Each size has API groups of its own, so that one API server holds both.
pub struct Objects {
    pub cluster: Cluster,
    group: String,
}

impl Fleet {
    pub async fn start(size: usize) -> Self {
        let cluster = Cluster::connect().await.unwrap();
        let objects = Objects { cluster, group: format!("n{size}.example.com") };
        let folder = TempDir::new().unwrap();
        let xrd = fs::read_to_string(project("platform/products/valkey-cache/definition.yaml"));
        let xrd = xrd.unwrap().replace("platform.example.com", &objects.group);
        fs::create_dir(folder.path().join("catalog")).unwrap();
        fs::write(folder.path().join("catalog/xrd.yaml"), &xrd).unwrap();
        objects.install(&serde_saphyr::from_str(&xrd).unwrap(), size).await;

        let gitea = Gitea::fresh().await.unwrap();
        let files: Vec<_> = (0..size)
            .map(|n| {
                let path = format!("claims/{}/valkeycache-{}.yaml", namespace(n), name(n));
                (path, serde_saphyr::to_string(&objects.manifest(n)).unwrap())
            })
            .collect();
        gitea.clone().write("main", &Vec::from_iter(files.iter().map(|(a, b)| (&**a, &**b))));

        let database_url = new_postgres(&gitea.repository.replace('/', "-")).await.unwrap();
        let secret = |name, value: &str| {
            fs::write(folder.path().join(name), value).unwrap();
            format!("{{ file = {:?} }}", folder.path().join(name))
        };
        let issuer = Issuer::start().await;
        let config = format!(
            "database.url = {}\nlimits.calls_per_minute = 0\n{}{}
             [control_planes.bench]\nkubeconfig = {:?}\ncatalog = {:?}
             [repositories.claims]\nforge = 'gitea'\nurl = '{}/{}.git'\ntoken = {}",
            secret("database", &database_url),
            usual_access(&["*"]),
            issuer.config(""),
            needs::bed("BED_KUBECONFIG").unwrap(),
            folder.path().join("catalog"),
            gitea.url,
            gitea.repository,
            secret("token", &gitea.service_token),
        );
        let token = issuer.token(json!({"exp": crate::issuer::now() + 86_400}));
        let fleet = Self {
            size,
            app: App::serve(&config),
            objects,
            gitea,
            database_url,
            token,
            _folder: folder,
        };
        fleet.until_all_are_ready().await;
        fleet
    }

    pub async fn until_all_are_ready(&self) {
        self.app.until("/v1/resources?health=ready&limit=1", |it| it["total"] == self.size).await;
        let mut database = self.database().await;
        eventually("every resource to be announced", async || {
            let count =
                sqlx::query_scalar("SELECT COUNT(*) FROM resource_health WHERE health = 'ready'");
            let count: i64 = count.fetch_one(&mut database).await.unwrap();
            (count == self.size as i64).then_some(()).ok_or(count.to_string())
        })
        .await;
    }

    pub async fn database(&self) -> PgConnection {
        PgConnection::connect(&self.database_url).await.unwrap()
    }
}

impl Objects {
    /// On a bed that is kept, the objects of an earlier run are used again.
    async fn install(&self, xrd: &Value, size: usize) {
        for crd in crds_of(xrd).into_iter().chain(PART_KINDS.map(|kind| self.part_crd(kind))) {
            self.cluster.install(&crd).await;
        }
        let done = format!("/api/v1/namespaces/default/configmaps/{}", self.group);
        if self.cluster.call(Method::GET, &done, None).await.0 == 200 {
            return;
        }
        eprintln!("Writing {} objects", size * (1 + PARTS));
        for n in (0..size).step_by(PER_TEAM) {
            self.cluster.ensure_namespace(&namespace(n)).await;
        }
        stream::iter(0..size).for_each_concurrent(16, |n| self.create(n)).await;
        self.cluster.apply(&done, &json!({"apiVersion": "v1", "kind": "ConfigMap"})).await;
    }

    async fn create(&self, n: usize) {
        let reference = |part| {
            let it = self.part(n, part, None);
            json!({"apiVersion": it["apiVersion"], "kind": it["kind"], "name": it["metadata"]["name"]})
        };
        let machinery = json!({
            "compositionRef": {"name": "valkey-cache-aws"},
            "compositionRevisionRef": {"name": "valkey-cache-aws-5d41402"},
            "compositionUpdatePolicy": "Automatic",
            "resourceRefs": Vec::from_iter((0..PARTS).map(reference)),
        });
        let composite = with(self.manifest(n), json!({"spec": {"crossplane": machinery}}));
        let live = self
            .insist(Method::PATCH, &format!("{}{APPLY}", path_of(&composite)), &composite)
            .await;
        let status = json!({"conditions": conditions(None), "endpoint": format!("{}.cache.example.com", name(n)), "port": 6379});
        let status = json!({"apiVersion": live["apiVersion"], "kind": live["kind"], "metadata": {"name": name(n)}, "status": status});
        self.insist(Method::PATCH, &format!("{}/status{APPLY}", path_of(&composite)), &status)
            .await;

        let owner = json!({"apiVersion": live["apiVersion"], "kind": live["kind"], "name": name(n), "uid": live["metadata"]["uid"], "controller": true});
        for part in 0..PARTS {
            let part =
                with(self.part(n, part, None), json!({"metadata": {"ownerReferences": [owner]}}));
            self.insist(Method::POST, &list_of(&part), &part).await;
        }
    }

    /// Under this load etcd can stall for longer than the API server waits.
    async fn insist(&self, method: Method, path: &str, object: &Value) -> Value {
        eventually(&format!("{path} to be written"), async || {
            match self.cluster.call(method.clone(), path, Some(object)).await {
                (200 | 201 | 409, reply) => Ok(reply),
                (500.., reply) => Err(reply.to_string()),
                (_, reply) => panic!("{path}: {reply}"),
            }
        })
        .await
    }

    pub fn manifest(&self, n: usize) -> Value {
        json!({
            "apiVersion": format!("{}/v1alpha1", self.group),
            "kind": "ValkeyCache",
            "metadata": {"name": name(n), "namespace": namespace(n)},
            "spec": {"region": REGIONS[n % REGIONS.len()], "size": "medium", "replicas": 2},
        })
    }

    /// With `error`, it has begun to fail.
    pub fn part(&self, n: usize, part: usize, error: Option<&str>) -> Value {
        let (kind, own) =
            (PART_KINDS[part % PART_KINDS.len()], format!("{}-{part}-7f3a9c", name(n)));
        let wanted = json!({"region": REGIONS[n % REGIONS.len()], "description": own, "port": 6379,
            "vpcId": "vpc-0a1b2c3d4e5f60718", "tags": {"crossplane-name": own, "team": namespace(n)}});
        let reported = json!({"id": own, "arn": format!("arn:aws:elasticache:eu-west-1:111122223333:part:{own}")});
        json!({
            "apiVersion": format!("cloud.{}/v1", self.group),
            "kind": kind,
            "metadata": {
                "name": own,
                "namespace": namespace(n),
                "labels": {"crossplane.io/composite": name(n)},
                "annotations": {"crossplane.io/composition-resource-name": format!("part-{part}"), "crossplane.io/external-name": own},
            },
            "spec": {"forProvider": wanted, "managementPolicies": ["*"], "providerConfigRef": {"name": "default"}},
            "status": {"atProvider": with(wanted.clone(), reported), "conditions": conditions(error)},
        })
    }

    /// With no status subresource, one write makes a part whole.
    fn part_crd(&self, kind: &str) -> Value {
        let (group, plural) = (format!("cloud.{}", self.group), plural(kind));
        let open = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
        let schema = json!({"openAPIV3Schema": {"type": "object", "properties": {"spec": open, "status": open}}});
        json!({
            "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
            "metadata": {"name": format!("{plural}.{group}")},
            "spec": {"group": group, "scope": "Namespaced", "names": {"kind": kind, "plural": plural},
                "versions": [{"name": "v1", "served": true, "storage": true, "schema": schema}]},
        })
    }
}

fn conditions(error: Option<&str>) -> Value {
    let condition = |kind, status, reason| json!({"type": kind, "status": status, "reason": reason, "lastTransitionTime": "2026-01-01T00:00:00Z"});
    let synced = match error {
        Some(message) => {
            with(condition("Synced", "False", "ReconcileError"), json!({"message": message}))
        }
        None => condition("Synced", "True", "ReconcileSuccess"),
    };
    json!([synced, condition("Ready", "True", "Available")])
}

pub fn name(n: usize) -> String {
    format!("cache-{n:05}")
}

pub fn namespace(n: usize) -> String {
    format!("team-{:03}", n / PER_TEAM)
}

pub fn plural(kind: &str) -> String {
    format!("{}s", kind.to_lowercase())
}

fn list_of(object: &Value) -> String {
    let (version, namespace) =
        (text(&object["apiVersion"]), text(&object["metadata"]["namespace"]));
    format!("/apis/{version}/namespaces/{namespace}/{}", plural(text(&object["kind"])))
}

pub fn path_of(object: &Value) -> String {
    format!("{}/{}", list_of(object), text(&object["metadata"]["name"]))
}
