//! Every test here runs on SQLite and on PostgreSQL.

mod campaigns;
mod releases;
mod reviews;

use std::time::Duration;

use futures::future::join_all;
use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use self::campaigns::*;
use self::reviews::*;
use super::*;
use crate::model::fixtures::{self, change};
use crate::model::{
    self, Caller, Change, EventId, EventPayload, Health, Phase, Principal, Request, RequestFilter,
    Revision,
};

const LONG: Duration = Duration::from_secs(600);

macro_rules! on_both_databases {
    ($($test:ident),+ $(,)?) => {
        mod sqlite {
            $(#[tokio::test(flavor = "multi_thread")]
            async fn $test() {
                let folder = tempfile::tempdir().unwrap();
                let url = super::Store::sqlite_url(&folder.path().join("test.db")).unwrap();
                super::$test(super::Store::open(&url).await.unwrap()).await;
            })+
        }
        mod postgres {
            $(#[tokio::test(flavor = "multi_thread")]
            async fn $test() {
                let Some(url) = super::fresh_postgres().await else { return };
                super::$test(super::Store::open(&url).await.unwrap()).await;
            })+
        }
    };
}

on_both_databases!(
    a_request_reads_back_whole,
    a_name_has_one_holder_until_the_merge_is_on_the_cluster,
    a_lost_race_stores_nothing,
    a_save_of_an_old_version_is_refused,
    each_job_goes_to_one_worker,
    a_worker_that_lost_its_lease_cannot_write,
    a_wake_during_a_run_is_not_lost,
    a_save_wakes_those_who_wait_and_updates_the_parent,
    a_successor_wakes_those_who_waited_for_the_superseded,
    event_ids_have_no_gaps_and_pruning_is_noticed,
    lists_leave_out_what_may_not_be_read,
    announced_health_is_remembered,
    an_amendment_swaps_its_holds_or_changes_nothing,
    the_merge_queue_wakes_one_at_a_time,
    pull_requests_are_found_by_number_and_head,
    an_attempt_is_counted_with_its_request_or_not_at_all,
    a_new_webhook_begins_at_the_present,
    a_wave_is_stored_with_its_request_or_not_at_all,
);

async fn fresh_postgres() -> Option<String> {
    use sqlx::Connection;
    let server = crate::needs::bed("BED_DATABASE_URL")?;
    let name = format!("store_{}", uuid::Uuid::new_v4().simple());
    let mut connection = sqlx::PgConnection::connect(&server).await.unwrap();
    sqlx::raw_sql(sqlx::AssertSqlSafe(format!("CREATE DATABASE {name}")))
        .execute(&mut connection)
        .await
        .unwrap();
    Some(url::Url::parse(&server).unwrap().join(&name).unwrap().into())
}

fn caller() -> Caller {
    let principal = |id: &str| Principal {
        id: id.into(),
        name: Some("'; --\0".into()),
        email: None,
        groups: vec!["team".into()],
    };
    Caller { requester: principal("developer"), actor: Some(principal("agent")), expires: None }
}

fn request(changes: impl Into<Vec<Change>>, revision: Revision) -> Request {
    Request::new(&caller(), fixtures::target(), revision, changes.into(), Vec::new(), model::now())
}

async fn try_insert(store: &Store, changes: impl Into<Vec<Change>>) -> Result<Request> {
    let mut family = [request(changes, Revision::default())];
    store.insert(&mut family, None, &()).await?;
    let [request] = family;
    Ok(request)
}

async fn insert(store: &Store, name: &str) -> Request {
    try_insert(store, [change("payments", name)]).await.unwrap()
}

async fn move_to(store: &Store, request: &mut Request, phase: Phase) {
    fixtures::move_to(request, phase, model::now());
    store.save(request, None).await.unwrap();
}

/// Takes and ends every job that is due, and gives their subjects.
async fn drain(store: &Store) -> Vec<String> {
    let mut subjects = Vec::new();
    while let Some(job) = store.claim(JobKind::Advance, &[], LONG).await.unwrap() {
        store.finish(&job, Next::Never).await.unwrap();
        subjects.push(job.subject);
    }
    subjects.sort();
    subjects
}

async fn a_request_reads_back_whole(store: Store) {
    let revision = Revision { reason: Some("100% \"quoted\"\0".into()), ..Revision::default() };
    let mut family = [request([change("payments", "b"), change("-", "a")], revision)];
    store.insert(&mut family, None, &()).await.unwrap();
    let [mut written] = family;
    move_to(&store, &mut written, Phase::InReview).await;

    let read = store.request(written.id).await.unwrap().unwrap();
    assert_eq!(read, written);
}

async fn a_name_has_one_holder_until_the_merge_is_on_the_cluster(store: Store) {
    let rivals = join_all((0..10).map(|_| try_insert(&store, [change("payments", "cart")]))).await;
    let mut winners: Vec<_> = rivals.into_iter().flatten().collect();
    assert_eq!(winners.len(), 1);
    let winner = &mut winners[0];
    let hold = async |change: Change| {
        store.reservation_on(&request([], Revision::default()).target, &change, None).await.unwrap()
    };
    let update = Change { old: Some(json!({})), ..change("payments", "cart") };
    let same_file = Change { path: "payments/cart.yaml".into(), ..change("payments", "other") };
    assert_eq!(hold(update.clone()).await, Some(Reservation::Name(winner.id)));
    assert_eq!(hold(same_file).await, Some(Reservation::Path(winner.id)));

    move_to(&store, winner, Phase::Syncing).await;
    assert_eq!(hold(update).await, None);
    assert_eq!(hold(change("payments", "cart")).await, Some(Reservation::Name(winner.id)));
    move_to(&store, winner, Phase::Provisioning).await;
    assert_eq!(hold(change("payments", "cart")).await, None);
}

async fn a_lost_race_stores_nothing(store: Store) {
    let ranged = |name, range: &str| Change {
        ranges: vec![range.parse().unwrap()],
        source: Default::default(),
        ..change("payments", name)
    };
    let key =
        IdempotencyKey { caller: caller().key(), name: "one".into(), fingerprint: "first".into() };
    let mut first = [request([ranged("a", "10.0.0.0/16")], Revision::default())];
    store.insert(&mut first, Some(&key), &()).await.unwrap();

    for (rival, key, expected) in [
        (change("payments", "a"), None, Error::NameTaken),
        (ranged("b", "10.0.4.0/24"), None, Error::RangeTaken),
        (change("payments", "c"), Some(&key), Error::KeyTaken),
    ] {
        let mut family = [request([change("payments", "innocent"), rival], Revision::default())];
        let refusal = store.insert(&mut family, key, &()).await.unwrap_err();
        assert_eq!(refusal.to_string(), expected.to_string());
        assert_eq!(store.request(family[0].id).await.unwrap(), None);
    }
    assert_eq!(store.first_use(&key).await.unwrap(), Some((first[0].id, "first".into())));
    assert_eq!((store.last_event_id().await.unwrap().0, drain(&store).await.len()), (1, 1));

    move_to(&store, &mut first[0], Phase::Cancelled).await;
    try_insert(&store, [change("payments", "innocent"), ranged("a", "10.0.4.0/24")]).await.unwrap();
}

async fn a_save_of_an_old_version_is_refused(store: Store) {
    let mut first = insert(&store, "cart").await;
    let mut second = first.clone();
    move_to(&store, &mut first, Phase::Cancelled).await;
    fixtures::move_to(&mut second, Phase::InReview, model::now());
    assert!(matches!(store.save(&mut second, None).await, Err(Error::VersionConflict)));
    assert_eq!(store.request(first.id).await.unwrap().unwrap().phase(), Phase::Cancelled);
}

async fn each_job_goes_to_one_worker(store: Store) {
    let mut expected = Vec::new();
    for n in 0..30 {
        expected.push(insert(&store, &format!("cache-{n}")).await.id.to_string());
    }
    let workers =
        (0..6).map(|_| store.clone()).map(|store| tokio::spawn(async move { drain(&store).await }));
    let mut taken: Vec<_> = join_all(workers).await.into_iter().flat_map(Result::unwrap).collect();
    taken.sort();
    assert_eq!(taken, expected);
}

async fn a_worker_that_lost_its_lease_cannot_write(store: Store) {
    let mut request = insert(&store, "cart").await;
    let lapsed = store.claim(JobKind::Advance, &[], Duration::ZERO).await.unwrap().unwrap();
    let current = store.claim(JobKind::Advance, &[], LONG).await.unwrap().unwrap();
    fixtures::move_to(&mut request, Phase::InReview, model::now());
    assert!(matches!(store.save(&mut request, Some(&lapsed)).await, Err(Error::LeaseLost)));
    assert!(matches!(store.renew(&lapsed, LONG).await, Err(Error::LeaseLost)));
    store.finish(&lapsed, Next::Never).await.unwrap();
    assert!(store.claim(JobKind::Advance, &[], LONG).await.unwrap().is_none());
    store.save(&mut request, Some(&current)).await.unwrap();
}

async fn a_wake_during_a_run_is_not_lost(store: Store) {
    let mut request = insert(&store, "cart").await;
    move_to(&store, &mut request, Phase::Syncing).await;
    for next in [Next::Never, Next::After(LONG), Next::RetryAfter(LONG)] {
        let job = store.claim(JobKind::Advance, &[], LONG).await.unwrap().unwrap();
        store.wake_for(&[request.changes[0].resource.clone()]).await.unwrap();
        store.finish(&job, next).await.unwrap();
    }
    let job = store.claim(JobKind::Advance, &[], LONG).await.unwrap().unwrap();
    assert_eq!(job.failures, 1);
    store.finish(&job, Next::After(LONG)).await.unwrap();
    assert!(drain(&store).await.is_empty());
    store.wake_all().await.unwrap();
    assert_eq!(drain(&store).await, [request.id.to_string()]);
}

async fn a_save_wakes_those_who_wait_and_updates_the_parent(store: Store) {
    let first = request([change("payments", "eu")], Revision::default());
    let second = request(
        [change("payments", "us")],
        Revision { after: vec![first.id], ..Revision::default() },
    );
    let mut children = [first, second];
    let parent = Request::parent_of(
        &mut children,
        vec!["eu".into(), "us".into()],
        &caller(),
        Revision::default(),
        model::now(),
    )
    .unwrap();
    let mut family = [vec![parent], children.into()].concat();
    store.insert(&mut family, None, &()).await.unwrap();
    let both = [family[1].id.to_string(), family[2].id.to_string()];
    assert_eq!(drain(&store).await, both);

    move_to(&store, &mut family[1], Phase::InReview).await;
    assert_eq!(drain(&store).await, both);
    let parent = store.request(family[0].id).await.unwrap().unwrap();
    assert_eq!(
        (parent.phase(), parent.state.children()[1].phase),
        (Phase::InReview, Phase::Waiting)
    );
    assert_eq!(store.requests_for(&family[1].changes[0].resource).await.unwrap().len(), 1);
    assert_eq!(store.events_after(EventId::START, Some(parent.id)).await.unwrap().events.len(), 5);
}

async fn a_successor_wakes_those_who_waited_for_the_superseded(store: Store) {
    let mut children = [request([change("payments", "eu")], Revision::default())];
    let parent = Request::parent_of(
        &mut children,
        vec!["eu".into()],
        &caller(),
        Revision::default(),
        model::now(),
    )
    .unwrap();
    let behind = |name, id| {
        request([change("payments", name)], Revision { after: vec![id], ..Revision::default() })
    };
    let waiting = [behind("a", parent.id), behind("b", children[0].id)];
    let mut all = [vec![parent], children.into(), waiting.to_vec()].concat();
    store.insert(&mut all, None, &()).await.unwrap();
    move_to(&store, &mut all[1], Phase::Syncing).await;
    move_to(&store, &mut all[1], Phase::Superseded).await;
    let mut fix = insert(&store, "eu").await;
    drain(&store).await;

    move_to(&store, &mut fix, Phase::InReview).await;
    assert_eq!(drain(&store).await, [waiting[0].id, waiting[1].id, fix.id].map(String::from));
    store.wake_for(&[fix.changes[0].resource.clone()]).await.unwrap();
    assert_eq!(drain(&store).await.len(), 3);

    move_to(&store, &mut fix, Phase::Cancelled).await;
    let abandoned = store.abandoned_since(Timestamp::UNIX_EPOCH).await.unwrap();
    assert_eq!(abandoned, [fix.changes[0].resource.clone()]);
}

async fn event_ids_have_no_gaps_and_pruning_is_noticed(store: Store) {
    let names: Vec<_> = (0..20).map(|n| format!("cache-{}", n / 2)).collect();
    join_all(names.iter().map(|name| try_insert(&store, [change("payments", name)]))).await;
    let ids: Vec<_> = store
        .events_after(EventId::START, None)
        .await
        .unwrap()
        .events
        .iter()
        .map(|it| it.id)
        .collect();
    assert_eq!(ids, Vec::from_iter((1..=10).map(EventId)));
    assert!(
        store.can_resume_after(EventId(0)).await.unwrap()
            && !store.can_resume_after(EventId(11)).await.unwrap()
    );

    store.prune(Timestamp::now() + SignedDuration::from_secs(1)).await.unwrap();
    insert(&store, "later").await;
    assert!(
        store.can_resume_after(EventId(10)).await.unwrap()
            && !store.can_resume_after(EventId(9)).await.unwrap()
    );
}

async fn lists_leave_out_what_may_not_be_read(store: Store) {
    let own = [insert(&store, "a").await.id, insert(&store, "b").await.id];
    try_insert(&store, [change("payments", "c"), change("search", "c")]).await.unwrap();
    let handed_over = Change { old_owner: Some("search".into()), ..change("payments", "d") };
    try_insert(&store, [handed_over]).await.unwrap();
    let list = async |filter: RequestFilter, before| {
        let readable = |scope: &crate::model::Scope| scope.owner.as_deref() == Some("payments");
        let (found, total) = store.requests(&filter, readable, before, 1).await.unwrap();
        (found.first().map(|it| it.id), total)
    };
    assert_eq!(list(RequestFilter::default(), None).await, (Some(own[1]), 2));
    let queued = RequestFilter {
        phase: Some(Phase::Queued),
        namespace: Some("payments".into()),
        ..Default::default()
    };
    assert_eq!(list(queued, Some(own[1])).await, (Some(own[0]), 2));
    let odd = RequestFilter { requester: Some("' OR ''='\0".into()), ..Default::default() };
    assert_eq!(list(odd, None).await, (None, 0));
}

async fn announced_health_is_remembered(store: Store) {
    let job = store.claim(JobKind::Announce, &[], LONG).await.unwrap().unwrap();
    let Change { resource, .. } = change("payments", "cart");
    for health in [Some(Health::Progressing), Some(Health::Failing), Some(Health::Ready), None] {
        let cause = (health == Some(Health::Failing)).then(|| "quota".to_owned());
        store
            .announce_health(
                &job,
                &[(resource.clone(), resource.scope(None), health, cause.clone())],
            )
            .await
            .unwrap();
        assert_eq!(
            store
                .announced_health()
                .await
                .unwrap()
                .remove(&resource)
                .map(|it| (it.health, it.cause)),
            health.map(|it| (it, cause.clone()))
        );
        let last = store.events_after(EventId::START, None).await.unwrap().events.pop().unwrap();
        assert_eq!(
            last.payload,
            EventPayload::Resource { resource: resource.clone(), health, cause }
        );
    }
}
