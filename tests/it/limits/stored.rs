//! Many events, and many namespaces, in the database.

use futures::future::join_all;
use serde_json::json;
use sqlx::{AssertSqlSafe, Connection};
use tempfile::NamedTempFile;

use super::site::{OTHERS, Site, blob, status};
use crate::support::app::{each, text, token};
use crate::support::database::new_postgres;
use crate::support::events::Listener;

/// Runs statements beside the service, as another replica would.
async fn run(url: &str, statements: String) {
    sqlx::any::install_default_drivers();
    let mut database = sqlx::AnyConnection::connect(url).await.unwrap();
    sqlx::raw_sql(AssertSqlSafe(statements)).execute(&mut database).await.unwrap();
}

fn sqlite_url(site: &Site) -> String {
    format!("sqlite://{}", site.app.path(".claimdesk/claimdesk.db").display())
}

/// The table `numbers`, whose `n` goes from 1.
fn numbers(count: usize) -> String {
    format!(
        "WITH RECURSIVE numbers(n) AS
         (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {count})"
    )
}

#[tokio::test(flavor = "multi_thread")]
async fn streams_that_nobody_reads_hold_up_nobody() {
    const EVENTS: usize = 2100;
    let site = Site::start().await;
    let stream = |token: &str, more: &str| {
        let call = format!(
            "GET /v1/events HTTP/1.1\r\nHost: test\r\nAuthorization: Bearer {token}\r\n{more}\r\n"
        );
        async {
            let mut stream = site.send(call).await;
            assert_eq!(status(&mut stream).await, Some(200));
            stream
        }
    };
    site.outlast(async {
        let mut reading = Listener::open(&site.app, "admin", "", None).await;
        let mut unread = Vec::new();
        for token in OTHERS.iter().flat_map(|it| [it; 250]) {
            unread.push(stream(token, "").await);
        }
        let news = json!({"type": "request", "request": uuid::Uuid::now_v7().to_string(),
            "phase": "queued", "done": false, "message": "x".repeat(4000), "resources": []});
        let append = format!(
            "BEGIN IMMEDIATE; {} INSERT INTO events (id, at, scopes, news)
             SELECT last_id + n, unixepoch() * 1000, '[]', '{news}' FROM event_clock, numbers;
             UPDATE event_clock SET last_id = last_id + {EVENTS}; COMMIT",
            numbers(EVENTS)
        );
        run(&sqlite_url(&site), append).await;
        site.app.open(&blob("meanwhile", json!({}))).await;
        let all = reading.until(|it| it["phase"] == "in_review").await;
        assert!(all.len() > EVENTS && all.iter().zip(1..).all(|(event, id)| event.id == id));

        // Each of these is served from the database.
        let _replaying =
            join_all((0..250).map(|_| stream("developer", "Last-Event-ID: 0\r\n"))).await;
        let mut replay = Listener::open(&site.app, "admin", "", Some(0)).await;
        assert!(replay.until(|it| it["phase"] == "in_review").await == all);
    })
    .await;
}

/// More than SQLite's 32,766 parameters to a statement, and PostgreSQL's 65,535.
async fn lists_after_many_namespaces(site: &Site, url: &str) {
    let first = site.app.open(&blob("first", json!({}))).await;
    let numbers = numbers(66_000);
    let elsewhere = "REPLACE(scopes, 'payments', 'team-' || n)";
    // As if an earlier revision of that request had named them.
    let history = format!(
        "INSERT INTO revisions SELECT request_id, -1, body, created_at FROM revisions;
         {numbers} INSERT INTO changes
         SELECT request_id, -1, n, 'other', control_plane, product, namespace, {elsewhere}, '{{}}'
         FROM changes, numbers;
         {numbers} INSERT INTO audit (id, at, action, outcome, resources, words, scopes, body)
         SELECT -n, at, action, outcome, '', '', {elsewhere}, body FROM audit, numbers WHERE id = 1"
    );
    run(url, history).await;
    site.outlast(async {
        let listed = site.app.get("heavy", "/v1/requests").await.expect(200);
        assert_eq!(each(&listed["items"], "id"), [text(&first["id"])]);
        let entries = site.app.get("approver", "/v1/audit").await.expect(200);
        assert!(entries["total"].as_u64().unwrap() > 66_000, "{}", entries["total"]);
        site.app.until_phase(&site.app.approve(&first).await, "ready").await;
    })
    .await;
}

/// Unlike an admin's, an approver's view of the audit log goes by namespaces.
fn approver() -> String {
    let grant = "[[grants]]\ngroups = ['approvers']\nrights = ['approve']\nnamespaces = ['*']\n";
    token("approver", "approvers") + grant
}

#[tokio::test(flavor = "multi_thread")]
async fn many_namespaces_stop_no_list_on_sqlite() {
    let site = Site::with(&approver()).await;
    lists_after_many_namespaces(&site, &sqlite_url(&site)).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn many_namespaces_stop_no_list_on_postgres() {
    let name = format!("limits-{}", uuid::Uuid::new_v4().simple());
    let Some(url) = new_postgres(&name).await else { return };
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, &url).unwrap();
    let site = Site::with(&format!("database.url.file = {:?}\n{}", file.path(), approver())).await;
    lists_after_many_namespaces(&site, &url).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_page_of_large_requests_is_shorter_and_loses_none() {
    let site = Site::start().await;
    let mut ids = Vec::new();
    for n in 0..5 {
        let body = blob(&format!("b{n}"), json!({"data": {"text": "x".repeat(900_000)}}));
        ids.insert(0, site.app.post("heavy", "/v1/requests", &body).await.expect(202)["id"].take());
    }
    site.outlast(async {
        let (mut listed, mut path) = (Vec::new(), Some("/v1/requests".to_owned()));
        while let Some(next) = path {
            let page = site.app.get("admin", &next).await.expect(200);
            let items = page["items"].as_array().unwrap();
            assert!(items.len() < 5 && page["total"] == 5);
            listed.extend(items.iter().map(|it| it["id"].clone()));
            path = page["nextCursor"].as_str().map(|it| format!("/v1/requests?cursor={it}"));
        }
        assert_eq!(listed, ids);
    })
    .await;
}
