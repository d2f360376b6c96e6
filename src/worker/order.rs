//! `waiting`: holding a request until those that it comes after are ready.

use std::collections::HashSet;

use super::{AT_ONCE, RECHECK, Step};
use crate::inventory::Inventory;
use crate::model::{Action, Change, Health, Obstacle, Phase, Problem, Request, Status, WaitingFor};
use crate::store::Next;

/// An earlier request that does not count as ready.
struct Blocker {
    request: Request,
    /// How it stands, to follow "which".
    state: String,
    status: Option<Status>,
    is_final: bool,
}

impl Step<'_> {
    pub(super) async fn await_turn(&mut self) -> anyhow::Result<Next> {
        let blockers = self.blockers().await?;
        if let Some(ended) = blockers.iter().find(|it| it.is_final) {
            let message = format!("It was to come after {}", self.describe(ended));
            self.request.enter(Phase::Failed, message, None);
            return Ok(Next::Never);
        }
        if let Some(held) = self.consult_policies().await? {
            return Ok(held);
        }
        if blockers.is_empty() {
            // Opening the pull request begins with checking the request again.
            self.request.enter(Phase::Queued, "The requests before it are ready", None);
            self.request.wait_for(Request::waiting_for_pull_request());
            return Ok(AT_ONCE);
        }
        let needs_person =
            blockers.iter().filter_map(|it| it.status.as_ref()).any(Status::needs_person);
        let message = blockers.iter().map(|it| self.describe(it)).collect::<Vec<_>>().join("; ");
        self.request.wait_for(WaitingFor { needs_person, ..Obstacle::Requests.saying(message) });
        Ok(RECHECK)
    }

    /// A parent stands for its children, and a superseded request for its successors.
    async fn blockers(&self) -> anyhow::Result<Vec<Blocker>> {
        let service = &self.worker.service;
        let (mut blockers, mut seen) = (Vec::new(), HashSet::new());
        let mut to_read: Vec<_> = self.request.revision.after.iter().rev().copied().collect();
        while let Some(id) = to_read.pop() {
            let Some(request) = service.store.request(id).await?.filter(|_| seen.insert(id)) else {
                continue;
            };
            to_read.extend(request.progress.children.iter().rev().map(|child| child.id));
            to_read.extend(&request.progress.superseded_by);
            match request.phase {
                _ if request.is_parent() => {}
                Phase::Ready | Phase::Deleted => {}
                // These ends say nothing of the resources, so those are asked themselves.
                Phase::Unchanged | Phase::Superseded => {
                    blockers.extend(unready(&service.inventory, request)?)
                }
                phase => blockers.push(Blocker {
                    state: format!("is {phase}"),
                    status: request.progress.status.clone(),
                    is_final: phase.is_done(),
                    request,
                }),
            }
        }
        Ok(blockers)
    }

    /// Those who read this request may be strangers to another namespace or product, and learn nothing of it.
    fn describe(&self, Blocker { request, state, status, .. }: &Blocker) -> String {
        let is_neighbour = |theirs: &Change| {
            let access = &self.worker.service.access;
            self.request
                .changes
                .iter()
                .any(|own| access.shares_readers(&own.scope(), &theirs.scope()))
        };
        let Some(first) =
            request.changes.first().filter(|_| request.changes.iter().all(is_neighbour))
        else {
            return format!("request {}, which {state}", request.id);
        };
        let diagnosis = status.as_ref().and_then(|it| it.diagnosis.as_ref());
        let trouble = diagnosis.map(|it| format!(": {}", it.summary)).unwrap_or_default();
        format!("request {} ({}), which {state}{trouble}", request.id, first.resource)
    }
}

fn unready(inventory: &Inventory, request: Request) -> Result<Option<Blocker>, Problem> {
    let phase = request.phase;
    for change in &request.changes {
        inventory.require_loaded(&change.resource.control_plane)?;
        let (state, status, is_final) = match inventory.resource(&change.resource) {
            found if change.action() == Action::Delete => match found {
                None => continue,
                Some(_) if !inventory.has_landed(change) => {
                    ("is in Git again".to_owned(), None, true)
                }
                Some(it) if it.report.is_none() && it.stale.is_none() => continue,
                Some(it) => ("is still there".to_owned(), Some(it.status), false),
            },
            _ if inventory.has_lost(&request.target, change) => {
                ("is no longer in Git".to_owned(), None, true)
            }
            Some(it) if it.status.health == Health::Ready && it.stale.is_none() => continue,
            Some(it) => ("is not ready".to_owned(), Some(it.status), false),
            None => ("is out of sight".to_owned(), None, false),
        };
        let state = format!("is {phase}, and whose resource {state}");
        return Ok(Some(Blocker { state, status, is_final, request }));
    }
    Ok(None)
}
