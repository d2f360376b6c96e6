//! The stations of a request's life, and the ways between them.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// Where a request stands, in the order of its life.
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
    strum::EnumString,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Phase {
    AwaitingApproval,
    Waiting,
    Queued,
    InReview,
    Syncing,
    Provisioning,
    Deleting,
    Ready,
    Deleted,
    Unchanged,
    Rejected,
    Cancelled,
    Superseded,
    Failed,
}

impl Phase {
    /// Neither merged nor ended: the request holds its names, and can be decided on.
    pub fn is_open(self) -> bool {
        self <= Self::InReview
    }

    pub fn is_done(self) -> bool {
        self >= Self::Ready
    }

    pub fn is_success(self) -> bool {
        matches!(self, Self::Ready | Self::Deleted | Self::Unchanged)
    }

    /// Ended with no merge. A pull request that is merged after all brings the request back.
    pub fn is_abandoned(self) -> bool {
        matches!(self, Self::Rejected | Self::Cancelled | Self::Failed)
    }

    pub fn may_become(self, next: Self) -> bool {
        match next {
            Self::AwaitingApproval => matches!(self, Self::Waiting | Self::Queued),
            Self::Waiting | Self::Queued | Self::InReview => self < next,
            Self::Syncing => self.is_open() || self.is_abandoned(),
            Self::Provisioning | Self::Deleting => self == Self::Syncing,
            Self::Ready => self == Self::Provisioning,
            Self::Deleted => self == Self::Deleting,
            Self::Superseded => !self.is_open() && !self.is_done(),
            Self::Unchanged | Self::Rejected | Self::Cancelled | Self::Failed => self.is_open(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Phase::*;

    #[test]
    fn a_merge_wins_over_a_cancellation_but_not_the_other_way_round() {
        assert!(Cancelled.may_become(Syncing));
        assert!(!Syncing.may_become(Cancelled));
    }

    #[test]
    fn only_provisioning_leads_to_ready() {
        assert!(Provisioning.may_become(Ready));
        for phase in [Queued, InReview, Syncing, Superseded, Failed] {
            assert!(!phase.may_become(Ready), "{phase}");
        }
    }
}
