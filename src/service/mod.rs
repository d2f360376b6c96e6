//! The use cases. Every interface calls these, and so obeys the same rules.

mod amendments;
mod audit;
mod branch_rules;
mod catalog;
mod catching_up;
mod decisions;
mod events;
mod expiry;
mod fixes;
mod fleet;
mod guardrails;
mod inspection;
mod intents;
mod listing;
mod metrics;
mod plan;
mod quotas;
mod remedies;
mod repositories;
mod requests;
mod resources;
mod rights;
mod shares;
mod submission;
mod visibility;
mod whole_view;

use std::collections::BTreeMap;
use std::sync::Arc;

use tokio_util::sync::CancellationToken;

pub use catalog::Offer;
pub use decisions::Choices;
pub use events::{EventFilter, Notice};
pub use fleet::{Tallies, Tally};
pub use guardrails::{Guardrails, Rulebook};
pub use inspection::Inspection;
pub use intents::Intent;
pub use listing::{Order, ResourceFilter};
pub use metrics::Metrics;
pub use plan::{Plan, Planned};
pub use quotas::TeamUsage;
pub use repositories::Repository;
pub use requests::{LONGEST_KEY, Milestone, Submitted};
pub use shares::BodyShare;
pub use submission::{Defaults, RequestBody, Submission};
pub use visibility::{Part, Shown};
pub use whole_view::{Linked, WholeView};

use crate::catalog::Allowances;
use crate::inventory::{Directory, Inventory};
use crate::model::Request;
use crate::playbook::Playbooks;
use crate::policy::Access;
use crate::store::{self, Job, Store};
use catching_up::Bookmark;
use events::Feed;
use shares::Shares;

pub struct Service {
    pub store: Store,
    pub inventory: Inventory,
    pub repositories: BTreeMap<String, Repository>,
    pub metrics: Metrics,
    pub guardrails: Guardrails,
    pub access: Access,
    playbooks: Playbooks,
    allowances: Allowances,
    directory: Directory,
    feed: Feed,
    shares: Shares,
    bookmark: Bookmark,
    /// Ends the calls that would otherwise wait on.
    shutdown: CancellationToken,
}

/// What the operator allows, and has done by itself.
pub struct Rules {
    pub access: Access,
    pub guardrails: Guardrails,
    pub allowances: Allowances,
    pub playbooks: Playbooks,
}

impl Service {
    pub async fn start(
        store: Store,
        inventory: Inventory,
        repositories: BTreeMap<String, Repository>,
        Rules { access, guardrails, allowances, playbooks }: Rules,
        shutdown: CancellationToken,
    ) -> store::Result<Arc<Self>> {
        let feed = Feed::start(store.clone()).await?;
        let bookmark = Bookmark::at(store.last_event_id().await?);
        Ok(Arc::new(Self {
            directory: Directory::new(&inventory),
            store,
            inventory,
            repositories,
            metrics: Metrics::new(),
            guardrails,
            playbooks,
            access,
            allowances,
            feed,
            shares: Shares::default(),
            bookmark,
            shutdown,
        }))
    }

    /// As [`Store::save`], and measures the phases that the request has left.
    pub async fn save(&self, request: &mut Request, job: Option<&Job>) -> store::Result<()> {
        let new_entries = request.unannounced.len();
        self.store.save(request, job).await?;
        self.metrics.observe_phases(request, new_entries);
        Ok(())
    }

    /// Why this replica should get no traffic, if there is a reason.
    pub async fn unreadiness(&self) -> Option<String> {
        if self.shutdown.is_cancelled() {
            return Some("shutting down".to_owned());
        }
        if self.store.last_event_id().await.is_err() {
            return Some("the database does not answer".to_owned());
        }
        self.inventory.unreadiness()
    }
}
