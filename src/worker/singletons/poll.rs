//! Polling a forge at a cost that does not grow with the open pull requests.
//!
//! A round is one list of what has changed, and a look at no more than three pull requests that
//! such a list would not show: one whose files have changed in the base branch, one that waits
//! for something such as a check, and now and then any one, in case the list has missed it.
//! Only the first round, and one after a forced push, looks at all of them.

use std::collections::HashMap;
use std::sync::Arc;

use futures::StreamExt;
use jiff::{SignedDuration, Timestamp};

use super::branches::BranchWatch;
use crate::forge::{self, Activity};
use crate::model::{PullNumber, PullState, RequestId, Target};
use crate::service::{Backend, Repository};
use crate::store::{self, Job, OpenPull};

/// How far the forge's clock may be behind ours.
const CLOCK_SKEW: SignedDuration = SignedDuration::from_mins(5);
const ROUNDS_BETWEEN_SPOT_CHECKS: u64 = 6;
/// After this many failed lists in a row, every request gets to say that the forge is away.
const OUTAGE: u32 = 2;

struct Poll<'a> {
    backend: &'a Backend,
    name: &'a str,
    repository: &'a Repository,
    /// The last list's newest entries, which the next will show again.
    newest: HashMap<PullNumber, Activity>,
    began: Timestamp,
    failures: u32,
}

/// Goes round some of the open pull requests, oldest first.
#[derive(Default)]
struct Rotation(Option<RequestId>);

impl Rotation {
    fn next<'a>(
        &mut self,
        mut among: impl Iterator<Item = &'a OpenPull> + Clone,
    ) -> Option<RequestId> {
        let following = among.clone().find(|it| Some(it.request) > self.0);
        self.0 = following.or_else(|| among.next()).map(|it| it.request);
        self.0
    }
}

pub async fn poll(backend: Arc<Backend>, job: Job) -> store::Result<()> {
    let Some((name, repository)) = backend.forges.0.get_key_value(&job.subject) else {
        return Ok(());
    };
    let (store, inventory) = (&backend.store, &backend.inventory);
    let mut poll = Poll {
        backend: &backend,
        name,
        repository,
        newest: HashMap::new(),
        began: Timestamp::now(),
        failures: 0,
    };
    let mut watch = BranchWatch::new(&backend, name, repository);
    let [mut outdated, mut blocked, mut any] = <[Rotation; 3]>::default();
    let mut commits = inventory.commits_in(name);
    for round in 1_u64.. {
        let open = store.open_pulls(name).await?;
        let waiting = || open.iter().filter(|it| !it.is_in_merge_queue);
        let mut due = poll.news(&open).await?;
        due.extend(watch.rewritten(&open).await);
        watch.look(round % ROUNDS_BETWEEN_SPOT_CHECKS == 0).await?;
        due.extend(outdated.next(waiting().filter(|it| poll.is_outdated(it))));
        due.extend(blocked.next(waiting().filter(|it| it.is_blocked)));
        if round % ROUNDS_BETWEEN_SPOT_CHECKS == 0 {
            due.extend(any.next(open.iter()));
        }
        store.wake_requests(&due).await?;

        // After a merge, the oldest pull request is the likeliest to be merged next.
        if tokio::time::timeout(repository.poll, commits.next()).await.is_ok() {
            outdated = Rotation::default();
        }
    }
    Ok(())
}

impl Poll<'_> {
    /// The requests whose pull request is not as we left it, or may have been reviewed.
    async fn news(&mut self, open: &[OpenPull]) -> store::Result<Vec<RequestId>> {
        let has_reviews = self.repository.forge.reviews().is_some();
        // At the start there is the list of all that are open instead.
        let sees_foreign = has_reviews && self.began + self.repository.poll <= Timestamp::now();
        let oldest = open.first().map(|it| it.created_at);
        let Some(earliest) = oldest.into_iter().chain(sees_foreign.then_some(self.began)).min()
        else {
            return Ok(Vec::new());
        };
        let changed = match self.changed(earliest - CLOCK_SKEW).await {
            Ok(changed) => changed,
            Err(error) => {
                self.failures += 1;
                let all = open.iter().filter(|_| self.failures == OUTAGE).map(|it| it.request);
                if self.failures == OUTAGE {
                    tracing::warn!(repository = self.name, "{:#}", anyhow::Error::new(error));
                }
                return Ok(all.collect());
            }
        };
        self.failures = 0;
        if has_reviews {
            let still_open = changed.iter().filter(|(_, it)| matches!(it, PullState::Open { .. }));
            let numbers: Vec<_> = still_open.map(|(number, _)| *number).collect();
            self.backend.store.wake_foreign(self.name, &numbers).await?;
        }
        let is_news = |ours: &&OpenPull| {
            let expected =
                PullState::Open { head: ours.head.clone(), base: ours.base_branch.clone() };
            changed.get(&ours.number).is_some_and(|state| {
                *state != expected || (ours.is_blocked || has_reviews) && !ours.is_in_merge_queue
            })
        };
        Ok(open.iter().filter(is_news).map(|it| it.request).collect())
    }

    async fn changed(
        &mut self,
        earliest: Timestamp,
    ) -> forge::Result<HashMap<PullNumber, PullState>> {
        let since = self.newest.values().map(|it| it.at).fold(earliest, Timestamp::max);
        let listed = self.repository.forge.changed_since(since).await?;
        let is_known = |new: &Activity| {
            self.newest
                .get(&new.pull.number)
                .is_some_and(|it| (it.at, &it.pull) == (new.at, &new.pull))
        };
        let changed = listed.iter().filter(|it| !is_known(it));
        let changed = changed.map(|it| (it.pull.number, it.pull.state.clone())).collect();
        if let Some(latest) = listed.iter().map(|it| it.at).max() {
            let newest = listed.into_iter().filter(|it| it.at == latest);
            self.newest = newest.map(|it| (it.pull.number, it)).collect();
        }
        Ok(changed)
    }

    fn is_outdated(&self, pull: &OpenPull) -> bool {
        let target = Target { repository: self.name.to_owned(), branch: pull.base_branch.clone() };
        self.backend.inventory.branch(&target).is_ok_and(|branch| {
            let snapshot = branch.snapshot();
            pull.file_versions.iter().any(|(path, version)| snapshot.version_of(path) != *version)
        })
    }
}
