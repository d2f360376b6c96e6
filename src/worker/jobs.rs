//! Taking jobs, and keeping their leases while they run.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tracing::Instrument;

use super::{AT_ONCE, Worker, pause_after, retry};
use crate::store::{self, Job, JobKind};

/// How soon a job is noticed that another replica has made due, or whose time has come.
const POLL: Duration = Duration::from_millis(200);
/// How soon a replica notices that a duty has become free.
const RELIEF: Duration = Duration::from_secs(1);

impl Worker {
    pub(super) async fn take_jobs(
        self: Arc<Self>,
        kind: JobKind,
        at_once: usize,
        running: &TaskTracker,
        shutdown: &CancellationToken,
    ) {
        let slots = Arc::new(Semaphore::new(at_once));
        let mut commits = self.service.store.commits();
        while let Some(Ok(slot)) = shutdown.run_until_cancelled(slots.clone().acquire_owned()).await
        {
            match self.service.store.claim(kind, self.lease).await {
                Ok(Some(job)) => {
                    let span = tracing::info_span!("job", %kind, request = job.subject);
                    let worker = self.clone();
                    running.spawn(
                        async move { (worker.work_on(kind, job).await, drop(slot)) }
                            .instrument(span),
                    );
                }
                // Only a caller's request is in a hurry.
                Ok(None) if kind != JobKind::Advance => tokio::time::sleep(POLL * 2).await,
                Ok(None) => drop(tokio::time::timeout(POLL, commits.changed()).await),
                Err(error) => pause_after("claim a job", error).await,
            }
        }
    }

    async fn work_on(&self, kind: JobKind, job: Job) {
        let work = async {
            match kind {
                JobKind::Comment => self.comment(&job).await,
                _ => self.advance(&job).await,
            }
        };
        let outcome = tokio::select! {
            outcome = work => outcome,
            () = self.keep_lease(&job) => return,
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
                tokio::select! {
                    Err(error) = work(job.clone()) => tracing::warn!("the {kind} job was broken off: {error}"),
                    () = self.keep_lease(&job) => {}
                    () = shutdown.cancelled() => {}
                }
                // If this fails, the lease runs out by itself.
                let _ = store.finish(&job, AT_ONCE).await;
            }
            shutdown.run_until_cancelled(tokio::time::sleep(RELIEF)).await;
        }
    }

    /// Returns only when the job has gone to somebody else.
    pub(super) async fn keep_lease(&self, job: &Job) {
        loop {
            tokio::time::sleep(self.lease / 4).await;
            if let Err(store::Error::Overtaken) = self.service.store.renew(job, self.lease).await {
                return;
            }
        }
    }
}
