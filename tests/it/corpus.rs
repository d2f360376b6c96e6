//! The catalog takes the XRDs that a cluster takes, and no others.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use axum::http::Method;
use serde_json::{Value, json};

use crate::support::cluster::Cluster;
use crate::support::xcrd::crds_of;
use crate::support::{BINARY, needs, project};

const XRDS: &str = "compositeresourcedefinitions";
const CROSSPLANE_GROUP: &str = "apiextensions.crossplane.io";
const PRIVATE_GROUP: &str = "corpus.example.com";

fn validate(catalog: &Path, manifests: &[PathBuf]) -> Result<Value, String> {
    let mut command = Command::new(BINARY);
    command.args(["validate", "--output", "json", "--catalog"]).arg(catalog).args(manifests);
    let output = command.output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr).into_owned();
    match output.status.code() {
        Some(0 | 1) => Ok(serde_json::from_slice(&output.stdout).unwrap()),
        Some(2) => Err(said),
        _ => panic!("validate crashed: {said}"),
    }
}

/// Why a catalog of this one XRD does not load cleanly, if it does not.
fn our_refusal(xrd: &[u8]) -> Option<String> {
    let (catalog, no_manifests) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    fs::write(catalog.path().join("xrd.yaml"), xrd).unwrap();
    match validate(catalog.path(), &[no_manifests.path().into()]) {
        Ok(report) => report["broken"].as_array().unwrap().first().map(Value::to_string),
        Err(said) => Some(said),
    }
}

async fn dry_run_refusal(cluster: &Cluster, plural: &str, object: &Value) -> Option<String> {
    let path = format!("/apis/{}/{plural}?dryRun=All", object["apiVersion"].as_str().unwrap());
    match cluster.call(Method::POST, &path, Some(object)).await {
        // Another test may have installed it. The conflict is found only after validation.
        (201 | 409, _) => None,
        (400 | 422, reply) => Some(reply["message"].to_string()),
        other => panic!("the API server gave no verdict: {other:?}"),
    }
}

/// Why the server refuses a CRD that Crossplane would generate from the XRD.
async fn servers_refusal(cluster: &Cluster, xrd: &Value) -> Option<String> {
    for crd in crds_of(xrd) {
        if let Some(reason) = dry_run_refusal(cluster, "customresourcedefinitions", &crd).await {
            return Some(reason);
        }
    }
    None
}

/// Installs Crossplane's own CRD for XRDs, in a group that no other test uses.
async fn serve_xrds(cluster: &Cluster, corpus: &Path) {
    let file = format!("crds/crossplane__crossplane__{XRDS}.{CROSSPLANE_GROUP}.yaml");
    let text = fs::read_to_string(corpus.join(file)).unwrap();
    let crd = text.replace(CROSSPLANE_GROUP, PRIVATE_GROUP);
    cluster.install(&serde_saphyr::from_str(&crd).unwrap()).await;
}

/// Why the server refuses the XRD itself, or else what is generated from it.
async fn clusters_refusal(cluster: &Cluster, text: &str) -> Option<String> {
    let xrd: Value = serde_saphyr::from_str(text).unwrap();
    let mut moved = xrd.clone();
    moved["apiVersion"] =
        xrd["apiVersion"].as_str().unwrap().replace(CROSSPLANE_GROUP, PRIVATE_GROUP).into();
    match dry_run_refusal(cluster, XRDS, &moved).await {
        None => servers_refusal(cluster, &xrd).await,
        refusal => refusal,
    }
}

/// The full run also asks the server about the XRDs that we accept.
#[tokio::test]
async fn every_public_xrd_loads_unless_the_server_refuses_it_too() {
    let Some(corpus) = needs::shared("corpus") else { return };
    let Some(cluster) = Cluster::connect().await else { return };
    serve_xrds(&cluster, &corpus).await;
    let (mut loaded, mut refused, mut disagreements) = (0, 0, Vec::new());
    for file in fs::read_dir(corpus.join("xrds")).unwrap().map(|it| it.unwrap().path()) {
        let text = fs::read_to_string(&file).unwrap();
        let ours = our_refusal(text.as_bytes());
        *if ours.is_some() { &mut refused } else { &mut loaded } += 1;
        if ours.is_some() || needs::full_run() {
            let servers = clusters_refusal(&cluster, &text).await;
            println!("{}\n  we: {ours:?}\n  the server: {servers:?}", file.display());
            if ours.is_some() != servers.is_some() {
                disagreements.push(file);
            }
        }
    }
    println!("{loaded} XRDs loaded, {refused} refused");
    assert_eq!(disagreements, [] as [PathBuf; 0]);
    assert_eq!(loaded + refused, 245);
}

#[tokio::test]
async fn we_and_the_server_agree_on_faults_outside_the_schema() {
    let Some(cluster) = Cluster::connect().await else { return };
    let file = project("tests/fixtures/examples/catalog/xpostgrescluster.yaml");
    let sound: Value = serde_saphyr::from_str(&fs::read_to_string(file).unwrap()).unwrap();
    let version = sound["spec"]["versions"][0].clone();
    let versions = |patch: Value| {
        let mut version = version.clone();
        json_patch::merge(&mut version, &patch);
        json!({"versions": [version]})
    };
    let column = |mut column: Value| {
        column["name"] = json!("REGION");
        versions(json!({"additionalPrinterColumns": [column]}))
    };
    let scale = |wanted: &str| {
        let paths = json!({"specReplicasPath": wanted, "statusReplicasPath": ".status.size"});
        versions(json!({"subresources": {"scale": paths}}))
    };
    let accepted = [
        json!({"names": {"singular": "", "shortNames": ["xpg"], "kind": "x-pg"}}),
        json!({"claimNames": {"kind": "Postgres", "plural": "postgreses"}}),
        versions(json!({"name": "latest", "deprecated": true, "deprecationWarning": "old"})),
        column(json!({"type": "string", "format": "date", "jsonPath": ".spec.region"})),
        scale(".spec.size"),
    ];
    let refused = [
        json!({"group": "database"}),
        json!({"group": "Database.example.com"}),
        json!({"group": "database.k8s.io"}),
        json!({"names": {"kind": "9Lives"}}),
        json!({"names": {"plural": "XPostgresClusters"}}),
        json!({"names": {"listKind": "XPostgresCluster"}}),
        json!({"names": {"categories": ["data stores"]}}),
        json!({"claimNames": {"kind": "Postgres", "plural": "Postgreses"}}),
        json!({"versions": [version, version]}),
        versions(json!({"name": "1.0"})),
        versions(json!({"referenceable": false})),
        versions(json!({"schema": null})),
        versions(json!({"deprecationWarning": "old"})),
        column(json!({"type": "object", "jsonPath": ".spec"})),
        column(json!({"type": "string", "jsonPath": "spec.region"})),
        column(json!({"type": "string", "format": "uri", "jsonPath": ".spec.region"})),
        scale(".status.size"),
    ];
    for (patches, is_faulty) in [(&accepted[..], false), (&refused[..], true)] {
        for patch in patches {
            let mut xrd = sound.clone();
            json_patch::merge(&mut xrd["spec"], patch);
            xrd["metadata"]["name"] = crds_of(&xrd)[0]["metadata"]["name"].clone();
            let verdicts =
                [our_refusal(xrd.to_string().as_bytes()), servers_refusal(&cluster, &xrd).await];
            assert!(verdicts.iter().all(|it| it.is_some() == is_faulty), "{patch}: {verdicts:?}");
        }
    }
}

#[test]
fn the_example_manifests_are_valid_as_they_stand() {
    let example = |name: &str| project("tests/fixtures/examples").join(name);
    for (catalog, manifest) in [
        (example("catalog"), "legacy-composite.yaml"),
        (example("catalog"), "managed-bucket.yaml"),
        (project("platform"), "regional-cluster.yaml"),
    ] {
        let report = validate(&catalog, &[example(manifest)]).unwrap();
        let entry = &report["manifests"][0];
        let seen = json!([report["broken"], entry["skipped"], entry["errors"], entry["warnings"]]);
        assert_eq!(seen, json!([[], false, [], []]), "{manifest}");
    }
}
