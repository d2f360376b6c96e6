//! The tokens of CI jobs, from a stand-in, and of service accounts, from the bed's real API server.

use std::fs;

use axum::http::Method;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use kube::config::Kubeconfig;
use serde_json::json;
use tempfile::TempDir;

use super::issuer::Issuer;
use crate::support::app::{App, SIMULATED, text, usual_access};
use crate::support::bed::Bed;
use crate::support::cluster::Cluster;
use crate::support::eventually;

#[tokio::test(flavor = "multi_thread")]
async fn a_strangers_job_cannot_name_itself_into_a_group() {
    let issuer = Issuer::start().await;
    let job = |owner: &str| {
        issuer.token(
            json!({"workflow_ref": "w", "repository_owner_id": owner, "environment": "admins"}),
        )
    };
    let careless = issuer.app("groups_claim = 'environment'");
    let problem = careless.get(&job("7"), "/v1/me").await.expect(401);
    assert!(text(&problem["detail"]).contains("required_claims"), "{problem}");

    let app = issuer.app("groups_claim = 'environment'\nrequired_claims.repository_owner_id = 7");
    let problem = app.get(&job("8"), "/v1/me").await.expect(401);
    assert!(text(&problem["detail"]).contains("\"repository_owner_id\" is not one"), "{problem}");
    let me = app.get(&job("7"), "/v1/me").await.expect(200);
    assert_eq!((&me["actor"], &me["rights"]), (&me["id"], &json!(["read", "request", "admin"])));
}

async fn service_account_token(cluster: &Cluster, namespace: &str, audiences: &[&str]) -> String {
    let account = format!("/api/v1/namespaces/{namespace}/serviceaccounts/job");
    cluster.apply(&account, &json!({"apiVersion": "v1", "kind": "ServiceAccount"})).await;
    let request = json!({"spec": {"audiences": audiences}});
    let (status, reply) =
        cluster.call(Method::POST, &format!("{account}/token"), Some(&request)).await;
    assert_eq!(status, 201, "{reply}");
    text(&reply["status"]["token"]).to_owned()
}

#[tokio::test(flavor = "multi_thread")]
async fn a_service_account_signs_in_where_only_service_accounts_may_read_the_keys() {
    let Some(bed) = Bed::shared() else { return };
    let (cluster, folder) = (Cluster::on(&bed).await, TempDir::new().unwrap());
    let (ours, theirs) = (cluster.fresh_namespace().await, cluster.fresh_namespace().await);
    let mut kubeconfig = Kubeconfig::read_from(bed.get("BED_KUBECONFIG")).unwrap();
    let server = kubeconfig.clusters.remove(0).cluster.unwrap();
    let (ca_file, token_file) = (folder.path().join("ca.crt"), folder.path().join("token"));
    let authority = BASE64_STANDARD.decode(server.certificate_authority_data.unwrap()).unwrap();
    fs::write(&ca_file, authority).unwrap();
    fs::write(&token_file, "outdated").unwrap();
    let app = App::serve(&format!(
        "{SIMULATED}{}
         [[auth.oidc]]
         issuer = '{}'
         audience = 'claimdesk'
         ca_file = {ca_file:?}
         token_file = {token_file:?}
         required_claims = {{ 'kubernetes.io.namespace' = '{ours}' }}
         agents = [{{ id = 'system:serviceaccount:{ours}:job', groups = ['developers'] }}]",
        usual_access(&["*"]),
        server.server.unwrap(),
    ));
    let job = service_account_token(&cluster, &ours, &["claimdesk"]).await;
    app.get(&job, "/v1/me").await.expect_problem(503, "unavailable");
    assert!(fs::read_to_string(app.path("log")).unwrap().contains("answers 401"));

    // As the kubelet rotates it.
    let for_cluster = service_account_token(&cluster, &ours, &[]).await;
    fs::write(&token_file, &for_cluster).unwrap();
    let me = eventually("the keys", async || match app.get(&job, "/v1/me").await {
        reply if reply.status == 200 => Ok(reply.body),
        reply => Err(reply.body.to_string()),
    })
    .await;
    let id = format!("system:serviceaccount:{ours}:job");
    assert_eq!([&me["id"], &me["actor"]], [&id, &id]);

    let stranger = service_account_token(&cluster, &theirs, &["claimdesk"]).await;
    for (token, why) in [(stranger, "required_claims"), (for_cluster, "another audience")] {
        let problem = app.get(&token, "/v1/me").await.expect(401);
        assert!(text(&problem["detail"]).contains(why), "{problem}");
    }
}
