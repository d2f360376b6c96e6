//! Why what was merged is not on the cluster.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;

use super::Inventory;
use crate::delivery::Tree;
use crate::health::{Files, MergedChange, SyncCheck, SyncDelay};
use crate::model::{Change, Diagnosis, Phase, Request};

/// Each kind has its own watch, so what looks like a new fault may be one running ahead of another.
const SECOND_LOOK: Duration = Duration::from_millis(300);

impl Inventory {
    /// Asked while the live object is not as the change wants it. None where the tools cannot be
    /// read, or have nothing to add.
    pub async fn sync_delay(&self, request: &Request, change: &Change) -> Option<SyncDelay> {
        let sync_delay = self.ask_tools(request, change).await?;
        if sync_delay.diagnosis.is_none()
            || sync_delay.diagnosis.as_deref() == last_diagnosis(request)
        {
            return Some(sync_delay);
        }
        tokio::time::sleep(SECOND_LOOK).await;
        self.ask_tools(request, change).await
    }

    async fn ask_tools(&self, request: &Request, change: &Change) -> Option<SyncDelay> {
        let resource = &change.resource;
        let objects = self.planes.get(&resource.control_plane)?.gitops.objects()?;
        // Read after the tools, which may have deleted it since the caller looked.
        let live = self.live(resource);
        let stays = live.as_ref().is_some_and(|it| it["metadata"]["deletionTimestamp"].is_null());
        if change.new.is_null() && !stays {
            return None;
        }

        let branch = self.branches.get(&request.target)?;
        let snapshot = branch.snapshot();
        // Where the forge names no commit, the branch's head is one that has the change.
        let merge = request.state.pull().and_then(|it| it.merge_commit.clone());
        let commit = merge.or_else(|| snapshot.commit.map(|it| it.to_string()))?;
        let delivery = MergedChange {
            resource,
            manifest: &change.new,
            live: live.as_ref(),
            url: &branch.git.url,
            branch: &request.target.branch,
            path: &change.path,
            commit: &commit,
            since_merge: request
                .entered(Phase::Syncing)
                .map(|at| at.duration_until(Timestamp::now()))
                .unwrap_or_default(),
            last_diagnosis: last_diagnosis(request),
        };
        if let Some(release) =
            change.source.delivery.as_deref().filter(|it| it.starts_with("HelmRelease "))
        {
            return objects.sync_delay_of_release(release, &delivery);
        }
        let check = SyncCheck::new(&objects, &delivery, &snapshot.tree);
        let mut history = BTreeMap::new();
        for tip in check.commits() {
            history.insert(tip.to_owned(), branch.git.is_within(&commit, tip).await);
        }
        check.sync_delay(&history, &self.health_settings.rules)
    }
}

fn last_diagnosis(request: &Request) -> Option<&Diagnosis> {
    request.state.status()?.diagnosis.as_deref()
}

impl Files for Tree {
    fn text(&self, path: &str) -> Option<&str> {
        self.text(path)
    }

    fn below(&self, folder: &str) -> Vec<String> {
        self.below(folder).map(str::to_owned).collect()
    }

    fn has_folder(&self, folder: &str) -> bool {
        self.has_folder(folder)
    }
}
