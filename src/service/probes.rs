//! How this replica is doing, for Kubernetes and Prometheus.

use std::sync::Arc;
use std::time::Instant;

use tokio::sync::Mutex;

use super::metrics::Metrics;
use crate::inventory::Inventory;
use crate::store::Store;
use crate::tasks::Tasks;

pub struct Probes {
    store: Store,
    inventory: Arc<Inventory>,
    metrics: Arc<Metrics>,
    tasks: Tasks,
    /// When the database was last asked, and whether it answered.
    last_ping: Mutex<Option<(Instant, bool)>>,
}

impl Probes {
    pub(super) fn new(
        store: Store,
        inventory: Arc<Inventory>,
        metrics: Arc<Metrics>,
        tasks: Tasks,
    ) -> Self {
        Self { store, inventory, metrics, tasks, last_ping: Mutex::default() }
    }

    /// Why this replica should be restarted, if there is a reason.
    pub fn fault(&self) -> Option<String> {
        self.tasks.fault()
    }

    /// Why this replica should get no traffic, if there is a reason.
    pub async fn unreadiness(&self) -> Option<String> {
        if self.tasks.shutdown.is_cancelled() {
            return Some("shutting down".to_owned());
        }
        if !self.database_answers().await {
            return Some("the database does not answer".to_owned());
        }
        self.fault().or_else(|| self.inventory.unreadiness())
    }

    /// Probes that come at once share a query, so they take one connection however many they are.
    async fn database_answers(&self) -> bool {
        let asked = Instant::now();
        let mut last = self.last_ping.lock().await;
        match *last {
            Some((began, has_answered)) if began > asked => has_answered,
            _ => last.insert((Instant::now(), self.store.last_event_id().await.is_ok())).1,
        }
    }

    /// In the OpenMetrics text format.
    pub fn metrics(&self) -> String {
        self.metrics.text()
    }
}
