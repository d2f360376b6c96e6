//! Large files in Git.

use serde_json::json;

use super::site::Site;
use crate::support::app::{each, text};

#[tokio::test(flavor = "multi_thread")]
async fn files_that_are_no_manifests_cost_no_lasting_memory() {
    let mut site = Site::start().await;
    let rows = |count: usize| vec![r#"{"id":1,"kind":"row","at":[1,2]}"#; count].join(",");
    let large = format!(r#"{{"rows":[{}]}}"#, rows(800_000));
    let yaml = format!("rows:\n{}", "- {id: 1, kind: row}\n".repeat(15_000));
    let small = format!("[{}]", rows(1000));
    let names = Vec::from_iter((0..60).map(|n| format!("dashboards/{n}.json")));
    let mut files = vec![("data/large.json", &*large), ("data/large.yaml", &*yaml)];
    files.extend(names.iter().map(|it| (&**it, &*small)));
    assert!(large.len() > 26_000_000);

    let before = site.memory("RssAnon");
    site.outlast(site.app.commit(&files)).await;
    let listed = site.app.get("admin", "/v1/repositories").await.expect(200);
    assert_eq!(listed["items"][0]["unreadable"], json!([]));

    // A new process has no leftovers of the fetch.
    site.app.restart();
    site.app.until("/readyz", |it| it == "ok\n").await;
    site.outlast(async {}).await;
    let grown = site.memory("RssAnon").saturating_sub(before);
    println!("lasting memory: {} MB", grown / 1_000_000);
    assert!(grown < 26_000_000, "{grown} bytes more are resident");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_manifest_of_too_many_values_is_listed_as_unreadable() {
    let site = Site::start().await;
    site.outlast(site.commit("huge", json!({"data": {"list": vec![0; 3_000_000]}}))).await;
    let listed = site.app.get("admin", "/v1/repositories").await.expect(200);
    let unreadable = &listed["items"][0]["unreadable"];
    assert_eq!(each(unreadable, "path"), ["claims/huge.json"]);
    assert!(text(&unreadable[0]["message"]).contains("500000 values"), "{unreadable}");
}
