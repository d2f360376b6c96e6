//! What one caller may take up of a replica, so that there is always room for the others.

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::model::{Caller, Problem, ProblemKind};

/// Well below the ten connections to the database.
const TURNS: usize = 4;
const SEATS: usize = 250;

#[derive(Default)]
pub(super) struct Shares {
    turns: Allotment<TURNS>,
    seats: Allotment<SEATS>,
}

impl Shares {
    /// For a plan, a write or a search. A caller's further calls queue here, and not in front of
    /// other callers. Never take a second while holding one.
    pub async fn turn(&self, caller: &Caller) -> Option<OwnedSemaphorePermit> {
        self.turns.of(caller).acquire_owned().await.ok()
    }

    /// For a call that stays open: an event stream, or a wait.
    pub fn seat(&self, caller: &Caller) -> Result<OwnedSemaphorePermit, Problem> {
        self.seats.of(caller).try_acquire_owned().map_err(|_| {
            Problem::new(
                ProblemKind::TooFast { retry_after: Duration::from_secs(5) },
                "rate_limited",
                format!(
                    "you have {SEATS} event streams and waiting calls open, which is the limit"
                ),
            )
        })
    }
}

/// So many permits for each caller. A caller who holds none is forgotten.
#[derive(Default)]
struct Allotment<const PERMITS: usize>(Mutex<HashMap<String, Weak<Semaphore>>>);

impl<const PERMITS: usize> Allotment<PERMITS> {
    fn of(&self, caller: &Caller) -> Arc<Semaphore> {
        let (key, mut callers) = (caller.key(), self.0.lock());
        callers.get(&key).and_then(Weak::upgrade).unwrap_or_else(|| {
            let permits = Arc::new(Semaphore::new(PERMITS));
            callers.retain(|_, it| it.strong_count() > 0);
            callers.insert(key, Arc::downgrade(&permits));
            permits
        })
    }
}
