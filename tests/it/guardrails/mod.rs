//! Policies, approvals, costs, quotas, expiry and the audit log.

mod approvals;
mod audit;
mod costs;
mod direct;
mod examples;
mod expiry;
mod policies;
mod quotas;

use std::fs;
use std::ops::Deref;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tempfile::{NamedTempFile, TempDir};

use crate::support::app::{App, Reply, SIMULATED, cache, route, token, usual_access, with};
use crate::support::database::new_postgres;
use crate::support::project;

/// A service with policies and the example prices. Beside `developer`, `agent` and `admin` there
/// are `sre` and `dba`, who may approve and are each in a group of that name.
struct GuardedService {
    app: App,
    folder: TempDir,
}

impl GuardedService {
    fn with(policies: &str) -> Self {
        Self::configured(policies, "")
    }

    /// `more` follows the keys of the configuration, and comes before its tables.
    fn configured(policies: &str, more: &str) -> Self {
        let folder = TempDir::new().unwrap();
        fs::write(folder.path().join("policies.yaml"), policies).unwrap();
        let config = format!(
            "policies = [{:?}]\nprices = {:?}\n{more}\n{SIMULATED}{}{}{}
            [[auth.tokens]]
            sha256 = '{}'
            id = 'agent'
            groups = ['developers']
            acts_for = {{ id = 'developer', groups = ['developers'] }}
            [[grants]]
            groups = ['sre', 'dba']
            rights = ['approve']
            namespaces = ['payments', 'prod']",
            folder.path(),
            project("platform/prices.yaml"),
            usual_access(&["*"]),
            token("sre", "sre"),
            token("dba", "dba"),
            hex::encode(Sha256::digest("agent")),
        );
        Self { app: App::serve(&config), folder }
    }

    /// Rewrites the policies, and gives the audit entry of their reload.
    async fn reload(&self, policies: &str) -> Value {
        const RELOADS: &str = "/v1/audit?action=load_rules";
        let before = self.get("admin", RELOADS).await.expect(200)["total"].clone();
        fs::write(self.folder.path().join("policies.yaml"), policies).unwrap();
        self.until(RELOADS, |it| it["total"] != before).await["items"][0].clone()
    }

    async fn plan(&self, token: &str, body: &Value) -> Value {
        self.post(token, "/v1/plans", body).await.expect(200)
    }

    async fn approve_as(&self, token: &str, request: &Value) -> Reply {
        self.post(token, &route(request, "/approve"), &json!({"digest": request["digest"]})).await
    }
}

impl Deref for GuardedService {
    type Target = App;

    fn deref(&self) -> &App {
        &self.app
    }
}

/// A new database: the file that holds its URL, and the key of the configuration that reads it.
async fn postgres() -> Option<(NamedTempFile, String)> {
    let url = new_postgres(&format!("guardrails-{}", uuid::Uuid::new_v4().simple())).await?;
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, url).unwrap();
    let key = format!("database.url = {{ file = {:?} }}\n", file.path());
    Some((file, key))
}

fn update(name: &str, fields: Value) -> Value {
    let body = json!({"action": "update", "product": "valkeycache", "namespace": "payments", "name": name});
    with(body, fields)
}

fn sized(name: &str, size: &str) -> Value {
    let body = cache("payments", name);
    with(body, json!({"spec": {"size": size}}))
}

const NONE: &str = "[]";
const LARGE_NEEDS_SRE: &str = "
name: large
when: object != null && object.spec.size == 'large'
effect: require-approval
group: sre
message: a large cache needs a look
";
