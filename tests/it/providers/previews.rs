//! What a preview announces is what Crossplane and PostgreSQL then do.

use std::fs;

use futures::FutureExt;
use serde_json::{Value, json};

use super::case::{Case, Script, script};
use super::cast::Act::{Apply, Prune};
use super::platform;
use super::sql::{KIND, whole};
use crate::controllers::objects::apply;
use crate::previews::lines;
use crate::previews::reference::RealFunctions;
use crate::support::app::{each, text, with};

pub fn cases() -> Vec<Script> {
    vec![Script {
        is_recorded: false,
        ..script("sql-previewed", |it| live_as_announced(it).boxed_local())
    }]
}

#[track_caller]
fn assert_announced(request: &Value, expected: &[&str]) {
    let preview = &request["changes"][0]["preview"];
    assert_eq!(lines(preview), expected, "{preview:#}");
    assert_eq!(preview["complete"], true, "{preview:#}");
}

/// The names in the Composition of the parts that the cluster has.
async fn until_parts(case: &Case<'_>, expected: &[&str]) {
    let tree = case.resource_route(&case.change(KIND, json!({})), "/tree");
    case.until("the parts", &tree, |it| {
        let children = it["root"]["children"].as_array().into_iter().flatten();
        let mut roles = Vec::from_iter(children.map(|it| it["role"].as_str().unwrap_or_default()));
        roles.sort_unstable();
        roles == expected
    })
    .await;
}

async fn live_as_announced(case: &Case<'_>) {
    let mut definitions = platform::definitions(case.world);
    definitions.truncate(2);
    let usual = text(&definitions[1]["metadata"]["name"]).to_owned();
    let mut bare = with(definitions[1].clone(), json!({"metadata": {"name": "bare"}}));
    bare["spec"]["pipeline"][0]["input"]["resources"].as_array_mut().unwrap().pop();
    apply(case.world, &bare).await;
    let product = format!("/v1/catalog/{}", text(&case.change(KIND, json!({}))["product"]));
    case.until("the Composition", &product, |it| it["compositions"][1].is_object()).await;

    let fields = json!({"spec": {"database": case.name}, "composition": {"name": usual}});
    let create = case.merge(&case.change(KIND, fields)).await;
    assert_announced(&create, &["create database", "create extension", "create role"]);
    assert_eq!(create["changes"][0]["preview"]["parts"][0]["externalName"], case.name);
    case.scene("creating", &[Apply], case.succeeds(&create, "ready", &whole(case.name, 10))).await;
    until_parts(case, &["database", "extension", "role"]).await;

    let update = case.update(KIND, json!({"connectionLimit": 20})).await;
    assert_announced(&update, &["update database", "spec.forProvider.connectionLimit 10 20"]);
    case.scene("updating", &[Apply], case.succeeds(&update, "ready", &whole(case.name, 20))).await;

    assert_impact_of_a_rename(case, &definitions).await;

    let switch = case
        .merge(&case.change(KIND, json!({"action": "update", "composition": {"name": "bare"}})))
        .await;
    assert_announced(&switch, &["delete extension"]);
    case.scene("dropping", &[Apply], case.succeeds(&switch, "ready", &whole(case.name, 20)[..2]))
        .await;
    until_parts(case, &["database", "role"]).await;

    let delete = case.delete(KIND).await;
    assert_announced(&delete, &["delete database", "delete role"]);
    assert_eq!(each(&delete["changes"][0]["preview"]["parts"], "externalName"), [case.name; 2]);
    case.scene("deleting", &[Prune], case.succeeds(&delete, "deleted", &[])).await;
}

async fn assert_impact_of_a_rename(case: &Case<'_>, definitions: &[Value]) {
    let (functions, folder) = (RealFunctions::start().await, tempfile::TempDir::new().unwrap());
    let mut renamed = definitions.to_vec();
    renamed[1]["spec"]["pipeline"][0]["input"]["resources"][1]["name"] = json!("db");
    let (_, manifest) = case
        .app
        .repo()
        .files("main")
        .into_iter()
        .find(|(path, _)| path.contains(case.name))
        .unwrap();
    let yaml = |objects: &[Value]| objects.iter().map(|it| format!("---\n{it}\n")).collect();
    for (name, content) in
        [("old", yaml(definitions)), ("new", yaml(&renamed)), ("claims", manifest)]
    {
        fs::create_dir(folder.path().join(name)).unwrap();
        fs::write(folder.path().join(name).join("all.yaml"), content).unwrap();
    }
    let mut impact = functions.command("impact");
    let ran = impact
        .args(["--old-catalog=old", "--catalog=new", "-ojson", "claims"])
        .current_dir(&folder)
        .output()
        .unwrap();
    assert_eq!(ran.status.code(), Some(1), "{ran:?}");
    let report: Value = serde_json::from_slice(&ran.stdout).unwrap();
    assert_eq!(lines(&report["resources"][0]["preview"]), ["delete database", "create db"]);
}
