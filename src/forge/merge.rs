//! The outcome of a merge, and the reasons that users are given for one that has to wait.

use super::error::without_addresses;
use crate::model::{Merge, PullState};

pub const LACKS_APPROVALS: &str = "it lacks required approvals";
pub const CHANGES_REQUESTED: &str = "a reviewer has requested changes";
pub const DRAFT: &str = "it is marked as a draft";
pub const CONFLICT: &str = "it conflicts with the base branch";
pub const UNDECIDED: &str = "the forge is still working out whether it can be merged";
pub const NO_RIGHT: &str = "our account has no right to merge it";

/// The answer to a merge of `head`, unless the pull request is still open at that commit.
pub fn moved_on(state: &PullState, head: &str) -> Option<Merge> {
    match state {
        PullState::Merged { .. } => Some(Merge::Done),
        PullState::Closed => Some(Merge::Refused("it is closed".to_owned())),
        PullState::Open { head: now, .. } if now == head => None,
        PullState::Open { .. } => Some(Merge::Busy("its head has moved".to_owned())),
    }
}

pub fn removed_from_queue(reason: Option<&str>) -> Merge {
    let reason = reason.map(|it| format!(" ({})", without_addresses(it))).unwrap_or_default();
    Merge::Refused(format!(
        "it was taken out of the merge queue{reason}; amend it, or queue it again on the forge"
    ))
}

/// The names of the required checks that have not passed.
#[derive(Default)]
pub struct Checks {
    pub failed: Vec<String>,
    pub unfinished: Vec<String>,
}

impl Checks {
    pub fn failure(&self) -> Merge {
        Merge::Refused(naming("required checks have failed", &self.failed))
    }

    pub fn waiting(&self) -> Merge {
        Merge::Checking(naming("required checks have not finished", &self.unfinished))
    }
}

fn naming(sentence: &str, names: &[String]) -> String {
    let mut names = names.to_vec();
    names.sort();
    names.dedup();
    match names.is_empty() {
        true => sentence.to_owned(),
        false => without_addresses(&format!("{sentence}: {}", names.join(", "))),
    }
}
