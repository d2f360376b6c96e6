//! What a release has stored opens whole in every later one.

use sha2::{Digest, Sha256};

use super::fresh_postgres;
use crate::model::{
    AuditFilter, EventId, Health, Outcome, Phase, PullNumber, RequestFilter, Scope,
};
use crate::store::{JobKind, Store};

#[test]
fn released_migrations_are_not_edited() {
    let released = [
        "957c9f8012421f4a66a3e4cf9afbe9a55acbc9b68f205665094cd918c19ee184",
        "b60bd35ad037842348fa776617b72b5cb17c60624b008b042e70df74a22628bc",
        "c2a22157302c36d2288123a25196f542c1d411d2cdf8cbf60cb3173051395999",
        "4f627b737995aec8d4bb7949cf89c597fb587a6168ce418e237345009b794f82",
        "2c98bebebeb5bab9b94485bab1912ddbebff9aff7d88dfa6538d86dc6a531e40",
    ];
    let all = sqlx::migrate!();
    let hashes = all.iter().map(|it| hex::encode(Sha256::digest(it.sql.as_str())));
    assert_eq!(
        hashes.take(released.len()).collect::<Vec<_>>(),
        released,
        "add a migration instead"
    );
}

#[tokio::test]
async fn rows_of_each_format_read_on_sqlite() {
    let folder = tempfile::tempdir().unwrap();
    let url = |name| Store::sqlite_url(&folder.path().join(name)).unwrap();
    read_first_format(&url("1.db")).await;
    read_fourth_format(&url("4.db")).await;
    read_fifth_format(&url("5.db")).await;
}

#[tokio::test]
async fn rows_of_each_format_read_on_postgres() {
    let urls = [fresh_postgres().await, fresh_postgres().await, fresh_postgres().await];
    let [Some(first), Some(fourth), Some(fifth)] = urls else { return };
    read_first_format(&first).await;
    read_fourth_format(&fourth).await;
    read_fifth_format(&fifth).await;
}

async fn open_old(url: &str, migration: i64, rows: &'static str) -> Store {
    sqlx::any::install_default_drivers();
    let old = sqlx::AnyPool::connect(url).await.unwrap();
    sqlx::migrate!().run_to(migration, &old).await.unwrap();
    sqlx::raw_sql(rows).execute(&old).await.unwrap();
    old.close().await;
    Store::open(url).await.unwrap()
}

async fn read_fifth_format(url: &str) {
    let store = open_old(url, 5, include_str!("../../../tests/fixtures/stored/0005.sql")).await;
    let (requests, _) =
        store.requests(&RequestFilter::default(), |_| true, None, 10).await.unwrap();
    let [held, approved, deletion, brief] = &requests[..] else { panic!("{requests:#?}") };
    assert!(held.phase() == Phase::AwaitingApproval && held.approvals.is_any_missing());
    assert_eq!(approved.approvals.decision.required[0].approved_by.as_deref(), Some("admin"));
    assert_eq!(
        (approved.approvals.approvers[0].id.as_str(), approved.authors().len()),
        ("admin", 2)
    );
    assert_eq!(approved.revision.cost.as_ref().unwrap().monthly, Some(60.0));
    assert_eq!(brief.approvals.decision.auto_merge.as_deref(), Some("small"));
    assert_eq!(
        store.expiries().await.unwrap()[&brief.changes[0].resource].request,
        Some(deletion.id)
    );
    assert_eq!(store.events_after(EventId::START, None).await.unwrap().events.len(), 22);

    let everything = None::<fn(&Scope) -> bool>;
    let (entries, total) =
        store.audit_entries(&AuditFilter::default(), everything, None, 20).await.unwrap();
    assert_eq!(
        (total, entries[0].outcome, entries[1].actor.as_deref()),
        (10, Outcome::Refused, Some("agent"))
    );
}

async fn read_fourth_format(url: &str) {
    let store = open_old(url, 4, include_str!("../../../tests/fixtures/stored/0004.sql")).await;
    let (requests, _) =
        store.requests(&RequestFilter::default(), |_| true, None, 10).await.unwrap();
    let [deletion, fix, failing, amended] = &requests[..] else { panic!("{requests:#?}") };
    assert!(deletion.is_deletion() && !deletion.parts[0].parts.is_empty());
    assert_eq!(
        (amended.revision.number, amended.revision.amended_by[0].id.as_str()),
        (2, "second")
    );
    let diagnosis = failing.state.status().unwrap().diagnosis.as_ref().unwrap();
    assert_eq!(diagnosis.fix.as_ref().unwrap().attempts, [fix.id]);

    let attempts = store.attempts(&fix.changes[0].resource, "next-instance-type").await.unwrap();
    assert_eq!(attempts[0].outcome.as_ref(), Ok(fix));
    assert_eq!(
        store.ready_manifests().await.unwrap()[&amended.changes[0].resource].unpack()["latest"],
        amended.changes[0].new
    );
    let open = store.open_pulls("repo").await.unwrap();
    assert_eq!(open[0].file_versions, fix.state.proposal().unwrap().file_versions);
    assert!(store.comment(amended.id).await.unwrap().unwrap().text.contains("Ready"));
    assert_eq!(
        (
            store.events_after(EventId::START, None).await.unwrap().events.len(),
            store.cursor("chat").await.unwrap()
        ),
        (33, EventId(33))
    );
    assert!(
        store
            .announced_health()
            .await
            .unwrap()
            .values()
            .any(|it| it.cause.as_deref() == Some("capacity"))
    );
}

async fn read_first_format(url: &str) {
    let store = open_old(url, 1, include_str!("../../../tests/fixtures/stored/0001.sql")).await;
    let (requests, _) =
        store.requests(&RequestFilter::default(), |_| true, None, 10).await.unwrap();
    let [update, waiting, parent, child] = &requests[..] else { panic!("{requests:#?}") };
    assert_eq!(update.changes[0].old_owner.as_deref(), Some("team"));
    assert_eq!(update.state.pull().unwrap().number, PullNumber(2));
    assert_eq!((waiting.phase(), &waiting.revision.after[..]), (Phase::Waiting, &[parent.id][..]));
    assert_eq!((parent.state.children()[0].id, parent.health()), (child.id, Some(Health::Failing)));
    assert_eq!(
        (child.actor.as_ref().unwrap().id.as_str(), child.revision.reason.as_deref()),
        ("agent", Some("Checkout"))
    );
    assert!(child.is_approved() && child.needs_person() && child.state.pull().is_some());
    assert_eq!(child.state.merged().unwrap().manifests, [child.changes[0].new.clone()]);

    assert_eq!(store.events_after(EventId::START, None).await.unwrap().events.len(), 21);
    assert_eq!(store.range_reservations().await.unwrap()[0].request, child.id);
    assert_eq!(store.announced_health().await.unwrap().len(), 1);
    assert!(
        store.reservation_on(&waiting.target, &waiting.changes[0], None).await.unwrap().is_some()
    );
    store.wake_all().await.unwrap();
    assert!(store.claim(JobKind::Advance, &[], super::LONG).await.unwrap().is_some());
}
