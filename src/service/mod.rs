//! The use cases. Every door calls these, and so obeys the same rules.

mod amendments;
mod catalog;
mod decisions;
mod delivery;
mod estate;
mod events;
mod inspection;
mod inventory;
mod plan;
mod repositories;
mod requests;
mod submission;

use std::collections::BTreeMap;
use std::sync::Arc;

use tokio_util::sync::CancellationToken;

pub use catalog::Offer;
pub use delivery::Holdup;
pub use estate::Estate;
pub use events::{EventFilter, Notice};
pub use inventory::*;
pub use plan::{Plan, Planned};
pub use repositories::{Repository, Survey};
pub use requests::{Milestone, Submitted};
pub use submission::{Defaults, RequestBody, Submission};

use crate::catalog::Allowances;
use crate::policy::Access;
use crate::store::{self, Store};
use events::Feed;

pub struct Service {
    pub store: Store,
    pub estate: Estate,
    pub repositories: BTreeMap<String, Repository>,
    access: Access,
    allowances: Allowances,
    feed: Feed,
    /// Ends the calls that would otherwise wait on.
    shutdown: CancellationToken,
}

impl Service {
    pub async fn start(
        store: Store,
        estate: Estate,
        repositories: BTreeMap<String, Repository>,
        access: Access,
        allowances: Allowances,
        shutdown: CancellationToken,
    ) -> store::Result<Arc<Self>> {
        let feed = Feed::start(store.clone()).await?;
        Ok(Arc::new(Self { store, estate, repositories, access, allowances, feed, shutdown }))
    }

    /// Why this replica should get no traffic, if there is a reason.
    pub async fn unreadiness(&self) -> Option<String> {
        if self.shutdown.is_cancelled() {
            return Some("shutting down".to_owned());
        }
        if self.store.last_event_id().await.is_err() {
            return Some("the database does not answer".to_owned());
        }
        self.estate.unreadiness()
    }
}
