//! Functions behind mutual TLS that hang, crash, loop and answer too much.

use std::fs;
use std::path::Path;

use serde_json::json;

use super::function::{Function, certificates};
use super::*;
use crate::support::app::usual_access;

fn serve(catalog: &Path, certificates: &Path, function: &Function, more: &str) -> App {
    App::serve(&format!(
        "{}
        [repositories.repo]
        forge = 'builtin'
        [control_planes.sandbox]
        sandbox = true
        catalog = {catalog:?}
        [control_planes.sandbox.functions]
        certificates = {certificates:?}
        addresses.{FUNCTION} = '{}'
        {more}",
        usual_access(&["*"]),
        function.address
    ))
}

/// Why the preview has failed, after which a person has to look.
async fn failure(app: &App, trouble: &str) -> String {
    let plan = plan(app, &ledger(json!({"trouble": trouble}))).await;
    let preview = preview_of(&plan);
    assert!(plan["valid"] == true && plan["needsReview"] == true, "{plan:#}");
    assert!(
        preview["failed"] == true
            && preview["complete"] == false
            && !plan.to_string().contains("127.0.0.1")
    );
    text(&preview["why"]).lines().next().unwrap().to_owned()
}

async fn assert_works(app: &App) {
    let plan = plan(app, &ledger(json!({}))).await;
    assert_eq!(lines(preview_of(&plan)), ["create server"], "{plan:#}");
}

#[tokio::test]
async fn each_trouble_fails_its_own_preview_and_no_later_one() {
    let ([server, client], catalog) = (certificates(), catalog(&[]));
    let Some(mut function) = Function::start(Some(server.path())).await else { return };
    let app = serve(catalog.path(), client.path(), &function, "").ready().await;
    for (trouble, why) in [
        ("loop", "the step compose still asks for other resources after 6 calls"),
        ("flood", "the function function-recorded has answered with more than 4 MiB"),
        (
            "raise",
            "the function function-recorded has failed: Unexpected <class 'ValueError'>: a slip",
        ),
    ] {
        assert_eq!(failure(&app, trouble).await, why);
        assert_works(&app).await;
    }
    let random = plan(&app, &ledger(json!({"trouble": "random"}))).await;
    assert!(
        text(&preview_of(&random)["why"]).ends_with("spec.forProvider.nonce of server")
            && random["needsReview"] == false
    );

    assert_eq!(
        failure(&app, "crash").await,
        "the function function-recorded is unreachable, or broke off"
    );
    function.restart().await;
    assert_works(&app).await;
}

#[tokio::test]
async fn a_function_that_hangs_gets_one_timeout_for_all_changes() {
    let ([server, client], catalog) = (certificates(), catalog(&[]));
    let Some(function) = Function::start(Some(server.path())).await else { return };
    let app = serve(catalog.path(), client.path(), &function, "timeout_seconds = 3").ready().await;
    let why = "the function function-recorded has not answered within the preview's 3 s";
    assert_eq!(failure(&app, "hang").await, why);
    // One after the other, these would outlast the call.
    let changes = (0..100)
        .map(|it| with(ledger(json!({"trouble": "hang"})), json!({"name": format!("l{it}")})));
    let plan = plan(&app, &json!({"changes": Vec::from_iter(changes)})).await;
    assert_eq!(plan["changes"][99]["preview"]["why"], why);
}

#[tokio::test]
async fn each_side_has_to_trust_the_other_and_a_renewed_certificate_is_taken_up() {
    let ([server, client], [_, stranger], catalog) = (certificates(), certificates(), catalog(&[]));
    let Some(function) = Function::start(Some(server.path())).await else { return };
    let ours = tempfile::TempDir::new().unwrap();
    let take = |authority: &Path, identity: &Path| {
        for (from, file) in [(authority, "ca.crt"), (identity, "tls.crt"), (identity, "tls.key")] {
            fs::copy(from.join(file), ours.path().join(file)).unwrap();
        }
    };
    take(stranger.path(), client.path());
    let app = serve(catalog.path(), ours.path(), &function, "").ready().await;
    assert!(failure(&app, "").await.ends_with("is unreachable, or broke off"));
    take(client.path(), stranger.path());
    assert!(failure(&app, "").await.ends_with("is unreachable, or broke off"));
    take(client.path(), client.path());
    assert_works(&app).await;
}
