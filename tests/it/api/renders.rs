//! How often kustomize is run.

use serde_json::json;
use tempfile::TempDir;

use crate::support::app::{App, SIMULATED, cache, deletion, usual_access, with};
use crate::support::needs;
use crate::support::overlays::{PLACEMENT, Runs, borrowed, files, folder, in_base, patch, team};

const OVERLAYS: usize = 4;

#[tokio::test(flavor = "multi_thread")]
async fn only_what_has_changed_is_rendered_again() {
    let Some(kustomize) = needs::bed_program("kustomize") else { return };
    let (runs, home) = (Runs::of(&kustomize), TempDir::new().unwrap());
    let config = format!("listen = '127.0.0.1:0'\n{}{SIMULATED}{PLACEMENT}", usual_access(&["*"]));
    std::fs::write(home.path().join("claimdesk.toml"), config).unwrap();
    let arguments = ["serve", "--config", "claimdesk.toml"];
    let app = App::start_with(home, &arguments, runs.variables()).ready().await;
    let built_after = async |files: &[(String, String)]| {
        app.commit(&borrowed(files)).await;
        runs.take()
    };
    let all = Vec::from_iter((0..OVERLAYS).map(folder));

    assert_eq!(built_after(&files(OVERLAYS)).await, all);
    assert_eq!(built_after(&[patch(1, "large")]).await, [folder(1)]);
    assert_eq!(built_after(&[in_base(1, "large")]).await, all);
    let unread = (format!("{}/README.md", folder(1)), "Ask the team.\n".to_owned());
    assert_eq!(built_after(&[unread]).await, [""; 0]);

    let update = json!({"action": "update", "spec": {"size": "xlarge"}});
    let team = team(2);
    for body in [
        with(cache(&team, "cache-0"), update.clone()),
        with(cache(&team, "cache-1"), update),
        cache(&team, "new"),
        deletion("valkeycache", &team, "cache-2"),
    ] {
        let plan = app.post("developer", "/v1/plans", &body).await.expect(200);
        assert_eq!(plan["valid"], true, "{plan:#}");
        assert_eq!(runs.take(), [folder(2)], "{body}");
    }
}
