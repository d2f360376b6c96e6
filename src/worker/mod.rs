//! The work that goes on between calls.
//!
//! Each request has one job, which looks at where the request stands and takes the next step.
//! A step can be repeated at any point, so a crash or a lost lease costs only time.

mod arrival;
mod changed;
mod comment;
mod consent;
mod describe;
mod expiry;
mod foreign;
mod healing;
mod jobs;
mod merging;
mod notify;
mod observer;
mod order;
mod parts;
mod poll;
mod proposal;
mod protection;
mod removal;
mod review;
mod rollout;
mod simulation;
mod status;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use futures::future::join_all;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

pub use simulation::feed_sandbox;

use crate::forge;
use crate::git::Identity;
use crate::model::{Obstacle, Phase, Progress, Request, WaitingFor};
use crate::notify::Webhook;
use crate::service::Service;
use crate::store::{self, Job, JobKind, Next};

/// Changes wake a job. This only covers a wake that was lost while the database was away.
const RECHECK: Next = Next::After(Duration::from_secs(60));

/// With the pauses between them, these take about a minute.
const PATIENT_TRIES: u32 = 8;

pub struct Worker {
    pub service: Arc<Service>,

    pub webhooks: BTreeMap<String, Webhook>,
    pub committer: Identity,
    /// Where callers reach the service, with no slash at the end.
    pub public_url: String,
    /// How long a job stays with a process that has stopped answering.
    pub lease: Duration,
    /// What a shutdown waits for.
    pub running: TaskTracker,
}

/// One run of a request's job.
struct Step<'a> {
    worker: &'a Worker,
    job: &'a Job,
    request: Request,
    saved: Progress,
    /// It keeps its place among those that are to be merged.
    stays_in_merge_queue: bool,
    head: Option<status::OpenHead>,
}

impl Worker {
    /// Works until `shutdown`, and then finishes the steps that it has begun.
    pub async fn run(self: Arc<Self>, shutdown: CancellationToken) {
        let polls = self.service.repositories.iter().map(|(name, repository)| {
            self.on_duty(JobKind::Poll, name, &shutdown, |_| self.poll(name, repository))
        });
        let notifications = self.webhooks.iter().map(|(name, webhook)| {
            self.on_duty(JobKind::Notify, name, &shutdown, |job| self.notify(job, webhook))
        });
        tokio::join!(
            shutdown.run_until_cancelled(self.wake_on_changes()),
            shutdown.run_until_cancelled(self.keep_directory()),
            shutdown.run_until_cancelled(self.service.follow_merges()),
            self.announce_when_leased(&shutdown),
            self.on_duty(JobKind::Heal, "", &shutdown, |job| self.heal(job)),
            self.on_duty(JobKind::Expire, "", &shutdown, |job| self.expire(job)),
            join_all(polls),
            join_all(notifications),
            self.clone().take_jobs(JobKind::Advance, 8, &shutdown),
            self.clone().take_jobs(JobKind::Comment, 1, &shutdown),
            self.clone().take_jobs(JobKind::Foreign, 1, &shutdown),
        );
        self.running.close();
        self.running.wait().await;
    }

    async fn advance(&self, job: &Job) -> store::Result<Next> {
        let Some(request) = self.subject_of(job).await? else { return Ok(Next::Never) };
        let saved = request.progress.clone();
        let mut step =
            Step { worker: self, job, saved, request, stays_in_merge_queue: false, head: None };
        let next = match step.take().await.map_err(anyhow::Error::downcast) {
            Ok(next) => next,
            Err(Ok(from_store)) => return Err(from_store),
            Err(Err(error)) => {
                tracing::warn!("{error:#}");
                step.show_failure(&error);
                retry_after(job, &error)
            }
        };
        step.save().await?;
        if step.request.phase == Phase::InReview && !step.stays_in_merge_queue {
            self.service.store.leave_merge_queue(step.request.id).await?;
        }
        Ok(next)
    }

    async fn subject_of(&self, job: &Job) -> store::Result<Option<Request>> {
        let Ok(id) = job.subject.parse() else { return Ok(None) };
        self.service.store.request(id).await
    }

    fn url_of(&self, request: &Request) -> String {
        format!("{}/requests/{}", self.public_url, request.id)
    }
}

impl Step<'_> {
    async fn take(&mut self) -> anyhow::Result<Next> {
        if !self.request.phase.is_done() {
            self.remember_parts();
        }
        match self.request.phase {
            phase if phase.is_open() && self.request.progress.closing.is_some() => {
                self.close().await
            }
            Phase::AwaitingApproval => self.await_approval().await,
            Phase::Waiting => self.await_turn().await,
            phase @ (Phase::Queued | Phase::InReview) => {
                let next = match phase {
                    Phase::Queued => self.open().await?,
                    _ => self.follow_review().await?,
                };
                if self.request.phase == Phase::InReview {
                    // A caller who waits for the pull request need not wait for its status.
                    self.save().await?;
                    self.report().await?;
                }
                Ok(next)
            }
            Phase::Syncing | Phase::Provisioning | Phase::Deleting => self.follow_rollout().await,
            phase if phase.is_abandoned() => self.look_for_late_merge().await,
            _ => Ok(Next::Never),
        }
    }

    async fn save(&mut self) -> store::Result<()> {
        if self.request.progress != self.saved {
            self.worker.service.save(&mut self.request, Some(self.job)).await?;
            self.saved = self.request.progress.clone();
        }
        Ok(())
    }

    /// For what should pass by itself, and needs a person only once it has not.
    fn wait_patiently(&mut self, waiting_for: WaitingFor) {
        // The poll starts a new round of tries, which does not make the same obstacle new.
        let shown = self.request.progress.waiting_for.as_ref();
        let has_lasted =
            shown.is_some_and(|it| it.needs_person && it.message == waiting_for.message);
        let needs_person = has_lasted || !self.is_patient();
        self.request.wait_for(WaitingFor { needs_person, ..waiting_for });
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

/// As [`retry`], unless the forge has said when to come back.
fn retry_after(job: &Job, error: &anyhow::Error) -> Next {
    match error.downcast_ref() {
        Some(forge::Error::Limited { retry_after }) => Next::RetryAfter(*retry_after),
        _ => retry(job),
    }
}

async fn pause_after(what: &str, error: store::Error) {
    tracing::error!("could not {what}: {:#}", anyhow::Error::new(error));
    tokio::time::sleep(Duration::from_secs(2)).await;
}
