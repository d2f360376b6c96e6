//! Why what was merged is not on the cluster.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::time::Duration;

use jiff::Timestamp;
use tokio::task::block_in_place;

use super::{BaseBranch, Inventory};
use crate::delivery::Tree;
use crate::health::{Files, GitOpsObjects, MergedChange, SyncCheck, SyncDelay};
use crate::model::{Change, Diagnosis, Phase, Request};

/// Each kind has its own watch, so what looks like a new fault may be one running ahead of another.
const SECOND_LOOK: Duration = Duration::from_millis(300);

/// Whether the first commit is within the second, for each pair that Git has been asked about.
pub(super) type Ancestry = BTreeMap<[String; 2], Option<bool>>;

impl Inventory {
    /// Asked while the live object is not as the change wants it. None where the tools cannot be
    /// read, or have nothing to add.
    pub async fn sync_delay(&self, request: &Request, change: &Change) -> Option<SyncDelay> {
        let sync_delay = self.ask_about(request, change).await?;
        if sync_delay.diagnosis.is_none()
            || sync_delay.diagnosis.as_deref() == last_diagnosis(request)
        {
            return Some(sync_delay);
        }
        tokio::time::sleep(SECOND_LOOK).await;
        self.ask_about(request, change).await
    }

    async fn ask_about(&self, request: &Request, change: &Change) -> Option<SyncDelay> {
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
        let merged = MergedChange {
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
        let delivery = change.source.delivery.as_deref();
        self.ask_tools(&objects, branch, &merged, delivery, &mut Ancestry::new()).await
    }

    /// `delivery` is the name of the one that applies the change, if that is known.
    pub(super) async fn ask_tools(
        &self,
        objects: &GitOpsObjects,
        branch: &BaseBranch,
        merged: &MergedChange<'_>,
        delivery: Option<&str>,
        ancestry: &mut Ancestry,
    ) -> Option<SyncDelay> {
        if let Some(release) = delivery.filter(|it| it.starts_with("HelmRelease ")) {
            return objects.sync_delay_of_release(release, merged);
        }
        // It goes through each tool's inventory, and the files of its folder.
        let check = block_in_place(|| SyncCheck::new(objects, merged, &branch.snapshot().tree));
        let mut history = BTreeMap::new();
        for tip in check.commits() {
            let is_within = match ancestry.entry([merged.commit, tip].map(str::to_owned)) {
                Entry::Occupied(known) => *known.get(),
                Entry::Vacant(new) => *new.insert(branch.git.is_within(merged.commit, tip).await),
            };
            history.insert(tip.to_owned(), is_within);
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
