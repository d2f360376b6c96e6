//! Other people's Compositions, held against `crossplane internal render`.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use super::reference::{RealFunctions, Scene};
use crate::support::app::{text, with};

fn documents(file: &Path) -> Vec<Value> {
    fs::read_to_string(file)
        .map_or_else(|_| Vec::new(), |it| serde_saphyr::from_multiple(&it).unwrap())
}

/// Examples seldom come with their XRD, so this one takes any spec.
fn definition_for(composite: &Value) -> Value {
    let ((group, version), kind) =
        (text(&composite["apiVersion"]).split_once('/').unwrap(), text(&composite["kind"]));
    let (plural, open) = (
        format!("{}s", kind.to_lowercase()),
        json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true}),
    );
    let schema = json!({"openAPIV3Schema": {"type": "object", "properties": {"spec": open, "status": open}}});
    json!({
        "apiVersion": "apiextensions.crossplane.io/v1", "kind": "CompositeResourceDefinition",
        "metadata": {"name": format!("{plural}.{group}")},
        "spec": {"group": group, "names": {"kind": kind, "plural": plural},
            "scope": if composite["metadata"]["namespace"].is_string() { "Namespaced" } else { "LegacyCluster" },
            "versions": [{"name": version, "served": true, "referenceable": true, "schema": schema}]},
    })
}

/// Each folder in `TEST_COMPOSITIONS` has `composition.yaml`, `xr.yaml`, and perhaps `required.yaml`.
#[tokio::test]
#[ignore = "needs Crossplane, four functions, and TEST_COMPOSITIONS"]
async fn real_render_gives_the_same_parts_for_public_compositions() {
    let functions = RealFunctions::start().await;
    let (mut compositions, mut parts) = (0, 0);
    for folder in
        fs::read_dir(std::env::var("TEST_COMPOSITIONS").expect("TEST_COMPOSITIONS")).unwrap()
    {
        let folder = folder.unwrap().path();
        println!("{}", folder.display());
        let [mut composition, mut composite, required] =
            ["composition.yaml", "xr.yaml", "required.yaml"].map(|it| documents(&folder.join(it)));
        let composite = with(
            composite.remove(0),
            json!({"metadata": {"uid": "5f0c1a7e-0000-4000-8000-000000000000"}}),
        );
        let mut scene = Scene {
            definition: definition_for(&composite),
            composition: composition.remove(0),
            composite,
            parts: Vec::new(),
            required,
        };
        if let Err(why) = scene.theirs() {
            println!("is left out, since Crossplane refuses it: {why}");
            continue;
        }
        parts += scene.assert_agreement(&functions);

        // And again, once those parts exist and are ready.
        let ready = json!({"status": {"conditions": [{"type": "Ready", "status": "True"}], "atProvider": {"id": "id-1", "arn": "arn:aws:x:y:1:z"}}});
        scene.parts =
            scene.theirs().unwrap().into_iter().map(|it| with(it, ready.clone())).collect();
        parts += scene.assert_agreement(&functions);
        compositions += 1;
    }
    println!("{compositions} Compositions agree, in {parts} parts");
    assert!(compositions >= 20);
}
