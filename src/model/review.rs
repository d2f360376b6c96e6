//! Reviews on the forge: what a branch requires, which of them count, and our commit status.
//!
//! Our account opens every pull request, so the forge does not know who asked, and would let the
//! requester be the reviewer.

use std::collections::BTreeMap;
use std::time::Duration;

use itertools::Itertools;

use super::{Author, Principal, RequiredApproval};

/// What a base branch requires of a pull request.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct BranchRule {
    /// How many people have to approve. None where the forge does not tell us.
    pub reviews: Option<u32>,
    /// Nothing merges without our commit status.
    pub requires_status: bool,
}

/// An approval on the forge, by somebody who may write to the repository.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Review {
    /// The forge's id of the account. Unlike a login, it never passes to somebody else.
    pub reviewer: u64,
    /// What was approved, if that can be told.
    pub commit: Option<String>,
}

/// Whose accounts on a forge are: the id that each person has here.
pub type Accounts = BTreeMap<u64, String>;

/// The states of our commit status.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CommitStatus {
    Pending,
    Success,
    Failure,
}

impl CommitStatus {
    pub const NAME: &str = "claimdesk/approval";
}

impl BranchRule {
    /// Stands in `approvals` where a policy's name would.
    pub const POLICY: &str = "branch-review";
    /// How old a reading may be that nothing is about to rely on.
    pub const LIFETIME: Duration = Duration::from_secs(60);
    pub const NONE: Self = Self { reviews: Some(0), requires_status: false };

    /// Whether those who wrote a request could give all the reviews that it needs.
    pub fn can_be_met_by(self, authors: usize) -> bool {
        let suffice = |reviews| (1..=authors).contains(&(reviews as usize));
        authors > 0 && !self.requires_status && self.reviews.is_none_or(suffice)
    }

    /// The approval that has to come before the pull request, so that the rule keeps its force.
    pub fn required_approval(self, branch: &str, authors: &[Author]) -> Option<RequiredApproval> {
        let message = match self.reviews {
            Some(_) => format!("{branch} requires a review, which the requester could give"),
            None => format!("{branch} may require a review, which the requester could give"),
        };
        self.can_be_met_by(people_among(authors))
            .then(|| RequiredApproval::new(Self::POLICY, None, message))
    }

    /// The same for a new revision, where the forge has kept the approvals of an earlier one.
    pub fn required_approval_despite_stale_reviews(self) -> Option<RequiredApproval> {
        let message = "the forge has kept the approvals of an earlier revision";
        (!self.requires_status && self.reviews != Some(0))
            .then(|| RequiredApproval::new(Self::POLICY, None, message))
    }
}

/// Playbooks and expiries have no account on the forge.
pub(super) fn people_among(authors: &[Author]) -> usize {
    let is_ours = |who: &&Principal| {
        who.belongs_to(Principal::PLAYBOOKS) || who.belongs_to(Principal::EXPIRY)
    };
    let people = authors.iter().map(|it| &it.requester).filter(|who| !is_ours(who));
    people.unique_by(|who| who.id.to_lowercase()).count()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Caller;

    fn caller(id: &str, group: &str) -> Caller {
        let groups = vec![group.to_owned()];
        let requester = Principal { id: id.into(), name: None, email: None, groups };
        Caller { requester, actor: None, expires: None }
    }

    #[test]
    fn an_approval_comes_first_where_the_authors_could_be_all_the_reviewers() {
        let [one, other, playbook] = [("a", "shop"), ("b", "shop"), ("p", Principal::PLAYBOOKS)]
            .map(|(id, group)| Author::from(&caller(id, group)));
        for (reviews, requires_status, authors, is_held) in [
            (Some(0), false, vec![&one], false),
            (Some(1), false, vec![&one], true),
            (None, false, vec![&one], true),
            (Some(1), true, vec![&one], false),
            (None, true, vec![&one], false),
            (Some(2), false, vec![&one, &one], false),
            (Some(2), false, vec![&one, &other], true),
            (None, false, vec![&playbook], false),
            (Some(1), false, vec![&playbook, &one], true),
        ] {
            let rule = BranchRule { reviews, requires_status };
            let authors: Vec<_> = authors.into_iter().cloned().collect();
            assert_eq!(
                rule.required_approval("main", &authors).is_some(),
                is_held,
                "{rule:?} {authors:?}"
            );
        }
    }
}
