//! What a plan has to remember of the quotas until it is stored.

use std::sync::Arc;

use jiff::Timestamp;

use super::guardrails::Rulebook;
use crate::model::{Change, RequestId};
use crate::policy::{Quota, Usage};

/// The quotas that a plan touches, with what Git held for them when it was made.
///
/// Whatever has been merged since `since` counts as pending. So the two together miss nothing,
/// however old the view of Git is, and only the pending changes are read again at the submit.
#[derive(Default)]
pub struct Ledger {
    pub(super) since: Timestamp,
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

impl Ledger {
    /// From when on changes count as pending. None if it touches no quota.
    pub fn since(&self) -> Option<Timestamp> {
        (!self.accounts.is_empty()).then_some(self.since)
    }
}
