//! The resources that Argo CD or Flux cannot deliver or prune, as they were last found.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::RwLock;
use tokio::sync::broadcast;

use crate::health::{self, Audience};
use crate::model::{Changed, Diagnosis, Health, ResourceId, Status, Target};

#[derive(Debug, PartialEq)]
pub struct SyncFault {
    pub target: Target,
    /// With the tool's own words, which not everybody may read.
    pub diagnosis: Diagnosis,
}

impl SyncFault {
    /// As any reader of the resource may see it.
    pub(super) fn status(&self) -> Status {
        let mut diagnosis = self.diagnosis.clone();
        if health::audience_of(&diagnosis) != Audience::Requesters {
            health::withhold_message(&mut diagnosis);
        }
        Status { health: Health::Failing, diagnosis: Some(diagnosis.into()) }
    }
}

pub struct SyncFaults {
    found: RwLock<HashMap<ResourceId, Arc<SyncFault>>>,
    changes: broadcast::Sender<Changed>,
}

impl Default for SyncFaults {
    fn default() -> Self {
        Self { found: RwLock::default(), changes: broadcast::Sender::new(4096) }
    }
}

impl SyncFaults {
    pub(super) fn of(&self, id: &ResourceId) -> Option<Arc<SyncFault>> {
        self.found.read().get(id).cloned()
    }

    pub(super) fn set(&self, id: &ResourceId, fault: Option<SyncFault>) {
        if self.of(id).as_deref() == fault.as_ref() {
            return;
        }
        match fault {
            Some(fault) => self.found.write().insert(id.clone(), Arc::new(fault)),
            None => self.found.write().remove(id),
        };
        let _ = self.changes.send(Changed::Resource(id.clone()));
    }

    pub(super) fn changes(&self) -> broadcast::Receiver<Changed> {
        self.changes.subscribe()
    }
}
