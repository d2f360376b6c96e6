//! What is said where no function is configured.

use serde_json::{Value, json};

use super::{lines, plan, preview_of};
use crate::servers::world::World;
use crate::support::app::{App, cache, deletion, text, with};

#[tokio::test]
async fn dev_previews_its_simulated_parts_and_a_delete_from_the_tree() {
    let (app, create) = (App::dev(), cache("payments", "cart"));
    let request = app.submit(&create).await;
    assert_eq!(preview_of(&request)["source"], "simulated");
    assert_eq!(
        lines(preview_of(&request)),
        ["create connectivity", "create networklink", "create instance", "create secret"]
    );
    let ready = app.until_phase(&app.approve(&request).await, "ready").await;
    assert!(text(&app.pull(&ready)["body"]).contains(" these parts are simulated\n"));

    let resize =
        plan(&app, &with(create, json!({"action": "update", "spec": {"size": "large"}}))).await;
    assert_eq!(
        lines(preview_of(&resize)),
        ["update instance", r#"spec.forProvider.size "small" "large""#]
    );

    let removal = plan(&app, &deletion("valkeycache", "payments", "cart")).await;
    let preview = preview_of(&removal);
    assert_eq!((&preview["source"], &preview["complete"]), (&json!("tree"), &json!(true)));
    assert_eq!(
        lines(preview),
        ["delete connectivity", "delete networklink", "delete instance", "delete cart-connection"]
    );
    assert_eq!(preview["parts"][1]["within"], json!(["connectivity"]));
}

#[tokio::test]
async fn a_real_control_plane_says_that_there_is_none_and_asks_for_no_review() {
    let Some(world) = World::new().await else { return };
    let app = world.serve().await;
    let request = app.submit(&cache(&world.namespace, "cart")).await;
    let preview = preview_of(&request);
    assert_eq!(
        [&preview["source"], &preview["why"]],
        [&Value::Null, &json!("no functions are configured for test")]
    );
    assert_eq!([&preview["complete"], &preview["failed"], &request["needsReview"]], [false; 3]);
}
