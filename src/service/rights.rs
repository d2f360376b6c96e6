//! What a caller may do, for an interface that shows or offers only that.

use super::Service;
use crate::model::Caller;
use crate::policy::Right;

impl Service {
    /// The rights that the caller holds anywhere. No grant lets an agent approve.
    pub fn rights(&self, caller: &Caller) -> Vec<Right> {
        [Right::Read, Right::Request, Right::Approve, Right::Admin]
            .into_iter()
            .filter(|&right| right != Right::Approve || caller.actor.is_none())
            .filter(|&right| self.access.require_somewhere(caller, right).is_ok())
            .collect()
    }
}
