//! What one caller may take up of a replica, so that there is always room for the others.

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::manifest::Size;
use crate::model::{Caller, Code, Problem, ProblemKind};

/// Well below the ten connections to the database.
const TURNS: usize = 4;
const SEATS: usize = 250;
/// What the bodies of a caller's open calls may hold. Parsed, a value takes hundreds of bytes.
const BODY_VALUES: usize = TURNS * Size::MOST_VALUES;
/// The same for what has been made of those bodies, or read for them.
const HELD_VALUES: usize = 2 * BODY_VALUES;

#[derive(Default)]
pub struct CallerLimits {
    turns: Allotment<TURNS>,
    seats: Allotment<SEATS>,
    bodies: Allotment<BODY_VALUES>,
    held: Allotment<HELD_VALUES>,
}

/// Room for one call's body.
pub struct BodyShare(Mutex<Option<OwnedSemaphorePermit>>);

impl BodyShare {
    /// Gives back what the body has turned out not to need.
    pub fn shrink_to(&self, values: usize) {
        if let Some(permit) = &mut *self.0.lock() {
            drop(permit.split(permit.num_permits().saturating_sub(values)));
        }
    }
}

impl CallerLimits {
    /// Waits for room for the largest body, since YAML's aliases let a short one be that.
    pub async fn body_share(&self, caller: &Caller) -> BodyShare {
        let room = self.bodies.of(caller.key());
        BodyShare(Mutex::new(room.acquire_many_owned(Size::MOST_VALUES as u32).await.ok()))
    }

    /// A turn for heavy work that an interface does itself. `key` is as [`Caller::key`].
    pub async fn turn_of(&self, key: String) -> Option<OwnedSemaphorePermit> {
        self.turns.of(key).acquire_owned().await.ok()
    }

    /// For a plan, a write or a search. A caller's further calls queue here, and not in front of
    /// other callers. Never take a second while holding one.
    pub(super) async fn turn(&self, caller: &Caller) -> Option<OwnedSemaphorePermit> {
        self.turn_of(caller.key()).await
    }

    /// For a call that stays open: an event stream, or a wait.
    pub(super) fn seat(&self, caller: &Caller) -> Result<OwnedSemaphorePermit, Problem> {
        self.seats.of(caller.key()).try_acquire_owned().map_err(|_| {
            too_many(format!(
                "you have {SEATS} event streams and waiting calls open, which is the limit"
            ))
        })
    }

    /// For manifests that a call keeps while it waits. They are in memory already, so waiting for
    /// room would save none.
    pub(super) fn hold(
        &self,
        caller: &Caller,
        size: Size,
    ) -> Result<OwnedSemaphorePermit, Problem> {
        let values = size.weight().min(2 * Size::MOST_VALUES) as u32;
        self.held.of(caller.key()).try_acquire_many_owned(values).map_err(|_| {
            too_many(format!(
                "your open calls hold manifests of {HELD_VALUES} values, which is the limit"
            ))
        })
    }
}

fn too_many(detail: String) -> Problem {
    let kind = ProblemKind::TooFast { retry_after: Duration::from_secs(5) };
    Problem::new(kind, Code::RateLimited, detail)
}

/// So many permits for each caller. A caller who holds none is forgotten.
#[derive(Default)]
struct Allotment<const PERMITS: usize>(Mutex<HashMap<String, Weak<Semaphore>>>);

impl<const PERMITS: usize> Allotment<PERMITS> {
    fn of(&self, key: String) -> Arc<Semaphore> {
        let mut callers = self.0.lock();
        callers.get(&key).and_then(Weak::upgrade).unwrap_or_else(|| {
            let permits = Arc::new(Semaphore::new(PERMITS));
            callers.retain(|_, it| it.strong_count() > 0);
            callers.insert(key, Arc::downgrade(&permits));
            permits
        })
    }
}
