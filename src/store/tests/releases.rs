//! What a release has stored opens whole in every later one.

use sha2::{Digest, Sha256};

use super::fresh_postgres;
use crate::model::{Health, Phase};
use crate::store::{JobKind, RequestFilter, Store};

#[test]
fn released_migrations_are_not_edited() {
    let first = Sha256::digest(include_bytes!("../../../migrations/0001_requests.sql"));
    let released = "957c9f8012421f4a66a3e4cf9afbe9a55acbc9b68f205665094cd918c19ee184";
    assert_eq!(hex::encode(first), released, "add a migration instead");
}

#[tokio::test]
async fn rows_of_the_first_format_read_on_sqlite() {
    let folder = tempfile::tempdir().unwrap();
    read_first_format(&Store::sqlite_url(&folder.path().join("old.db")).unwrap()).await;
}

#[tokio::test]
async fn rows_of_the_first_format_read_on_postgres() {
    let Some(url) = fresh_postgres().await else { return };
    read_first_format(&url).await;
}

async fn read_first_format(url: &str) {
    sqlx::any::install_default_drivers();
    let old = sqlx::AnyPool::connect(url).await.unwrap();
    sqlx::migrate!().run_to(1, &old).await.unwrap();
    let rows = include_str!("../../../tests/fixtures/stored/0001.sql");
    sqlx::raw_sql(rows).execute(&old).await.unwrap();
    old.close().await;

    let store = Store::open(url).await.unwrap();
    let (requests, _) =
        store.requests(&RequestFilter::default(), |_| true, None, 10).await.unwrap();
    let [update, waiting, parent, child] = &requests[..] else { panic!("{requests:#?}") };
    assert_eq!(update.changes[0].old_owner.as_deref(), Some("team"));
    assert_eq!(update.progress.pull_request.as_ref().unwrap().number, 2);
    assert_eq!((waiting.phase, &waiting.revision.after[..]), (Phase::Waiting, &[parent.id][..]));
    assert_eq!(
        (parent.progress.children[0].id, parent.health()),
        (child.id, Some(Health::Failing))
    );
    assert_eq!(
        (child.actor.as_ref().unwrap().id.as_str(), child.revision.reason.as_deref()),
        ("agent", Some("Checkout"))
    );
    assert!(child.is_approved() && child.needs_person() && child.progress.proposal.is_some());
    assert_eq!(child.progress.merged, [child.changes[0].new.clone()]);

    assert_eq!(store.events_after(0, None).await.unwrap().len(), 21);
    assert_eq!(store.range_holds().await.unwrap()[0].request, child.id);
    assert_eq!(store.announced_health().await.unwrap().len(), 1);
    assert!(store.hold_on(&waiting.target, &waiting.changes[0], None).await.unwrap().is_some());
    store.wake_all().await.unwrap();
    assert!(store.claim(JobKind::Advance, super::LONG).await.unwrap().is_some());
}
