//! The loop that carries out what [`decide`] says.

use std::sync::Arc;

use anyhow::anyhow;

use super::context::{RequestWorker, Run, retry_after};
use crate::lifecycle::{Action, Fact, Facts, Failure, MOST_ACTIONS, Setting, Sleep, Wake, decide};
use crate::model::{self, Phase};
use crate::store::{self, Job, Next};
use crate::worker::runtime::retry;

impl RequestWorker {
    pub async fn advance(self: Arc<Self>, job: Job) -> store::Result<Next> {
        let Some(request) = self.subject_of(&job).await? else { return Ok(Next::Never) };
        let mut run =
            Run { worker: &self, backend: &self.backend, job: &job, request, draft: None };
        let Sleep { wake, keeps_turn } = run.carry_out().await?;
        run.save().await?;
        if run.request.phase() == Phase::InReview && !keeps_turn {
            self.backend.store.leave_merge_queue(run.request.id).await?;
        }
        Ok(match wake {
            Wake::OnChange => Next::Never,
            Wake::After(pause) => Next::After(pause),
            Wake::Retry(after) => retry(&job, after),
        })
    }
}

impl Run<'_> {
    async fn carry_out(&mut self) -> store::Result<Sleep> {
        let mut facts = Facts::new(self.setting());
        for count in 0..2 * MOST_ACTIONS {
            let now = model::now();
            let outcome = match decide(&self.request, &facts, now) {
                Action::Sleep(sleep) => return Ok(sleep),
                _ if count == MOST_ACTIONS => Err(anyhow!("the job goes round in circles")),
                Action::Read(query) => self.read(query).await.map(Some),
                Action::Run(command) => self.execute(command).await.map(Some),
                Action::Apply(event) => {
                    self.request.apply(*event, now).map(|()| None).map_err(Into::into)
                }
                Action::Save => self.save().await.map(|()| None).map_err(Into::into),
            };
            match outcome.map_err(anyhow::Error::downcast) {
                Ok(fact) => fact.into_iter().for_each(|fact| facts.learn(fact)),
                // There is nowhere to show that.
                Err(Ok(from_store)) => return Err(from_store),
                Err(Err(error)) => {
                    // The causes behind it hold addresses that are for the log alone.
                    tracing::warn!("{error:#}");
                    let (message, retry_after) = (error.to_string(), retry_after(&error));
                    facts.learn(Fact::Failed(Failure { message, retry_after }));
                }
            }
        }
        Ok(Wake::Retry(None).into())
    }

    fn setting(&self) -> Setting {
        // A request whose repository is no longer configured fails at its first call to the forge.
        let repository = self.repository().ok();
        Setting {
            phase: self.request.phase(),
            revision: self.request.revision.number,
            poll: repository.map(|repository| repository.poll).unwrap_or_default(),
            has_reviews: repository.is_some_and(|repository| repository.forge.reviews().is_some()),
            is_simulated: self.backend.inventory.simulates(&self.request),
        }
    }

    async fn save(&mut self) -> store::Result<()> {
        match self.request.is_saved() {
            true => Ok(()),
            false => self.backend.saver.save(&mut self.request, Some(self.job)).await,
        }
    }
}
