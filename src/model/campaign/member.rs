//! One resource of a campaign, and what its request says of it.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::model::{
    Health, Phase, RequestId, RequestRecord, ResourceId, Scope, Status, WaitingFor,
};

/// Stored as JSON, so a new field needs a default.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Member {
    pub id: ResourceId,
    pub owner: Option<String>,
    pub wave: u32,
    pub state: MemberState,
    pub request: Option<RequestId>,
    /// As it was last seen.
    pub request_phase: Option<Phase>,
    /// Why it has failed, is skipped or has to wait. All who may read the resource see it.
    pub why: Option<String>,
}

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    ToSchema,
    strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum MemberState {
    Pending,
    InReview,
    RollingOut,
    Ready,
    Unchanged,
    Failed,
    Skipped,
    Cancelled,
}

impl MemberState {
    /// Its wave does not wait for it.
    pub(super) fn is_settled(self) -> bool {
        self >= Self::Ready
    }
}

impl Member {
    pub fn scope(&self) -> Scope {
        self.id.scope(self.owner.as_deref())
    }

    pub fn set(&mut self, state: MemberState, why: Option<String>) {
        (self.state, self.why) = (state, why);
    }

    pub(super) fn is_open(&self) -> bool {
        self.request_phase.is_some_and(Phase::is_open)
    }

    /// The request that can still change its state. What has failed may recover.
    pub fn followed_request(&self) -> Option<RequestId> {
        use MemberState::{Failed, InReview, RollingOut};
        self.request.filter(|_| matches!(self.state, InReview | RollingOut | Failed))
    }

    /// `now` is the resource's status, if it still exists. It counts once the request has ended.
    pub fn follow(
        &mut self,
        request: &RequestRecord,
        now: Option<&Status>,
        is_wanted_no_more: bool,
    ) {
        let (phase, wait) = (request.phase(), request.state.wait());
        let own =
            request.change_statuses.iter().find(|it| it.resource == self.id).map(|it| &it.status);
        let is_for_review =
            request.waits_for(WaitingFor::Approval) || request.waits_for(WaitingFor::Review);
        let stuck = wait.filter(|it| it.needs_person && !is_for_review);
        let stuck = stuck.map(|it| format!("its request waits for {}", it.message));
        (self.request, self.request_phase) = (Some(request.id), Some(phase));
        match (phase, own, now) {
            (Phase::Unchanged, ..) => self.set(MemberState::Unchanged, None),
            (Phase::Cancelled, ..) if is_wanted_no_more => self.set(MemberState::Cancelled, None),
            _ if phase.is_abandoned() => {
                self.set(MemberState::Failed, Some(format!("its request is {phase}")))
            }
            _ if phase.is_open() && stuck.is_some() => self.set(MemberState::Failed, stuck),
            _ if phase.is_open() => self.set(MemberState::InReview, None),
            (_, _, None) if phase.is_done() => {
                self.set(MemberState::Skipped, Some("it no longer exists".to_owned()))
            }
            (_, _, Some(now)) if phase.is_done() => self.take(now),
            // Until then, the request itself says when all of its resources are ready.
            _ if stuck.is_none() => self.set(MemberState::RollingOut, None),
            (_, Some(own), _)
                if request.change_statuses.iter().any(|it| it.status.needs_person()) =>
            {
                self.take(own)
            }
            _ => self.set(MemberState::Failed, stuck),
        }
    }

    /// For a resource that has the change.
    pub fn take(&mut self, status: &Status) {
        match &status.diagnosis {
            _ if status.health == Health::Ready => self.set(MemberState::Ready, None),
            Some(it) if status.needs_person() => {
                let why = format!("it is {}, with the cause {}", status.health, it.cause);
                self.set(MemberState::Failed, Some(why));
            }
            _ => self.set(MemberState::RollingOut, None),
        }
    }
}
