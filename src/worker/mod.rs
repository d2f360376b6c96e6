//! The work that goes on between calls.
//!
//! Each request has one job, which looks at where the request stands and takes the next step.
//! A step can be repeated at any point, so a crash or a lost lease costs only time.

mod describe;
mod observer;
mod order;
mod review;
mod rollout;
mod simulation;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tracing::Instrument;

pub use simulation::feed_sandbox;

use crate::forge::Forge;
use crate::git::Identity;
use crate::model::{Obstacle, Phase, Progress, Request, WaitingFor};
use crate::service::Service;
use crate::store::{self, Job, JobKind, Next};

/// How soon a job is noticed that another replica has made due, or whose time has come.
const POLL: Duration = Duration::from_millis(200);
/// Changes wake a job. This only covers a wake that was lost while the database was away.
const RECHECK: Next = Next::After(Duration::from_secs(60));
const JOBS_AT_ONCE: usize = 8;
/// With the pauses between them, these take about a minute.
const PATIENT_TRIES: u32 = 8;

pub struct Worker {
    pub service: Arc<Service>,
    pub repositories: BTreeMap<String, Repository>,
    pub committer: Identity,
    /// Where callers reach the service, with no slash at the end.
    pub public_url: String,
    /// How long a job stays with a process that has stopped answering.
    pub lease: Duration,
}

pub struct Repository {
    pub forge: Box<dyn Forge>,
    /// How often an open pull request is looked at.
    pub poll: Duration,
}

/// One run of a request's job.
struct Step<'a> {
    worker: &'a Worker,
    job: &'a Job,
    request: Request,
    saved: Progress,
}

impl Worker {
    /// Works until `shutdown`, and then finishes the steps that it has begun.
    pub async fn run(self: Arc<Self>, shutdown: CancellationToken) {
        let running = TaskTracker::new();
        tokio::join!(
            shutdown.run_until_cancelled(self.wake_on_changes()),
            self.announce_when_leased(&shutdown),
            self.clone().take_jobs(&running, &shutdown),
        );
        running.close();
        running.wait().await;
    }

    async fn take_jobs(self: Arc<Self>, running: &TaskTracker, shutdown: &CancellationToken) {
        let slots = Arc::new(Semaphore::new(JOBS_AT_ONCE));
        let mut commits = self.service.store.commits();
        while let Some(Ok(slot)) = shutdown.run_until_cancelled(slots.clone().acquire_owned()).await
        {
            match self.service.store.claim(JobKind::Advance, self.lease).await {
                Ok(Some(job)) => {
                    let span = tracing::info_span!("advance", request = job.subject);
                    let worker = self.clone();
                    running.spawn(
                        async move { (worker.work_on(job).await, drop(slot)) }.instrument(span),
                    );
                }
                Ok(None) => drop(tokio::time::timeout(POLL, commits.changed()).await),
                Err(error) => pause_after("claim a job", error).await,
            }
        }
    }

    async fn work_on(&self, job: Job) {
        let outcome = tokio::select! {
            outcome = self.advance(&job) => outcome,
            () = self.keep_lease(&job) => return,
        };
        let next = match outcome {
            Ok(next) => next,
            Err(store::Error::Overtaken) => Next::After(Duration::ZERO),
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

    /// Returns only when the job has gone to somebody else.
    async fn keep_lease(&self, job: &Job) {
        loop {
            tokio::time::sleep(self.lease / 4).await;
            if let Err(store::Error::Overtaken) = self.service.store.renew(job, self.lease).await {
                return;
            }
        }
    }

    async fn advance(&self, job: &Job) -> store::Result<Next> {
        let Ok(id) = job.subject.parse() else { return Ok(Next::Never) };
        let Some(request) = self.service.store.request(id).await? else { return Ok(Next::Never) };
        let mut step = Step { worker: self, job, saved: request.progress.clone(), request };
        let next = match step.take().await.map_err(anyhow::Error::downcast) {
            Ok(next) => next,
            Err(Ok(from_store)) => return Err(from_store),
            Err(Err(error)) => {
                tracing::warn!("{error:#}");
                step.show_failure(&error);
                retry(job)
            }
        };
        step.save().await?;
        Ok(next)
    }
}

impl Step<'_> {
    async fn take(&mut self) -> anyhow::Result<Next> {
        match self.request.phase {
            phase if phase.is_open() && self.request.progress.closing.is_some() => {
                self.close().await
            }
            Phase::Waiting => self.await_turn().await,
            Phase::Queued => self.open().await,
            Phase::InReview => self.follow_review().await,
            Phase::Syncing | Phase::Provisioning => self.follow_rollout().await,
            phase if phase.is_abandoned() => self.look_for_late_merge().await,
            _ => Ok(Next::Never),
        }
    }

    async fn save(&mut self) -> store::Result<()> {
        if self.request.progress != self.saved {
            self.worker.service.store.save(&mut self.request, Some(self.job)).await?;
            self.saved = self.request.progress.clone();
        }
        Ok(())
    }

    /// For what should pass by itself, and needs a person only once it has not.
    fn wait_patiently(&mut self, waiting_for: WaitingFor) {
        self.request.wait_for(WaitingFor { needs_person: !self.is_patient(), ..waiting_for });
    }

    fn is_patient(&self) -> bool {
        self.job.failures < PATIENT_TRIES
    }

    fn show_failure(&mut self, error: &anyhow::Error) {
        if !self.request.phase.is_done() {
            // The causes behind it hold addresses that are for the log alone.
            self.request.note(format!("A step failed, and will be tried again: {error}"), None);
            self.wait_patiently(Obstacle::Retry.saying(format!("another try, because {error}")));
        }
    }
}

const AT_ONCE: Next = Next::After(Duration::ZERO);

/// From a quarter of a second up to half a minute.
fn retry(job: &Job) -> Next {
    Next::RetryAfter(Duration::from_millis(250) * 2_u32.pow(job.failures.min(7)))
}

async fn pause_after(what: &str, error: store::Error) {
    tracing::error!("could not {what}: {:#}", anyhow::Error::new(error));
    tokio::time::sleep(Duration::from_secs(2)).await;
}
