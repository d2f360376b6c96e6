//! Sends the same manifests to `claimdesk validate` and to a real kube-apiserver, and fails on any
//! difference. Add `--nocapture` to see the counts that docs/validation.md quotes.

mod compare;
mod corpus;
mod expressions;
mod generate;
mod mutate;
mod ours;
mod schemas;
mod server;
mod subject;

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use self::subject::Subject;
use crate::support::cluster::Cluster;
use crate::support::{needs, project};

#[tokio::test]
async fn the_server_agrees_on_every_keyword() {
    let Some(cluster) = Cluster::connect().await else { return };
    let files = sorted_files(&project("tests/fixtures/schema/xrds"));
    let subjects = files.iter().map(|file| {
        let mut documents = read_documents(file);
        Subject::new(file, documents.remove(0), documents)
    });
    let mutations = if needs::full_run() { 1500 } else { 100 };
    let tally = compare::run(&cluster, subjects.collect(), mutations).await;
    tally.assert_agreement();
    tally.assert_balance();
    assert_eq!(tally.refused_definitions, 0);
    assert!(tally.forgiven > 0, "no update kept a value that was invalid already");
}

fn sorted_files(folder: &Path) -> Vec<std::path::PathBuf> {
    let mut files: Vec<_> = fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()).collect();
    files.sort();
    files
}

fn read_documents(file: &Path) -> Vec<Value> {
    let documents = serde_saphyr::from_multiple(&fs::read_to_string(file).unwrap());
    documents.unwrap_or_else(|error| panic!("cannot read {}: {error}", file.display()))
}

/// A cluster-scoped XRD whose `spec` has these properties.
fn xrd_with(properties: Value) -> Value {
    let spec = json!({"type": "object", "properties": properties});
    json!({
        "apiVersion": "apiextensions.crossplane.io/v2",
        "kind": "CompositeResourceDefinition",
        "spec": {
            "scope": "Cluster",
            "names": {"kind": "Probe", "plural": "probes"},
            "versions": [{
                "name": "v1", "served": true, "referenceable": true,
                "schema": {"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}},
            }],
        },
    })
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
