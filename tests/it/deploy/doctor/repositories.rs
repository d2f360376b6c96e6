//! The real Gitea. The stand-ins for GitHub and GitLab meet the doctor in `forges`.

use reqwest::Method;
use serde_json::{Value, json};

use super::Report;
use crate::servers::gitea::Gitea;
use crate::support::app::{Reply, text};
use crate::support::needs;

const KEY: &str = "repositories.claims";

async fn examine(gitea: &Gitea, more: &str) -> Report {
    let folder = tempfile::tempdir().unwrap();
    Report::on(&(gitea.config(&gitea.url, folder.path()) + more)).await
}

#[tokio::test(flavor = "multi_thread")]
async fn it_finds_what_is_amiss_with_the_repository_and_leaves_nothing_in_it() {
    let Some(gitea) = Gitea::fresh().await else { return };
    let report = examine(&gitea, "").await;
    report.expect_no_fault();
    for words in ["fetched main", "for a push", "may open pull requests", "may comment"] {
        report.expect(KEY, "ok", words);
    }
    report.expect(KEY, "warning", "main is not protected");
    assert_eq!(
        (gitea.clone().branches(), gitea.pulls().await),
        (vec!["main".to_owned()], Vec::new())
    );

    let open = json!({"rule_name": "ma*", "enable_push": true});
    gitea.on_repository(Method::POST, "/branch_protections", open).await.expect(201);
    examine(&gitea, "").await.expect(KEY, "warning", "may push to main");
    gitea.on_repository(Method::DELETE, "/branch_protections/ma*", Value::Null).await.expect(204);

    let only_others = json!({"rule_name": "main", "enable_merge_whitelist": true});
    gitea.on_repository(Method::POST, "/branch_protections", only_others).await.expect(201);
    let no_squash = json!({"has_pull_requests": true, "allow_squash_merge": false});
    gitea.on_repository(Method::PATCH, "", no_squash).await.expect(200);
    let more = "merge_method = 'squash'\n[[placements]]\nbranch = 'trunk'\n[[placements]]\n";
    let report = examine(&gitea, more).await;
    report.expect(KEY, "warning", "may not merge into main");
    report.expect(KEY, "fault", "do not allow this merge_method");
    assert!(report.expect(KEY, "fault", "cannot fetch trunk").contains("create the branch"));

    let account = format!("/collaborators/{}", gitea.name());
    gitea.on_repository(Method::PUT, &account, json!({"permission": "read"})).await.expect(204);
    gitea.on_repository(Method::PATCH, "", json!({"has_pull_requests": false})).await.expect(200);
    let report = examine(&gitea, "").await;
    report.expect(KEY, "fault", "may only read");
    report.expect(KEY, "fault", "pull requests are turned off");

    let wrong_api = format!("api_url = '{}/api/v9'\n", gitea.url);
    assert!(examine(&gitea, &wrong_api).await.expect(KEY, "fault", "the API").contains("api_url"));
}

#[tokio::test(flavor = "multi_thread")]
async fn it_finds_a_token_that_is_too_narrow_or_is_none() {
    let Some(mut gitea) = Gitea::fresh().await else { return };
    let tokens = format!("{}/api/v1/users/{}/tokens", gitea.url, gitea.name());
    let call = reqwest::Client::builder().no_proxy().build().unwrap().post(tokens);
    let call =
        call.basic_auth(needs::bed("BED_GITEA_USER").unwrap(), needs::bed("BED_GITEA_PASSWORD"));
    let narrow: Value = json!({"name": "narrow", "scopes": ["read:repository"]});
    gitea.service_token = text(&Reply::to(call.json(&narrow)).await.expect(201)["sha1"]).to_owned();

    let report = examine(&gitea, "").await;
    report.expect(KEY, "ok", "fetched main");
    report.expect(KEY, "fault", "cannot push");
    for deed in ["open pull requests", "comment", "read its own account"] {
        assert!(report.expect(KEY, "fault", &format!("cannot {deed}")).contains("scopes"));
    }

    gitea.service_token = "0".repeat(40);
    let report = examine(&gitea, "").await;
    assert!(report.expect(KEY, "fault", "refused our credentials").contains("renew the token"));
}
