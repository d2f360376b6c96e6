//! Beside a Backstage that has the same resources as entities.

use std::time::{Duration, Instant};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use reqwest::Method;
use serde_json::{Value, json};
use tempfile::NamedTempFile;

use crate::backend::{Backstage, Site};
use crate::calls::pages;
use crate::fleet::{Fleet, name, namespace};
use crate::measure::{TURNS, fetch, median, megabytes, milliseconds, rate, row};
use crate::pulls::rest;

const PULLS: usize = 9;

/// It reads the entities from a file, and then leaves them alone, so that it does nothing but answer.
pub async fn beside_backstage(fleet: &Fleet) {
    let site = Site::reserve().expect("scripts/backstage.sh installs it");
    let feed = fleet
        .app
        .call("admin", Method::GET, "/v1/backstage/entities")
        .header("accept", "application/json");
    let mut entities: Vec<Value> = feed.send().await.unwrap().json().await.unwrap();
    entities.retain(|it| it["kind"] == "Resource");
    entities.push(template(&fleet.gitea.repository));
    let file = NamedTempFile::with_suffix(".yaml").unwrap();
    std::fs::write(&file, entities.iter().map(|it| format!("---\n{it}\n")).collect::<String>())
        .unwrap();

    let location = json!({"type": "file", "target": file.path(), "rules": [{"allow": ["Resource", "Template"]}]});
    let gitea = json!({"target": format!("{}/api/v1", fleet.gitea.url), "headers": {"Authorization": format!("token {}", fleet.gitea.service_token)}});
    let settings = json!({"catalog": {"processingInterval": {"hours": 24}}, "proxy": {"endpoints": {"/gitea": gitea}}});
    let backstage = site.start("proxy", &[location], settings).await;
    let token = backstage.sign_in("alice").await;
    let total = async |filter: &str| {
        let query = format!("catalog/entities/by-query?limit=1&filter=kind=resource{filter}");
        backstage.get(&token, &query).await.expect(200)["totalItems"].clone()
    };
    let began = Instant::now();
    while total("").await != fleet.size {
        assert!(
            began.elapsed() < Duration::from_secs(1800),
            "Backstage did not take in the entities"
        );
        tokio::time::sleep(Duration::from_secs(5)).await;
    }

    let filter = ",metadata.labels.claimdesk.io/health=ready";
    assert_eq!(total(filter).await, fleet.size);
    let query = format!("catalog/entities/by-query?limit=100&filter=kind=resource{filter}");
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    for _ in 0..TURNS {
        ours.push(pages(fleet).await);
        theirs.push(rate(async || fetch(backstage.call(&token, Method::GET, &query)).await).await);
    }
    row("A filtered page, beside Backstage", fleet.size, "/s", median(ours), median(theirs));
    let [ours, theirs] = [fleet.app.id(), backstage.id()].map(|it| megabytes(it, "VmRSS"));
    row("Memory, beside Backstage", fleet.size, "MB", ours, theirs);
    let took = median(tasks(fleet, &backstage, &token).await);
    println!(
        "| A Backstage template that commits and opens a pull request, median | {} | | {took:.0} ms | |",
        fleet.size
    );
}

async fn tasks(fleet: &Fleet, backstage: &Backstage, token: &str) -> Vec<f64> {
    let mut times = Vec::new();
    for n in (0..PULLS).map(|n| 2 * fleet.size + n) {
        let content = BASE64_STANDARD.encode(fleet.objects.manifest(n).to_string());
        let values = json!({"name": name(n), "content": content});
        times.push(
            milliseconds(async {
                assert_eq!(backstage.run(token, "pull", &values).await.error, None)
            })
            .await,
        );
        rest().await;
    }
    times
}

/// Backstage has no action that opens a pull request on Gitea, so it calls the API.
fn template(repository: &str) -> Value {
    let post = |id, path: String, body| {
        let path = format!("/proxy/gitea/repos/{repository}/{path}");
        let input = json!({"method": "POST", "path": path, "headers": {"content-type": "application/json"}, "body": body});
        json!({"id": id, "name": id, "action": "http:backstage:request", "input": input})
    };
    let own = "${{ parameters.name }}";
    let commit =
        json!({"branch": "main", "new_branch": own, "content": "${{ parameters.content }}"});
    json!({
        "apiVersion": "scaffolder.backstage.io/v1beta3", "kind": "Template", "metadata": {"name": "pull"},
        "spec": {"type": "resource", "steps": [
            post("commit", format!("contents/claims/{}/{own}.yaml", namespace(0)), commit),
            post("pull", "pulls".to_owned(), json!({"base": "main", "head": own, "title": "Add a cache"})),
        ]},
    })
}
