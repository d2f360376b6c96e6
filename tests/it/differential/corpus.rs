//! The public XRDs and CRDs of the corpus, with their examples.

use std::fs;

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use super::subject::Subject;
use super::{compare, read_documents, sorted_files};
use crate::support::cluster::Cluster;
use crate::support::needs;

const SAMPLED_DEFINITIONS: usize = 12;

#[tokio::test]
async fn the_server_agrees_on_the_corpus() {
    let Some(corpus) = needs::shared("corpus") else { return };
    let Some(cluster) = Cluster::connect().await else { return };
    let mut files =
        [sorted_files(&corpus.join("xrds")), sorted_files(&corpus.join("crds"))].concat();
    if !needs::full_run() {
        files.shuffle(&mut ChaCha8Rng::seed_from_u64(0));
        files.truncate(SAMPLED_DEFINITIONS);
    }
    let index = fs::read_to_string(corpus.join("EXAMPLES.tsv")).unwrap();
    let rows: Vec<Vec<_>> = index.lines().skip(1).map(|row| row.split('\t').collect()).collect();
    let subjects = files.iter().flat_map(|file| {
        let examples = rows.iter().filter(|row| file.ends_with(row[5]));
        let examples = examples.map(|row| {
            let mut documents = read_documents(&corpus.join(row[0])).into_iter();
            let is_meant = |it: &Value| it["kind"] == row[2] && it["metadata"]["name"] == row[3];
            (row[4], documents.find(is_meant).expect(row[0]))
        });
        let (claims, composites) = examples.partition::<Vec<_>, _>(|(role, _)| *role == "claim");
        let mut sets = vec![claims, composites];
        sets.retain(|set| !set.is_empty());
        sets.resize(sets.len().max(1), Vec::new());
        sets.into_iter().map(|set| {
            let examples = set.into_iter().map(|(_, example)| example).collect();
            Subject::new(file, mended(read_documents(file).remove(0)), examples)
        })
    });

    let tally = compare::run(&cluster, subjects.collect(), 30).await;
    tally.assert_agreement();
    tally.assert_balance();
    if needs::full_run() {
        assert_eq!(tally.examples, rows.len());
        assert!(tally.mutations >= 5000, "{tally}");
    }
}

/// Crossplane refuses a few of the XRDs before any CRD is made. Their examples should still count.
fn mended(mut definition: Value) -> Value {
    let spec = &mut definition["spec"];
    for version in spec["versions"].as_array_mut().unwrap() {
        if version["schema"]["openAPIV3Schema"].is_null() {
            version["schema"] = json!({"openAPIV3Schema": {"type": "object"}});
        }
    }
    if spec.get("claimNames").is_some() {
        spec["scope"] = json!("LegacyCluster");
        definition["apiVersion"] = json!("apiextensions.crossplane.io/v1");
    }
    definition
}
