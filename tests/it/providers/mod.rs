//! Cases that are played with the real Crossplane and providers, and again from what those wrote.
//!
//! `docs/development.md` says how to run and record the real ones.

mod case;
mod cast;
mod cloud;
mod handovers;
mod kubernetes;
mod platform;
mod previews;
mod real;
mod recorder;
mod recording;
mod replay;
mod sql;
mod suite;

use real::Provider::{Helm, Kubernetes, Sql};

use crate::day_two::site::Layout;

/// Short enough to wait for. It has to outlast the first failed tries.
const IMPATIENT: &str = "passing_seconds = 20\nwaiting_seconds = 20";

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Crossplane and provider-sql"]
async fn real_sql_creates_and_deletes_raise_no_alarm() {
    suite::with_real(&[Sql], "", sql::healthy(20)).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Crossplane and provider-sql"]
async fn real_sql_failures_get_their_cause_and_recover() {
    suite::with_real(&[Sql], IMPATIENT, sql::failures()).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Crossplane and provider-sql"]
async fn real_sql_successes_that_are_none_are_told() {
    suite::with_real(&[Sql], "", sql::false_successes()).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Crossplane, provider-helm and provider-kubernetes"]
async fn real_releases_and_objects_are_followed_through_failures() {
    suite::with_real(&[Helm, Kubernetes], IMPATIENT, kubernetes::cases()).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Crossplane, provider-sql and four functions"]
async fn real_previews_announce_what_then_happens() {
    suite::with_real(&[Sql], "", previews::cases()).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Crossplane and provider-sql"]
async fn real_handovers_keep_the_rows_in_a_plain_folder() {
    handovers::keep_the_rows(Layout::Plain).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Crossplane and provider-sql"]
async fn real_handovers_keep_the_rows_in_overlays() {
    handovers::keep_the_rows(Layout::Overlays).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn recorded_sql_creates_and_deletes_raise_no_alarm() {
    suite::with_recorded("", sql::healthy(sql::RECORDED)).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn recorded_sql_failures_get_their_cause_and_recover() {
    suite::with_recorded(IMPATIENT, sql::failures()).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn recorded_sql_successes_that_are_none_are_told() {
    suite::with_recorded("", sql::false_successes()).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn recorded_releases_and_objects_are_followed_through_failures() {
    suite::with_recorded(IMPATIENT, kubernetes::cases()).await;
}
