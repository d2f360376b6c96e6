//! Observed state from a real API server, read with the service's own rights. The test plays Crossplane.

use std::process::Command;

use reqwest::Method;
use serde_json::{Value, json};

use super::function::{Function, certificates};
use super::{RESIZED, lines, plan, preview_of};
use crate::controllers::objects::{self, apply, group, object, set_status};
use crate::servers::world::{World, open_crd};
use crate::support::BINARY;
use crate::support::app::{App, each, text, with};

const FIXTURE: &str = "tests/fixtures/previews/catalog.yaml";

/// Crossplane's own kinds, unless another test has installed the real ones.
async fn install_kinds(world: &World) {
    let mut environments =
        open_crd("apiextensions.crossplane.io", "EnvironmentConfig", "environmentconfigs");
    let version = &mut environments["spec"]["versions"][0];
    version["name"] = json!("v1beta1");
    version["schema"]["openAPIV3Schema"]["x-kubernetes-preserve-unknown-fields"] = json!(true);
    let revisions = open_crd("pkg.crossplane.io", "FunctionRevision", "functionrevisions");
    for crd in [
        environments,
        revisions,
        objects::stand_in(world, "Instance"),
        objects::stand_in(world, "Subnet"),
    ] {
        let path = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";
        world.cluster.call(Method::POST, path, Some(&crd)).await;
        world.cluster.until_established(text(&crd["metadata"]["name"])).await;
    }
}

/// As the package manager leaves it.
async fn install_function(world: &World, function: &Function) {
    let name = format!("function-{}", world.namespace);
    for (number, state, endpoint) in
        [(1, "Inactive", "localhost:1"), (2, "Active", &function.address)]
    {
        let revision = json!({
            "apiVersion": "pkg.crossplane.io/v1", "kind": "FunctionRevision",
            "metadata": {"name": format!("{name}-{number}"), "labels": {"pkg.crossplane.io/package": name}},
            "spec": {"desiredState": state, "image": "localhost/unused:v1", "revision": number},
        });
        apply(world, &revision).await;
        set_status(world, &revision, json!({"endpoint": format!("dns:///{endpoint}")})).await;
    }
}

/// The ledger `books`, with a server, a replica and a Secret.
async fn compose(world: &World, manifest: Value) {
    let parts = [
        ("server", json!({"class": "t.small", "engine": "postgres", "zone": "north"})),
        ("replica", json!({"class": "t.small"})),
    ];
    let secret =
        object(world, "Secret", "books-login", json!({"stringData": {"password": "MARK"}}));
    let mut references = vec![json!({"apiVersion": "v1", "kind": "Secret", "name": "books-login"})];
    apply(world, &secret).await;
    for (name, settings) in parts {
        let annotations = json!({"crossplane.io/composition-resource-name": name, "crossplane.io/external-name": format!("{name}-7")});
        let fields =
            json!({"metadata": {"annotations": annotations}, "spec": {"forProvider": settings}});
        let part = object(world, "Instance", &format!("books-{name}"), fields);
        apply(world, &part).await;
        set_status(world, &part, json!({"conditions": [{"type": "Ready", "status": "True"}]}))
            .await;
        references.push(json!({"apiVersion": part["apiVersion"], "kind": "Instance", "name": part["metadata"]["name"]}));
    }
    apply(world, &with(manifest, json!({"spec": {"crossplane": {"resourceRefs": references}}})))
        .await;
}

#[tokio::test]
async fn the_installed_function_is_found_and_given_the_live_parts_but_no_secret() {
    let (Some(world), [server, client]) = (World::new().await, certificates()) else { return };
    let Some(function) = Function::start(Some(server.path())).await else { return };
    let mut definitions = objects::definitions(&world, FIXTURE);
    install_kinds(&world).await;
    apply(&world, &definitions.pop().unwrap()).await;
    objects::offer(&world, definitions.clone()).await;
    install_function(&world, &function).await;
    for group in [group(&world), format!("cloud.{}", group(&world))] {
        world.let_service_read(&group, "*").await;
    }
    let config = world.config(&world.gitea.url)
        + &format!("[control_planes.test.functions]\ncertificates = {:?}\n", client.path());
    let app = App::serve(&config).ready().await;

    let manifest =
        object(&world, "Ledger", "books", json!({"spec": {"replica": true, "login": true}}));
    let file = format!("claims/{}/ledger-books.yaml", world.namespace);
    world.gitea.clone().write("main", &[(&file, &serde_saphyr::to_string(&manifest).unwrap())]);
    compose(&world, manifest).await;
    let product = format!("ledger.{}", group(&world));
    let route = format!("/v1/resources/{product}/{}/books", world.namespace);
    app.until(&route, |it| it["drift"]["state"] == "in_sync").await;
    let update = |spec| json!({"action": "update", "product": product, "namespace": world.namespace, "name": "books", "spec": spec});

    let blind = plan(&app, &update(json!({"size": "large"}))).await;
    assert!(
        text(&preview_of(&blind)["why"]).contains(r#"resources: ["functionrevisions"]"#),
        "{blind:#}"
    );
    world.let_service_read("pkg.crossplane.io", "functionrevisions").await;
    let change = update(json!({"size": "large", "replica": false}));
    let planned = crate::support::eventually("the new right to hold", async || {
        let planned = plan(&app, &change).await;
        if preview_of(&planned)["complete"] == true {
            Ok(planned)
        } else {
            Err(format!("{planned:#}"))
        }
    })
    .await;
    let preview = preview_of(&planned);
    assert_eq!(lines(preview), ["delete replica", "update server", RESIZED]);
    assert_eq!(
        (each(&preview["parts"], "externalName"), each(&preview["unchanged"], "name")),
        (vec!["replica-7", "server-7"], vec!["login"])
    );

    let described = plan(&app, &update(json!({"trouble": "schema"}))).await;
    assert_eq!(
        lines(preview_of(&described)),
        ["update server", "spec.forProvider.described null true"]
    );

    let doctor = Command::new(BINARY)
        .args(["doctor", "--config"])
        .arg(app.path("claimdesk.toml"))
        .output()
        .unwrap();
    let told = String::from_utf8(doctor.stdout).unwrap();
    assert!(told.contains(&format!("the function function-{} answers", world.namespace)), "{told}");
    assert!(
        told.contains("the function function-go-templating is not installed, or not running"),
        "{told}"
    );
    objects::withdraw(&world, definitions).await;
}
