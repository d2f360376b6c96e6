//! A full disk is named, and takes the replica out of service until there is room again.

use std::fs::{self, File};
use std::io;

use sqlx::{Connection, PgConnection};
use tempfile::{NamedTempFile, TempDir};

use crate::support::app::{App, SIMULATED, cache, usual_access};
use crate::support::database::new_postgres;

#[tokio::test]
async fn a_database_that_has_no_room_is_named_and_is_not_ready() {
    let name = format!("full-{}", uuid::Uuid::new_v4().simple());
    let Some(url) = new_postgres(&name).await else { return };
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, &url).unwrap();
    let (database, access) =
        (format!("database.url = {{ file = {:?} }}", file.path()), usual_access(&["*"]));
    let app = App::serve(&format!("{database}\n{SIMULATED}{access}")).ready().await;

    let mut server = PgConnection::connect(&url).await.unwrap();
    let fill = "CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS
            $$ BEGIN RAISE disk_full USING MESSAGE = 'could not extend file \"base/1/2\"'; END $$;
        CREATE TRIGGER no_room BEFORE INSERT ON events EXECUTE FUNCTION no_room()";
    sqlx::raw_sql(fill).execute(&mut server).await.unwrap();
    let refused = app.post("developer", "/v1/requests", &cache("payments", "cart")).await;
    for problem in [refused, app.get("", "/readyz").await] {
        assert_eq!(problem.expect(503)["detail"], "the database's disk is full");
    }
    app.get("developer", "/v1/requests").await.expect(200);

    sqlx::raw_sql("DROP TRIGGER no_room ON events").execute(&mut server).await.unwrap();
    app.provision(&cache("payments", "cart")).await;
    app.get("", "/readyz").await.expect(200);
}

#[tokio::test]
#[ignore = "fills the file system of the folder SMALL_DISK"]
async fn a_full_data_folder_is_named_without_its_path_and_is_not_ready() {
    const LARGEST_DISK: u64 = 64 << 20;
    let folder = TempDir::new_in(std::env::var("SMALL_DISK").unwrap()).unwrap();
    let (data, ballast) = (folder.path().join("data"), folder.path().join("ballast"));
    let fill = || {
        let mut bytes = io::Read::take(io::repeat(1), LARGEST_DISK);
        let error = io::copy(&mut bytes, &mut File::create(&ballast).unwrap()).unwrap_err();
        assert_eq!(error.kind(), io::ErrorKind::StorageFull);
    };
    let access = usual_access(&["*"]);
    let app = App::serve(&format!("data_dir = {data:?}\n{SIMULATED}{access}")).ready().await;
    fill();
    assert_eq!(app.get("", "/readyz").await.expect(503)["detail"], "the disk of data_dir is full");
    let refused = app.post("developer", "/v1/requests", &cache("payments", "cart")).await;
    assert_eq!(refused.expect(503)["detail"], "the database's disk is full");
    fs::remove_file(&ballast).unwrap();
    app.provision(&cache("payments", "cart")).await;
    drop(app.ready().await);

    // With the database elsewhere, it is Git that has no room.
    let roomy = TempDir::new().unwrap();
    let url = roomy.path().join("url");
    fs::write(&url, format!("sqlite://{}/db?mode=rwc", roomy.path().display())).unwrap();
    let config =
        format!("data_dir = {data:?}\ndatabase.url = {{ file = {url:?} }}\n{SIMULATED}{access}");
    let app = App::serve(&config).ready().await;
    fill();
    let request = app.submit(&cache("payments", "sessions")).await;
    let stuck = app.until_waiting(&request, "retry").await;
    assert_eq!(stuck["waitingFor"]["message"], "another try, because Git failed: the disk is full");
    assert!(!stuck.to_string().contains(data.to_str().unwrap()), "{stuck:#}");
    fs::remove_file(&ballast).unwrap();
    app.until_phase(&request, "in_review").await;
}
