//! Taking jobs, and keeping their leases while they run.

use std::collections::BTreeMap;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder};
use futures::FutureExt;
use tokio::sync::{Notify, watch};
use tokio::task::JoinSet;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;
use tracing::Instrument;

use crate::service::Backend;
use crate::store::{self, Job, JobKind, Next, Store};
use crate::tasks::Tasks;

/// How soon a job is noticed that another replica has made due, or whose time has come.
const POLL: Duration = Duration::from_millis(200);
/// How soon a replica notices that a singleton has become free.
const RELIEF: Duration = Duration::from_secs(1);
const AT_ONCE: Next = Next::After(Duration::ZERO);
const LONGEST_BACKOFF: Duration = Duration::from_secs(32);
const BACKOFF: ExponentialBuilder = ExponentialBuilder::new()
    .with_min_delay(Duration::from_millis(250))
    .with_max_delay(LONGEST_BACKOFF)
    .with_max_times(8);

#[derive(Clone)]
pub struct Runtime {
    pub backend: Arc<Backend>,
    pub tasks: Tasks,
    /// How long a job stays with a process that has stopped answering.
    pub lease: Duration,
}

impl Runtime {
    /// `at_once` is for each repository, so that runs which wait on a silent forge leave room for
    /// the others. A shutdown waits for the runs that have begun.
    pub(super) fn take_jobs<F>(
        &self,
        kind: JobKind,
        at_once: usize,
        work: impl Fn(Job) -> F + Send + 'static,
    ) where
        F: Future<Output = store::Result<Next>> + Send + 'static,
    {
        let runtime = self.clone();
        self.tasks.spawn_draining(format!("{kind} jobs"), async move {
            let Backend { store, forges, .. } = &*runtime.backend;
            let (mut new_jobs, ended) = (store.new_jobs(), Arc::new(Notify::new()));
            // Each run holds a clone of its repository's token.
            let (mut runs, mut tokens) = (JoinSet::new(), BTreeMap::<String, Arc<()>>::new());
            while !runtime.tasks.shutdown.is_cancelled() {
                while runs.try_join_next().is_some() {}
                let full = tokens.iter().filter(|(_, token)| Arc::strong_count(token) > at_once);
                let full: Vec<_> = full.map(|(name, _)| name.as_str()).collect();
                let claimed = match forges.0.keys().any(|name| !full.contains(&name.as_str())) {
                    true => store.claim(kind, &full, runtime.lease).await,
                    false => Ok(None),
                };
                match claimed {
                    Ok(Some(job)) => {
                        let span = tracing::info_span!("job", %kind, request = job.subject);
                        let token = tokens
                            .entry(job.repository.clone().unwrap_or_default())
                            .or_default()
                            .clone();
                        let (runtime, ended, work) =
                            (runtime.clone(), ended.clone(), work(job.clone()));
                        let run = async move {
                            runtime.run(job, work).await;
                            drop(token);
                            ended.notify_one();
                        };
                        runs.spawn(run.instrument(span));
                    }
                    Ok(None) => tokio::select! {
                        () = ended.notified() => {}
                        // Only a caller's request is in a hurry.
                        _ = new_jobs.changed(), if kind == JobKind::Advance => {}
                        () = tokio::time::sleep(POLL) => {}
                    },
                    Err(error) => pause_after("claim a job", error).await,
                }
            }
            while runs.join_next().await.is_some() {}
        });
    }

    async fn run(&self, job: Job, work: impl Future<Output = store::Result<Next>>) {
        // One request that we trip over must not take every replica down in turn.
        let outcome = tokio::select! {
            biased;
            () = self.lease_lost(&job) => return,
            outcome = AssertUnwindSafe(work).catch_unwind() => outcome,
        };
        let next = match outcome {
            Ok(Ok(next)) => next,
            Ok(Err(store::Error::VersionConflict | store::Error::LeaseLost)) => AT_ONCE,
            Ok(Err(error)) => {
                tracing::error!("{:#}", anyhow::Error::new(error));
                retry(&job, None)
            }
            Err(_) => {
                tracing::error!("the job has panicked, and will be tried again");
                retry(&job, None)
            }
        };
        if let Err(error) = self.backend.store.finish(&job, next).await {
            tracing::warn!(
                "the job stays leased until that runs out: {:#}",
                anyhow::Error::new(error)
            );
        }
    }

    /// Does work that never ends whenever no other replica does, until the shutdown.
    pub(super) fn singleton<F>(
        &self,
        kind: JobKind,
        subject: &str,
        work: impl Fn(Arc<Backend>, Job) -> F + Send + 'static,
    ) where
        F: Future<Output = store::Result<()>> + Send,
    {
        let (runtime, subject) = (self.clone(), subject.to_owned());
        self.tasks.spawn_draining(format!("{kind} {subject}").trim(), async move {
            let Self { backend, tasks: Tasks { shutdown, .. }, lease } = &runtime;
            while !shutdown.is_cancelled() {
                if let Ok(Some(job)) = backend.store.claim_singleton(kind, &subject, *lease).await {
                    let work = work(backend.clone(), job.clone());
                    let work = async {
                        // What an older view of Git says has been dealt with by the last holder.
                        if kind != JobKind::Alone {
                            backend.freshness.fetch_all().await;
                        }
                        work.await
                    };
                    tokio::select! {
                        biased;
                        () = runtime.lease_lost(&job) => {}
                        () = shutdown.cancelled() => {}
                        Err(error) = work => tracing::warn!("the {kind} job was broken off: {error}"),
                    }
                    // If this fails, the lease runs out by itself.
                    let _ = backend.store.finish(&job, AT_ONCE).await;
                }
                shutdown.run_until_cancelled(tokio::time::sleep(RELIEF)).await;
            }
        });
    }

    /// Whether no other replica runs that has asked the same. None gets to start from now on.
    pub async fn is_alone(&self) -> bool {
        let leased = CancellationToken::new();
        let signal = leased.clone();
        self.singleton(JobKind::Alone, "", move |_, _| {
            signal.cancel();
            std::future::pending()
        });
        // The lease of a predecessor that was killed has to run out first.
        tokio::time::timeout(self.lease + RELIEF * 5, leased.cancelled()).await.is_ok()
    }

    /// Returns only when the job has gone to somebody else, or may have. The database fences its
    /// own writes, but a forge or a webhook's receiver would still listen to us.
    ///
    /// The lease is renewed by a task of its own, which a long scan in the job cannot hold up. Its
    /// end is watched in the job's task, so that a process that was paused stops before it goes on.
    async fn lease_lost(&self, job: &Job) {
        let (extend, mut end) = watch::channel(Instant::now() + self.lease);
        let renewing = renew(self.backend.store.clone(), job.clone(), self.lease, extend);
        let _renewing = AbortOnDropHandle::new(tokio::spawn(renewing));
        loop {
            let until = *end.borrow_and_update();
            let Ok(Ok(())) = tokio::time::timeout_at(until, end.changed()).await else { return };
        }
    }
}

async fn renew(store: Store, job: Job, lease: Duration, end: watch::Sender<Instant>) {
    loop {
        tokio::time::sleep(lease / 4).await;
        let asked = Instant::now();
        match store.renew(&job, lease).await {
            Ok(()) => _ = end.send_replace(asked + lease),
            Err(store::Error::LeaseLost) => return,
            Err(_) => {}
        }
    }
}

/// Backs off, unless the other side has said when to come back.
pub(super) fn retry(job: &Job, after: Option<Duration>) -> Next {
    let backoff = || BACKOFF.build().nth(job.failures as usize);
    Next::RetryAfter(after.or_else(backoff).unwrap_or(LONGEST_BACKOFF))
}

pub(super) async fn pause_after(what: &str, error: store::Error) {
    tracing::error!("could not {what}: {:#}", anyhow::Error::new(error));
    tokio::time::sleep(Duration::from_secs(2)).await;
}
