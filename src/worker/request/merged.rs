//! What was really merged, which a reviewer may have altered.

use std::sync::Arc;

use git2::Oid;
use itertools::Itertools;
use serde_json::Value;

use super::context::Run;
use crate::delivery::Tree;
use crate::inventory::Snapshot;
use crate::lifecycle::Merger;
use crate::manifest::{self, is_same_object};
use crate::model::{Action, Alteration, Change, FileChange};
use crate::service::holds_only;
use crate::tasks;

/// How many commits a reviewer may have added, where the forge puts each on the base branch.
const MOST_COMMITS: usize = 20;
/// The record keeps no more of what a reviewer has pushed.
const MOST_OTHER_FILES: usize = 100;
const LONGEST_TEXT: usize = 1 << 20;

impl Run<'_> {
    /// Git can lag behind its forge, so None may only mean "not yet".
    pub(super) async fn merger(&self, commit: Option<String>) -> anyhow::Result<Option<Merger>> {
        let (inventory, base, request) = (&self.backend.inventory, self.base()?, &self.request);
        base.refresh().await?;
        if let Some(commit) = &commit
            && !base.contains(commit).await
            && !self.has_landed()
        {
            return Ok(None);
        }
        let then = match commit.and_then(|it| it.parse().ok()) {
            Some(commit) => base.snapshot_at(commit).await.ok(),
            None => None,
        };
        let mut manifests = Vec::new();
        for change in &request.changes {
            // Without a catalog no manifest is found, and the merge would seem to lack it.
            inventory.require_loaded(&change.resource.control_plane)?;
            let then = then.as_ref().filter(|_| change.action() != Action::Delete);
            let then = then
                .into_iter()
                .flat_map(|it| inventory.manifests_in(&request.target, it, &change.resource));
            let found = then.chain(inventory.manifests_after(change)).next();
            manifests.push(match found {
                Some(found) if !is_same_object(found.value(), &change.new) => found.value().clone(),
                Some(_) => change.new.clone(),
                None => Value::Null,
            });
        }
        let is_as_asked = request.changes.iter().map(|it| &it.new).eq(&manifests);
        let alteration = match is_as_asked && !request.is_taken_over() {
            true => None,
            false => Some(self.alteration(&manifests, then).await?.into()),
        };
        Ok(Some(Merger { manifests, alteration }))
    }

    /// `merge` is the branch at the merge commit, if the forge names one.
    async fn alteration(
        &self,
        manifests: &[Value],
        merge: Option<Arc<Snapshot>>,
    ) -> anyhow::Result<Alteration> {
        let (base, request) = (self.base()?, &self.request);
        let as_merged =
            |(asked, merged): (&Change, &Value)| Change { new: merged.clone(), ..asked.clone() };
        let changes = Vec::from_iter(request.changes.iter().zip(manifests).map(as_merged));

        let after = merge.clone().unwrap_or_else(|| base.snapshot());
        let mut paths = Vec::from_iter(request.files.iter().map(|it| it.path.clone()));
        let before = match self.before(&after).await {
            Some(before) => Some(before),
            None => self.proposal_base().await,
        };
        // Without a merge commit, other pull requests may lie between the two.
        if let (Some(from), Some(to)) =
            (before.as_ref().and_then(|it| it.commit), merge.and_then(|it| it.commit))
        {
            let changed = base.git.changes(Some(from), to).await?.files;
            let others = changed.into_iter().map(|(path, _)| path).filter(|it| !paths.contains(it));
            paths.extend(others.take(MOST_OTHER_FILES).collect_vec());
        }

        let (planner, ours) = (self.backend.planner.clone(), request.files.clone());
        Ok(tasks::blocking(move || {
            let files = match before {
                Some(before) => {
                    let file =
                        |path| merged_file(path, [&before.tree, &after.tree], &ours, &changes);
                    paths.into_iter().filter_map(file).collect()
                }
                None => ours,
            };
            Alteration { files, cost: planner.cost_of(&changes) }
        })
        .await)
    }

    /// The branch just before the request took effect. A rebase or a fast-forward puts that several
    /// commits back.
    async fn before(&self, after: &Snapshot) -> Option<Arc<Snapshot>> {
        let (inventory, base, request) =
            (&self.backend.inventory, self.base().ok()?, &self.request);
        let mut commit = after.commit?;
        for _ in 0..MOST_COMMITS {
            commit = base.git.parent(commit).await?;
            let snapshot = base.snapshot_at(commit).await.ok()?;
            let is_untouched = |Change { resource, old, .. }: &Change| match (
                inventory.manifests_in(&request.target, &snapshot, resource).first(),
                old,
            ) {
                (Some(found), Some(old)) => is_same_object(found.value(), old),
                (found, old) => found.is_none() && old.is_none(),
            };
            if request.changes.iter().all(is_untouched) {
                return Some(snapshot);
            }
        }
        None
    }

    async fn proposal_base(&self) -> Option<Arc<Snapshot>> {
        let commit: Oid = self.request.state.proposal()?.base.parse().ok()?;
        self.base().ok()?.snapshot_at(commit).await.ok()
    }
}

/// None for a file that the merge has left as it was.
fn merged_file(
    path: String,
    trees: [&Tree; 2],
    ours: &[FileChange],
    changes: &[Change],
) -> Option<FileChange> {
    let [old, new] = trees.map(|tree| {
        let bytes = tree.bytes(&path, tree.file(&path)?).ok().filter(|it| it.len() <= LONGEST_TEXT);
        Some(bytes.and_then(|it| String::from_utf8(it.into_owned()).ok()).unwrap_or_default())
    });
    let [was, is] = trees.map(|tree| tree.file(&path).map(|it| it.version));
    let action = match (was, is) {
        _ if was == is => return None,
        (None, _) => Action::Create,
        (_, None) => Action::Delete,
        _ => Action::Update,
    };
    let diff = manifest::diff(&path, old.as_deref(), new.as_deref().unwrap_or_default());
    if let Some(same) = ours.iter().find(|it| it.path == path && it.diff == diff) {
        return Some(same.clone());
    }
    // Nothing has proved that this edit keeps to the request's own values.
    let withheld = !old.iter().chain(&new).all(|text| holds_only(&path, text, changes));
    Some(FileChange { path, action, content: new.unwrap_or_default(), diff, withheld })
}
