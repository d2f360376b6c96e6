//! Taking jobs, and keeping their leases while they run.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Notify;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;
use tracing::Instrument;

use super::{AT_ONCE, Worker, pause_after, retry};
use crate::store::{self, Job, JobKind};

/// How soon a job is noticed that another replica has made due, or whose time has come.
const POLL: Duration = Duration::from_millis(200);
/// How soon a replica notices that a duty has become free.
const RELIEF: Duration = Duration::from_secs(1);

impl Worker {
    /// `at_once` is for each repository, so that steps which wait on a silent forge leave room
    /// for the others.
    pub(super) async fn take_jobs(
        self: Arc<Self>,
        kind: JobKind,
        at_once: usize,
        shutdown: &CancellationToken,
    ) {
        let mut new_jobs = self.service.store.new_jobs();
        // Each running step holds a clone of its repository's token.
        let mut tokens = BTreeMap::<String, Arc<()>>::new();
        let ended = Arc::new(Notify::new());
        while !shutdown.is_cancelled() {
            let full = tokens.iter().filter(|(_, token)| Arc::strong_count(token) > at_once);
            let full: Vec<_> = full.map(|(name, _)| name.as_str()).collect();
            let has_room = self.service.repositories.keys().any(|it| !full.contains(&it.as_str()));
            let claimed = match has_room {
                true => self.service.store.claim(kind, &full, self.lease).await,
                false => Ok(None),
            };
            match claimed {
                Ok(Some(job)) => {
                    let span = tracing::info_span!("job", %kind, request = job.subject);
                    let token = tokens
                        .entry(job.repository.clone().unwrap_or_default())
                        .or_default()
                        .clone();
                    let (worker, ended) = (self.clone(), ended.clone());
                    let step = async move {
                        worker.work_on(kind, job).await;
                        drop(token);
                        ended.notify_one();
                    };
                    self.running.spawn(step.instrument(span));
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
    }

    async fn work_on(&self, kind: JobKind, job: Job) {
        let work = async {
            match kind {
                JobKind::Comment => self.comment(&job).await,
                JobKind::Foreign => self.pass_foreign(&job).await,
                _ => self.advance(&job).await,
            }
        };
        let outcome = tokio::select! {
            biased;
            () = self.keep_lease(&job) => return,
            outcome = work => outcome,
        };
        let next = match outcome {
            Ok(next) => next,
            Err(store::Error::Overtaken) => AT_ONCE,
            Err(error) => {
                tracing::error!("{:#}", anyhow::Error::new(error));
                retry(&job)
            }
        };
        if let Err(error) = self.service.store.finish(&job, next).await {
            tracing::warn!(
                "the job stays leased until that runs out: {:#}",
                anyhow::Error::new(error)
            );
        }
    }

    /// Does work that never ends whenever no other replica does, until `shutdown`.
    pub(super) async fn on_duty<F: Future<Output = store::Result<()>>>(
        &self,
        kind: JobKind,
        subject: &str,
        shutdown: &CancellationToken,
        work: impl Fn(Job) -> F,
    ) {
        let store = &self.service.store;
        while !shutdown.is_cancelled() {
            if let Ok(Some(job)) = store.claim_duty(kind, subject, self.lease).await {
                let work = async {
                    // What an older view of Git says has been dealt with by the last holder.
                    if kind != JobKind::Alone {
                        self.service.fetch_all().await;
                    }
                    work(job.clone()).await
                };
                tokio::select! {
                    biased;
                    () = self.keep_lease(&job) => {}
                    () = shutdown.cancelled() => {}
                    Err(error) = work => tracing::warn!("the {kind} job was broken off: {error}"),
                }
                // If this fails, the lease runs out by itself.
                let _ = store.finish(&job, AT_ONCE).await;
            }
            shutdown.run_until_cancelled(tokio::time::sleep(RELIEF)).await;
        }
    }

    /// Whether no other replica runs that has asked the same. None gets to start from now on.
    pub async fn is_alone(self: &Arc<Self>, shutdown: CancellationToken) -> bool {
        let (worker, leased) = (self.clone(), CancellationToken::new());
        let signal = leased.clone();
        self.running.spawn(async move {
            let hold = |_| {
                signal.cancel();
                std::future::pending()
            };
            worker.on_duty(JobKind::Alone, "", &shutdown, hold).await;
        });
        // The lease of a predecessor that was killed has to run out first.
        let patience = self.lease + RELIEF * 5;
        tokio::time::timeout(patience, leased.cancelled()).await.is_ok()
    }

    /// Returns only when the job has gone to somebody else, or may have. The database fences its
    /// own writes, but a forge or a webhook's receiver would still listen to us.
    async fn keep_lease(&self, job: &Job) {
        let mut end = Instant::now() + self.lease;
        loop {
            let renewal = async {
                tokio::time::sleep(self.lease / 4).await;
                (Instant::now(), self.service.store.renew(job, self.lease).await)
            };
            match tokio::time::timeout_at(end, renewal).await {
                Ok((asked, Ok(()))) => end = asked + self.lease,
                Ok((_, Err(store::Error::Overtaken))) | Err(_) => return,
                Ok((_, Err(_))) => {}
            }
        }
    }
}
