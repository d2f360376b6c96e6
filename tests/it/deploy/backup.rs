//! A backup and its restore, with the commands of `docs/operations.md`.

use std::fs;
use std::process::Command;

use super::run;
use crate::support::app::{App, SIMULATED, cache, route, usual_access};
use crate::support::database::new_postgres;
use crate::support::needs;

#[tokio::test(flavor = "multi_thread")]
async fn a_restored_database_catches_up_with_what_was_merged_since() {
    let new_database = async || new_postgres(&format!("backup-{}", uuid::Uuid::new_v4())).await;
    let (Some(lost), Some(empty)) = (new_database().await, new_database().await) else { return };
    let folder = tempfile::tempdir().unwrap();
    let program = |name, arguments: &[&str]| {
        let mut command = Command::new(needs::bed_program(name).unwrap());
        run(command.args(arguments).current_dir(&folder)).unwrap();
    };
    let url = folder.path().join("url");
    fs::write(&url, &lost).unwrap();
    let config = format!(
        "database.url.file = {url:?}\nworker.lease_seconds = 8\n{SIMULATED}{}",
        usual_access(&["*"])
    );
    let mut app = App::serve(&config);

    let earlier = app.open(&cache("payments", "earlier")).await;
    program("pg_dump", &["-Fc", "-f", "claimdesk.dump", &lost]);
    app.until_phase(&app.approve(&earlier).await, "ready").await;
    let later = app.provision(&cache("payments", "later")).await;

    app.kill();
    program("pg_restore", &["--no-owner", "-d", &empty, "claimdesk.dump"]);
    fs::write(&url, &empty).unwrap();
    app.restart();
    app.until_phase(&earlier, "ready").await;
    app.get("admin", &route(&later, "")).await.expect(404);
    app.until("/v1/resources/valkeycache/payments/later", |it| it["health"] == "ready").await;
}
