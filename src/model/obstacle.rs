//! What stands between a request and its next phase, and since when.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// What a request waits for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = Obstacle)]
pub enum WaitingFor {
    /// An approval that a policy calls for.
    Approval,
    /// The requests named in `after`, or a parent's children.
    Requests,
    PullRequest,
    Review,
    /// The request no longer fits the base branch or the cluster.
    Conflict,
    Merge,
    Close,
    Sync,
    Crossplane,
    /// A step failed, and will be tried again.
    Retry,
}

/// Each kind has a clock of its own. The names are stored.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(strum::EnumIter))]
#[serde(rename_all = "snake_case")]
pub enum ObstacleKind {
    Approval,
    Requests,
    PullRequest,
    /// The forge says that there is no such pull request.
    PullMissing,
    Review,
    Conflict,
    /// Git has the change, and the forge has long kept its pull request open.
    AlreadyInGit,
    /// It is approved, and the merge is still to be tried.
    Merge,
    /// Others are ahead of it in our merge queue.
    MergeTurn,
    /// Required checks are running, or it is in the forge's own merge queue.
    Checks,
    /// The forge is still looking for conflicts, or wants the head brought up to date.
    ForgeBusy,
    MergeRefused,
    /// It seems merged, and the forge does not say so yet.
    MergeConfirmation,
    /// The forge says that it is merged, and Git does not show that yet.
    MergeCommit,
    Close,
    Sync,
    Crossplane,
    /// The cloud keeps a change for its weekly window.
    MaintenanceWindow,
    /// A step failed.
    Retry,
}

impl ObstacleKind {
    /// The timeout of what usually passes within seconds.
    pub const BRIEF: SignedDuration = SignedDuration::from_mins(1);

    pub fn saying(self, message: impl Into<String>) -> Wait {
        use ObstacleKind::*;
        let needs_person =
            matches!(self, Approval | Review | Conflict | AlreadyInGit | MergeRefused);
        Wait { kind: self, message: message.into(), needs_person }
    }

    pub fn waiting_for(self) -> WaitingFor {
        match self {
            Self::Approval => WaitingFor::Approval,
            Self::Requests => WaitingFor::Requests,
            Self::PullRequest => WaitingFor::PullRequest,
            Self::Review => WaitingFor::Review,
            Self::Conflict | Self::AlreadyInGit => WaitingFor::Conflict,
            Self::Merge
            | Self::MergeTurn
            | Self::Checks
            | Self::ForgeBusy
            | Self::MergeRefused
            | Self::MergeConfirmation
            | Self::MergeCommit => WaitingFor::Merge,
            Self::Close => WaitingFor::Close,
            Self::Sync => WaitingFor::Sync,
            Self::Crossplane | Self::MaintenanceWindow => WaitingFor::Crossplane,
            Self::Retry | Self::PullMissing => WaitingFor::Retry,
        }
    }

    /// How long it may stand before it needs a person. The others may take as long as
    /// [`Obstacle::LONGEST_STALL`].
    fn timeout(self) -> Option<SignedDuration> {
        use ObstacleKind::*;
        match self {
            Retry | PullMissing | ForgeBusy | MergeConfirmation | MergeCommit | Close => {
                Some(Self::BRIEF)
            }
            Checks => Some(SignedDuration::from_hours(2)),
            MaintenanceWindow => Some(SignedDuration::from_hours(8 * 24)),
            _ => None,
        }
    }

    /// Whether it keeps us from seeing if the obstacle before it still stands.
    fn hides_others(self) -> bool {
        matches!(self, Self::Retry | Self::MergeTurn)
    }
}

/// An obstacle as it is seen at one moment.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Wait {
    pub kind: ObstacleKind,
    /// Follows "Waiting for".
    pub message: String,
    /// Nothing more will happen until somebody acts.
    pub needs_person: bool,
}

impl Wait {
    /// Whether it counts towards [`Obstacle::LONGEST_STALL`].
    fn is_stall(&self) -> bool {
        !self.needs_person && self.kind != ObstacleKind::MaintenanceWindow
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Obstacle {
    pub wait: Wait,
    /// Since when it has stood, and since when those have that it hides.
    pub since: BTreeMap<ObstacleKind, Timestamp>,
    /// Since when the request has waited in this phase for things that should pass by themselves.
    /// Obstacles that take turns would otherwise restart each other's clocks for ever.
    pub stalled_since: Option<Timestamp>,
}

impl Obstacle {
    pub const LONGEST_STALL: SignedDuration = SignedDuration::from_hours(24);

    pub fn new(wait: Wait, now: Timestamp) -> Self {
        let stalled_since = wait.is_stall().then_some(now);
        Self { since: [(wait.kind, now)].into(), stalled_since, wait }
    }

    /// The obstacle once `wait` has been seen. What has stood for too long needs a person.
    pub fn then(&self, mut wait: Wait, now: Timestamp) -> Self {
        let mut since = self.since.clone();
        if !wait.kind.hides_others() {
            // A step can still fail after it has found an obstacle, so only its end clears that.
            since.retain(|kind, _| [wait.kind, ObstacleKind::Retry].contains(kind));
        }
        if wait.kind == ObstacleKind::MergeTurn {
            // Only a request whose pull request has just been seen asks for its turn.
            since.remove(&ObstacleKind::PullMissing);
        }
        // A time in the future is from a clock that has been set back since.
        let began = *since.entry(wait.kind).and_modify(|at| *at = now.min(*at)).or_insert(now);
        let stalled_since =
            wait.is_stall().then(|| self.stalled_since.map_or(now, |at| at.min(now)));
        wait.needs_person |=
            wait.kind.timeout().is_some_and(|timeout| now.duration_since(began) >= timeout)
                || stalled_since.is_some_and(|at| now.duration_since(at) >= Self::LONGEST_STALL);
        Self { wait, since, stalled_since }
    }
}
