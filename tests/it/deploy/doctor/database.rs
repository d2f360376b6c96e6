//! PostgreSQL.

use std::fs;

use sqlx::{AssertSqlSafe, Connection, PgConnection};
use url::Url;

use super::Report;
use crate::servers::relay::Relay;
use crate::support::app::{App, SIMULATED, usual_access};
use crate::support::database::new_postgres;

#[tokio::test(flavor = "multi_thread")]
async fn each_fault_of_the_database_comes_with_its_remedy_and_nothing_is_migrated() {
    let role = format!("doctor_{}", uuid::Uuid::new_v4().simple());
    let Some(of_owner) = new_postgres(&role).await else { return };
    let mut owner = PgConnection::connect(&of_owner).await.unwrap();
    let mut execute = async |sql: &str| {
        sqlx::raw_sql(AssertSqlSafe(sql.to_owned()))
            .execute(&mut owner)
            .await
            .unwrap()
            .rows_affected()
    };
    execute(&format!("CREATE ROLE {role} LOGIN PASSWORD 'hush'")).await;
    let mut url: Url = of_owner.parse().unwrap();
    url.set_username(&role).and(url.set_password(Some("hush"))).unwrap();

    let file = tempfile::NamedTempFile::new().unwrap();
    let config =
        format!("database.url.file = {:?}\n{SIMULATED}{}", file.path(), usual_access(&["*"]));
    let examine = async |url: &str| {
        fs::write(&file, url).unwrap();
        let report = Report::on(&config).await;
        assert!(!report.0.to_string().contains("hush"));
        report
    };
    let relay = Relay::to(format!("127.0.0.1:{}", url.port().unwrap())).await;
    relay.set_cut(true);
    let away = format!("postgres://{role}:hush@{}/{role}", relay.address);
    for (url, words, remedy) in [
        (url.as_str().replace("hush", "hush-hush"), "password authentication failed", "password"),
        (format!("{url}_not"), "does not exist", "create the database"),
        (away, "cannot use it", "the server runs"),
    ] {
        assert!(examine(&url).await.expect("database", "fault", words).contains(remedy));
    }

    let url = url.as_str();
    execute(examine(url).await.expect("database", "fault", "may not create tables")).await;
    let report = examine(url).await;
    report.expect_no_fault();
    report.expect("database", "ok", "the first start creates its tables");
    assert_eq!(execute("SELECT FROM pg_tables WHERE schemaname = 'public'").await, 0);

    drop(App::serve(&config));
    execute(&format!("REVOKE UPDATE, DELETE, TRUNCATE ON audit FROM {role}")).await;
    let report = examine(url).await;
    report.expect_no_fault();
    report.expect("database", "ok", "up to date");
    execute("DELETE FROM _sqlx_migrations WHERE version = 5").await;
    examine(url).await.expect("database", "ok", "the next start applies: 1");

    execute(&format!(
        "UPDATE _sqlx_migrations SET version = 9999 WHERE version = 4;
         REVOKE INSERT ON audit FROM {role};
         ALTER ROLE {role} SET default_transaction_read_only = on"
    ))
    .await;
    let report = examine(url).await;
    for words in ["migration 9999", "these tables: audit", "takes no writes"] {
        report.expect("database", "fault", words);
    }
}
