//! `claimdesk preview` beside `crossplane internal render`, and `impact` as the resources grow.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::measure::{TURNS, median, milliseconds, row};
use crate::reference::{RealFunctions, Scene, output};
use crate::support::app::with;
use crate::support::{needs, project};

const ROUNDS: usize = 15;
const RESOURCES: usize = 100;

pub async fn run() {
    let functions = RealFunctions::start().await;
    let fixture = fs::read_to_string(project("tests/fixtures/providers/platform.yaml")).unwrap();
    let spec = json!({"database": "a", "server": "default", "encoding": "UTF8", "template": "template0", "connectionLimit": 10, "extension": "pg_trgm"});
    let patched = at_rest(&fixture, "sqldatabase-recorded", spec);
    beside_render("patch-and-transform", &functions, &patched, json!({"connectionLimit": 20}))
        .await;

    let mut kustomize = Command::new(needs::bed_program("kustomize").unwrap());
    let starter =
        String::from_utf8(output(kustomize.arg("build").arg(project("platform"))).unwrap())
            .unwrap();
    let spec = json!({"region": "eu-west-1", "environment": "development", "version": "16", "size": "small", "storageGB": 20,
        "highAvailability": false, "databaseName": "app", "backupRetentionDays": 7, "deletionProtection": false});
    let templated = at_rest(&starter, "postgres-database-aws", spec);
    beside_render("go-templating", &functions, &templated, json!({"size": "large"})).await;

    let mut times = <[Vec<f64>; 2]>::default();
    for _ in 0..TURNS {
        for (times, count) in times.iter_mut().zip([RESOURCES, 10 * RESOURCES]) {
            times.push(impact(&functions, &patched, count).await);
        }
    }
    let [few, many] = times.map(median);
    row(
        "Impact, as the resources grow",
        format!("{} beside {RESOURCES}", 10 * RESOURCES),
        "ms",
        many,
        few,
    );
}

/// A resource of this Composition, with all its parts ready.
fn at_rest(catalog: &str, composition: &str, spec: Value) -> Scene {
    let objects: Vec<Value> = serde_saphyr::from_multiple(catalog).unwrap();
    let composition =
        objects.iter().find(|it| it["metadata"]["name"] == composition).unwrap().clone();
    let kind = &composition["spec"]["compositeTypeRef"];
    let definition =
        objects.iter().find(|it| it["spec"]["names"]["kind"] == kind["kind"]).unwrap().clone();
    let metadata =
        json!({"name": "a", "namespace": "shop", "uid": "5f0c1a7e-0000-4000-8000-000000000000"});
    let composite = with(kind.clone(), json!({"metadata": metadata, "spec": spec}));
    let mut scene =
        Scene { definition, composition, composite, parts: Vec::new(), required: Vec::new() };
    let reported = json!({"id": "id-1", "arn": "arn:aws:x:y:1:z", "vpcId": "vpc-1", "address": "db.example.com"});
    let ready = json!({"status": {"conditions": [{"type": "Ready", "status": "True"}], "atProvider": reported}});
    loop {
        let parts =
            Vec::from_iter(scene.theirs().unwrap().into_iter().map(|it| with(it, ready.clone())));
        if std::mem::replace(&mut scene.parts, parts).len() == scene.parts.len() {
            return scene;
        }
    }
}

async fn beside_render(function: &str, functions: &RealFunctions, old: &Scene, change: Value) {
    let new =
        Scene { composite: with(old.composite.clone(), json!({"spec": change})), ..old.clone() };
    let folder = old.files();
    fs::write(folder.path().join("next.json"), new.composite.to_string()).unwrap();
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    for _ in 0..ROUNDS {
        let mut preview = functions.command("preview");
        preview
            .args(["--catalog=catalog", "--observed=observed.json", "-ojson", "next.json"])
            .current_dir(&folder);
        let mut printed = Vec::new();
        ours.push(milliseconds(async { printed = output(&mut preview).unwrap() }).await);
        let preview = &serde_json::from_slice::<Value>(&printed).unwrap()["changes"][0]["preview"];
        assert!(
            preview["complete"] == true && preview["parts"][0]["action"] == "update",
            "{preview:#}"
        );

        let renders = [old.render(), new.render()];
        theirs.push(milliseconds(async { renders.map(|mut it| output(&mut it).unwrap()) }).await);
    }
    let size = format!("{} parts", old.parts.len());
    row(
        &format!("A preview by {function}, beside two renders"),
        size,
        "ms",
        median(ours),
        median(theirs),
    );
}

/// Of a renamed part.
async fn impact(functions: &RealFunctions, scene: &Scene, count: usize) -> f64 {
    let mut renamed = scene.clone();
    renamed.composition["spec"]["pipeline"][0]["input"]["resources"][1]["name"] = json!("db");
    let (old, new, claims) = (scene.files(), renamed.files(), tempfile::TempDir::new().unwrap());
    for number in 0..count {
        let manifest = with(
            scene.composite.clone(),
            json!({"metadata": {"name": format!("r{number}"), "uid": null}}),
        );
        fs::write(claims.path().join(format!("{number}.json")), manifest.to_string()).unwrap();
    }
    let mut impact = functions.command("impact");
    impact
        .arg("--old-catalog")
        .arg(old.path().join("catalog"))
        .arg("--catalog")
        .arg(new.path().join("catalog"))
        .arg(claims.path());
    milliseconds(async {
        let printed = String::from_utf8(impact.output().unwrap().stdout).unwrap();
        assert!(printed.contains(&format!("| Lose a part | {count} |")), "{printed}");
    })
    .await
}
