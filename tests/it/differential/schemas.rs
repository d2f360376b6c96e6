//! Compares which schemas may stand in a CRD.

use serde_json::json;

use super::subject::Subject;
use super::{items, ours, read_documents, server, xrd_with};
use crate::support::cluster::Cluster;
use crate::support::project;

#[tokio::test]
async fn the_server_takes_the_same_schemas() {
    let Some(cluster) = Cluster::connect().await else { return };
    let file = project("tests/fixtures/schema/schemas.yaml");
    let listed = read_documents(&file).remove(0);
    let mut differences = Vec::new();
    for (list, is_legal) in [("legal", true), ("illegal", false)] {
        let schemas = items(&listed[list]);
        assert!(schemas.len() > 20);
        let subject = |schema| Subject::new(&file, xrd_with(json!({"field": schema})), Vec::new());
        let subjects: Vec<_> = schemas.iter().map(subject).collect();
        let mut objects: Vec<_> = subjects.iter().map(Subject::blank).collect();
        objects.iter_mut().for_each(|object| object["spec"] = json!({}));
        let definitions: Vec<_> = subjects.iter().map(|it| &it.definition).collect();
        let entries = ours::validate(&definitions, &objects.iter().collect::<Vec<_>>(), &[]).await;

        for ((schema, subject), entry) in schemas.iter().zip(&subjects).zip(entries) {
            let refusal = server::refusal_of_crd(&cluster, &subject.crd).await;
            let is_broken = entry["errors"].to_string().contains("unknown_product");
            if refusal.is_none() != is_legal || is_broken == is_legal {
                let theirs = &refusal.unwrap_or_default()["message"];
                differences.push(format!(
                    "{list} {schema}\n  server: {theirs}\n  we: {}",
                    entry["errors"]
                ));
            }
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}
