//! The chart, installed by Helm on the real API server, and the service run as it says.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use super::doctor::Report;
use super::helm::Helm;
use super::pod::{self, Pod};
use crate::servers::journey;
use crate::servers::world::World;
use crate::support::app::{cache, faults, text, usual_access, with};
use crate::support::{BINARY, eventually};

fn prices(monthly: f64) -> Value {
    let file =
        format!("currency: EUR\nprices:\n  - products: ['*']\n    monthly: '{monthly:.1}'\n");
    json!({"file": file})
}

async fn values(world: &World) -> Value {
    let World { cluster, gitea, namespace, .. } = world;
    let database = fs::read_to_string(world.secret("database-url")).unwrap();
    for (name, data) in
        [("forge", json!({"token": gitea.service_token})), ("database", json!({"uri": database}))]
    {
        let secret = json!({"apiVersion": "v1", "kind": "Secret", "stringData": data});
        cluster.apply(&format!("/api/v1/namespaces/{namespace}/secrets/{name}"), &secret).await;
    }
    let config = format!(
        "limits.calls_per_minute = 0
         {}
         [control_planes.test]
         [repositories.claims]
         forge = 'gitea'
         url = '{}/{}.git'
         token = {{ file = '/run/secrets/forge/token' }}
         poll_seconds = 2",
        usual_access(&[namespace, "platform"]),
        gitea.url,
        gitea.repository,
    );
    json!({
        "config": config, "secrets": ["forge"], "replicas": 2, "prices": prices(10.0),
        "database": {"existingSecret": "database", "key": "uri"},
        "rbac": {"crossplaneView": false},
    })
}

#[tokio::test(flavor = "multi_thread")]
async fn the_journey_works_under_the_charts_rights_and_rules_change_without_a_restart() {
    let Some(world) = World::new().await else { return };
    let (helm, values) = (Helm::in_namespace(&world.namespace).unwrap(), values(&world).await);
    helm.run(&["install", "desk"], &values).unwrap();
    let pod = Pod::of_release(&world).await;
    let app = journey::walk_through(&world, async || pod.start().ready().await).await;
    for probe in ["startupProbe", "livenessProbe", "readinessProbe"] {
        assert_eq!(
            app.get("", text(&pod.container()[probe]["httpGet"]["path"])).await.body,
            "ok\n"
        );
    }

    let mut doctor = Command::new(BINARY);
    let report = Report::of(doctor.arg("doctor").args(&pod.arguments()[1..]).envs(pod.variables()));
    let report = report.await;
    for words in [
        "may read the products' definitions",
        "may read Events",
        "may write none",
        "may not read Secrets",
    ] {
        report.expect("control_planes.test", "ok", words);
    }

    let until_plan = async |errors: &[&str], monthly: f64| {
        eventually("the plan", async || {
            let plan = app.post("developer", "/v1/plans", &cache(&world.namespace, "new")).await;
            let plan = plan.expect(200);
            let fits = faults(&plan) == errors && plan["cost"]["monthly"] == monthly;
            fits.then_some(()).ok_or_else(|| plan.to_string())
        })
        .await
    };
    until_plan(&[], 10.0).await;
    let policy = "name: dear\nwhen: 'true'\neffect: deny\nfield: spec.region\nmessage: not now\n";
    for (change, errors) in [
        (json!({"prices": prices(20.0)}), &[][..]),
        (
            json!({"prices": prices(20.0), "policies": {"files": {"dear.yaml": policy}}}),
            &["spec.region policy_denied"],
        ),
    ] {
        helm.run(&["upgrade", "desk"], &with(values.clone(), change)).unwrap();
        assert_eq!(pod::template(&world).await, pod.template, "the pods would be replaced");
        pod.update_volumes().await;
        until_plan(errors, 20.0).await;
    }

    let config = format!("{}\n# changed", text(&values["config"]));
    helm.run(&["upgrade", "desk"], &with(values, json!({"config": config}))).unwrap();
    assert_ne!(pod::template(&world).await, pod.template);
}
