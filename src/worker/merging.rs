//! Merging an approved request, when it is its turn and the forge's own rules allow.

use jiff::{SignedDuration, Timestamp};

use super::{Step, retry};
use crate::delivery::Kustomization;
use crate::forge::{Merge, Pull, PullState};
use crate::model::{CommitStatus, Obstacle, WaitingFor};
use crate::store::{self, Next};

/// How long the checks of a new commit may hold up the requests behind it.
const LONGEST_TURN: SignedDuration = SignedDuration::from_mins(15);
/// A forge that stays busy for longer may see a conflict where we see none.
const BUSY_TRIES: u32 = 4;

impl Step<'_> {
    pub(super) async fn take_turn(&self) -> store::Result<bool> {
        self.worker.service.store.take_turn(self.job, &self.request).await
    }

    pub(super) fn await_turn_to_merge(&mut self) -> Next {
        self.stays_in_merge_queue = true;
        // What it was refused for last time is still the best word on it.
        if !self.request.needs_person() {
            self.request.wait_for(Obstacle::Merge.saying("its turn to be merged"));
        }
        Next::Never
    }

    pub(super) async fn merge(&mut self, number: u64) -> anyhow::Result<Next> {
        // The fetch took a while, and an amendment or a cancel in that time must not lose to us.
        let stored = self.worker.service.store.request(self.request.id).await?;
        if stored.is_none_or(|it| it.version != self.request.version) {
            return Err(store::Error::Overtaken.into());
        }
        self.post(CommitStatus::Success).await?;
        let forge = self.forge()?;
        let refusal = |why| Obstacle::Merge.saying(format!("the forge to allow the merge: {why}"));
        match forge.merge(number, &self.proposal()?.head).await? {
            Merge::Done => self.settle(forge.get(number).await?).await,
            Merge::Queued => {
                self.request.progress.is_queued = true;
                self.await_forge(Obstacle::Merge.saying("the forge's merge queue"))
            }
            Merge::Checking(why) => self.await_forge(refusal(why)),
            Merge::Behind => {
                self.catch_up(refusal("it is behind the base branch".to_owned())).await
            }
            Merge::Busy(why) if self.job.failures >= BUSY_TRIES => {
                self.catch_up(refusal(why)).await
            }
            Merge::Busy(why) => Ok(self.keep_trying(refusal(why))),
            Merge::Refused(why) => match forge.get(number).await? {
                Pull { state: PullState::Open { .. }, .. } => {
                    Ok(self.await_news(WaitingFor { needs_person: true, ..refusal(why) }))
                }
                ended => self.settle(ended).await,
            },
        }
    }

    /// Left there, the queue would merge a head that we no longer stand behind.
    pub(super) async fn leave_queue(&mut self) -> anyhow::Result<()> {
        if let Some(pull) = &self.request.progress.pull_request {
            self.forge()?.withdraw(pull.number).await?;
            self.request.progress.is_queued = false;
        }
        Ok(())
    }

    /// Puts the change on the tip of the base branch, unless it is there already.
    async fn catch_up(&mut self, waiting_for: WaitingFor) -> anyhow::Result<Next> {
        match self.fresh_draft().await? {
            Err(misfit) => return self.await_repair(&misfit).await,
            Ok(draft) if draft.base.to_string() == self.proposal()?.base => {}
            Ok(draft) => drop(self.propose(draft).await?),
        }
        Ok(self.keep_trying(waiting_for))
    }

    fn keep_trying(&mut self, waiting_for: WaitingFor) -> Next {
        self.stays_in_merge_queue = self.is_patient();
        self.wait_patiently(waiting_for);
        if self.is_patient() { retry(self.job) } else { Next::Never }
    }

    /// If it stepped aside while its checks ran, the next merge could undo them, again and again.
    fn await_forge(&mut self, waiting_for: WaitingFor) -> anyhow::Result<Next> {
        let proposal = self.proposal()?;
        let is_contested = !proposal.earlier.is_empty()
            || proposal.file_versions.keys().any(|path| Kustomization::is_named(path));
        self.stays_in_merge_queue =
            is_contested && Timestamp::now() < proposal.made_at + LONGEST_TURN;
        self.request.wait_for(waiting_for);
        let poll = self.worker.service.repository(&self.request.target.repository)?.poll;
        Ok(if self.stays_in_merge_queue { Next::After(poll) } else { Next::Never })
    }
}
