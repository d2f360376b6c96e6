//! What a plan has to remember of the quotas until it is stored.

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::Timestamp;

use super::guardrails::Rulebook;
use crate::model::{Change, RequestId, Target};
use crate::policy::{Quota, Usage};
use crate::store::Pending;

/// The quotas that a plan touches, with what Git held for them when it was made.
///
/// Whatever has been merged since `fetched` counts as pending. So the two together miss nothing,
/// however old the view of Git is, and only the pending changes are read again at the submit.
#[derive(Default)]
pub struct Ledger {
    pub(super) fetched: Fetched,
    pub(super) rulebook: Arc<Rulebook>,
    pub(super) accounts: Vec<Account>,
    pub(super) asked: Vec<Change>,
    /// The requests that `asked` is to replace.
    pub(super) amended: Vec<RequestId>,
}

pub(super) struct Account {
    pub(super) name: String,
    pub(super) quota: Quota,
    pub(super) team: String,
    pub(super) in_git: Usage,
}

/// For each branch that matters to some quotas, the time up to which we have its merges.
#[derive(Default)]
pub struct Fetched(pub(super) BTreeMap<Target, Timestamp>);

impl Fetched {
    /// From when on changes may be pending. None if no branch matters.
    pub fn since(&self) -> Option<Timestamp> {
        self.0.values().copied().min()
    }

    /// Each branch has its own time, so that one which is behind does not bring back what has
    /// long left another.
    pub(super) fn lacks(&self, Pending { target, merged_by, .. }: &Pending) -> bool {
        merged_by.is_none_or(|at| self.0.get(target).is_some_and(|fetched| at >= *fetched))
    }
}

impl Ledger {
    /// From when on changes count as pending. None if it touches no quota.
    pub fn since(&self) -> Option<Timestamp> {
        self.fetched.since().filter(|_| !self.accounts.is_empty())
    }
}
