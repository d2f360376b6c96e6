//! Applying one change of a request: a creation, an update or a deletion.

use std::sync::Arc;

use serde_json::Value;

use super::branch::BranchEdit;
use super::conflict::conflict;
use crate::inventory::Object;
use crate::manifest::is_same_object;
use crate::model::{Action, Change, Code, Problem, ResourceId};

impl BranchEdit<'_> {
    pub fn apply(&mut self, change: &Change) -> Result<(), Problem> {
        let id = &change.resource;
        let moved_on = |what| {
            conflict(
                Code::ChangedInGit,
                format!("{what} has changed in Git since the request was made"),
            )
        };
        let Some(old) = &change.old else {
            let made = self.create(id, change.asked(), &change.path)?;
            return match is_same_object(made.value(), &change.new) {
                true => Ok(()),
                false => Err(moved_on(format!("what its environment adds to {id}"))),
            };
        };
        let now = self
            .manifest(id)
            .filter(|it| is_same_object(it.value(), old))
            .ok_or_else(|| moved_on(id.to_string()))?;
        self.require_rendered(&now.object)?;
        match change.action() {
            Action::Delete => self.delete(id, &now.object),
            _ => self.update(id, now.object, &change.new),
        }
    }

    pub fn can_update(mut self, id: &ResourceId, object: &Arc<Object>, new: &Value) -> bool {
        self.update(id, object.clone(), new).is_ok()
    }
}
