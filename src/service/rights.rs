//! What a caller may do, for an interface that shows or offers only that.

use std::sync::Arc;

use crate::model::Caller;
use crate::policy::{Access, Right};

pub struct Rights(pub(super) Arc<Access>);

impl Rights {
    /// Those that the caller holds anywhere. No grant lets an agent approve.
    pub fn of(&self, caller: &Caller) -> Vec<Right> {
        [Right::Read, Right::Request, Right::Approve, Right::Admin]
            .into_iter()
            .filter(|&right| right != Right::Approve || caller.actor.is_none())
            .filter(|&right| self.0.require_somewhere(caller, right).is_ok())
            .collect()
    }
}
