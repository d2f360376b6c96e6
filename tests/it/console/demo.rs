//! `claimdesk dev --demo`

use std::fs;

use serde_json::json;

use crate::support::app::{App, each};

const REQUESTS: usize = 14;

#[tokio::test]
async fn the_demo_has_one_failure_with_a_fix_and_is_the_same_after_a_restart() {
    let mut app = App::dev_with(&["--demo"]);
    for _ in 0..2 {
        app.until("/v1/fleet", |it| it["health"] == json!({"ready": 11, "failing": 1})).await;
        let failing = app.get("viewer", "/v1/resources/regionalcluster/analytics/batch").await;
        assert_eq!(failing.expect(200)["diagnosis"]["fix"]["playbook"], "next-instance-type");
        let requests = app.until("/v1/requests", |it| it["total"] == REQUESTS).await;
        assert_eq!(each(&requests["items"], "phase")[1], "in_review");
        app.restart();
    }
    let log = fs::read_to_string(app.path("log")).unwrap();
    assert!(!log.contains("the demo leaves out"), "{log}");
}
