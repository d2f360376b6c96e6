//! How this replica is doing, for Kubernetes and Prometheus.

use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use tokio::sync::Mutex;

use super::metrics::Metrics;
use crate::inventory::Inventory;
use crate::store::{self, Store};
use crate::tasks::{self, Tasks};

/// About what one request adds to a clone and to SQLite.
const LEAST_ROOM: usize = 64 << 10;

pub struct Probes {
    store: Store,
    inventory: Arc<Inventory>,
    metrics: Arc<Metrics>,
    tasks: Tasks,
    data_dir: PathBuf,
    /// When the storage was last tried, and what was wrong with it.
    last_try: Mutex<Option<(Instant, Option<&'static str>)>>,
}

impl Probes {
    pub(super) fn new(
        store: Store,
        inventory: Arc<Inventory>,
        metrics: Arc<Metrics>,
        tasks: Tasks,
        data_dir: PathBuf,
    ) -> Self {
        Self { store, inventory, metrics, tasks, data_dir, last_try: Mutex::default() }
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
        if let Some(why) = self.storage_fault().await {
            return Some(why.to_owned());
        }
        self.fault().or_else(|| self.inventory.unreadiness())
    }

    /// Probes that come at once share a query, so they take one connection however many they are.
    async fn storage_fault(&self) -> Option<&'static str> {
        let asked = Instant::now();
        let mut last = self.last_try.lock().await;
        match *last {
            Some((began, fault)) if began > asked => fault,
            _ => last.insert((Instant::now(), self.try_storage().await)).1,
        }
    }

    async fn try_storage(&self) -> Option<&'static str> {
        let (has_answered, folder) =
            (self.store.last_event_id().await.is_ok(), self.data_dir.clone());
        if tasks::blocking(move || is_full(&folder)).await {
            Some("the disk of data_dir is full")
        } else if store::is_disk_full() {
            Some("the database's disk is full")
        } else {
            (!has_answered).then_some("the database does not answer")
        }
    }

    /// In the OpenMetrics text format.
    pub fn metrics(&self) -> String {
        self.metrics.text()
    }
}

/// Only a write tells, since a quota or a lack of inodes does not show in the free space.
fn is_full(folder: &Path) -> bool {
    let written: io::Result<()> =
        tempfile::tempfile_in(folder).and_then(|mut file| file.write_all(&[1; LEAST_ROOM]));
    written.is_err_and(|it| matches!(it.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded))
}
